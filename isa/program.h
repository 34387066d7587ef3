/* A code object in memory: its image, and what each entry point needs from whoever launches it.
 * The compiler, the assembler and the ELF loaders all produce this one form. */
#ifndef ISA_PROGRAM_H
#define ISA_PROGRAM_H

#include "isa/target.h"
#include "util/array.h"
#include "util/file.h"

enum {
    MAX_USER_SGPRS = 16,      /* that every stage of every generation can have */
    MAX_GFX9_USER_SGPRS = 32, /* in its graphics stages */
    MAX_COLOR_TARGETS = 8,
    MAX_PARAMETERS = 32,
    MAX_DISTANCES = 8, /* clip and cull together */
    MAX_VERTEX_STREAMS = 4,
    STREAM_OUT_BUFFERS = 4,
};

/* Values of enums in this file are stored in shader.bin: add at the end. */
enum stage { STAGE_COMPUTE, STAGE_VERTEX, STAGE_FRAGMENT };

/* The OS of LLVM's triple, which decides how code finds its arguments and its scratch memory. */
enum abi { ABI_HSA, ABI_PAL, ABI_MESA, ABI_NONE };

/* What the launcher puts in a run of user SGPRs. */
enum user_data_kind {
    USER_ZERO,
    USER_SCRATCH_DESCRIPTOR, /* 4: swizzled; the wave's offset comes in the last system SGPR */
    USER_DISPATCH_POINTER,   /* 2: the HSA packet */
    USER_QUEUE_POINTER,      /* 2 */
    USER_KERNARG_POINTER,    /* 2 */
    USER_DISPATCH_ID,        /* 2 */
    USER_FLAT_SCRATCH_INIT,  /* 2 */
    USER_PRIVATE_SIZE,       /* 1 */
    USER_GROUP_COUNT,        /* 1: workgroups along axis `index` */
    USER_RESOURCE_TABLE,     /* 2: the address of the table that kernel.bindings describes */
    USER_PUSH_POINTER,       /* 2: the address of the push constants */
    USER_PUSH_CONSTANT,      /* 1: dword `index` of the push constants */
    USER_DESCRIPTOR,         /* 4 or 8: the resource table's dwords from byte `index` */
    USER_BASE_VERTEX,        /* 1: not included in the vertex id VGPR */
    USER_BASE_INSTANCE,      /* 1: not included in the instance id VGPR */
    USER_IMAGE_ADDRESS,      /* 1 or 2: of byte `index` of the program's image */
};

struct user_data {
    enum user_data_kind kind;
    uint32_t sgpr, dwords, index;
};

/* What one element of a binding holds in the resource table. */
enum binding_kind {
    BINDING_UNIFORM_BUFFER, /* V#: stride 0, size in bytes, rounded up to whole dwords */
    BINDING_STORAGE_BUFFER, /* V#: likewise; the idle INDEX_STRIDE field counts the added bytes */
    BINDING_TEXEL_BUFFER,   /* V#: with a format, and the texel's size as stride */
    BINDING_SAMPLED_IMAGE,  /* T# */
    BINDING_STORAGE_IMAGE,  /* T# */
    BINDING_SAMPLER,        /* S# */
    BINDING_IMAGE_SAMPLER,  /* T#, then S# */
    BINDING_VERTEX_INPUT,   /* V#: see struct binding */
};

static inline uint32_t binding_element_bytes(enum binding_kind kind)
{
    if (kind == BINDING_IMAGE_SAMPLER)
        return 48;
    return kind == BINDING_SAMPLED_IMAGE || kind == BINDING_STORAGE_IMAGE ? 32 : 16;
}

enum number_kind { NUMBER_FLOAT, NUMBER_SIGNED, NUMBER_UNSIGNED };

struct declared_number {
    enum number_kind kind;
    uint32_t offset, bits; /* the offset is in bytes */
    const char *name;      /* of a plain uniform, such as "lights[1].color"; else NULL */
};

/* What a shader's source says that a resource holds. A code object does not keep it. */
struct resource_shape {
    bool is_used; /* by any instruction */

    /* A buffer is a header, and then the elements of the array that it ends in, if any. The
     * header's numbers come first in the list; the others are those of the first element. */
    ARRAY(struct declared_number) numbers;
    uint32_t header_bytes, element_bytes;
    uint32_t element_count; /* 0 if the array has no size */

    /* An image or a texel buffer. */
    enum number_kind texel_kind;
    uint32_t dimensions;
    bool is_cube, is_rectangle, is_array, is_written, has_one_channel;
};

/* A vertex input's `binding` is its location. Its V# has the attribute's address, stride, format
 * and dst_sel; the shader indexes it by vertex, or by instance where the compiler was told so. */
