#include "driver/llvm/call.h"

#include <inttypes.h>

#include "driver/kernel/buffers.h"
#include "driver/llvm/arguments.h"
#include "driver/raw/state.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "util/shell.h"

enum {
    STACK_ALIGNMENT = 256,
    FLAT_SCRATCH_INIT_SGPR = 12, /* among the user SGPRs of callee.kernel */
    TABLE_BYTES = 2 * BUFFER_DESCRIPTOR_DWORDS * sizeof(uint32_t),
    MERGED_TABLE_SGPR = 8,
    UNLIKELY_OFFSET = 0x6d5b0000,
};

struct passed_value {
    const uint8_t *bytes;
    uint32_t count, stride;
};

struct call {
    struct job_run *run;
    const struct llvm_entry *entry;
    const struct callee *callee;
    struct buffers buffers;
    struct passed_value *values;
    uint32_t lanes;
    uint32_t result_pointer, stack_pointer; /* in a lane's private memory */
    uint8_t *scratch;                       /* the wave's, on the host */
    uint64_t table;
    struct raw_state *state;
    struct raw_result *result;
};

/* What registers hold if the call gives them nothing: not zero, which would hide a wrong read. */
static uint32_t filler(uint32_t place, uint32_t lane)
{
    return 0xa5000000 | place << 12 | lane << 4 | 0x5;
}

static uint8_t *private_byte(const struct call *call, uint32_t lane, uint64_t offset)
{
    return call->scratch + (offset / 4 * WAVE_LANES + lane) * 4 + offset % 4;
}

static uint32_t *private_dword(const struct call *call, uint32_t lane, uint64_t offset)
{
    return (uint32_t *)(void *)private_byte(call, lane, offset);
}

static bool ask_for_arguments(const struct job_run *run, struct error *error)
{
    const struct llvm_entry *entry = run->job->entry;
    struct text text = {.arena = run->arena};

    text_printf(&text, "%s takes %u argument%s, not %u", entry->name, entry->parameters.count,
                entry->parameters.count == 1 ? "" : "s", run->options.argument_count);
    array_foreach (parameter, &entry->parameters)
        text_printf(&text, "\n  %s: %s", parameter->name, parameter->type.name);
    text_append(&text, "\nComplete this command:\n  ");
    job_append_command(&text, run->job->input.path, &run->options);
    text_append(&text, " --call");
    shell_append_word(&text, entry->name);
    array_foreach (parameter, &entry->parameters) {
        text_append(&text, " --arg");
        shell_append_word(&text, llvm_suggest_argument(run->arena, parameter));
    }
    job_end_command(&text, run->job->input.path);
    return fail(error, STATUS_BAD_INPUT, "%s", text.chars);
}

static bool take_argument(struct call *call, uint32_t index, struct error *error)
{
    const struct job_run *run = call->run;
    const struct llvm_parameter *parameter = &call->entry->parameters.items[index];
    const struct argument *argument = &run->options.arguments[index];
    struct passed_value *value = &call->values[index];

    value->count = llvm_count_values(run->arena, parameter, argument,
                                     parameter->is_inreg ? 1 : WAVE_LANES, error);
    if (!value->count)
        return false;
    if (argument->kind != ARGUMENT_VALUE)
        argument = llvm_pass_buffer(run, parameter, argument);
    const uint8_t *bytes = buffers_resolve(&call->buffers, argument, parameter->name, error);
    if (!bytes)
        return false;
    /* The last value may lack the padding that is copied with it. */
    value->bytes = memcpy(arena_alloc(run->arena, argument->size + parameter->type.size + 1), bytes,
                          argument->size);
    value->stride = argument->size / value->count;
    call->lanes = MAX(call->lanes, value->count);
    return true;
}

static void set_part(struct call *call, const struct value_part *part)
{
    const struct passed_value *value = &call->values[part->parameter];
    const enum extension extension = call->entry->parameters.items[part->parameter].extension;
    const uint32_t place = part->index + (part->place == IN_VGPR ? PLACE_VGPR0 : 0);

    for (uint32_t lane = 0; lane < (part->place == IN_SGPR ? 1 : call->lanes); lane++) {
        const uint32_t dword =
            part_encode(part, extension, value->bytes + lane % value->count * value->stride,
                        ~filler(place, lane));
        if (part->place == ON_STACK)
            *private_dword(call, lane, call->stack_pointer + part->index) = dword;
        else
            call->state->registers.values[place][lane] = dword;
    }
}

static void set_sgprs(struct call *call, uint32_t first, const uint32_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        registers_set(&call->state->registers, first + i, values[i], 1);
}

