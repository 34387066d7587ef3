/* Gives the interpreter's work-items their arguments, and has them take turns. */
#include "tools/llvm/machine.h"

enum {
    MAX_REDRAWS = 12,
    PRIVATE_POINTEE_BYTES = 256,
    GLOBAL_LANE_STRIDE = 256,
    LDS_LANE_STRIDE = 64,
};

static bool is_private_pointer(const struct machine *machine,
                               const struct llvm_parameter *parameter)
{
    const struct llvm_field *pointer = llvm_type_pointer(&parameter->type);
    return pointer && pointer->address_space == ADDRESS_SPACE_PRIVATE && !parameter->is_copied &&
           !machine->kernel;
}

/* The lanes' pointers are to one object, a stride apart. */
static void draw_argument(struct machine *machine, const struct ll_parameter *parameter,
                          uint32_t index)
{
    const struct llvm_parameter *declared = &machine->entry->parameters.items[index];
    const struct ll_type *type = parameter->copied ? parameter->copied : parameter->value.type;
    const struct llvm_field *pointer = llvm_type_pointer(&declared->type);
    const uint32_t lanes = machine->kernel || declared->is_inreg
                               ? 1
                               : inputs_item_count(machine->inputs),
                   lane = machine->item->number;
    struct bytes *values = &machine->inputs->values[index];

    if (!values->data)
        *values = (struct bytes){arena_alloc(machine->arena, lanes * type->size + 1),
                                 (size_t)lanes * type->size};
    if (lane >= lanes)
        return;
    uint8_t *bytes = memset((uint8_t *)values->data + (size_t)lane * type->size, 0, type->size);
    if (pointer && pointer->bits <= 64 && lane) {
        const uint64_t least =
            pointer->address_space == ADDRESS_SPACE_LOCAL ? LDS_LANE_STRIDE : GLOBAL_LANE_STRIDE;
        bytes_put(bytes, type->scalars.items[0],
                  bytes_get(values->data, type->scalars.items[0]) +
                      lane * MAX(least, MAX(declared->alignment,
                                            align_up(declared->pointee_bytes, least))));
        return;
    }
    maker_note_alignment(machine->maker, UINT64_C(1) << parameter_source(index),
                         declared->alignment);
    maker_draw(machine->maker, type, parameter_source(index), parameter->range, bytes);
    const uint64_t address = pointer ? bytes_get(bytes, type->scalars.items[0]) : 0;
    if (pointer && (pointer->bits == 64 || pointer->address_space == ADDRESS_SPACE_CONSTANT32) &&
        address < POINTERS_END && (declared->is_used || machine->source->source.is_mir))
        array_push(machine->arena, &machine->inputs->pointees,
                   (struct area){address, .name = declared->name});
}

static struct datum point_to_private(struct machine *machine, uint32_t index)
{
    const struct llvm_parameter *declared = &machine->entry->parameters.items[index];
    uint64_t size =
        align_up(MAX(declared->pointee_bytes, PRIVATE_POINTEE_BYTES), SHADOW_LINE_BYTES);

    array_foreach (area, &machine->inputs->areas) {
        if (area->key == key_make(IN_PRIVATE_ARGUMENT, index, 0))
            size = area->size / inputs_item_count(machine->inputs);
    }
    return memory_add_object(
        machine, key_make(IN_PRIVATE_ARGUMENT, index, machine->item->number * size), size);
}

static void take_argument(struct machine *machine, const struct frame *frame, uint32_t index)
{
    const struct ll_parameter *parameter = &frame->function->parameters.items[index];
    const struct ll_type *type = parameter->copied ? parameter->copied : parameter->value.type;
    struct datum *slot = frame->slots + parameter->value.slot;
    struct datum *data = parameter->copied
                             ? arena_array(machine->arena, struct datum, type->scalars.count + 1)
                             : slot;

    if (machine->maker)
        draw_argument(machine, parameter, index);
    const struct bytes values = machine->inputs->values[index];
    for (uint32_t i = 0; i < type->scalars.count && values.size >= type->size; i++) {
        const struct ll_scalar scalar = type->scalars.items[i];
        data[i] = (struct datum){
            bytes_get(values.data + machine->item->number % (values.size / type->size) * type->size,
                      scalar),
            .sources = UINT64_C(1) << parameter_source(index),
            .is_opaque = scalar.bits > DATUM_BITS};
    }
    if (parameter->copied)
        *slot = memory_copy_to_stack(machine, type, data);
    else if (is_private_pointer(machine, &machine->entry->parameters.items[index]))
        *slot = point_to_private(machine, index);
    data_restrict(parameter->value.type, parameter->range, parameter->flags, slot);
    data_pass(machine, parameter->value.type, slot);
    watch_note(machine, machine->entry->parameters.items[index].name, parameter->value.type, slot);
}

