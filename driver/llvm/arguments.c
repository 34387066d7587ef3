#include "driver/llvm/arguments.h"

#include "driver/kernel/buffers.h"
#include "isa/descriptor.h"

enum { DESCRIPTOR_BITS = 32 * BUFFER_DESCRIPTOR_DWORDS };

static bool is_descriptor(const struct llvm_type *type)
{
    const struct llvm_field *pointer = llvm_type_pointer(type);
    return pointer ? pointer->bits == DESCRIPTOR_BITS : !strcmp(type->name, "<4 x i32>");
}

/* Up to the end of its last field. */
static uint32_t unpadded_size(const struct llvm_type *type)
{
    const struct llvm_field *last = type->fields.count ? array_last(&type->fields) : NULL;
    return last ? last->offset + divide_up((uint64_t)last->bits * last->count, 8) : 0;
}

static const char *suggest_field(struct arena *arena, const struct llvm_field *field, bool is_list)
{
    const bool is_usual = field->bits >= 8 && field->bits <= 64 && is_power_of_two(field->bits);
    const char *type = !is_usual ? "u8"
                                 : arena_printf(arena, "%c%u",
                                                field->kind == FIELD_FLOAT     ? 'f'
                                                : field->kind == FIELD_INTEGER ? 'i'
                                                                               : 'u',
                                                field->bits);

    is_list |= field->count > 1 || (!is_usual && field->bits > 8);
    return arena_printf(arena, "%s=%s", type, is_list ? "X,Y,..." : "VALUE");
}

const char *llvm_suggest_argument(struct arena *arena, const struct llvm_parameter *parameter)
{
    const struct llvm_type *type = &parameter->type;
    const struct llvm_field *pointer = llvm_type_pointer(type);

    if (pointer && pointer->address_space == ADDRESS_SPACE_LOCAL)
        return "local=BYTES";
    if (pointer && pointer->address_space != ADDRESS_SPACE_GDS)
        return arena_printf(arena, "inout=%s.bin:%s.out", parameter->name, parameter->name);
    if (!type->fields.count)
        return "u8=0";
    array_foreach (field, &type->fields) {
        if (field->kind != type->fields.items->kind || field->bits != type->fields.items->bits ||
            (field->kind == FIELD_POINTER && !pointer))
            return "{SPEC;SPEC...}";
    }
    return suggest_field(arena, type->fields.items, type->fields.count > 1);
}

/* What the user lists has no padding, as after a vector of three. */
static uint64_t count_values(const struct llvm_type *type, const struct argument *argument)
{
    const struct data_type *listed = argument->element_type;
    const uint32_t unpadded = unpadded_size(type);

    if (argument->kind == ARGUMENT_LOCAL)
        return llvm_type_pointer(type) && type->fields.items->address_space == ADDRESS_SPACE_LOCAL;
    if (argument->kind == ARGUMENT_BUFFER)
        return llvm_type_pointer(type) || is_descriptor(type);
    if (!unpadded)
        return 1;
    if (listed && listed->size > type->size)
        return 0;
    if (argument->size % unpadded == 0 && (listed || argument->size % type->size))
        return argument->size / unpadded;
    return argument->size % type->size ? 0 : argument->size / type->size;
}

uint32_t llvm_count_values(struct arena *arena, const struct llvm_parameter *parameter,
                           const struct argument *argument, uint32_t most, struct error *error)
{
    const uint64_t count = count_values(&parameter->type, argument);

    if (count && count <= most)
        return (uint32_t)count;
    return fail(error, STATUS_BAD_INPUT, "--arg %s: parameter %s is %s (%u bytes), and takes %s%s",
                argument->spec, parameter->name, parameter->type.name, parameter->type.size,
                llvm_suggest_argument(arena, parameter),
                count ? arena_printf(arena, ", at most %u of them", most) : "");
}

