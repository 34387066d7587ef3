/* The registers that a wave starts with. Push constants and descriptors arrive in user SGPRs while
 * there is room, and otherwise through a pointer. The first four user SGPRs are kept for the
 * scratch descriptor, which the allocator may turn out to need, unless the shader is too small. */
#include "compiler/gcn/occupancy.h"
#include "compiler/gcn/select/selector.h"
#include "isa/descriptor.h"

enum { POINTER_DWORDS = 2 };

struct wants {
    uint32_t system;      /* a bit for each ir_system_value */
    uint64_t push_dwords; /* that are loaded from constant offsets */
    uint32_t descriptor_dwords;
    uint32_t urgent_dwords; /* of those descriptors */
    uint32_t value_dwords;  /* of all the shader's values together */
    bool push_pointer, table_pointer, constant_data, m0;
};

static const struct {
    enum ir_system_value value;
    enum user_data_kind kind;
    uint32_t index;
} user_values[] = {
    {IR_SYSTEM_GROUP_COUNT_X, USER_GROUP_COUNT, 0},
    {IR_SYSTEM_GROUP_COUNT_Y, USER_GROUP_COUNT, 1},
    {IR_SYSTEM_GROUP_COUNT_Z, USER_GROUP_COUNT, 2},
    {IR_SYSTEM_BASE_VERTEX, USER_BASE_VERTEX, 0},
    {IR_SYSTEM_BASE_INSTANCE, USER_BASE_INSTANCE, 0},
};

/* In the order of their VGPRs. */
static const struct {
    enum pixel_input input;
    enum ir_system_value first;
    uint32_t dwords;
} pixel_values[] = {
    {PIXEL_PERSP_CENTER, IR_SYSTEM_PERSP_I, 2},  {PIXEL_LINEAR_CENTER, IR_SYSTEM_LINEAR_I, 2},
    {PIXEL_POSITION_X, IR_SYSTEM_POSITION_X, 1}, {PIXEL_POSITION_Y, IR_SYSTEM_POSITION_Y, 1},
    {PIXEL_POSITION_Z, IR_SYSTEM_POSITION_Z, 1}, {PIXEL_POSITION_W, IR_SYSTEM_POSITION_W, 1},
    {PIXEL_FRONT_FACE, IR_SYSTEM_FRONT_FACE, 1}, {PIXEL_COVERAGE, IR_SYSTEM_COVERAGE, 1},
};

static struct inline_descriptor *find_descriptor(const struct selector *s,
                                                 const struct ir_inst *load)
{
    array_foreach (descriptor, &s->inputs.descriptors)
        if (ir_is_value(ir_src(load, 1), descriptor->table_offset) &&
            descriptor->sgprs.dwords == load->components)
            return descriptor;
    return NULL;
}

struct operand select_preloaded(const struct selector *s, const struct ir_inst *load)
{
    if (load->memory.space == IR_SPACE_PUSH && !s->inputs.push_pointer.kind)
        return slice(s->inputs.push_constants[ir_src(load, 1)->bits / 4], 0, load->components);
    const struct inline_descriptor *descriptor =
        load->memory.space == IR_SPACE_TABLE ? find_descriptor(s, load) : NULL;
    return descriptor && descriptor->sgprs.kind ? descriptor->sgprs : NO_OPERAND;
}

static void want_table_load(struct selector *s, struct wants *wants, const struct ir_inst *load)
{
    const struct ir_inst *offset = ir_src(load, 1);
    bool whole =
        load->components == BUFFER_DESCRIPTOR_DWORDS || load->components == IMAGE_DESCRIPTOR_DWORDS;
    if (find_descriptor(s, load))
        return;
    if (!ir_is_const(offset) || !whole || wants->descriptor_dwords > MAX_USER_SGPRS) {
        wants->table_pointer = true;
        return;
    }
    struct inline_descriptor wanted = {(uint32_t)offset->bits, {.dwords = load->components}};
    array_push(s->compilation->scratch, &s->inputs.descriptors, wanted);
    wants->descriptor_dwords += load->components;
}

static void want_push_load(struct wants *wants, const struct ir_inst *load)
{
    const struct ir_inst *offset = ir_src(load, 1);
    if (ir_is_const(offset) && offset->bits / 4 + load->components <= MAX_INLINE_PUSH_DWORDS)
        wants->push_dwords |= low_mask(load->components) << offset->bits / 4;
    else
        wants->push_pointer = true;
}

/* What a value must wait for, unless that arrives in user SGPRs. */
enum { NEEDS_PUSH = 1, NEEDS_MEMORY = 2 };

static uint8_t needs_of(const struct ir_inst *inst, const uint8_t *needs)
{
    uint8_t found = 0;
    for (uint32_t i = 0; i < inst->src_count; i++)
        found |= needs[ir_src(inst, i)->id];
    if (inst->op == IR_LOAD && inst->memory.space != IR_SPACE_TABLE)
        found |= inst->memory.space == IR_SPACE_PUSH ? NEEDS_PUSH : NEEDS_MEMORY;
    return found;
}

