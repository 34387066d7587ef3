/* Reads a module's functions and variables through LLVM's C API. */
#include <stdio.h>
#include <string.h>

#include "driver/llvm/library.h"
#include "driver/llvm/module.h"
#include "util/bits.h"

enum { RESULT_INDEX = 0, FUNCTION_INDEX = -1, MAX_FIELDS = 1 << 16, RESOURCE_BITS = 128 };

struct reader {
    struct arena *arena;
    const struct llvm_api *api;
    const struct llvm_ir *ir;
    uint32_t unnamed_count;
};

static bool add_leaf(const struct reader *reader, llvm_ref type, struct llvm_field field,
                     struct llvm_type *whole)
{
    const int kind = reader->api->GetTypeKind(type);

    if (kind == LLVM_TYPE_POINTER) {
        field.kind = FIELD_POINTER;
        field.address_space = reader->api->GetPointerAddressSpace(type);
    } else if (kind == LLVM_TYPE_HALF || kind == LLVM_TYPE_FLOAT || kind == LLVM_TYPE_DOUBLE) {
        field.kind = FIELD_FLOAT;
    } else if (kind == LLVM_TYPE_BFLOAT) {
        field.kind = FIELD_BFLOAT;
    } else if (kind != LLVM_TYPE_INTEGER && kind != LLVM_TYPE_FP128) {
        return false;
    }
    field.bits = reader->api->SizeOfTypeInBits(reader->ir->layout, type);
    const uint32_t offset_bits =
        field.kind == FIELD_POINTER ? MAX(field.bits, RESOURCE_BITS) - RESOURCE_BITS : 0;
    field.bits -= offset_bits;
    array_push(reader->arena, &whole->fields, field);
    if (offset_bits)
        array_push(
            reader->arena, &whole->fields,
            (struct llvm_field){FIELD_INTEGER, field.offset + RESOURCE_BITS / 8, offset_bits, 1});
    return whole->fields.count <= MAX_FIELDS && !(offset_bits && field.is_vector);
}

static bool flatten(const struct reader *reader, llvm_ref type, uint32_t offset,
                    struct llvm_type *whole)
{
    const struct llvm_api *api = reader->api;
    llvm_ref layout = reader->ir->layout;
    struct llvm_field field = {.offset = offset, .count = 1};
    bool good = true;

    switch (api->GetTypeKind(type)) {
    case LLVM_TYPE_STRUCT:
        for (uint32_t i = 0; good && i < api->CountStructElementTypes(type); i++)
            good = flatten(reader, api->StructGetTypeAtIndex(type, i),
                           offset + api->OffsetOfElement(layout, type, i), whole);
        return good;
    case LLVM_TYPE_ARRAY: {
        const uint32_t stride = api->ABISizeOfType(layout, api->GetElementType(type));
        for (uint32_t i = 0; good && stride && i < api->GetArrayLength(type); i++)
            good = flatten(reader, api->GetElementType(type), offset + i * stride, whole);
        return good;
    }
    case LLVM_TYPE_VECTOR:
        field.count = api->GetVectorSize(type);
        field.is_vector = true;
        return add_leaf(reader, api->GetElementType(type), field, whole);
    default:
        return add_leaf(reader, type, field, whole);
    }
}

/* False if we cannot hold its values; its name, and its size if it has one, are set all the same.
 */
static bool read_type(const struct reader *reader, llvm_ref type, struct llvm_type *read)
{
    const struct llvm_api *api = reader->api;
    char *name = api->PrintTypeToString(type);
    const char *body = strstr(name, " = type ");

    *read = (struct llvm_type){
        arena_strndup(reader->arena, name, body ? (size_t)(body - name) : strlen(name)),
        .alignment = 1};
    api->DisposeMessage(name);
    if (!api->TypeIsSized(type) || strstr(read->name, "vscale"))
        return api->GetTypeKind(type) == LLVM_TYPE_VOID;
    read->size = MIN(api->ABISizeOfType(reader->ir->layout, type), UINT32_MAX);
    read->alignment = api->ABIAlignmentOfType(reader->ir->layout, type);
    return read->size <= MAX_TYPE_BYTES && flatten(reader, type, 0, read);
}