struct binding {
    const char *name;
    enum binding_kind kind;
    uint32_t set, binding;
    uint32_t count; /* 0 for an array of unknown size, which is then last in the table */
    uint32_t table_offset;
    const struct resource_shape *declaration; /* may be NULL */
};

/* Parameter n of a vertex shader's exports, or attribute n of a fragment shader. */
struct varying {
    uint32_t location;
    bool flat;
};

/* Locations of the varyings that the rasteriser or the shader interface defines. */
enum {
    LOCATION_POINT_COORD = 1000,
    LOCATION_PRIMITIVE_ID,
    LOCATION_CLIP_DISTANCE, /* and the next */
    LOCATION_CULL_DISTANCE = LOCATION_CLIP_DISTANCE + 2,
    LOCATION_NAMED = 1 << 30, /* and above: OpenGL's varyings that are matched by name */
};

/* SPI_SHADER_COL_FORMAT */
enum export_format {
    EXPORT_FORMAT_NONE,
    EXPORT_FORMAT_32_R,
    EXPORT_FORMAT_32_GR,
    EXPORT_FORMAT_32_AR,
    EXPORT_FORMAT_FP16,
    EXPORT_FORMAT_UNORM16,
    EXPORT_FORMAT_SNORM16,
    EXPORT_FORMAT_UINT16,
    EXPORT_FORMAT_SINT16,
    EXPORT_FORMAT_32_ABGR,
};

/* Bit numbers in SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR. */
enum pixel_input {
    PIXEL_PERSP_SAMPLE,
    PIXEL_PERSP_CENTER,
    PIXEL_PERSP_CENTROID,
    PIXEL_PERSP_PULL_MODEL,
    PIXEL_LINEAR_SAMPLE,
    PIXEL_LINEAR_CENTER,
    PIXEL_LINEAR_CENTROID,
    PIXEL_LINE_STIPPLE,
    PIXEL_POSITION_X,
    PIXEL_POSITION_Y,
    PIXEL_POSITION_Z,
    PIXEL_POSITION_W, /* w itself: gl_FragCoord.w is its reciprocal */
    PIXEL_FRONT_FACE, /* a float, positive at the front */
    PIXEL_ANCILLARY,
    PIXEL_COVERAGE,
    PIXEL_POSITION_FIXED,
    PIXEL_INPUT_COUNT,
};

/* A vertex wave starts with v0 = vertex id, v1 = instance id, v2 = primitive id. Position exports
 * are packed from pos0: the position; the point size in x, if written; each used vec4 of clip then
 * cull distances.
 */
struct vertex_interface {
    bool writes_point_size;
    uint32_t clip_distances, cull_distances;
};

/* A pixel wave's M0 value follows its user SGPRs. Depth is exported in x of MRTZ, the stencil
 * reference in y and the sample mask in z. */
struct pixel_interface {
    uint32_t input_enable, input_address;
    enum export_format color_formats[MAX_COLOR_TARGETS];
    bool writes_depth, writes_stencil, writes_sample_mask;
    bool discards, has_side_effects, early_tests;
};

/* An HSA kernel argument. `kind` is the metadata's .value_kind: "by_value", "global_buffer",
 * "dynamic_shared_pointer", "hidden_global_offset_x" and so on. The strings are never NULL. */
struct kernel_arg {
    const char *name, *type_name, *kind, *address_space;
    uint32_t offset, size, pointee_align;
    bool is_const, is_restrict, is_volatile;
};

/* Dwords of the scratch descriptor that the launcher writes into the image: PAL's table, and the
 * literals that LLVM names SCRATCH_RSRC_DWORD0 and 1. */
struct scratch_patch {
    uint64_t offset;
    uint32_t first_dword, dwords;
};

struct kernel {
    const char *name;
    enum stage stage;
    const char *refusal; /* why it cannot be launched, though it can be called; else NULL or "" */
    enum environment environment;
    uint64_t entry, code_size; /* in the image */
    uint32_t rsrc1, rsrc2;     /* the stage's own PGM_RSRC registers */
    uint32_t vgprs, sgprs;
    uint32_t lds_bytes;     /* per workgroup */
    uint32_t scratch_bytes; /* per lane */
    uint32_t scratch_element_bytes;
    bool dynamic_stack;
    ARRAY(struct user_data) user_data;
    ARRAY(struct scratch_patch) scratch_patches;

    uint32_t group_size[3]; /* zeros if the launch chooses */
    uint32_t max_group_size;
    ARRAY(struct kernel_arg) args;
    uint32_t kernarg_bytes;

