/* Sets up the shadow state and dispatches each instruction and access to the checkers. Those for
 * the start and the end of a wave are here too. */
#include <inttypes.h>

#include "isa/fields.h"
#include "sim/check/check_op.h"
#include "sim/core/shader_rings.h"

void check_attach(struct arena *arena, struct group *group, uint32_t waves_per_group)
{
    const struct code *code = group->code;

    group->check = arena_new(arena, struct group_check);
    group->check->most_waves = waves_per_group;
    group->check->arena = arena;
    if (waves_per_group > 1 && group->lds_bytes)
        group->check->lds = lds_watch_create(arena, group->lds_bytes, waves_per_group);
    for (uint32_t i = 0; i < waves_per_group; i++) {
        struct wave_check *check = arena_new(arena, struct wave_check);
        check->undefined.vgprs = arena_array(arena, uint64_t, code->vgpr_count);
        check->undefined.sgprs = arena_array(arena, uint32_t, code->sgpr_count);
        check->allocated_vgprs = shader_allocated_vgprs(group->shader, group->code);
        check->allocated_sgprs = (uint8_t)shader_allocated_sgprs(group->shader, &code->target);
        group->waves[i].check = check;
    }
}

static void start_wave(const struct wave *wave)
{
    struct wave_check *check = wave->check;
    struct wait_shadow *waits = &check->waits;

    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++)
        waits->queues[queue].completed = waits->queues[queue].issued;
    waits->busy_queues = waits->claiming_queues = 0;
    waits->vccz_unreliable = false;
    if (check->active_checkers & CHECKER_WAIT_STATES)
        check->hazards.count = 0;
    check->active_checkers = 0;
    check->order.scalar_store = NULL;
    check->order.writer = 0;
    publish_lds(wave);
    defined_set_start(check, wave->group);
}

void check_group_start(struct group *group)
{
    for (uint32_t i = 0; i < group->check->most_waves; i++)
        start_wave(&group->waves[i]);
    group->check->transfers.count = group->check->flag_count = 0;
    lds_watch_settle(group);
    lds_contents_start(group);
    check_launch_state(group);
}

void check_barrier(struct group *group)
{
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];
        if (wave->state == WAVE_ENDED || !(group->code->rules & RULE_WAITS))
            tickets->completed = tickets->issued;
        publish_lds(wave);
    }
    lds_watch_settle(group);
}

static void check_write_back(struct wave *wave, const struct op *op)
{
    const struct op *store = wave->check->order.scalar_store;

    if (store)
        check_report(wave, op, FINDING_MISSING_WRITE_BACK, NO_LANE,
                     "the wave ends with no s_dcache_wb after the scalar store at PC 0x%" PRIx64,
                     op_pc(store));
}

static void check_final_export(struct wave *wave, const struct op *op)
{
    const struct shader_state *shader = wave->group->shader;

    if (hardware_stage_exports(shader->stage) && !shader->exports_nothing &&
        !(wave->exports && wave->exports->done))
        check_report(wave, op, FINDING_MISSING_EXPORT, NO_LANE,
                     "the %s wave ends without an export that has `done`",
                     shader->stage == HW_VS ? "vertex" : "pixel");
    if (wave->rings && wave->rings->emissions && !wave->rings->emissions->is_done)
        check_report(wave, op, FINDING_MISSING_EXPORT, NO_LANE,
                     "the geometry wave ends without s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)");
}

/* False if the op had to be followed on its own. A summary that this cuts stays so: what one wave
 * meets, most will. */
static bool check_values(struct wave *wave, const struct op *op, struct check_summary *summary)
{
    struct register_set undefined = summary->reads;
    const bool is_indexed = wave->mode & MODE_GPR_IDX_EN;
    bool is_defined = defined_set_extend(wave, &undefined) && !is_indexed;

    if (!is_defined && summary->length > 1) {
        check_summary_cut(summary, op, is_indexed ? NULL : &undefined);
        is_defined = sources_are_defined(wave, summary);
    }
    if (is_defined && !(summary->checkers & CHECKER_VALUES)) {
        define_results(wave->check, summary);
        return true;
    }
    defined_set_flush(wave);
    check_undefined(wave, op);
    defined_set_forget(wave->check, &summary->writes);
    return false;
}

uint32_t check_op_in_full(struct wave *wave, const struct op *op, struct check_summary *summary)
{
    const uint32_t checkers = summary->checkers | wave->check->active_checkers;
    const bool is_allocated = fits_allocation(wave->check, summary);

    if (!is_allocated)
        check_allocation(wave, op, summary);
    if (checkers & (CHECKER_WAITS | CHECKER_QUEUES) || op->inst.opcode == OP_s_waitcnt)
        check_waits(wave, op, summary);
    if (checkers & CHECKER_WAIT_STATES)
        check_wait_states(wave, op, summary);
    const bool is_defined = check_values(wave, op, summary);
    if (checkers & CHECKER_ALIGNMENT)
        check_alignment(wave, op);
    if (checkers & CHECKER_RULE)
        check_rule(wave, op, summary->rule);
    if (checkers & CHECKER_END) {
        check_final_export(wave, op);
        check_write_back(wave, op);
    }
    if (!is_defined || !is_allocated || checkers)
        return 1;
    if (summary->has_wait)
        apply_wait(&wave->check->waits, summary->least_counts);
    return summary->length;
}

void check_global_access(struct wave *wave, const struct op *op, const struct access *access,
                         const struct check_summary *summary, struct access_place place)
{
    if (!access->lanes)
        return;
    if (access->policy.is_scratch) {
        check_scratch_bounds(wave, op, access);
        check_scratch_shape(wave, op, access);
        return;
    }
    if (access->kind == ACCESS_STORE && access->bytes < 4)
        check_narrow_store(wave, op, access);
    if (access->kind == ACCESS_STORE && access->path == PATH_SCALAR && !access->policy.glc)
        wave->check->order.scalar_store = op;
    if (op->code->rules & RULE_WAITS)
        check_overtaking(wave, op, access, summary->may_be_overtaken);
    if (op->code->reads_coherently)
        check_release(wave, op, access, place);
}

void check_cache_command(struct wave *wave, enum cache_command command)
{
    if (command == CACHE_WRITE_BACK_SCALAR || command == CACHE_WRITE_BACK_SCALAR_VOLATILE)
        wave->check->order.scalar_store = NULL;
    else
        wave->group->check->invalidates++;
}

void check_shared_access(struct wave *wave, const struct op *op, const struct access *access,
                         const struct lds_footprint *footprint)
{
    const struct lds_contents *contents = &wave->group->check->contents;

    if (access->path != PATH_LDS)
        return;
    if (opcode_info(op->inst.opcode)->format == FORMAT_FLAT)
        check_flat_reaches_lds(wave, op);
    if (op->code->rules & RULE_WAITS &&
        (op->inst.memory.lds || wave->group->check->transfers.count))
        check_lds_transfers(wave, op, access);
    if (contents->is_followed &&
        !(access->kind == ACCESS_LOAD && is_within_leading(contents, footprint)))
        follow_lds_contents(wave, op, access, footprint);
    if (wave->group->wave_count > 1)
        check_lds_race(wave, op, access, footprint);
}