/* As LLVM's Mangler names it. */
static const char *symbol_name(struct reader *reader, llvm_ref global)
{
    const char *name = llvm_value_name(reader->arena, reader->api, global);

    if (!*name)
        return arena_printf(reader->arena, "__unnamed_%u", ++reader->unnamed_count);
    return name + (*name == '\1');
}

/* A parameter or the result, as attributes are asked for. */
struct slot {
    const struct llvm_api *api;
    llvm_ref function;
    uint32_t index;
};

static llvm_ref find(struct slot slot, const char *name)
{
    return slot.api->GetEnumAttributeAtIndex(
        slot.function, slot.index, slot.api->GetEnumAttributeKindForName(name, strlen(name)));
}

static uint64_t find_number(struct slot slot, const char *name)
{
    return find(slot, name) ? slot.api->GetEnumAttributeValue(find(slot, name)) : 0;
}

static llvm_ref find_type(struct slot slot, const char *name)
{
    return find(slot, name) ? slot.api->GetTypeAttributeValue(find(slot, name)) : NULL;
}

static struct llvm_parameter read_parameter(const struct reader *reader, struct slot slot,
                                            llvm_ref type, struct llvm_entry *entry)
{
    llvm_ref copied = NULL, pointee = NULL;
    static const char *const typed[] = {"sret", "byref", "byval"};

    if (convention_is_kernel(entry->convention))
        copied = find_type(slot, "byref");
    else if (entry->convention <= CONVENTION_COLD)
        copied = find_type(slot, "byval");
    for (size_t i = 0; !pointee && i < COUNT_OF(typed); i++)
        pointee = find_type(slot, typed[i]);
    struct llvm_parameter parameter = {
        .extension = find(slot, "signext")   ? EXTEND_SIGN
                     : find(slot, "zeroext") ? EXTEND_ZERO
                                             : EXTEND_ANY,
        .is_inreg = find(slot, "inreg"),
        .is_copied = copied,
        .is_sret = find(slot, "sret"),
        .is_noalias = find(slot, "noalias"),
        .alignment = MIN(find_number(slot, "align"), UINT32_MAX),
        .pointee_bytes = pointee && slot.api->TypeIsSized(pointee)
                             ? slot.api->ABISizeOfType(reader->ir->layout, pointee)
                             : find_number(slot, "dereferenceable"),
    };
    if (!read_type(reader, copied ? copied : type, &parameter.type))
        entry->refusal = arena_printf(reader->arena, "values of the type %s are not supported",
                                      parameter.type.name);
    return parameter;
}

static void read_attributes(const struct reader *reader, llvm_ref function,
                            struct llvm_entry *entry)
{
    const struct llvm_api *api = reader->api;
    const uint32_t count = api->GetAttributeCountAtIndex(function, FUNCTION_INDEX);
    llvm_ref *attributes = arena_array(reader->arena, llvm_ref, count + 1);

    api->GetAttributesAtIndex(function, FUNCTION_INDEX, attributes);
    for (uint32_t i = 0; i < count; i++) {
        unsigned name_length, value_length;
        if (!api->IsStringAttribute(attributes[i]))
            continue;
        const char *name = api->GetStringAttributeKind(attributes[i], &name_length);
        const char *value = api->GetStringAttributeValue(attributes[i], &value_length);
        struct llvm_attribute attribute = {
            name_length ? arena_strndup(reader->arena, name, name_length) : "",
            value_length ? arena_strndup(reader->arena, value, value_length) : ""};
        array_push(reader->arena, &entry->attributes, attribute);
    }
}

/* Operand `index` of a metadata node, or 0. */
static uint32_t metadata_integer(const struct reader *reader, llvm_ref metadata, uint32_t index)
{
    const struct llvm_api *api = reader->api;
    llvm_ref node = api->MetadataAsValue(reader->ir->context, metadata);
    llvm_ref operand = (int)index < api->GetNumOperands(node) ? api->GetOperand(node, index) : NULL;

    return operand && api->IsAConstantInt(operand) ? api->ConstIntGetZExtValue(operand) : 0;
}