static uint32_t mark_urgent(const struct selector *s, const struct ir_inst *source)
{
    struct inline_descriptor *descriptor =
        source->op == IR_LOAD && source->memory.space == IR_SPACE_TABLE ? find_descriptor(s, source)
                                                                        : NULL;
    if (!descriptor || descriptor->is_urgent)
        return 0;
    descriptor->is_urgent = true;
    return descriptor->sgprs.dwords;
}

/* If the first texture read needs no uniform, its descriptors let it start at once. Otherwise those
 * of uniform buffers are urgent, since their loads would come second in a chain. */
static void find_urgent_descriptors(const struct selector *s, struct wants *wants)
{
    const struct ir_block *body = ir_entry_block(s->shader);
    uint8_t *needs = arena_array(s->compilation->scratch, uint8_t, s->shader->id_count);
    const struct ir_inst *first = body->first;
    for (; first && !ir_child_count(first); first = first->next) {
        needs[first->id] = needs_of(first, needs);
        if (ir_has_sampler(first) || first->op == IR_IMAGE_LOAD)
            break;
    }
    if (first && !ir_child_count(first) && !needs[first->id] &&
        s->compilation->kernel->stage != STAGE_VERTEX) {
        for (uint32_t i = 0; i < first->src_count; i++)
            wants->urgent_dwords += mark_urgent(s, ir_src(first, i));
        return;
    }
    ir_foreach_node (inst, body)
        if (select_is_scalar_load(inst))
            mark_urgent(s, ir_src(inst, 0));
}

static struct wants find_wants(struct selector *s)
{
    struct wants wants = {0};
    ir_foreach_node (inst, ir_entry_block(s->shader)) {
        bool memory = ir_attributes_of(inst) == IR_ATTRIBUTES_MEMORY;
        if (inst->op != IR_EXTRACT && !select_is_scalar_load(inst))
            wants.value_dwords += inst->components * (inst->bit_size == 64 ? 2u : 1u);
        if (inst->op == IR_SYSTEM)
            wants.system |= 1U << inst->system;
        else if (memory && inst->memory.space == IR_SPACE_PUSH)
            want_push_load(&wants, inst);
        else if (memory && inst->memory.space == IR_SPACE_TABLE)
            want_table_load(s, &wants, inst);
        else if (memory && inst->memory.space == IR_SPACE_CONSTANT)
            wants.constant_data = true;
        else if (memory && inst->memory.space == IR_SPACE_SHARED)
            wants.m0 = target_has(s->mir->target, QUIRK_M0_LIMITS_LDS);
        else if (inst->op == IR_INTERPOLATE || inst->op == IR_FLAT_INPUT)
            wants.m0 = true;
    }
    find_urgent_descriptors(s, &wants);
    return wants;
}

static struct operand add_user_data(struct selector *s, enum user_data_kind kind, uint32_t dwords,
                                    uint32_t index)
{
    struct operand sgprs = mir_fix_register(s->mir, BANK_SGPR, dwords, false);
    array_push(s->compilation->output, &s->compilation->kernel->user_data,
               (struct user_data){kind, sgprs.value, dwords, index});
    return sgprs;
}

/* Settles which pointers are needed, and returns the SGPRs left for descriptors. */
static uint32_t share_room(const struct selector *s, struct wants *wants)
{
    uint32_t room = MAX_USER_SGPRS - s->mir->fixed[BANK_SGPR];
    for (uint32_t i = 0; i < COUNT_OF(user_values); i++)
        room -= get_bit(wants->system, user_values[i].value);
    const uint32_t pushes = count_bits(wants->push_dwords);
    const uint32_t urgent =
        wants->urgent_dwords + 2 * POINTER_DWORDS <= room ? wants->urgent_dwords : 0;
    const bool table = wants->table_pointer || wants->descriptor_dwords > urgent;
    wants->push_pointer |= pushes + urgent + table * POINTER_DWORDS > room;
    if (wants->push_pointer)
        wants->push_dwords = 0;
    room -= wants->push_pointer * POINTER_DWORDS + count_bits(wants->push_dwords);
    wants->table_pointer |= wants->descriptor_dwords > room;
    return room - wants->table_pointer * POINTER_DWORDS;
}

/* The margin is for what the back end adds: temporaries, constants and spilled SGPRs. */
static bool may_need_scratch(const struct selector *s, const struct wants *wants)
{
    enum { MARGIN = 96 };
    return s->mir->scratch_bytes ||
           wants->value_dwords + MARGIN > register_limit(s->compilation, BANK_VGPR);
}

