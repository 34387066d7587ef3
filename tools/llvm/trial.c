/* Chooses a trial's launch, and has the interpreter complete its inputs. */
#include "tools/llvm/trial.h"

#include "driver/kernel/launch.h"
#include "driver/llvm/arguments.h"

enum { MAX_ATTEMPTS = 24, MAX_RACES = 2, SERIAL_PERIOD = 4, ODD_LANES = 37 };

/* Now and then a kernel runs in its largest workgroup, unless its other trials cost this much. */
enum { LARGEST_PERIOD = 64, LARGEST_TURN = 10, LARGEST_WORK = 8000 };

#define MADE_UP_WORK_LIMIT UINT64_C(2000000)
#define GIVEN_WORK_LIMIT UINT64_C(50000000)

/* A shader returns integers and doubles in SGPRs, which hold only one lane's. */
static bool returns_in_sgprs(const struct llvm_entry *entry)
{
    array_foreach (field, &entry->result.type.fields) {
        if (entry->result.is_inreg || (convention_is_shader(entry->convention) &&
                                       (field->kind != FIELD_FLOAT || field->bits == 64)))
            return true;
    }
    return false;
}

static bool lanes_differ(const struct trial_plan *plan)
{
    const struct llvm_entry *entry = plan->machine.entry;
    bool differ = plan->involves_others;

    for (uint32_t axis = 0; axis < 3; axis++)
        differ |= plan->asks_for_id[axis] || plan->asks_for_group[axis];
    array_foreach (parameter, &entry->parameters)
        differ |= !plan->machine.kernel && !parameter->is_inreg;
    return differ && !returns_in_sgprs(entry);
}

/* The first, from `start` on, that is asked for; or else x. */
static uint32_t choose_axis(const bool is_asked[3], uint32_t start)
{
    for (uint32_t i = start; i < start + 3; i++) {
        if (is_asked[i % 3])
            return i % 3;
    }
    return 0;
}

static void choose_group(const struct trial_plan *plan, bool is_serial, uint32_t group[3])
{
    const struct llvm_entry *entry = plan->machine.entry;
    const uint32_t most = MAX(entry->max_group_size, 1),
                   waves = plan->has_barrier && plan->machine.kernel ? 2 : 1,
                   last_lanes = plan->count % SERIAL_PERIOD == 3 ? ODD_LANES : WAVE_LANES;

    group[0] = is_serial ? 1 : MIN((waves - 1) * WAVE_LANES + last_lanes, most);
    group[1] = group[2] = 1;
    if (!plan->machine.kernel)
        return;
    if (entry->group_size[0]) {
        memcpy(group, entry->group_size, 3 * sizeof *group);
    } else if (!is_serial && plan->count % LARGEST_PERIOD == LARGEST_TURN &&
               plan->work / plan->count < LARGEST_WORK) {
        group[0] = 1;
        group[choose_axis(plan->asks_for_id, plan->count / LARGEST_PERIOD)] = most;
    } else {
        group[0] = MAX(group[0], entry->min_group_size);
        for (uint32_t axis = 1; axis < 3 && plan->count % 2; axis++) {
            group[axis] += plan->asks_for_id[axis] && group[0] % 2 == 0;
            group[0] /= group[axis];
        }
    }
}

/* One work-item alone shows what races would hide. */
static void choose_shape(const struct trial_plan *plan, bool is_serial, struct inputs *inputs)
{
    const uint32_t long_axis = choose_axis(plan->asks_for_group, plan->count / SERIAL_PERIOD);

    choose_group(plan, is_serial, inputs->group);
    for (uint32_t axis = 0; axis < 3; axis++)
        inputs->grid[axis] = is_serial ? 1 : inputs->group[axis];
    if (!is_serial && plan->machine.kernel && plan->asks_for_group[long_axis] &&
        plan->count % SERIAL_PERIOD == 2)
        inputs->grid[long_axis] *= 2;
    inputs->orders_atomics = !plan->maker.has_unordered_atomics &&
                             inputs_item_count(inputs) <= WAVE_LANES &&
                             inputs->grid[long_axis] == inputs->group[long_axis];
}

/* The first trials show what the pointers are used for. Those that alias are for one work-item. */
static enum placement choose_placement(const struct trial_plan *plan)
{
    const uint32_t turn = plan->count % (2 * SERIAL_PERIOD);
    const struct ll_global *function = plan->maker.function;

    if (!function || plan->was_blind || function->promises_alignment || turn < SERIAL_PERIOD)
        return PLACED_APART;
    if (turn == SERIAL_PERIOD)
        return function->promises_no_alias ? PLACED_AWRY : PLACED_TOGETHER;
    return turn % 2 ? PLACED_AWRY : PLACED_APART;
}

