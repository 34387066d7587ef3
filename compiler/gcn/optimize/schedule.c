/* Moves each load up its block, together with the instructions that compute its address, so that
 * other work hides its latency. Loads of one kind keep their order and so gather into clauses. A
 * load stops where its result would push the register count past the shader's occupancy. Needs
 * SSA form, and fences that legalize-memory has made into waits. */
#include "compiler/gcn/liveness.h"
#include "compiler/gcn/occupancy.h"

enum { MAX_GROUP = 24 };

struct scheduler {
    struct mir *mir;
    uint32_t *pressure[BANK_COUNT]; /* by the position that an instruction had at first */
    uint32_t limit[BANK_COUNT];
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

static bool feeds(const struct mir *mir, const struct mir_inst *inst, const struct group *group)
{
    const struct register_list writes = inst_written_registers(&inst->hw);

    for (uint32_t i = 0; i < group->count; i++)
        foreach_register (written, &writes)
            if (inst_reads(mir->target, &group->members[i]->hw, *written))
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

static bool may_pass(const struct mir_inst *load, const struct mir_inst *other)
{
    enum unit unit = unit_of(other);
    if (unit == unit_of(load))
        return mir_has(other, OPCODE_STORE) && load->flags & MIR_REORDERABLE;
    if (unit != UNIT_NONE) /* another kind of memory, or one that is not written */
        return true;
    if (mir_format(other) == FORMAT_SOPP)
        return load->flags & MIR_REORDERABLE;
    return !mir_has_effect(other) || inst_writes(&other->hw, VCC_OPERAND);
}

static uint32_t *pressure_at(const struct scheduler *s, enum bank bank, const struct mir_inst *inst)
{
    return &s->pressure[bank][inst->position];
}

static bool has_room(const struct scheduler *s, const struct group *group,
                     const struct mir_inst *other)
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        const uint32_t *pressure = pressure_at(s, bank, other);
        if (group->growth[bank] > 0 &&
            MAX(pressure[0], pressure[1]) + (uint32_t)group->growth[bank] > s->limit[bank])
            return false;
    }
    return true;
}

/* The earliest instruction that the load can be put before, or NULL. */
static struct mir_inst *find_landing(const struct scheduler *s, struct mir_inst *load)
{
    struct group group = {0};
    struct mir_inst *landing = NULL;
    uint32_t window = windows[unit_of(load)];
    join(s->mir, &group, load);
    for (struct mir_inst *other = load->prev; other && window--; other = other->prev) {
        if (feeds(s->mir, other, &group)) {
            if (group.count == MAX_GROUP || unit_of(other) || !mir_is_movable(s->mir, other))
                break;
            join(s->mir, &group, other);
        } else if (!may_pass(load, other) || !has_room(s, &group, other)) {
            break;
        } else if (!(other->flags & MIR_GLUED)) {
            landing = other;
        }
    }
    return landing;
}

static void add_pressure(const struct scheduler *s, const struct mir_inst *inst,
                         const struct mir_inst *like, const struct group *group)
{
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        for (uint32_t i = 0; i < 2; i++)
            pressure_at(s, bank, inst)[i] =
                (uint32_t)MAX((int32_t)pressure_at(s, bank, like)[i] + group->growth[bank], 0);
}

static void hoist(const struct scheduler *s, struct mir_inst *load, struct mir_inst *landing)
{
    struct group group = {0};
    join(s->mir, &group, load);
    for (struct mir_inst *other = load->prev; other != landing->prev; other = other->prev) {
        if (feeds(s->mir, other, &group))
            join(s->mir, &group, other);
        else
            add_pressure(s, other, other, &group);
    }
    struct mir_builder b = mir_before(s->mir, landing);
    for (uint32_t i = group.count; i--;) {
        mir_remove(group.members[i]);
        mir_insert(&b, group.members[i]);
        add_pressure(s, group.members[i], landing, &(struct group){0});
    }
}

static void measure(struct scheduler *s, const struct compilation *compilation)
{
    uint32_t peak[BANK_COUNT] = {0};
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        struct liveness live = mir_liveness(compilation->scratch, s->mir, bank);
        s->pressure[bank] = mir_pressure(compilation->scratch, s->mir, bank, &live);
        peak[bank] = highest_pressure(s->pressure[bank], 0, live.positions);
    }
    uint32_t waves = MIN(waves_with(s->mir->target, BANK_SGPR, peak[BANK_SGPR]),
                         waves_with(s->mir->target, BANK_VGPR, peak[BANK_VGPR]));
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        s->limit[bank] = comfortable_registers(compilation, bank, waves);
}

bool gcn_schedule(struct compilation *compilation)
{
    struct scheduler s = {.mir = mir_of(compilation)};
    bool progress = false;
    mir_count_uses(s.mir);
    measure(&s, compilation);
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