/* As a kernel's prologue does. */
static void set_flat_scratch(struct call *call, const uint32_t init[2])
{
    const enum gfx_level gfx = call->run->device->gpu->options.target.gfx;
    const uint32_t before_gfx9[] = {init[1], init[0] >> 8};

    if (gfx > GFX6)
        set_sgprs(call, flat_scratch_sgpr(gfx), gfx >= GFX9 ? init : before_gfx9, 2);
}

static void set_function_inputs(struct call *call, const uint32_t *user_sgprs)
{
    struct registers *registers = &call->state->registers;
    const uint32_t ids[] = {0, 0, 0, 0}; /* of the workgroup, and of the kernel */
    const uint32_t scale = call->callee->layout.has_flat_scratch ? 1 : WAVE_LANES;

    set_sgprs(call, 0, user_sgprs, GROUP_ID_SGPR);
    set_sgprs(call, GROUP_ID_SGPR, ids, COUNT_OF(ids));
    registers_set(registers, RETURN_ADDRESS_SGPR, call->buffers.code + call->callee->epilog, 2);
    registers_set(registers, STACK_POINTER_SGPR, (uint64_t)call->stack_pointer * scale, 1);
    set_flat_scratch(call, user_sgprs + FLAT_SCRATCH_INIT_SGPR);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        registers->values[PLACE_VGPR0 + WORK_ITEM_ID_VGPR][lane] = lane;
        if (call->callee->layout.returns_in_memory)
            registers->values[PLACE_VGPR0][lane] = call->result_pointer;
    }
}

/* After the arguments, of which PAL takes the first as the low half of its table's address. The
 * table is therefore put wherever that points, and makes up for an offset that is not zero. */
static bool set_shader_inputs(struct call *call, const uint32_t *user_sgprs, struct error *error)
{
    const struct call_layout *layout = &call->callee->layout;
    const struct llvm_entry *entry = call->entry;
    struct registers *registers = &call->state->registers;
    struct memory *memory = &call->run->device->gpu->memory;
    const enum abi abi = call->run->job->input.program->abi;
    const bool is_merged =
        call->run->device->gpu->options.target.gfx >= GFX9 &&
        (entry->convention == CONVENTION_HS || entry->convention == CONVENTION_GS);

    if (!is_merged)
        registers_set(registers, layout->wave_offset_sgpr, 0, 1);
    if (layout->first_sgpr > layout->flat_scratch_sgpr)
        set_sgprs(call, layout->flat_scratch_sgpr, user_sgprs + FLAT_SCRATCH_INIT_SGPR, 2);
    if (!call->callee->has_table)
        return true;
    if (abi == ABI_PAL) {
        const uint64_t high = llvm_attribute_number(entry, "amdgpu-git-ptr-high", UINT32_MAX);
        call->table = (high == UINT32_MAX ? call->buffers.code >> 32 : high) << 32 |
                      (registers->values[is_merged ? MERGED_TABLE_SGPR : 0][0] & ~3u);
        if (!memory_map(memory, call->table, TABLE_BYTES, "PAL's table", error)) {
            call->table = 0;
            return false;
        }
    } else if (!(call->table = memory_allocate(memory, TABLE_BYTES, "the scratch table", error))) {
        return false;
    }
    uint64_t words[TABLE_BYTES / sizeof(uint64_t)];
    memcpy(words, user_sgprs, sizeof words / 2);
    words[0] -= registers->values[layout->wave_offset_sgpr][0];
    memcpy(words + 2, words, sizeof words / 2);
    memory_write(memory, call->table, words, sizeof words);
    if (abi == ABI_MESA)
        registers_set(registers, 0, entry->convention == CONVENTION_CS ? words[0] : call->table, 2);
    return true;
}

static void fill_registers(struct call *call)
{
    struct registers *registers = &call->state->registers;
    const uint32_t sgprs = addressable_sgprs(call->run->device->gpu->options.target.gfx);

    for (uint32_t place = 0; place < PLACE_COUNT; place++) {
        registers->present[place] = place < sgprs || place >= PLACE_VGPR0;
        for (uint32_t lane = 0; lane < place_lanes(place); lane++)
            registers->values[place][lane] = filler(place, lane);
    }
    registers_set(registers, SGPR_EXEC, low_mask(call->lanes), 2);
}