static void start(struct arena *arena, const struct trial_plan *plan, struct trial *trial)
{
    *trial = (struct trial){
        {.values = arena_array(arena, struct bytes, plan->machine.entry->parameters.count + 1)},
        plan->machine};
    trial->machine.arena = arena;
    trial->machine.inputs = &trial->inputs;
    trial->machine.work_limit = GIVEN_WORK_LIMIT;
}

static void start_replay(struct arena *arena, const struct trial *trial,
                         const struct ll_module *module, struct trial *again)
{
    const struct machine *old = &trial->machine;

    *again = (struct trial){trial->inputs,
                            {arena, module, old->source, old->entry, old->kernel, old->target,
                             &again->inputs,
                             .work_limit = old->maker ? MADE_UP_WORK_LIMIT * 4 : GIVEN_WORK_LIMIT,
                             .has_linked_code = old->has_linked_code}};
}

/* Where the IR may branch either way, what the two ways do not agree on is unspecified. */
static bool merge_other_way(struct trial *trial)
{
    struct machine *machine = &trial->machine;
    struct trial other;

    start_replay(machine->arena, trial, machine->module, &other);
    other.machine.takes_other_way = true;
    if (!machine_run(&other.machine) || other.machine.is_blind)
        return machine_stop(machine, STOP_UNDEFINED, NULL, "a branch on an unspecified value");
    machine->work += other.machine.work;
    machine->resources =
        machine->resources || other.machine.resources ? RESOURCES_OPEN : RESOURCES_UNCHANGED;
    shadow_merge(&machine->shadow, &other.machine.shadow);
    return true;
}

/* The IR in a .mir file need not say what the machine code does. */
static bool interpret(struct trial *trial)
{
    if (!machine_run(&trial->machine))
        return false;
    memory_list_areas(&trial->machine);
    trial->machine.is_blind |= trial->machine.source->source.is_mir;
    return !trial->machine.has_chosen || merge_other_way(trial);
}

static void learn(struct trial_plan *plan, const struct machine *machine)
{
    plan->work += machine->work;
    plan->has_barrier |= machine->has_barrier;
    plan->involves_others |= machine->has_atomic || machine->crosses_lanes;
    plan->was_blind |= machine->is_blind || machine->has_opaque_access;
    for (uint32_t axis = 0; axis < 3; axis++) {
        plan->asks_for_id[axis] |= machine->asks_for_id[axis];
        plan->asks_for_group[axis] |= machine->asks_for_group[axis];
    }
}

static bool find_inputs(struct arena *arena, struct trial_plan *plan, struct trial *trial)
{
    bool is_serial =
        plan->count % SERIAL_PERIOD == 0 || plan->races >= MAX_RACES || !lanes_differ(plan);
    const uint64_t work_limit = plan->work + MADE_UP_WORK_LIMIT;

    for (uint32_t attempt = 0; attempt < MAX_ATTEMPTS && (!attempt || plan->work < work_limit);
         attempt++) {
        arena_free(arena);
        start(arena, plan, trial);
        trial->machine.maker = &plan->maker;
        trial->machine.work_limit = MADE_UP_WORK_LIMIT / 2;
        plan->maker.pointer_count = plan->maker.resources = plan->maker.real_rest_bits = 0;
        memset(plan->maker.last_pointers, 0, sizeof plan->maker.last_pointers);
        choose_shape(plan, is_serial, &trial->inputs);
        const bool ran = interpret(trial);
        learn(plan, &trial->machine);
        if (ran) {
            plan->races = is_serial ? plan->races : 0;
            return true;
        }
        /* Many work-items may be undefined where one is not. */
        if (!is_serial && (trial->machine.stop == STOP_NEEDS_ORDER || attempt >= MAX_ATTEMPTS / 4))
            is_serial = true, plan->races++;
    }
    return false;
}

bool trial_make_up(struct arena *arena, struct trial_plan *plan, struct trial *trial)
{
    struct maker *maker = &plan->maker;
    const struct maker before = *maker;

    maker->placement = choose_placement(plan);
    const bool is_found = find_inputs(arena, plan, trial);
    if (maker->placement != PLACED_APART) { /* what it has tamed may be its own doing */
        memcpy(maker->roles, before.roles, sizeof maker->roles);
        memcpy(maker->skews, before.skews, sizeof maker->skews);
    }
    plan->count++;
    return is_found;
}