/* Widest first, so that alignment leaves no gaps. */
static void lay_out_user_data(struct selector *s, struct wants *wants)
{
    struct inputs *inputs = &s->inputs;
    if (may_need_scratch(s, wants))
        s->mir->scratch_descriptor = add_user_data(s, USER_ZERO, BUFFER_DESCRIPTOR_DWORDS, 0);
    uint32_t room = share_room(s, wants);
    for (uint32_t round = 0; round < 2; round++) {
        array_foreach (descriptor, &inputs->descriptors) {
            uint32_t dwords = descriptor->sgprs.dwords;
            if (dwords > room || descriptor->is_urgent == round)
                continue;
            descriptor->sgprs = add_user_data(s, USER_DESCRIPTOR, dwords, descriptor->table_offset);
            room -= dwords;
        }
    }
    if (wants->table_pointer)
        inputs->table_pointer = add_user_data(s, USER_RESOURCE_TABLE, POINTER_DWORDS, 0);
    if (wants->push_pointer)
        inputs->push_pointer = add_user_data(s, USER_PUSH_POINTER, POINTER_DWORDS, 0);
    foreach_bit (dword, wants->push_dwords)
        inputs->push_constants[dword] = add_user_data(s, USER_PUSH_CONSTANT, 1, (uint32_t)dword);
    for (uint32_t i = 0; i < COUNT_OF(user_values); i++)
        if (get_bit(wants->system, user_values[i].value))
            inputs->system[user_values[i].value] =
                add_user_data(s, user_values[i].kind, 1, user_values[i].index);
    s->compilation->kernel->rsrc2 = field_put(s->mir->fixed[BANK_SGPR], RSRC2_USER_SGPRS);
}

/* They are copied to virtual registers, which can be spilled. */
static void take_vgprs(struct selector *s, enum ir_system_value first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct operand input = mir_fix_register(s->mir, BANK_VGPR, 1, false);
        s->inputs.system[first + i] = mir_copy_to_bank(&s->b, BANK_VGPR, input);
    }
}

static void compute_inputs(struct selector *s, const struct wants *wants)
{
    struct kernel *kernel = s->compilation->kernel;
    uint32_t last_id = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (get_bit(wants->system, IR_SYSTEM_LOCAL_ID_X + axis))
            last_id = axis;
        if (!get_bit(wants->system, IR_SYSTEM_GROUP_ID_X + axis))
            continue;
        kernel->rsrc2 |= RSRC2_GROUP_ID_X << axis;
        s->inputs.system[IR_SYSTEM_GROUP_ID_X + axis] =
            mir_fix_register(s->mir, BANK_SGPR, 1, false);
    }
    kernel->rsrc2 |= field_put(last_id, RSRC2_LOCAL_IDS);
    take_vgprs(s, IR_SYSTEM_LOCAL_ID_X, last_id + 1);
    if (wants->m0 && !bug_injected(s->compilation, BUG_MISSING_M0)) /* the limit of LDS accesses */
        mir_copy(&s->b, sgpr_operand(SGPR_M0, 1), mir_u32(s->mir, UINT32_MAX));
}

static void vertex_inputs(struct selector *s, const struct wants *wants)
{
    uint32_t last = get_bit(wants->system, IR_SYSTEM_PRIMITIVE_ID)
                        ? 2
                        : get_bit(wants->system, IR_SYSTEM_INSTANCE_ID);
    s->compilation->kernel->rsrc1 = field_put(last, RSRC1_VS_VGPR_COUNT);
    take_vgprs(s, IR_SYSTEM_VERTEX_ID, last + 1);
}

static void pixel_inputs(struct selector *s, const struct wants *wants)
{
    struct pixel_interface *pixel = &s->compilation->kernel->pixel;
    uint32_t system = wants->system;
    /* The hardware wants one pair of barycentrics, and a perspective one with W. */
    if (!get_bit(system, IR_SYSTEM_LINEAR_I) || get_bit(system, IR_SYSTEM_POSITION_W))
        system |= 1U << IR_SYSTEM_PERSP_I;
    for (uint32_t i = 0; i < COUNT_OF(pixel_values); i++) {
        if (system >> pixel_values[i].first & low_mask(pixel_values[i].dwords)) {
            pixel->input_enable |= 1U << pixel_values[i].input;
            take_vgprs(s, pixel_values[i].first, pixel_values[i].dwords);
        }
    }
    pixel->input_address = pixel->input_enable;
    struct operand primitive_mask = mir_fix_register(s->mir, BANK_SGPR, 1, false);
    if (wants->m0)
        mir_copy(&s->b, sgpr_operand(SGPR_M0, 1), primitive_mask);
}

void select_inputs(struct selector *s)
{
    struct mir *mir = s->mir;
    struct wants wants = find_wants(s);
    lay_out_user_data(s, &wants);
    enum stage stage = s->compilation->kernel->stage;
    if (stage == STAGE_COMPUTE)
        compute_inputs(s, &wants);
    else if (stage == STAGE_VERTEX)
        vertex_inputs(s, &wants);
    else
        pixel_inputs(s, &wants);
    mir_end_inputs(mir);
    if (s->needs_helpers) {
        mir->live_mask = mir_fix_register(mir, BANK_SGPR, 2, false);
        struct mir_builder start = mir_at_start(mir, s->b.block);
        mir_copy(&start, mir->live_mask, EXEC_OPERAND);
    }
    if (wants.constant_data)
        s->inputs.constant_descriptor = select_constant_descriptor(s);
    if (s->kills_in_loops) {
        s->running_mask = mir_fix_register(mir, BANK_SGPR, 2, false);
        mir_copy(&s->b, s->running_mask, mir_inline64(mir, UINT64_MAX));
    }
}