/* If the item's own inputs make it undefined, it draws others. */
static bool start_item(struct machine *machine, const struct ll_global *function)
{
    struct item *item = machine->item;

    for (uint32_t redraws = 0;; redraws++) {
        shadow_commit(&machine->shadow);
        item->steps = item->loop_path = 0;
        array_push(machine->arena, &item->frames, frame_create(function));
        for (uint32_t i = 0; i < function->parameters.count; i++)
            take_argument(machine, item->frames.items, i);
        if (machine_run_item(machine))
            return true;
        if (!machine->maker || !item->number || machine->stop != STOP_UNDEFINED ||
            redraws == MAX_REDRAWS)
            return false;
        machine_end_item(machine);
        shadow_roll_back(&machine->shadow);
        machine->stop = STOP_NONE;
    }
}

static bool resume(struct machine *machine, struct item *item)
{
    machine->item = item;
    item->is_at_barrier = false;
    shadow_commit(&machine->shadow);
    return machine_run_item(machine);
}

/* Until each work-item has ended or is at a barrier. */
static bool run_waves(struct machine *machine, struct item *items, uint32_t count)
{
    for (uint32_t first = 0; machine->crosses_lanes && first < count;) {
        uint64_t resumed;
        if (!lanes_cross(machine, items + first, MIN(count - first, WAVE_LANES), &resumed))
            return false;
        foreach_bit (lane, resumed) {
            if (!resume(machine, &items[first + lane]))
                return false;
        }
        first += resumed ? 0 : WAVE_LANES;
    }
    return true;
}

static bool run_past_barriers(struct machine *machine, struct item *items, uint32_t count)
{
    while (run_waves(machine, items, count)) {
        uint32_t waiting = 0;
        for (uint32_t i = 0; i < count; i++)
            waiting += items[i].is_at_barrier;
        if (waiting < count)
            return !waiting || machine_stop(machine, STOP_NEEDS_ORDER, NULL,
                                            "only some work-items reach a barrier");
        machine->epoch++;
        for (uint32_t i = 0; i < count; i++) {
            if (!resume(machine, &items[i]))
                return false;
        }
    }
    return false;
}

static bool run_group(struct machine *machine, const struct ll_global *function,
                      uint32_t *item_count)
{
    const struct inputs *inputs = machine->inputs;
    uint32_t size[3];
    bool good = true;

    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = MIN(inputs->group[axis],
                         inputs->grid[axis] - machine->group_id[axis] * inputs->group[axis]);
    const uint32_t count = size[0] * size[1] * size[2];
    struct item *items = arena_array(machine->arena, struct item, count);
    memory_start_group(machine);
    machine->companies.count = 0;
    machine->first_epoch = ++machine->epoch;
    for (uint32_t i = 0; good && i < count; i++) {
        items[i] = (struct item){
            (*item_count)++, i, {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}};
        machine->item = &items[i];
        good = start_item(machine, function);
    }
    good = good && run_past_barriers(machine, items, count);
    for (machine->item = items; machine->item < items + count; machine->item++)
        machine_end_item(machine);
    return good;
}

bool machine_run(struct machine *machine)
{
    const struct ll_global *function = ll_find(machine->module, machine->entry->name);
    const struct inputs *inputs = machine->inputs;
    uint32_t groups[3], item_count = 0;

    machine->shadow.arena = machine->arena;
    if (!function || !function->is_defined ||
        function->parameters.count != machine->entry->parameters.count)
        return machine_stop(machine, STOP_UNSUPPORTED, NULL, "the IR does not define it");
    if (function->refusal)
        return machine_stop(machine, STOP_UNSUPPORTED, NULL, function->refusal);
    for (uint32_t axis = 0; axis < 3; axis++)
        groups[axis] = divide_up(inputs->grid[axis], inputs->group[axis]);
    for (uint32_t i = 0; i < groups[0] * groups[1] * groups[2]; i++) {
        machine->group_number = i;
        memcpy(machine->group_id,
               (uint32_t[]){i % groups[0], i / groups[0] % groups[1], i / groups[0] / groups[1]},
               sizeof machine->group_id);
        if (!run_group(machine, function, &item_count))
            return false;
    }
    return true;
}