const struct argument *llvm_pass_buffer(const struct job_run *run,
                                        const struct llvm_parameter *parameter,
                                        const struct argument *buffer)
{
    const struct llvm_type *type = &parameter->type;

    if (!is_descriptor(type))
        return buffers_point_to(run->arena, buffer, type->fields.items->address_space, type->size);

    struct argument *value = buffers_point_to(run->arena, buffer, ADDRESS_SPACE_GLOBAL, type->size);
    uint32_t *words = arena_alloc(run->arena, type->size);
    const struct buffer_descriptor descriptor = {
        .num_records = MIN(buffer->size, UINT32_MAX),
        .format = {DFMT_32, NFMT_FLOAT},
        .select = {SELECT_X, SELECT_Y, SELECT_Z, SELECT_W},
        .mtype = device_mtype(run->device, device_environment(run->device, run->job->kernel)),
    };
    buffer_descriptor_pack(run->device->gpu->options.target.gfx, &descriptor, words);
    value->data = (const uint8_t *)words;
    return value;
}

static void add_scalar(struct arena *arena, const struct data_type *scalar, struct llvm_type *type)
{
    const struct llvm_field field = {scalar_is_float(scalar->values.items) ? FIELD_FLOAT
                                                                           : FIELD_INTEGER,
                                     align_up(type->size, scalar->size), 8 * scalar->size, 1};

    array_push(arena, &type->fields, field);
    type->alignment = MAX(type->alignment, scalar->size);
    type->size = field.offset + scalar->size;
}

static struct llvm_parameter parameter_for(struct arena *arena, const struct argument *argument,
                                           uint32_t index)
{
    struct llvm_parameter parameter = {arena_printf(arena, "arg%u", index),
                                       {"a value"},
                                       .is_inreg = argument->is_inreg,
                                       .is_used = true};
    struct llvm_type *type = &parameter.type;

    if (argument->kind != ARGUMENT_VALUE) {
        const bool is_local = argument->kind == ARGUMENT_LOCAL;
        add_scalar(arena, argument_type(arena, is_local ? "u32" : "u64"), type);
        type->fields.items->kind = FIELD_POINTER;
        type->fields.items->address_space = is_local ? ADDRESS_SPACE_LOCAL : ADDRESS_SPACE_GLOBAL;
    } else if (argument->element_type) {
        add_scalar(arena, argument->element_type, type);
        parameter.extension =
            scalar_is_signed(argument->element_type->values.items) ? EXTEND_SIGN : EXTEND_ZERO;
    } else {
        while (type->size < MIN(argument->size, MAX_TYPE_BYTES))
            add_scalar(arena, argument_type(arena, "u32"), type);
    }
    return parameter;
}

static bool parse_result(struct arena *arena, const char *types, struct llvm_type *type,
                         struct error *error)
{
    char *rest = strcmp(types, "void") ? arena_strdup(arena, types) : NULL;

    *type = (struct llvm_type){types, .alignment = 1};
    for (const char *name; (name = strsep(&rest, ","));) {
        const struct data_type *scalar = argument_type(arena, name);
        if (!scalar)
            return fail(error, STATUS_BAD_INPUT,
                        "--returns: '%s' is not void, or a type such as i32 or f64", name);
        add_scalar(arena, scalar, type);
    }
    type->size = align_up(type->size, type->alignment);
    return true;
}

/* That of the first number among the arguments. */
static const char *usual_result(struct arena *arena, const struct llvm_entry *entry)
{
    array_foreach (parameter, &entry->parameters) {
        const struct llvm_field *field = parameter->type.fields.items;
        if (field && field->kind != FIELD_POINTER)
            return arena_printf(arena, "%c%u", field->kind == FIELD_FLOAT ? 'f' : 'i', field->bits);
    }
    return "i32";
}

struct llvm_entry *llvm_entry_from_arguments(struct arena *arena, const char *name,
                                             const struct kernel *shader,
                                             const struct job_options *options, struct error *error)
{
    static const enum convention by_stage[] = {[STAGE_COMPUTE] = CONVENTION_CS,
                                               [STAGE_VERTEX] = CONVENTION_VS,
                                               [STAGE_FRAGMENT] = CONVENTION_PS};
    struct llvm_entry *entry = arena_new(arena, struct llvm_entry);

    *entry =
        (struct llvm_entry){name, .convention = shader ? by_stage[shader->stage] : CONVENTION_C,
                            .result.name = "returned"};
    for (uint32_t i = 0; i < options->argument_count; i++)
        array_push(arena, &entry->parameters, parameter_for(arena, &options->arguments[i], i));
    const char *types = options->result_types ? options->result_types : usual_result(arena, entry);
    return parse_result(arena, types, &entry->result.type, error) ? entry : NULL;
}