static void take_buffer(struct arena *arena, struct trial *trial, const struct argument *argument,
                        uint32_t index, uint32_t *lds_end)
{
    const struct llvm_parameter *parameter = &trial->machine.entry->parameters.items[index];
    const enum address_space space = parameter->type.fields.items->address_space;
    uint8_t *contents = arena_alloc(arena, argument->size + 1),
            *value = arena_alloc(arena, sizeof(uint64_t));
    uint64_t address = POINTERS_ADDRESS + ((uint64_t)(index + 1) << POINTER_SHIFT);

    if (space == ADDRESS_SPACE_LOCAL)
        address = *lds_end =
            (*lds_end - MIN(argument->size, *lds_end)) / SHADOW_LINE_BYTES * SHADOW_LINE_BYTES;
    if (argument->data)
        memcpy(contents, argument->data, argument->size);
    trial->inputs.values[index] =
        (struct bytes){memcpy(value, &address, sizeof address), parameter->type.size};
    if (space != ADDRESS_SPACE_LOCAL || !trial->machine.kernel)
        array_push(
            arena, &trial->inputs.areas,
            (struct area){space == ADDRESS_SPACE_LOCAL ? key_make(IN_LDS, 0, address) : address,
                          argument->size, contents, parameter->name});
}

static bool take_argument(struct arena *arena, struct trial *trial, const struct argument *argument,
                          uint32_t index, uint32_t *lds_end, struct error *error)
{
    const struct llvm_parameter *parameter = &trial->machine.entry->parameters.items[index];
    const struct llvm_field *pointer = llvm_type_pointer(&parameter->type);
    const uint32_t count =
        llvm_count_values(arena, parameter, argument,
                          trial->machine.kernel || parameter->is_inreg ? 1 : WAVE_LANES, error);
    const size_t size = parameter->type.size;

    if (!count)
        return false;
    if (argument->pointers.count ||
        (argument->kind != ARGUMENT_VALUE &&
         (!pointer || (pointer->bits != 64 && pointer->address_space != ADDRESS_SPACE_LOCAL))))
        return fail(
            error, STATUS_UNSUPPORTED,
            "--arg %s: with one file of IR, only values, and buffers in global memory or LDS, can be given",
            argument->spec);
    if (argument->kind != ARGUMENT_VALUE) {
        take_buffer(arena, trial, argument, index, lds_end);
        return true;
    }
    uint8_t *values = arena_alloc(arena, count * size + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * size, argument->data + i * (argument->size / count),
               MIN(argument->size / count, size));
    trial->inputs.values[index] = (struct bytes){values, count * size};
    if (!trial->machine.kernel)
        trial->inputs.grid[0] = MAX(trial->inputs.grid[0], count);
    return true;
}

bool trial_take(struct arena *arena, const struct trial_plan *plan,
                const struct job_options *options, struct trial *trial, struct error *error)
{
    enum { MAX_GIVEN_ITEMS = 1 << 20 };
    const struct llvm_entry *entry = plan->machine.entry;
    struct inputs *inputs = &trial->inputs;
    uint32_t lds_end = target_lds_limit(plan->machine.target);

    start(arena, plan, trial);
    if (options->argument_count != entry->parameters.count ||
        (plan->machine.kernel && !options->grid[0]))
        return fail(error, STATUS_BAD_INPUT,
                    "%s takes %s%u --arg; with none of these, inputs are made up", entry->name,
                    plan->machine.kernel ? "--grid and " : "", entry->parameters.count);
    if (options->variable_count)
        return fail(error, STATUS_UNSUPPORTED,
                    "--arg %s: with one file of IR, variables cannot be given",
                    options->variables->spec);
    inputs->grid[0] = inputs->grid[1] = inputs->grid[2] = 1;
    for (uint32_t i = 0; i < options->argument_count; i++) {
        if (!take_argument(arena, trial, &options->arguments[i], i, &lds_end, error))
            return false;
    }
    if (options->grid[0])
        memcpy(inputs->grid, options->grid, sizeof inputs->grid);
    if ((double)inputs->grid[0] * inputs->grid[1] * inputs->grid[2] > MAX_GIVEN_ITEMS)
        return fail(error, STATUS_UNSUPPORTED, "IR is interpreted for at most %d work-items",
                    MAX_GIVEN_ITEMS);
    memcpy(inputs->group, plan->machine.kernel ? options->group : inputs->grid,
           sizeof inputs->group);
    if (!inputs->group[0])
        kernel_choose_group(plan->machine.kernel, inputs->grid, inputs->group);
    interpret(trial);
    return true;
}

bool trial_replay(struct arena *arena, const struct trial *trial, const struct ll_module *module,
                  enum approximation approximation, struct watch *watch, struct trial *again)
{
    start_replay(arena, trial, module, again);
    again->machine.watch = watch;
    again->machine.is_concrete = true;
    again->machine.flags = approximation == APPROX_UP     ? LL_ESTIMATE_UP
                           : approximation == APPROX_DOWN ? LL_ESTIMATE_DOWN
                                                          : 0;
    return machine_run(&again->machine);
}
