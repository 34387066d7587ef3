#include "driver/kernel/buffers.h"

#include <assert.h>
#include <inttypes.h>

#include "driver/llvm/call.h"
#include "isa/link.h"
#include "util/bits.h"

enum {
    LOCAL_ALIGNMENT = 256,
    PRIVATE_ALIGNMENT = 64,
    KERNEL_FRAME_GRANULE = 8 * 1024, /* so that most builds of a kernel get the same pointers */
    MAX_PRIVATE_BYTES = 64 * 1024,
    CONSTANT32_START = 1 << 28,
    CONSTANT32_GAP = 64 * 1024,
};

struct buffers buffers_start(struct job_run *run, uint32_t lds_start)
{
    const struct llvm_entry *entry = run->job->entry;
    const uint64_t high =
        entry ? llvm_attribute_number(entry, "amdgpu-32bit-address-high-bits", 0) : 0;

    return (struct buffers){
        run, .lds_end = lds_start,
        .private_end = run->job->kind == JOB_CALL
                           ? PRIVATE_ALIGNMENT
                           : align_up(run->job->kernel->scratch_bytes + 1ull, KERNEL_FRAME_GRANULE),
        .constant32_end = high << 32 | CONSTANT32_START};
}

struct argument *buffers_point_to(struct arena *arena, const struct argument *target,
                                  enum address_space space, uint64_t size)
{
    struct argument *value = arena_new(arena, struct argument);

    *value = (struct argument){ARGUMENT_VALUE, target->spec, size, arena_alloc(arena, size)};
    array_push(arena, &value->pointers, (struct argument_pointer){0, space, target});
    return value;
}

static uint64_t take(uint64_t *end, uint64_t size, uint64_t alignment)
{
    const uint64_t start = align_up(*end, alignment);

    *end = start + size;
    return start;
}

static bool allocate(struct buffers *buffers, struct placed_buffer *buffer, struct error *error)
{
    struct gpu *gpu = buffers->run->device->gpu;
    const uint64_t size = buffer->argument->size;

    switch (buffer->space) {
    case ADDRESS_SPACE_LOCAL:
        buffer->address = take(&buffers->lds_end, size, LOCAL_ALIGNMENT);
        return buffers->lds_end <= target_lds_limit(&gpu->options.target) ||
               fail(error, STATUS_BAD_INPUT, "%s does not fit in LDS", buffer->name);
    case ADDRESS_SPACE_PRIVATE:
        buffer->address =
            take(&buffers->private_end, private_bytes(buffer->argument), PRIVATE_ALIGNMENT);
        /* A kernel's is neither filled nor read back, which only a comparison can do without. */
        if (buffers->run->job->kind != JOB_CALL &&
            (!buffers->run->options.comparison ||
             buffers->private_end > device_scratch_bytes(buffers->run->job->kernel)))
            return fail(error, STATUS_UNSUPPORTED,
                        "%s: give a kernel's private pointer as a number, such as u32=8192",
                        buffer->name);
        return buffers->private_end <= MAX_PRIVATE_BYTES ||
               fail(error, STATUS_BAD_INPUT, "private arguments are limited to %d bytes",
                    MAX_PRIVATE_BYTES);
    case ADDRESS_SPACE_GDS:
        return fail(error, STATUS_UNSUPPORTED, "%s: give a pointer to GDS as a number",
                    buffer->name);
    case ADDRESS_SPACE_CONSTANT32:
        buffer->address = take(&buffers->constant32_end, size + CONSTANT32_GAP, GPU_PAGE_BYTES);
        return memory_map(&gpu->memory, buffer->address, size, buffer->name, error);
    default:
        buffer->address = memory_allocate(&gpu->memory, size, buffer->name, error);
        return buffer->address;
    }
}

static bool is_in_memory(const struct placed_buffer *buffer)
{
    return buffer->space != ADDRESS_SPACE_LOCAL && buffer->space != ADDRESS_SPACE_PRIVATE;
}

