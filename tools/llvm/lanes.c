/* Intrinsics that work across the lanes of a wave. A work-item waits at one until the others of its
 * wave have arrived, ended or stopped elsewhere. */
#include "tools/llvm/machine.h"

/* The lanes of one wave that run a call together. */
struct crossing {
    struct machine *machine;
    const struct ll_inst *inst;
    struct item *items; /* from the wave's first */
    uint64_t active;
};

/* One scalar of the result, in one lane. */
typedef struct datum lane_function(const struct crossing *crossing, uint32_t lane, uint32_t scalar);

static struct ll_scalar result_type(const struct crossing *crossing, uint32_t scalar)
{
    return crossing->inst->result.type->scalars.items[scalar];
}

static struct datum anything(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    (void)lane;
    return datum_open(0, result_type(crossing, scalar).bits);
}

static const struct datum *operand_in(const struct crossing *crossing, uint32_t operand,
                                      uint32_t lane)
{
    return item_value(&crossing->items[lane], crossing->inst->operands.items[operand]);
}

/* A lane that is not there may hold anything, and so may another's private pointer. */
static struct datum read_from(const struct crossing *crossing, uint32_t operand, uint128 lane,
                              uint32_t scalar)
{
    if (lane >= WAVE_LANES || !get_bit(crossing->active, lane) ||
        (operand_in(crossing, operand, lane)[scalar].object && count_bits(crossing->active) > 1))
        return anything(crossing, 0, scalar);
    return operand_in(crossing, operand, lane)[scalar];
}

/* For an operand that the instruction takes from an SGPR. */
static bool is_uniform(const struct crossing *crossing, uint32_t operand, uint32_t scalar)
{
    const uint128 first = operand_in(crossing, operand, lowest_bit(crossing->active))[scalar].bits;

    foreach_bit (lane, crossing->active) {
        const struct datum *datum = &operand_in(crossing, operand, lane)[scalar];
        if (!datum_is_known(datum) || datum->object || datum->bits != first)
            return false;
    }
    return true;
}

static struct datum read_first_lane(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    (void)lane;
    return read_from(crossing, 0, lowest_bit(crossing->active), scalar);
}

static struct datum read_lane(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    return is_uniform(crossing, 1, 0)
               ? read_from(crossing, 0, operand_in(crossing, 1, lane)->bits, scalar)
               : anything(crossing, lane, scalar);
}

static struct datum write_lane(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    const uint128 chosen = operand_in(crossing, 1, lane)->bits;

    if (!is_uniform(crossing, 1, 0) || chosen >= WAVE_LANES ||
        (chosen == lane && !is_uniform(crossing, 0, scalar)))
        return anything(crossing, lane, scalar);
    return operand_in(crossing, chosen == lane ? 0 : 2, lane)[scalar];
}

/* Of ballot, icmp or fcmp. */
static struct datum vote_of(const struct crossing *crossing, uint32_t lane)
{
    enum { FIRST_INTEGER_PREDICATE = 32, INTEGER_PREDICATES = 10, REAL_PREDICATES = 16 };
    const struct ll_inst *inst = crossing->inst;

    if (inst->operands.count == 1)
        return *operand_in(crossing, 0, lane);
    const uint128 predicate = operand_in(crossing, 2, lane)->bits;
    const struct operation o = {{*operand_in(crossing, 0, lane), *operand_in(crossing, 1, lane)},
                                inst->operands.items->type->scalars.items[0],
                                {.bits = 1},
                                .flags = inst->flags};
    const bool is_valid = scalar_is_real(o.from)
                              ? predicate < REAL_PREDICATES
                              : predicate - FIRST_INTEGER_PREDICATE < INTEGER_PREDICATES;
    return is_valid ? operation_compare(&o, predicate) : datum_poison(1);
}

static struct datum ballot(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    const uint32_t width = result_type(crossing, scalar).bits;
    struct datum mask = {0};

    (void)lane;
    foreach_bit (voter, crossing->active & low_mask(width)) {
        const struct datum vote = vote_of(crossing, voter);
        datum_splice(&mask, &vote, voter);
    }
    datum_inherit(&mask, &mask, width);
    return mask;
}

static struct datum inverse_ballot(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    return is_uniform(crossing, 0, 0) && crossing->inst->operands.items->type->size == 8
               ? datum_slice(operand_in(crossing, 0, lane), lane, 1)
               : anything(crossing, lane, scalar);
}