    ARRAY(struct binding) bindings;
    uint32_t push_constant_bytes;
    ARRAY(struct varying) varyings;
    struct vertex_interface vertex;
    struct pixel_interface pixel;
};

static inline const char *kernel_refusal(const struct kernel *kernel)
{
    return kernel->refusal && *kernel->refusal ? kernel->refusal : NULL;
}

struct section {
    const char *name;
    uint64_t offset, size;
    bool executable;
};

struct symbol {
    const char *name;
    uint64_t offset, size;
    bool is_function;
    bool is_local; /* other files cannot refer to it */
};

/* R_AMDGPU_ relocation types (LLVM's AMDGPUUsage). */
enum fixup_type {
    FIXUP_NONE = 0,
    FIXUP_ABS32_LO = 1,
    FIXUP_ABS32_HI = 2,
    FIXUP_ABS64 = 3,
    FIXUP_REL32 = 4,
    FIXUP_REL64 = 5,
    FIXUP_ABS32 = 6,
    FIXUP_GOTPCREL = 7,
    FIXUP_GOTPCREL32_LO = 8,
    FIXUP_GOTPCREL32_HI = 9,
    FIXUP_REL32_LO = 10,
    FIXUP_REL32_HI = 11,
    FIXUP_RELATIVE64 = 13,
    FIXUP_REL16 = 14,
};

/* A use of a symbol that the program does not define: see isa/link.h. */
struct import {
    const char *name;
    enum fixup_type type;
    uint64_t place, addend;
    bool is_weak; /* it is null until something defines it */
};

/* The loader stores bits 31:0, 63:32 or all of (load address + addend) at `offset`. */
struct relocation {
    enum { RELOCATE_LOW32, RELOCATE_HIGH32, RELOCATE_64 } kind;
    uint64_t offset;
    int64_t addend;
};

/* Code from `offset` up to the next entry's came from this line. */
struct source_line {
    uint64_t offset;
    uint32_t line;
    const char *path; /* NULL for the program's source_path */
};

/* One range of a function's code. An inlined function comes after its caller. */
struct source_function {
    const char *name;
    uint64_t start, end;
    uint64_t entry;     /* after its prologue */
    uint32_t call_line; /* in source_path, if it is inlined; else 0 */
};

enum { NO_FRAME_SGPR = 255 };

/* The next `size` bytes of a variable: from register `index` on, the constant `number`, or `number`
 * bytes into the frame that SGPR `index` points to. */
struct variable_piece {
    enum { PIECE_UNKNOWN, PIECE_SGPR, PIECE_VGPR, PIECE_CONSTANT, PIECE_PRIVATE } kind;
    uint32_t index;
    uint64_t number;
    uint32_t size;
};

/* Where a variable is during one range of the code. Of those with one name, the last counts. */
struct source_variable {
    const char *name;
    uint64_t start, end;
    uint32_t size, element_size;
    char format; /* of an element: d, u, x or f */
    ARRAY(struct variable_piece) pieces;
};

/* Offsets in the image are the addresses that disassembly and reports show as the PC. */
struct program {
    struct target target;
    enum abi abi;
    uint8_t *image;
    uint64_t image_size;
    ARRAY(struct section) sections;
    ARRAY(struct symbol) symbols; /* by offset */
    ARRAY(struct relocation) relocations;
    ARRAY(struct import) imports;
    ARRAY(struct kernel) kernels;
    ARRAY(const char *) printf_formats; /* as in the metadata: "ID:COUNT:SIZE...:FORMAT" */
    const char *source_path;            /* may be NULL */
    ARRAY(struct source_line) lines;
    ARRAY(struct source_function) functions; /* these two come only from DWARF */
    ARRAY(struct source_variable) variables;
};

const char *stage_name(enum stage stage);

bool kernel_has_varying(const struct kernel *kernel, uint32_t location);

/* Raw code as a program with one executable section and no kernel. */
void program_from_code(struct arena *arena, const struct target *target, struct bytes code,
                       struct program *program);

/* Both give NULL if there is none of that name. */
const struct symbol *program_find_symbol(const struct program *program, const char *name);
struct kernel *program_find_kernel(const struct program *program, const char *name);

/* Where another section would start. It leaves the word after a shader free, for an epilog. */
uint64_t program_next_offset(const struct program *program, uint64_t alignment);

/* Grows the image, in a new copy, by a section of zeros. Returns where that starts. */
uint64_t program_add_section(struct arena *arena, struct program *program, struct section section,
                             uint64_t alignment);

/* The line in source_path of the code at this offset of the image; 0 if there is none, or no
 * program. */
uint32_t program_line_at(const struct program *program, uint64_t offset);

#endif
