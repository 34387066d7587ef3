#include "isa/object/note_members.h"

#include "isa/program.h"

#define MEMBER(type, name) #name, offsetof(struct type, name), sizeof((struct type *)0)->name
#define ELEMENT(type, members)                        \
    &(const struct member)                            \
    {                                                 \
        "", 0, sizeof(type), RECORD, .parts = members \
    }

static const struct member user_data_members[] = {
    {MEMBER(user_data, kind), .largest = USER_IMAGE_ADDRESS},
    {MEMBER(user_data, sgpr)},
    {MEMBER(user_data, dwords)},
    {MEMBER(user_data, index)},
    {0},
};

static const struct member patch_members[] = {
    {MEMBER(scratch_patch, offset)},
    {MEMBER(scratch_patch, first_dword)},
    {MEMBER(scratch_patch, dwords)},
    {0},
};

static const struct member arg_members[] = {
    {MEMBER(kernel_arg, name), STRING},
    {MEMBER(kernel_arg, type_name), STRING},
    {MEMBER(kernel_arg, kind), STRING},
    {MEMBER(kernel_arg, address_space), STRING},
    {MEMBER(kernel_arg, offset)},
    {MEMBER(kernel_arg, size)},
    {MEMBER(kernel_arg, pointee_align)},
    {MEMBER(kernel_arg, is_const), .largest = true},
    {MEMBER(kernel_arg, is_restrict), .largest = true},
    {MEMBER(kernel_arg, is_volatile), .largest = true},
    {0},
};

static const struct member binding_members[] = {
    {MEMBER(binding, name), STRING},
    {MEMBER(binding, kind), .largest = BINDING_VERTEX_INPUT},
    {MEMBER(binding, set)},
    {MEMBER(binding, binding)},
    {MEMBER(binding, count)},
    {MEMBER(binding, table_offset)},
    {0},
};

static const struct member varying_members[] = {
    {MEMBER(varying, location)},
    {MEMBER(varying, flat), .largest = true},
    {0},
};

static const struct member vertex_members[] = {
    {MEMBER(vertex_interface, writes_point_size), .largest = true},
    {MEMBER(vertex_interface, clip_distances), .largest = MAX_DISTANCES},
    {MEMBER(vertex_interface, cull_distances), .largest = MAX_DISTANCES},
    {0},
};

static const struct member pixel_members[] = {
    {MEMBER(pixel_interface, input_enable)},
    {MEMBER(pixel_interface, input_address)},
    {MEMBER(pixel_interface, color_formats) / MAX_COLOR_TARGETS, .repeat = MAX_COLOR_TARGETS,
     .largest = EXPORT_FORMAT_32_ABGR},
    {MEMBER(pixel_interface, writes_depth), .largest = true},
    {MEMBER(pixel_interface, writes_stencil), .largest = true},
    {MEMBER(pixel_interface, writes_sample_mask), .largest = true},
    {MEMBER(pixel_interface, discards), .largest = true},
    {MEMBER(pixel_interface, has_side_effects), .largest = true},
    {MEMBER(pixel_interface, early_tests), .largest = true},
    {0},
};

const struct member note_kernel_members[] = {
    {MEMBER(kernel, name), STRING},
    {MEMBER(kernel, stage), .largest = STAGE_FRAGMENT},
    {MEMBER(kernel, refusal), STRING},
    {MEMBER(kernel, environment), .largest = ENV_HSA},
    {MEMBER(kernel, entry)},
    {MEMBER(kernel, code_size)},
    {MEMBER(kernel, rsrc1)},
    {MEMBER(kernel, rsrc2)},
    {MEMBER(kernel, vgprs)},
    {MEMBER(kernel, sgprs)},
    {MEMBER(kernel, lds_bytes)},
    {MEMBER(kernel, scratch_bytes)},
    {MEMBER(kernel, scratch_element_bytes), .largest = 16},
    {MEMBER(kernel, dynamic_stack), .largest = true},
    {MEMBER(kernel, user_data), LIST, .parts = ELEMENT(struct user_data, user_data_members)},
    {MEMBER(kernel, scratch_patches), LIST, .parts = ELEMENT(struct scratch_patch, patch_members)},
    {MEMBER(kernel, group_size) / 3, .repeat = 3},
    {MEMBER(kernel, max_group_size)},
    {MEMBER(kernel, args), LIST, .parts = ELEMENT(struct kernel_arg, arg_members)},
    {MEMBER(kernel, kernarg_bytes)},
    {MEMBER(kernel, bindings), LIST, .parts = ELEMENT(struct binding, binding_members)},
    {MEMBER(kernel, push_constant_bytes)},
    {MEMBER(kernel, varyings), LIST, .parts = ELEMENT(struct varying, varying_members)},
    {MEMBER(kernel, vertex), RECORD, .parts = vertex_members},
    {MEMBER(kernel, pixel), RECORD, .parts = pixel_members},
    {0},
};

static const struct member relocation_members[] = {
    {MEMBER(relocation, kind), .largest = RELOCATE_64},
    {MEMBER(relocation, offset)},
    {MEMBER(relocation, addend)},
    {0},
};

static const struct member import_members[] = {
    {MEMBER(import, name), STRING},
    {MEMBER(import, type), .largest = FIXUP_REL16},
    {MEMBER(import, place)},
    {MEMBER(import, addend)},
    {MEMBER(import, is_weak), .largest = true},
    {0},
};

static const struct member line_members[] = {
    {MEMBER(source_line, offset)},
    {MEMBER(source_line, line)},
    {MEMBER(source_line, path), STRING},
    {0},
};

static const struct member string_element = {"", 0, sizeof(char *), STRING};

const struct member note_program_members[] = {
    {"gpu", offsetof(struct program, target.name), sizeof(char *), STRING},
    {MEMBER(program, kernels), LIST, .parts = ELEMENT(struct kernel, note_kernel_members)},
    {MEMBER(program, relocations), LIST, .parts = ELEMENT(struct relocation, relocation_members)},
    {MEMBER(program, imports), LIST, .parts = ELEMENT(struct import, import_members)},
    {MEMBER(program, abi), .largest = ABI_NONE},
    {MEMBER(program, printf_formats), LIST, .parts = &string_element},
    {MEMBER(program, source_path), STRING},
    {MEMBER(program, lines), LIST, .parts = ELEMENT(struct source_line, line_members)},
    {0},
};