static void fill_memory(struct call *call, uint32_t lds_bytes)
{
    const struct bytes given = call->run->options.called_lds;
    uint8_t *lds = arena_alloc(call->run->arena, lds_bytes);

    if (given.size)
        memcpy(lds, given.data, MIN(given.size, lds_bytes));
    call->state->lds = (struct bytes){lds, lds_bytes};
    array_foreach (buffer, &call->buffers.placed) {
        const uint64_t size = private_bytes(buffer->argument);
        if (buffer->space == ADDRESS_SPACE_LOCAL)
            memcpy(lds + buffer->address, buffer->contents, buffer->argument->size);
        for (uint32_t lane = 0; buffer->space == ADDRESS_SPACE_PRIVATE && lane < call->lanes;
             lane++) {
            const uint8_t *contents =
                buffer->contents + lane % MAX(buffer->argument->lane_count, 1) * size;
            for (uint64_t i = 0; i < size; i++)
                *private_byte(call, lane, buffer->address + i) = contents[i];
        }
    }
}

static bool run_wave(void *context, struct shader_state *shader, struct error *error)
{
    struct call *call = context;
    const uint64_t scratch = shader->user_sgprs[0] | (uint64_t)(uint16_t)shader->user_sgprs[1]
                                                         << 32;

    call->scratch = memory_bytes(
        &call->run->device->gpu->memory, scratch,
        (uint64_t)(call->stack_pointer + call->callee->layout.stack_bytes) * WAVE_LANES);
    fill_registers(call);
    fill_memory(call, shader->lds_bytes);
    if (!convention_is_shader(call->entry->convention))
        set_function_inputs(call, shader->user_sgprs);
    array_foreach (part, &call->callee->layout.arguments)
        set_part(call, part);
    shader->entry += call->callee->kernel.entry;
    shader->use = CODE_DUMPED;
    const bool ran = (!convention_is_shader(call->entry->convention) ||
                      set_shader_inputs(call, shader->user_sgprs, error)) &&
                     state_run_wave(call->run, shader, call->state, call->result, error);
    if (call->table)
        memory_release(&call->run->device->gpu->memory, call->table);
    return ran;
}

bool callee_make_room(struct job_run *run, const struct kernel *kernel, struct error *error)
{
    struct memory *memory = &run->device->gpu->memory;

    if (!device_reserve_scratch(run->device, kernel, error))
        return false;
    /* PAL's table may be anywhere in the 4 GiB around the code, so nothing else should be. */
    if (run->job->callee->has_table && run->job->input.program->abi == ABI_PAL)
        memory->next_address = align_up(memory->next_address, UINT64_C(1) << 32) + UNLIKELY_OFFSET;
    return true;
}

static uint8_t *add_output(struct call *call, const char *name, const char *path, uint64_t size,
                           const struct data_type *type)
{
    struct job_run *run = call->run;
    uint8_t *bytes = arena_alloc(run->arena, size + 1);

    array_push(run->arena, &run->result.outputs,
               (struct job_output){name, path, {bytes, size}, .type = type});
    return bytes;
}

static void take_memory(struct call *call)
{
    array_foreach (buffer, &call->buffers.placed) {
        const struct argument *argument = buffer->argument;
        const uint64_t size = private_bytes(argument);
        if (buffer->space == ADDRESS_SPACE_LOCAL) {
            memcpy(add_output(call, buffer->name, argument->output_path, argument->size,
                              argument->element_type),
                   call->result->lds.data + buffer->address, argument->size);
        } else if (buffer->space == ADDRESS_SPACE_PRIVATE) {
            uint8_t *bytes = add_output(call, buffer->name, argument->output_path,
                                        size * call->lanes, argument->element_type);
            for (uint64_t i = 0; i < size * call->lanes; i++)
                bytes[i] = *private_byte(call, i / size, buffer->address + i % size);
        }
    }
}

static uint64_t final_exec(const struct call *call)
{
    const struct registers *final = &call->result->registers;
    return final->values[SGPR_EXEC][0] | (uint64_t) final->values[SGPR_EXEC + 1][0] << 32;
}

/* Four dwords for each lane; zeros for the lanes and channels that were not exported. */
static void take_exports(struct call *call)
{
    struct arena *arena = call->run->arena;

    foreach_bit (target, call->result->exported) {
        const struct export_slot *slot = &call->result->exports[target];
        const uint32_t enabled =
            slot->compr ? (slot->enable & 3 ? 1 : 0) | (slot->enable & 0xc ? 2 : 0) : slot->enable;
        uint32_t(*values)[4] = (void *)add_output(
            call, arena_printf(arena, "export %" PRIu64, target), NULL,
            call->lanes * sizeof *values, argument_type(arena, slot->compr ? "f16" : "f32"));
        foreach_lane (lane, slot->lanes & low_mask(call->lanes)) {
            foreach_bit (channel, enabled)
                values[lane][channel] = slot->values[channel][lane];
        }
    }
}