static bool place(struct buffers *buffers, const struct argument_pointer *pointer, const char *name,
                  uint64_t *address, struct error *error)
{
    const struct argument *target = pointer->target;
    const bool is_long = pointer_bytes(pointer->space) == sizeof(uint64_t);
    struct placed_buffer buffer = {target, is_long ? ADDRESS_SPACE_GLOBAL : pointer->space,
                                   target->name ? target->name : name};

    array_foreach (placed, &buffers->placed) {
        *address = placed->address;
        if (placed->argument == target && placed->space == buffer.space)
            return true;
    }
    if (!allocate(buffers, &buffer, error))
        return false;
    *address = buffer.address;
    const uint32_t index = buffers->placed.count;
    array_push(buffers->run->arena, &buffers->placed, buffer);
    if (is_in_memory(&buffer) && !target->pointers.count) {
        if (target->data)
            job_give_input(buffers->run, buffer.address,
                           (struct bytes){target->data, target->size});
        return true;
    }
    uint8_t *contents = buffers_resolve(buffers, target, buffer.name, error);
    if (contents && is_in_memory(&buffer))
        memory_write(&buffers->run->device->gpu->memory, buffer.address, contents, target->size);
    buffers->placed.items[index].contents = contents;
    return contents;
}

uint8_t *buffers_resolve(struct buffers *buffers, const struct argument *argument, const char *name,
                         struct error *error)
{
    struct arena *arena = buffers->run->arena;
    uint8_t *bytes = arena_alloc(arena, argument->size + 1);

    if (argument->data)
        memcpy(bytes, argument->data, argument->size);
    array_foreach (pointer, &argument->pointers) {
        const uint32_t size = pointer_bytes(pointer->space);
        const bool is_inner = argument->kind != ARGUMENT_VALUE || argument->pointers.count > 1;
        const char *target_name =
            is_inner ? arena_printf(arena, "%s.%td", name, pointer - argument->pointers.items)
                     : name;
        uint64_t address = 0, number = 0;
        assert(pointer->offset + size <= argument->size);
        if (!place(buffers, pointer, target_name, &address, error))
            return NULL;
        memcpy(&number, bytes + pointer->offset, size);
        number += address;
        memcpy(bytes + pointer->offset, &number, size);
    }
    return bytes;
}

static const char *variable_name(struct arena *arena, const char *symbol)
{
    return arena_printf(arena, "@%s", symbol);
}

static const struct symbol *find_variable(const struct program *program, const char *name)
{
    const struct symbol *symbol = program_find_symbol(program, name);
    return symbol && !symbol->is_function && symbol->size <= program->image_size - symbol->offset
               ? symbol
               : NULL;
}

/* The first bytes of a variable that the program defines, or the address of one that it does not.
 */
struct variable_value {
    const uint8_t *bytes;
    uint64_t address;
};

static bool place_variable(struct buffers *buffers, const struct argument *argument,
                           struct variable_value *value, struct error *error)
{
    const struct symbol *symbol =
        find_variable(buffers->run->job->input.program, argument->variable);
    const char *name = variable_name(buffers->run->arena, argument->variable);

    if (!symbol)
        return place(buffers, &(struct argument_pointer){0, ADDRESS_SPACE_GLOBAL, argument}, name,
                     &value->address, error);
    if (argument->size > symbol->size)
        return fail(error, STATUS_BAD_INPUT, "--arg %s: the variable has only %" PRIu64 " bytes",
                    argument->spec, symbol->size);
    value->bytes = buffers_resolve(buffers, argument, name, error);
    return value->bytes;
}

static bool set_variable(const struct buffers *buffers, const struct argument *argument,
                         struct variable_value value, struct error *error)
{
    const struct program *program = buffers->run->job->input.program;
    uint8_t *image =
        memory_bytes(&buffers->run->device->gpu->memory, buffers->code, program->image_size);

    if (value.bytes && argument->data)
        memcpy(image + find_variable(program, argument->variable)->offset, value.bytes,
               argument->size);
    /* A variable of the IR may have been optimised away. */
    return value.bytes ||
           program_supply(program, image, buffers->code, argument->variable, value.address) ||
           buffers->run->options.comparison ||
           fail(error, STATUS_BAD_INPUT,
                "--arg %s: the code neither defines nor uses a variable named %s", argument->spec,
                argument->variable);
}

