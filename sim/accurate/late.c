/* The old values of registers that loads are on their way to. */
#include "sim/accurate/late.h"

#include "isa/fields.h"
#include "isa/hazard.h"

enum { REGISTERS = SGPR_HARDWARE_COUNT + VGPR_HARDWARE_COUNT };

/* A search that goes on for longer takes the load to be unsafe. */
enum { SEARCH_OPS = 4096, SEARCH_BRANCHES = 64 };

struct late_store {
    struct register_set pending;
    struct {
        uint64_t arrival, lanes;
    } registers[REGISTERS];
    uint32_t old_sgpr[SGPR_HARDWARE_COUNT];
    uint32_t old_vgpr[][WAVE_LANES];
};

static enum format format_of(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format;
}

static bool is_memory(const struct inst *inst)
{
    return !format_is_salu(format_of(inst)) && !format_is_valu(format_of(inst));
}

/* What the instruction reads or writes as it issues, which a load's destination is not. */
enum { TOUCHED_OPERANDS = 7 };

static struct operand touched_operand(const struct inst *inst, uint32_t index)
{
    const struct operand none = {0};
    if (index < COUNT_OF(inst->src))
        return inst->src[index];
    if (index == COUNT_OF(inst->src))
        return opcode_has(inst->opcode, OPCODE_READS_VCC) ? sgpr_operand(SGPR_VCC, 2) : none;
    if (is_memory(inst))
        return none;
    return index == TOUCHED_OPERANDS - 1 ? inst->dst : inst->sdst;
}

/* A walk along every path from a load to the wait that covers it. */
struct search {
    const struct inst *load;
    enum gfx_level gfx;
    uint32_t ops_left, count;
    struct path {
        const struct op *op;
        uint32_t newer; /* operations that will end after the load, and share its counter */
    } paths[SEARCH_BRANCHES];
};

static bool ends_after(const struct inst *load, const struct inst *inst)
{
    if (format_is_vmem(format_of(load)))
        return format_is_vmem(format_of(inst)) && !inst_is_invalidate(inst);
    return format_of(load) == FORMAT_DS && format_of(inst) == FORMAT_DS;
}

static bool covers(const struct search *search, const struct inst *inst, uint32_t newer)
{
    if (inst->opcode != OP_s_waitcnt)
        return inst->opcode == OP_s_endpgm;
    struct waitcnt counts = waitcnt_unpack(inst->simm, search->gfx);
    return (format_is_vmem(format_of(search->load)) ? counts.vm : counts.lgkm) <= newer;
}

static bool add_path(struct search *search, struct path path)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->paths[i].op == path.op && search->paths[i].newer <= path.newer)
            return true;
    if (!path.op || search->count == SEARCH_BRANCHES)
        return false;
    search->paths[search->count++] = path;
    return true;
}

static bool path_is_safe(struct search *search, struct path path)
{
    for (; path.op->valid && !covers(search, &path.op->inst, path.newer); path.op++) {
        const struct inst *inst = &path.op->inst;
        for (uint32_t i = 0; i < TOUCHED_OPERANDS; i++)
            if (operands_overlap(touched_operand(inst, i), search->load->dst))
                return false;
        if (!search->ops_left-- ||
            (opcode_has(inst->opcode, OPCODE_ENDS_BLOCK) &&
             !add_path(search, (struct path){path.op->branch_target, path.newer})))
            return false;
        if (inst->opcode == OP_s_branch)
            break;
        path.newer += ends_after(search->load, inst);
    }
    return true;
}

bool late_needed(const struct code *code, const struct op *load)
{
    const uint32_t rules = RULE_ALLOCATED | RULE_WAITS;
    if ((code->rules & rules) != rules || !is_memory(&load->inst) ||
        load->inst.dst.kind == OPERAND_NONE)
        return false;

    struct search search = {&load->inst, code->target.gfx, SEARCH_OPS, 1, {{load + 1}}};
    for (uint32_t i = 0; i < search.count; i++)
        if (!path_is_safe(&search, search.paths[i]))
            return true;
    return false;
}

