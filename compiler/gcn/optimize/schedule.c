/* Moves each load up its block, together with the instructions that compute its address, so that
 * other work hides its latency. Loads of one kind keep their order and so gather into clauses. A
 * load stops where its result would push the register count past the shader's occupancy. Needs
 * SSA form, and fences that legalize-memory has made into waits. */
#include "compiler/gcn/optimize/budget.h"

enum { MAX_GROUP = 24, CLAUSE_GAP = 6, SCALAR_SHADOW = 16 };

struct scheduler {
    struct mir *mir;
    struct register_budget budget;
};

/* A load and the producers that it has picked up, last first. */
struct group {
    struct mir_inst *members[MAX_GROUP];
    uint32_t count;
    int32_t growth[BANK_COUNT]; /* in pressure, at an instruction that it passes */
};

enum unit { UNIT_NONE, UNIT_SMEM, UNIT_LDS, UNIT_VMEM };

/* In instructions: enough to cover the unit's latency. */
static const uint32_t windows[] = {[UNIT_SMEM] = 192, [UNIT_LDS] = 32, [UNIT_VMEM] = 192};

static enum unit unit_of(const struct mir_inst *inst)
{
    enum format format = mir_format(inst);
    if (format_is_vmem(format))
        return UNIT_VMEM;
    return format == FORMAT_SMEM ? UNIT_SMEM : format == FORMAT_DS ? UNIT_LDS : UNIT_NONE;
}

/* Only a hardware register can be read without being named. */
static bool reads(const struct mir *mir, struct mir_inst *inst, struct operand registers)
{
    if (!operand_is_virtual(registers))
        return inst_reads(mir->target, &inst->hw, registers);
    mir_foreach_src (src, inst)
        if (operands_overlap(*src, registers))
            return true;
    return false;
}

static bool feeds(const struct mir *mir, const struct mir_inst *inst, const struct group *group)
{
    const struct register_list writes = inst_written_registers(&inst->hw);

    for (uint32_t i = 0; i < group->count; i++)
        foreach_register (written, &writes)
            if (reads(mir, group->members[i], *written))
                return true;
    return false;
}

static void join(const struct mir *mir, struct group *group, struct mir_inst *inst)
{
    group->members[group->count++] = inst;
    if (operand_is_virtual(mir_result(inst)))
        group->growth[bank_of(mir_result(inst))] += mir_result(inst).dwords;
    mir_foreach_src (src, inst) {
        const struct mir_inst *def = mir_def(mir, *src);
        if (def && def->block == inst->block && mir_used_once(mir, *src))
            group->growth[bank_of(*src)] -= src->dwords;
    }
}

/* Whether it is a scalar load through a descriptor or pointer that was itself loaded. */
static bool is_chained(const struct mir *mir, const struct mir_inst *inst)
{
    const struct mir_inst *base = mir_def(mir, inst->hw.src[0]);
    return unit_of(inst) == UNIT_SMEM && base && unit_of(base) == UNIT_SMEM;
}

/* Whether both are plain LDS accesses at one address, with offsets that keep them apart. */
static bool are_disjoint(const struct mir_inst *load, const struct mir_inst *store)
{
    const struct opcode_info *a = opcode_info(load->hw.opcode), *b = opcode_info(store->hw.opcode);
    const uint32_t first = load->hw.memory.offset, second = store->hw.memory.offset;
    return a->format == FORMAT_DS && !((a->access | b->access) & ACCESS_PAIR) &&
           !(store->flags & MIR_VOLATILE) && same_operand(load->hw.src[0], store->hw.src[0]) &&
           (first + a->bytes <= second || second + b->bytes <= first);
}

static bool may_pass(const struct mir *mir, const struct mir_inst *load,
                     const struct mir_inst *other)
{
    enum unit unit = unit_of(other);
    /* The first links of all chains go together, and so share one wait. */
    if (is_chained(mir, other) && !is_chained(mir, load))
        return true;
    if (unit == unit_of(load))
        return mir_has(other, OPCODE_STORE) &&
               (load->flags & MIR_REORDERABLE || are_disjoint(load, other));
    if (unit != UNIT_NONE) /* another kind of memory, or one that is not written */
        return true;
    if (mir_format(other) == FORMAT_SOPP)
        return load->flags & MIR_REORDERABLE;
    return !mir_has_effect(other) || inst_writes(&other->hw, VCC_OPERAND);
}

/* A scalar load that waits for nothing holds a vector load up for only one issue slot. */
static bool is_better_first(const struct mir *mir, const struct mir_inst *other,
                            const struct mir_inst *load)
{
    return unit_of(load) == UNIT_VMEM && unit_of(other) == UNIT_SMEM && !is_chained(mir, other);
}

/* The earliest instruction that the load can be put before, or NULL. One that has to wait for
 * another load stays behind the vector loads just after that, so as not to hold them up. */
static struct mir_inst *find_landing(const struct scheduler *s, struct mir_inst *load)
{
    struct group group = {0};
    struct mir_inst *landing = NULL, *behind_loads = NULL;
    uint32_t since_load = UINT32_MAX / 2;
    uint32_t window = windows[unit_of(load)];
    join(s->mir, &group, load);
    for (struct mir_inst *other = load->prev; other && window--; other = other->prev) {
        if (unit_of(other) == UNIT_VMEM && since_load > CLAUSE_GAP)
            behind_loads = landing;
        since_load = unit_of(other) == UNIT_VMEM ? 0 : since_load + 1;
        if (feeds(s->mir, other, &group)) {
            if (unit_of(other))
                return since_load <= SCALAR_SHADOW && unit_of(other) == UNIT_SMEM ? behind_loads
                                                                                  : landing;
            if (group.count == MAX_GROUP || !mir_is_movable(s->mir, other))
                break;
            join(s->mir, &group, other);
        } else if (!may_pass(s->mir, load, other) ||
                   !budget_has_room(&s->budget, other, group.growth)) {
            break;
        } else if (!(other->flags & MIR_GLUED) && !is_better_first(s->mir, other, load)) {
            landing = other;
        }
    }
    return landing;
}

static void hoist(const struct scheduler *s, struct mir_inst *load, struct mir_inst *landing)
{
    struct group group = {0};
    join(s->mir, &group, load);
    for (struct mir_inst *other = load->prev; other != landing->prev; other = other->prev) {
        if (feeds(s->mir, other, &group))
            join(s->mir, &group, other);
        else
            budget_book(&s->budget, other, other, group.growth);
    }
    struct mir_builder b = mir_before(s->mir, landing);
    for (uint32_t i = group.count; i--;) {
        mir_remove(group.members[i]);
        mir_insert(&b, group.members[i]);
        budget_book(&s->budget, group.members[i], landing, (int32_t[BANK_COUNT]){0});
    }
}

bool gcn_schedule(struct compilation *compilation)
{
    struct scheduler s = {mir_of(compilation), budget_measure(compilation)};
    bool progress = false;
    mir_count_uses(s.mir);
    mir_foreach_block (block, s.mir) {
        mir_foreach_inst (inst, block) {
            bool is_load = mir_has(inst, OPCODE_LOAD) && mir_is_movable(s.mir, inst);
            struct mir_inst *landing = is_load ? find_landing(&s, inst) : NULL;
            if (landing)
                hoist(&s, inst, landing);
            progress |= landing != NULL;
        }
    }
    return progress;
}