static void take_result(struct call *call)
{
    const struct llvm_type *type = &call->entry->result.type;
    const struct registers *final = &call->result->registers;
    struct job_result *result = &call->run->result;

    if (!call->callee->marks_return || final->values[RETURN_MARK_SGPR][0] == (uint32_t)RETURN_MARK)
        result->returned_lanes =
            low_mask(call->lanes) &
            (convention_is_shader(call->entry->convention) ? final_exec(call) : UINT64_MAX);
    if (!type->fields.count)
        return;
    uint8_t *bytes = add_output(call, "returned", NULL, (uint64_t)type->size * call->lanes,
                                llvm_data_type(call->run->arena, type));
    result->returned = array_last(&result->outputs);
    foreach_lane (lane, result->returned_lanes) {
        array_foreach (part, &call->callee->layout.results) {
            const uint32_t dword =
                part->place == IN_SGPR ? final->values[part->index][0]
                : part->place == IN_VGPR
                    ? final->values[PLACE_VGPR0 + part->index][lane]
                    : *private_dword(call, lane, call->result_pointer + part->index);
            part_decode(part, dword, bytes + lane * type->size);
        }
    }
}

static bool must_save(const struct call *call, uint32_t place)
{
    const struct call_layout *layout = &call->callee->layout;
    const enum gfx_level gfx = call->run->device->gpu->options.target.gfx;

    if (place >= PLACE_VGPR0)
        return convention_saves_vgpr(place - PLACE_VGPR0) &&
               (layout->returns_in_memory || place - PLACE_VGPR0 >= layout->results.count);
    return place == SGPR_EXEC || place == SGPR_EXEC + 1 ||
           (place < addressable_sgprs(gfx) &&
            convention_saves_sgpr(call->run->job->input.module, call->entry->convention, place));
}

static void check_saved_registers(struct call *call)
{
    const struct raw_result *result = call->result;
    struct job_run *run = call->run;

    for (uint32_t place = 0; place < PLACE_COUNT; place++) {
        const size_t size = MIN(place_lanes(place), call->lanes) * sizeof(uint32_t);
        if (must_save(call, place) &&
            memcmp(result->initial.values[place], result->registers.values[place], size) != 0) {
            array_push(
                run->arena, &run->result.failures,
                arena_printf(run->arena,
                             "%s returns with %s changed, which its calling convention preserves",
                             call->entry->name,
                             register_at(run->device->gpu->options.target.gfx, place).name));
            return;
        }
    }
}

static bool launch_call(struct call *call, struct error *error)
{
    const struct job_options *options = &call->run->options;
    const struct llvm_module *module = call->run->job->input.module;
    const struct call_layout *layout = &call->callee->layout;
    struct kernel kernel = call->callee->kernel;

    call->lanes = options->grid[0] ? options->grid[0] : call->lanes;
    if (call->lanes > WAVE_LANES || options->grid[1] > 1 || options->grid[2] > 1 ||
        options->group[0] > WAVE_LANES)
        return fail(error, STATUS_BAD_INPUT, "a call is one wave, so its --grid is from 1 to %d",
                    WAVE_LANES);
    call->result_pointer = align_up(call->buffers.private_end, STACK_ALIGNMENT);
    call->stack_pointer = align_up(
        call->result_pointer + (layout->returns_in_memory ? call->entry->result.type.size : 0),
        STACK_ALIGNMENT);
    kernel.entry = 0; /* the image keeps its alignment, which a function need not have */
    kernel.scratch_bytes += call->stack_pointer + layout->stack_bytes;

    struct launch launch = {
        .kernel = &kernel,
        .dimensions = 1,
        .grid = {call->lanes, 1, 1},
        .group = {call->lanes, 1, 1},
        .call = run_wave,
        .context = call,
        .code_object_version = module ? module->code_object_version : 0,
    };
    return buffers_launch(&call->buffers, &launch, error);
}

bool call_job_execute(struct job_run *run, struct error *error)
{
    const uint32_t count = run->job->entry->parameters.count;
    /* The code's own variables are at the start of LDS, and no object tells their size. */
    struct call call = {run,
                        run->job->entry,
                        run->job->callee,
                        buffers_start(run, run->job->kernel->lds_bytes / 2),
                        arena_array(run->arena, struct passed_value, count),
                        .lanes = 1,
                        .state = arena_new(run->arena, struct raw_state),
                        .result = arena_new(run->arena, struct raw_result)};
    bool good = run->options.argument_count == count || ask_for_arguments(run, error);

    for (uint32_t i = 0; good && i < count; i++)
        good = take_argument(&call, i, error);
    good = good && launch_call(&call, error);
    buffers_finish(&call.buffers);
    if (!good)
        return false;
    take_memory(&call);
    take_exports(&call);
    take_result(&call);
    if (call.callee->must_save_registers && run->result.returned_lanes)
        check_saved_registers(&call);
    return true;
}