/* The operand's registers are numbered from here up to end_of. */
static uint32_t first_of(struct operand operand)
{
    return operand.value + (operand.kind == OPERAND_VGPR ? SGPR_HARDWARE_COUNT : 0);
}

static uint32_t end_of(struct operand operand)
{
    if (operand.kind != OPERAND_SGPR && operand.kind != OPERAND_VGPR)
        return 0;
    uint32_t limit = operand.kind == OPERAND_VGPR ? REGISTERS : SGPR_HARDWARE_COUNT;
    return MIN(first_of(operand) + operand.dwords, limit);
}

static void set_registers(struct register_set *set, struct operand operand, bool member)
{
    for (uint32_t number = first_of(operand); number < end_of(operand); number++) {
        set->words[number / 64] &= ~(UINT64_C(1) << number % 64);
        set->words[number / 64] |= (uint64_t)member << number % 64;
    }
}

/* Forgets the results that have arrived. */
static void settle(struct late_results *late, uint64_t now)
{
    uint64_t *pending = late->store->pending.words;

    late->any = false;
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, pending[word]) {
            if (late->store->registers[word * 64 + bit].arrival <= now)
                pending[word] &= ~(UINT64_C(1) << bit);
        }
        late->any |= pending[word] != 0;
    }
}

void late_save(struct late_results *late, struct arena *arena, const struct wave *wave,
               struct operand dst, uint64_t now)
{
    if (!late->store)
        late->store =
            arena_alloc(arena, sizeof *late->store +
                                   wave->group->shader->code->vgpr_count * sizeof *wave->vgpr);
    struct late_store *store = late->store;
    settle(late, now);

    for (uint32_t number = first_of(dst); number < end_of(dst); number++) {
        bool pending = get_bit(store->pending.words[number / 64], number % 64);
        uint64_t saved = pending ? store->registers[number].lanes : 0;
        uint32_t vgpr = number - SGPR_HARDWARE_COUNT;

        store->registers[number].lanes = saved | wave_exec(wave);
        if (dst.kind == OPERAND_VGPR) {
            foreach_lane (lane, wave_exec(wave) & ~saved)
                store->old_vgpr[vgpr][lane] = wave->vgpr[vgpr][lane];
        } else if (!pending) {
            store->old_sgpr[number] = wave->sgpr[number];
        }
    }
}

void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival)
{
    for (uint32_t number = first_of(dst); number < end_of(dst); number++)
        late->store->registers[number].arrival = arrival;
    set_registers(&late->store->pending, dst, true);
    late->any = true;
}

static void exchange(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Exchanges the loaded and the old values of those of the registers that are pending. */
static void exchange_all(struct late_store *store, struct wave *wave, struct register_set registers)
{
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, store->pending.words[word] & registers.words[word]) {
            uint64_t number = word * 64 + bit, vgpr = number - SGPR_HARDWARE_COUNT;
            if (number < SGPR_HARDWARE_COUNT) {
                exchange(&wave->sgpr[number], &store->old_sgpr[number]);
                continue;
            }
            foreach_lane (lane, store->registers[number].lanes)
                exchange(&wave->vgpr[vgpr][lane], &store->old_vgpr[vgpr][lane]);
        }
    }
}

struct register_set late_hide(struct late_results *late, struct wave *wave, const struct inst *inst,
                              uint64_t now)
{
    struct register_set touched = {0};
    for (uint32_t i = 0; i < TOUCHED_OPERANDS; i++)
        set_registers(&touched, touched_operand(inst, i), true);
    settle(late, now);
    exchange_all(late->store, wave, touched);
    return touched;
}

void late_reveal(struct late_results *late, struct wave *wave, const struct inst *inst,
                 struct register_set hidden)
{
    if (is_memory(inst)) /* what it has just loaded replaces the earlier load's result */
        set_registers(&hidden, inst->dst, false);
    exchange_all(late->store, wave, hidden);
}
