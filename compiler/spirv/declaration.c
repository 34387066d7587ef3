/* What a resource holds, for those who make up its contents or compare them. */
#include "compiler/glsl/glsl.h"
#include "compiler/spirv/reader.h"

enum { MAX_NUMBERS = 1 << 14 }; /* any beyond these stay undeclared */

static enum number_kind kind_of(const struct spirv_type *scalar)
{
    return scalar->is_float ? NUMBER_FLOAT : scalar->is_signed ? NUMBER_SIGNED : NUMBER_UNSIGNED;
}

static const struct spirv_type *child_of(const struct spirv_type *type, uint32_t index)
{
    return type->op == SpvOpTypeStruct ? type->members[index] : type->element;
}

static uint64_t offset_of(const struct ir_type *layout, uint32_t index)
{
    return layout->kind == IR_TYPE_STRUCT ? layout->members[index].offset
                                          : (uint64_t)index * layout->stride;
}

/* NULL if the parent has no name. A vector or a matrix has one name for all its numbers. */
static const char *child_name(const struct reader *r, const struct spirv_type *type,
                              const char *name, uint32_t index)
{
    if (name && spirv_is_array(type))
        return arena_printf(r->compilation->output, "%s[%u]", name, index);
    array_foreach (member, &r->ids[type->id].member_names) {
        if (name && **member == index)
            return arena_printf(r->compilation->output, "%s%s%s", name, *name ? "." : "",
                                glsl_original_name((const char *)(*member + 1)));
    }
    return name;
}

static void list_numbers(const struct reader *r, struct resource_shape *declaration,
                         const struct spirv_type *type, const struct ir_type *layout,
                         uint64_t offset, const char *name)
{
    if (!layout || !layout->scalars || offset > UINT32_MAX / 16)
        return;
    if (layout->kind == IR_TYPE_SCALAR) {
        array_push(r->compilation->output, &declaration->numbers,
                   (struct declared_number){kind_of(type), (uint32_t)offset,
                                            8 * ir_scalar_bytes(layout->bit_size), name});
        return;
    }
    for (uint32_t i = 0;
         i < MIN(layout->length, MAX_NUMBERS) && declaration->numbers.count < MAX_NUMBERS; i++)
        list_numbers(r, declaration, child_of(type, i), ir_type_child(layout, i),
                     offset + offset_of(layout, i), child_name(r, type, name, i));
}

static void declare_block(const struct reader *r, struct resource_shape *declaration,
                          const struct spirv_type *type)
{
    const struct ir_type *layout = type->in_memory;
    uint32_t last = 0;

    if (!layout || !layout->length)
        return;
    for (uint32_t i = 0; i < layout->length; i++)
        last = offset_of(layout, i) > offset_of(layout, last) ? i : last;
    const struct ir_member *tail = &layout->members[last];
    const char *name = spirv_holds_plain_uniforms(r, type) ? "" : NULL;
    bool ends_in_array = !name && spirv_is_array(type->members[last]) && tail->type->stride;
    for (uint32_t i = 0; i < layout->length; i++) {
        if (i != last || !ends_in_array)
            list_numbers(r, declaration, type->members[i], layout->members[i].type,
                         offset_of(layout, i), child_name(r, type, name, i));
    }
    declaration->header_bytes =
        ends_in_array ? tail->offset : MIN(ir_type_extent(layout), UINT32_MAX);
    if (!ends_in_array)
        return;
    declaration->element_bytes = tail->type->stride;
    declaration->element_count = tail->type->length;
    list_numbers(r, declaration, type->members[last]->element, tail->type->element, tail->offset,
                 NULL);
}

static void declare_image(struct resource_shape *declaration, const struct spirv_image_type *image)
{
    declaration->texel_kind = kind_of(image->sampled_type);
    declaration->dimensions = image->dim == SpvDim1D ? 1 : image->dim == SpvDim3D ? 3 : 2;
    declaration->is_cube = image->dim == SpvDimCube;
    declaration->is_rectangle = image->dim == SpvDimRect;
    declaration->is_array = image->arrayed;
    declaration->is_written = image->storage;
    declaration->has_one_channel = image->format == SpvImageFormatR32f ||
                                   image->format == SpvImageFormatR32i ||
                                   image->format == SpvImageFormatR32ui;
}

bool spirv_holds_plain_uniforms(const struct reader *r, const struct spirv_type *type)
{
    const char *name = r->ids[type->id].name;
    return r->source->language == LANGUAGE_GLSL && name &&
           strcmp(name, "gl_DefaultUniformBlock") == 0;
}

struct resource_shape *spirv_declaration(struct reader *r, const struct spirv_type *type)
{
    struct arena *arena = r->compilation->output;
    struct resource_shape *declaration = arena_new(arena, struct resource_shape);

    if (type->op == SpvOpTypeStruct)
        declare_block(r, declaration, type);
    else if (type->op != SpvOpTypeSampler)
        declare_image(declaration, &type->image);
    return declaration;
}
