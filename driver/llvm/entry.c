/* Questions about entry points and their types. */
#include <stdlib.h>
#include <string.h>

#include "driver/llvm/module.h"
#include "isa/fields.h"

const struct llvm_entry *llvm_find_entry(const struct llvm_module *module, const char *name)
{
    array_foreach (entry, &module->entries) {
        if (!strcmp(entry->name, name))
            return entry;
    }
    return NULL;
}

const char *llvm_attribute(const struct llvm_entry *entry, const char *name)
{
    array_foreach (attribute, &entry->attributes) {
        if (!strcmp(attribute->name, name))
            return attribute->value;
    }
    return NULL;
}

uint64_t llvm_attribute_number(const struct llvm_entry *entry, const char *name, uint64_t otherwise)
{
    const char *value = llvm_attribute(entry, name);
    return value && *value ? strtoull(value, NULL, 0) : otherwise;
}

const char *convention_name(enum convention convention)
{
    static const char *const names[] = {
        [CONVENTION_C] = "ccc",          [CONVENTION_FAST] = "fastcc",
        [CONVENTION_COLD] = "coldcc",    [CONVENTION_SPIR_KERNEL] = "spir_kernel",
        [CONVENTION_VS] = "amdgpu_vs",   [CONVENTION_GS] = "amdgpu_gs",
        [CONVENTION_PS] = "amdgpu_ps",   [CONVENTION_CS] = "amdgpu_cs",
        [CONVENTION_HS] = "amdgpu_hs",   [CONVENTION_KERNEL] = "amdgpu_kernel",
        [CONVENTION_LS] = "amdgpu_ls",   [CONVENTION_ES] = "amdgpu_es",
        [CONVENTION_GFX] = "amdgpu_gfx",
    };
    return convention < COUNT_OF(names) ? names[convention] : NULL;
}

/* The attribute is "OUTPUT,INPUT", or one word for both. */
static uint32_t denormal_bits(const char *attribute, uint32_t input_bit, uint32_t output_bit)
{
    static const char flush[] = "preserve-sign";

    if (!attribute)
        return input_bit | output_bit;
    const char *comma = strchr(attribute, ','), *input = comma ? comma + 1 : attribute;
    return (strncmp(attribute, flush, strlen(flush)) ? output_bit : 0) |
           (strcmp(input, flush) ? input_bit : 0);
}

static bool is_on(const struct llvm_entry *entry, const char *name, bool otherwise)
{
    const char *value = llvm_attribute(entry, name);
    return value && *value ? !strcmp(value, "true") : otherwise;
}

uint32_t llvm_entry_mode(const struct llvm_entry *entry)
{
    const char *all = llvm_attribute(entry, "denormal-fp-math");
    const char *f32 = llvm_attribute(entry, "denormal-fp-math-f32");

    return denormal_bits(f32 ? f32 : all, MODE_DENORM_IN_F32, MODE_DENORM_OUT_F32) |
           denormal_bits(all, MODE_DENORM_IN_F64, MODE_DENORM_OUT_F64) |
           (is_on(entry, "amdgpu-dx10-clamp", true) ? MODE_DX10_CLAMP : 0) |
           (is_on(entry, "amdgpu-ieee", !convention_is_shader(entry->convention)) ? MODE_IEEE : 0);
}

const struct llvm_field *llvm_type_pointer(const struct llvm_type *type)
{
    const struct llvm_field *field = type->fields.items;
    const bool is_pointer = type->fields.count && field->kind == FIELD_POINTER &&
                            !field->is_vector && !strchr("{[<", *type->name) &&
                            (*type->name != '%' || strchr(type->name, '*'));
    return is_pointer ? field : NULL;
}

const struct data_type *llvm_data_type(struct arena *arena, const struct llvm_type *type)
{
    struct data_type *data = arena_new(arena, struct data_type);

    *data = (struct data_type){type->name, type->size, type->alignment};
    array_foreach (field, &type->fields) {
        const bool is_signed = field->kind == FIELD_INTEGER && field->bits > 1 && field->bits <= 64;
        const enum scalar_kind kind = field->kind == FIELD_FLOAT ? SCALAR_SFLOAT
                                      : is_signed                ? SCALAR_SINT
                                                                 : SCALAR_UINT;
        const uint32_t piece = field->bits % 8 && field->count > 1 ? 32 : 64;
        for (uint32_t element = 0; element < field->count; element++) {
            for (uint32_t bit = 0; bit < field->bits; bit += piece)
                array_push(arena, &data->values,
                           (struct scalar){kind, 8 * field->offset + element * field->bits + bit,
                                           MIN(field->bits - bit, piece)});
        }
    }
    return data->values.count ? data : NULL;
}