bool buffers_launch(struct buffers *buffers, struct launch *launch, struct error *error)
{
    struct job_run *run = buffers->run;
    const struct job_options *options = &run->options;
    struct variable_value *values =
        arena_array(run->arena, struct variable_value, options->variable_count);
    struct text printed = {.arena = run->arena};

    for (uint32_t i = 0; i < options->variable_count; i++) {
        if (!place_variable(buffers, &options->variables[i], &values[i], error))
            return false;
    }
    if (launch->call && !callee_make_room(run, launch->kernel, error))
        return false;
    launch->program = run->job->input.program;
    launch->code = buffers->code =
        device_load(run->device, launch->program, launch->kernel->entry, error);
    if (!launch->call)
        launch->dynamic_lds_bytes = buffers->lds_end - launch->kernel->lds_bytes;
    bool good = launch->code;
    for (uint32_t i = 0; good && i < options->variable_count; i++)
        good = set_variable(buffers, &options->variables[i], values[i], error);
    good = good && launch_run(run->device, launch, &printed, error);
    run->result.printed = text_string(&printed);
    return good;
}

static void take_variable(struct buffers *buffers, const struct symbol *symbol, const char *path,
                          const struct data_type *type)
{
    struct job_run *run = buffers->run;
    uint8_t *bytes = arena_alloc(run->arena, symbol->size);
    struct job_output output = {variable_name(run->arena, symbol->name),
                                path,
                                {bytes, symbol->size},
                                .type = type && symbol->size % type->size == 0 ? type : NULL};

    memory_read(&run->device->gpu->memory, buffers->code + symbol->offset, bytes, symbol->size);
    array_push(run->arena, &run->result.outputs, output);
}

static const struct argument *given_variable(const struct job_options *options, const char *name)
{
    for (uint32_t i = 0; i < options->variable_count; i++) {
        if (!strcmp(options->variables[i].variable, name))
            return &options->variables[i];
    }
    return NULL;
}

/* Its contents then depend on where the code is. */
static bool starts_with_addresses(const struct program *program, const struct symbol *symbol)
{
    array_foreach (relocation, &program->relocations) {
        if (relocation->offset - symbol->offset < symbol->size)
            return true;
    }
    array_foreach (import, &program->imports) {
        if (import->place - symbol->offset < symbol->size)
            return true;
    }
    return false;
}

/* Those that were given, and the others that the IR lets the code write. */
static void take_variables(struct buffers *buffers)
{
    const struct job_run *run = buffers->run;
    const struct input *input = &run->job->input;

    for (uint32_t i = 0; i < run->options.variable_count; i++) {
        const struct argument *argument = &run->options.variables[i];
        const struct symbol *symbol = find_variable(input->program, argument->variable);
        if (symbol)
            take_variable(buffers, symbol, argument->output_path, argument->element_type);
    }
    for (uint32_t i = 0; input->module && i < input->module->variables.count; i++) {
        const struct llvm_variable *variable = &input->module->variables.items[i];
        const struct symbol *symbol = find_variable(input->program, variable->name);
        if (symbol && !variable->is_constant && !given_variable(&run->options, variable->name) &&
            !starts_with_addresses(input->program, symbol))
            take_variable(buffers, symbol, NULL, llvm_data_type(run->arena, &variable->type));
    }
}

void buffers_finish(struct buffers *buffers)
{
    struct job_run *run = buffers->run;

    array_foreach (buffer, &buffers->placed) {
        const struct argument *argument = buffer->argument;
        if (!is_in_memory(buffer))
            continue;
        job_take_output(run, buffer->name, argument->output_path, buffer->address, argument->size);
        array_last(&run->result.outputs)->type = argument->element_type;
    }
    if (buffers->code)
        take_variables(buffers);
    device_unload(run->device, buffers->code);
}