/* The order of a sum of floats is unspecified. A difference starts from zero. */
static struct datum reduce(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    static const char *const functions[][2] = {
        {".add.", "add"},   {".sub.", "sub"},     {".and.", "and"},     {".or.", "or"},
        {".xor.", "xor"},   {".min.", "smin"},    {".max.", "smax"},    {".umin.", "umin"},
        {".umax.", "umax"}, {".fmin.", "minnum"}, {".fmax.", "maxnum"},
    };
    const struct ll_scalar type = result_type(crossing, scalar);
    const char *name = NULL;

    for (size_t i = 0; i < COUNT_OF(functions); i++)
        name = strstr(crossing->inst->name, functions[i][0]) ? functions[i][1] : name;
    if (!name)
        return anything(crossing, lane, scalar);
    scalar_function *function = scalar_is_real(type) ? real_function(name) : integer_function(name);
    struct operation o = {.from = type, .to = type, .flags = crossing->inst->flags};
    bool has_started = !strcmp(name, "sub");
    foreach_bit (other, crossing->active) {
        o.in[1] = operand_in(crossing, 0, other)[scalar];
        o.in[0] = has_started ? o.in[0] : o.in[1];
        if (has_started || scalar_is_real(type))
            o.in[0] = operation_apply(function, &o);
        has_started = true;
    }
    return o.in[0];
}

static uint32_t within_quad(uint32_t pattern, uint32_t lane)
{
    return (lane & ~3u) | (pattern >> 2 * (lane % 4) & 3);
}

enum { OUT_OF_ROW = WAVE_LANES, UNSPECIFIED_LANE };

static uint32_t dpp_source(uint32_t control, uint32_t lane)
{
    const uint32_t row = lane & ~15u, place = lane % 16, distance = control % 16;

    switch (control < 0x100 ? 0 : control < 0x130 && distance ? control - distance : control) {
    case 0:
        return within_quad(control, lane);
    case 0x100:
        return place + distance < 16 ? lane + distance : OUT_OF_ROW;
    case 0x110:
        return place >= distance ? lane - distance : OUT_OF_ROW;
    case 0x120:
        return row + (place - distance) % 16;
    case 0x130:
        return lane + 1 < WAVE_LANES ? lane + 1 : OUT_OF_ROW;
    case 0x134:
        return (lane + 1) % WAVE_LANES;
    case 0x138:
        return lane ? lane - 1 : OUT_OF_ROW;
    case 0x13c:
        return (lane - 1) % WAVE_LANES;
    case 0x140:
        return lane ^ 15;
    case 0x141:
        return lane ^ 7;
    case 0x142:
        return row ? row - 1 : UNSPECIFIED_LANE;
    case 0x143:
        return lane >= 32 ? 31 : UNSPECIFIED_LANE;
    default:
        return UNSPECIFIED_LANE;
    }
}

/* mov.dpp is update.dpp without the first operand, which is the value for lanes that get none. */
static struct datum move_by_dpp(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    enum { CONTROL = 1, ROW_MASK, BANK_MASK, BOUND_CONTROL };
    const uint32_t source = strstr(crossing->inst->name, "update") != NULL;
    const uint32_t from = dpp_source(operand_in(crossing, source + CONTROL, lane)->bits, lane);
    const bool is_enabled =
        get_bit(operand_in(crossing, source + ROW_MASK, lane)->bits, lane / 16) &&
        get_bit(operand_in(crossing, source + BANK_MASK, lane)->bits, lane / 4 % 4);

    if (is_enabled &&
        (from == UNSPECIFIED_LANE || (from < WAVE_LANES && get_bit(crossing->active, from))))
        return read_from(crossing, source, from, scalar);
    if (is_enabled && operand_in(crossing, source + BOUND_CONTROL, lane)->bits)
        return (struct datum){0};
    return source ? operand_in(crossing, 0, lane)[scalar] : anything(crossing, lane, scalar);
}

static struct datum swizzle(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    const uint32_t pattern = operand_in(crossing, 1, lane)->bits;
    const uint32_t masked =
        ((lane & get_bits(pattern, 4, 0)) | get_bits(pattern, 9, 5)) ^ get_bits(pattern, 14, 10);

    return read_from(crossing, 0,
                     pattern < 0x8000       ? (lane & 32) | masked
                     : pattern >> 8 == 0x80 ? within_quad(pattern, lane)
                                            : UNSPECIFIED_LANE,
                     scalar);
}

static uint32_t addressed_lane(const struct crossing *crossing, uint32_t lane)
{
    const struct datum *address = operand_in(crossing, 0, lane);
    return datum_is_known(address) ? address->bits / 4 % WAVE_LANES : UNSPECIFIED_LANE;
}

static struct datum pull(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    return read_from(crossing, 1, addressed_lane(crossing, lane), scalar);
}

/* Of several lanes that push to one, the highest wins. */
static struct datum push(const struct crossing *crossing, uint32_t lane, uint32_t scalar)
{
    struct datum result = {0};

    foreach_bit (sender, crossing->active) {
        if (addressed_lane(crossing, sender) == UNSPECIFIED_LANE)
            return anything(crossing, lane, scalar);
        if (addressed_lane(crossing, sender) == lane)
            result = read_from(crossing, 1, sender, scalar);
    }
    return result;
}