static void read_group_size(const struct reader *reader, llvm_ref function,
                            struct llvm_entry *entry)
{
    static const char key[] = "reqd_work_group_size";
    const struct llvm_api *api = reader->api;
    const unsigned kind = api->GetMDKindIDInContext(reader->ir->context, key, strlen(key));
    const char *range = llvm_attribute(entry, "amdgpu-flat-work-group-size");
    size_t count = 0;
    llvm_ref entries = api->GlobalCopyAllMetadata(function, &count);

    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3 && api->ValueMetadataEntriesGetKind(entries, i) == kind;
             axis++)
            entry->group_size[axis] =
                metadata_integer(reader, api->ValueMetadataEntriesGetMetadata(entries, i), axis);
    }
    api->DisposeValueMetadataEntries(entries);
    if (!entry->group_size[1] || !entry->group_size[2])
        memset(entry->group_size, 0, sizeof entry->group_size);
    if (!range || sscanf(range, "%4u,%4u", &entry->min_group_size, &entry->max_group_size) != 2) {
        entry->min_group_size = 1;
        entry->max_group_size = MAX_GROUP_SIZE;
    }
}

static struct llvm_entry read_entry(struct reader *reader, llvm_ref function)
{
    const struct llvm_api *api = reader->api;
    llvm_ref type = api->GlobalGetValueType(function);
    struct llvm_entry entry = {symbol_name(reader, function),
                               .convention = api->GetFunctionCallConv(function)};

    for (uint32_t i = 0; i < api->CountParams(function); i++) {
        llvm_ref value = api->GetParam(function, i);
        struct llvm_parameter parameter =
            read_parameter(reader, (struct slot){api, function, i + 1}, api->TypeOf(value), &entry);
        parameter.name = llvm_value_name(reader->arena, reader->api, value);
        if (!*parameter.name)
            parameter.name = arena_printf(reader->arena, "arg%u", i);
        parameter.is_used = api->GetFirstUse(value);
        array_push(reader->arena, &entry.parameters, parameter);
    }
    entry.result = read_parameter(reader, (struct slot){api, function, RESULT_INDEX},
                                  api->GetReturnType(type), &entry);
    entry.result.name = "returned";
    read_attributes(reader, function, &entry);
    read_group_size(reader, function, &entry);
    if (api->IsFunctionVarArg(type))
        entry.refusal = "variadic functions are not supported";
    if (!convention_name(entry.convention))
        entry.refusal =
            arena_printf(reader->arena, "calling convention %u is not supported", entry.convention);
    return entry;
}

static struct llvm_variable read_variable(struct reader *reader, llvm_ref global)
{
    const struct llvm_api *api = reader->api;
    struct llvm_variable variable = {
        llvm_value_name(reader->arena, reader->api, global),
        .address_space = api->GetPointerAddressSpace(api->TypeOf(global)),
        .is_defined = !api->IsDeclaration(global),
        .is_constant = api->IsGlobalConstant(global),
    };

    if (!read_type(reader, api->GlobalGetValueType(global), &variable.type))
        variable.type.fields.count = 0;
    return variable;
}

static uint32_t code_object_version(const struct reader *reader, const struct llc *llc)
{
    static const char *const keys[] = {"amdhsa_code_object_version", "amdgpu_code_object_version"};
    enum { FIRST_WITH_VERSION_5 = 18 };

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        llvm_ref flag = reader->api->GetModuleFlag(reader->ir->module, keys[i], strlen(keys[i]));
        if (flag)
            return metadata_integer(reader, flag, 0) >= 500 ? 5 : 4;
    }
    const char *asked = llc_flag(llc, "amdhsa-code-object-version");
    return (asked ? *asked >= '5' : llc->version >= FIRST_WITH_VERSION_5) ? 5 : 4;
}

bool llvm_read_signatures(struct arena *arena, struct llvm_module *module, struct error *error)
{
    struct llvm_ir ir;
    const struct llvm_api *api = &ir.api;
    struct reader reader = {arena, api, &ir};

    if (!llvm_ir_parse(&module->llc, module->source.path, module->ir, &ir, error))
        return false;
    for (llvm_ref at = api->GetFirstFunction(ir.module); at; at = api->GetNextFunction(at)) {
        if (!api->IsDeclaration(at))
            array_push(arena, &module->entries, read_entry(&reader, at));
    }
    for (llvm_ref at = api->GetFirstGlobal(ir.module); at; at = api->GetNextGlobal(at))
        array_push(arena, &module->variables, read_variable(&reader, at));
    module->code_object_version = code_object_version(&reader, &module->llc);
    llvm_ir_dispose(&ir);
    return true;
}
