/* Keeps the checkers' shadows, calls each checker in turn, and has the two smallest. */
#include "isa/fields.h"
#include "sim/check/shadow.h"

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
    if (check->alerts & DUTY_WAIT_STATES)
        check->hazards.count = 0;
    check->alerts = 0;
    publish_lds(wave);
    known_start(check, wave->group);
}

void check_group_start(struct group *group)
{
    for (uint32_t i = 0; i < group->check->most_waves; i++)
        start_wave(&group->waves[i]);
}

void check_barrier(struct group *group)
{
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        struct tickets *tickets = &wave->check->waits.queues[QUEUE_LDS];
        if (wave->state == WAVE_ENDED || !(group->code->rules & RULE_WAITS))
            tickets->completed = tickets->issued;
        publish_lds(wave);
    }
}

static void check_allocation(struct wave *wave, const struct op *op)
{
    if (op->vgpr_end > wave->check->allocated_vgprs)
        check_report(wave, op, FINDING_UNALLOCATED_REGISTER, NO_LANE,
                     "v%u is beyond the wave's %u VGPRs", op->vgpr_end - 1,
                     wave->check->allocated_vgprs);
}

static void check_final_export(struct wave *wave, const struct op *op)
{
    const enum stage stage = wave->group->shader->stage;
    if (stage != STAGE_COMPUTE && !(wave->exports && wave->exports->done))
        check_report(wave, op, FINDING_MISSING_EXPORT, NO_LANE,
                     "the %s wave ends without an export that has `done`",
                     stage == STAGE_VERTEX ? "vertex" : "pixel");
}

static inline bool sources_are_known(const struct wave *wave, const struct check_plan *plan)
{
    uint64_t unknown = (wave_exec(wave) ^ wave->check->exec) | (wave->mode & MODE_GPR_IDX_EN);
#pragma GCC unroll 8
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++)
        unknown |= plan->reads.words[word] & ~wave->check->known.words[word];
    return !unknown;
}

static inline void define_results(struct wave_check *restrict check, const struct check_plan *plan)
{
#pragma GCC unroll 8
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++)
        check->known.words[word] |= plan->writes.words[word];
}

/* False if the op had to be followed on its own. */
static bool check_values(struct wave *wave, const struct op *op, struct check_plan *plan)
{
    const bool is_known = sources_are_known(wave, plan) ||
                          (known_learn(wave, &plan->reads) && !(wave->mode & MODE_GPR_IDX_EN));

    if (is_known && !(plan->duties & DUTY_VALUES)) {
        define_results(wave->check, plan);
        return true;
    }
    if (plan->length > 1) /* what one wave meets here, most will */
        check_plan_split(plan, op, wave_target(wave)->gfx);
    known_record(wave);
    check_undefined(wave, op);
    known_forget_results(wave->check, &op->inst);
    return false;
}

/* Apart from check_op, which then needs no stack frame. */
__attribute__((noinline)) static uint32_t do_duties(struct wave *wave, const struct op *op,
                                                    struct check_plan *plan)
{
    const uint32_t duties = plan->duties | wave->check->alerts;
    const bool is_allocated = plan->vgpr_end <= wave->check->allocated_vgprs;

    if (!is_allocated)
        check_allocation(wave, op);
    if (duties & DUTY_WAITS)
        check_waits(wave, op, plan);
    if (duties & DUTY_WAIT_STATES)
        check_wait_states(wave, op, plan);
    const bool is_defined = check_values(wave, op, plan);
    if (duties & DUTY_ATOMIC)
        check_alignment(wave, op);
    if (duties & DUTY_END)
        check_final_export(wave, op);
    return is_defined && is_allocated && !duties ? plan->length : 1;
}

uint32_t check_op(struct wave *wave, const struct op *op, struct check_plan *plan)
{
    struct wave_check *check = wave->check;

    if (plan->duties | check->alerts || plan->vgpr_end > check->allocated_vgprs ||
        !sources_are_known(wave, plan))
        return do_duties(wave, op, plan);
    define_results(check, plan);
    return plan->length;
}

void check_shared_access(struct wave *wave, const struct op *op, const struct access *access)
{
    if (access->path != PATH_LDS)
        return;
    if (opcode_info(op->inst.opcode)->format == FORMAT_FLAT)
        check_flat_reaches_lds(wave, op);
    if (wave->group->wave_count > 1)
        check_lds_race(wave, op, access);
}