static const struct lane_intrinsic {
    const char *start;
    lane_function *function;
    bool is_uniform; /* its result is the same in all lanes */
    bool has_lane;   /* as its second operand */
} intrinsics[] = {
    {"amdgcn.readfirstlane", read_first_lane, true},
    {"amdgcn.readlane", read_lane, true, true},
    {"amdgcn.writelane", write_lane, false, true},
    {"amdgcn.ballot", ballot, true},
    {"amdgcn.icmp", ballot, true},
    {"amdgcn.fcmp", ballot, true},
    {"amdgcn.inverse.ballot", inverse_ballot},
    {"amdgcn.wave.reduce.", reduce, true},
    {"amdgcn.mov.dpp.", move_by_dpp},
    {"amdgcn.update.dpp", move_by_dpp},
    {"amdgcn.ds.swizzle", swizzle},
    {"amdgcn.ds.bpermute", pull},
    {"amdgcn.ds.permute", push},
};

static const struct lane_intrinsic *intrinsic_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (!strncmp(name, intrinsics[i].start, strlen(intrinsics[i].start)))
            return &intrinsics[i];
    }
    return NULL;
}

static bool wait_for_wave(struct machine *machine, const struct ll_inst *inst)
{
    machine->crosses_lanes = true;
    machine->item->crossing = inst;
    return !intrinsic_named(inst->name)->has_lane ||
           machine_assign(machine, machine_operand(machine, inst, 1)->sources, ROLE_SMALL);
}

intrinsic_handler *lanes_handler(const char *name)
{
    return intrinsic_named(name) ? wait_for_wave : NULL;
}

static bool came_same_way(const struct item *a, const struct item *b)
{
    bool is_same = a->loop_path == b->loop_path && a->frames.count == b->frames.count;

    for (uint32_t i = 0; is_same && i < a->frames.count; i++)
        is_same = a->frames.items[i].next == b->frames.items[i].next;
    return is_same;
}

/* The IR does not fix whether lanes that have looped in different ways meet again, nor which idle
 * ones a whole-quad or whole-wave mode adds. */
static bool is_settled(const struct crossing *crossing)
{
    const struct machine *machine = crossing->machine;
    const struct item *first = &crossing->items[lowest_bit(crossing->active)];
    bool is_settled = !machine->has_kill;

    array_foreach (frame, &first->frames)
        is_settled &= crossing->active == UINT64_MAX || !frame->function->may_enable_lanes;
    foreach_bit (lane, crossing->active)
        is_settled &= came_same_way(first, &crossing->items[lane]);
    return is_settled;
}

/* Lanes that come to a call after others have run it might have been with them. */
static bool note_company(const struct crossing *crossing)
{
    struct machine *machine = crossing->machine;

    array_foreach (company, &machine->companies) {
        if (company->inst != crossing->inst || company->wave != crossing->items)
            continue;
        if (crossing->active & ~company->lanes)
            return machine_stop(machine, STOP_NEEDS_ORDER, crossing->inst,
                                "lanes may or may not run it together");
        company->lanes = crossing->active;
        return true;
    }
    array_push(machine->arena, &machine->companies,
               (struct company){crossing->inst, crossing->items, crossing->active});
    return true;
}

static void give_results(const struct crossing *crossing, const struct lane_intrinsic *intrinsic)
{
    struct machine *machine = crossing->machine;
    const struct ll_inst *inst = crossing->inst;
    const struct datum *previous = NULL;

    foreach_bit (lane, crossing->active) {
        machine->item = &crossing->items[lane];
        struct datum *result = machine_result(machine, inst);
        for (uint32_t i = 0; i < inst->result.type->scalars.count; i++)
            result[i] = previous ? previous[i] : intrinsic->function(crossing, lane, i);
        data_restrict(inst->result.type, inst->range, inst->flags, result);
        watch_note(machine, NULL, inst->result.type, result);
        previous = intrinsic->is_uniform ? result : NULL;
        machine->item->crossing = NULL;
    }
}

bool lanes_cross(struct machine *machine, struct item *wave, uint32_t count, uint64_t *resumed)
{
    static const struct lane_intrinsic unsettled = {.function = anything};
    struct crossing crossing = {machine, .items = wave};

    for (uint32_t lane = 0; lane < count; lane++) {
        const struct ll_inst *inst = wave[lane].crossing;
        if (inst && (!crossing.inst || inst->number < crossing.inst->number))
            crossing.inst = inst, crossing.active = 0;
        crossing.active |= (uint64_t)(inst && inst == crossing.inst) << lane;
    }
    *resumed = crossing.active;
    if (!crossing.active)
        return true;
    if (!note_company(&crossing))
        return false;
    give_results(&crossing,
                 is_settled(&crossing) ? intrinsic_named(crossing.inst->name) : &unsettled);
    return true;
}
