/* How code outside HSA reaches scratch memory (LLVM's SIFrameLowering). It builds its descriptor
 * from a table or from relocations, and adds the wave's offset from the SGPR after its parameters.
 * No metadata says which SGPR that is, so it is read from the code. */
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "isa/object/object.h"

enum {
    PROLOGUE_INSTRUCTIONS = 64,
    WORD_BYTES = 4,
    ENTRY_ALIGNMENT = 256,
    DESCRIPTOR_BYTES = BUFFER_DESCRIPTOR_DWORDS * sizeof(uint32_t),
    TABLE_DESCRIPTORS = 2, /* PAL's second is for compute shaders */
};

static bool is_sgpr(struct operand operand, uint32_t below)
{
    return operand.kind == OPERAND_SGPR && operand.value < below;
}

/* Finds `s_add_u32 DESCRIPTOR, DESCRIPTOR, OFFSET`. */
static bool find_wave_offset(const struct program *program, const struct kernel *kernel,
                             uint32_t *sgpr)
{
    const uint64_t end = MIN(kernel->entry + kernel->code_size, program->image_size);
    uint64_t at = kernel->entry;
    struct inst inst;

    for (uint32_t i = 0; i < PROLOGUE_INSTRUCTIONS && at < end; i++, at += inst.size) {
        if (!isa_decode(&program->target, program->image + at, end - at, &inst))
            break;
        if (inst.opcode == OP_s_add_u32 && is_sgpr(inst.src[0], SGPR_VCC) &&
            inst.src[0].value == inst.dst.value && inst.dst.value % BUFFER_DESCRIPTOR_DWORDS == 0 &&
            is_sgpr(inst.src[1], SGPR_VCC)) {
            *sgpr = inst.src[1].value;
            return true;
        }
    }
    return false;
}

/* Mesa's compute shaders take the descriptor's first half in the table pointer's place. */
static uint32_t add_table(struct object *object, struct kernel *kernel)
{
    struct program *program = object->program;
    struct user_data data = {USER_IMAGE_ADDRESS, 0, program->abi == ABI_PAL ? 1 : 2};

    if (program->abi == ABI_NONE)
        return 0;
    if (program->abi == ABI_MESA && kernel->stage == STAGE_COMPUTE) {
        data.kind = USER_SCRATCH_DESCRIPTOR;
    } else {
        const struct section table = {".scratch.table",
                                      .size = TABLE_DESCRIPTORS * DESCRIPTOR_BYTES};
        data.index = program_add_section(object->arena, program, table, DESCRIPTOR_BYTES);
        for (uint32_t i = 0; i < TABLE_DESCRIPTORS; i++)
            array_push(object->arena, &kernel->scratch_patches,
                       (struct scratch_patch){data.index + i * DESCRIPTOR_BYTES, 0,
                                              BUFFER_DESCRIPTOR_DWORDS});
    }
    array_push(object->arena, &kernel->user_data, data);
    return data.dwords;
}

/* As a driver's prolog does, moves an input to where the shader expects it. */
static bool add_prolog(struct object *object, struct kernel *kernel, uint32_t to, uint32_t from)
{
    struct program *program = object->program;
    const uint64_t end = program_next_offset(program, ENTRY_ALIGNMENT) + 2 * WORD_BYTES;
    const int64_t jump = (int64_t)(kernel->entry - end) / WORD_BYTES;
    const char *source =
        arena_printf(object->arena, "s_mov_b32 s%u, s%u\ns_branch %d", to, from, (int)jump);
    struct bytes code;
    struct error error;

    if (jump < INT16_MIN ||
        !isa_assemble_words(object->arena, &program->target, source, &code, &error))
        return false;
    kernel->entry =
        program_add_section(object->arena, program,
                            (struct section){".text.prolog", 0, code.size, true}, ENTRY_ALIGNMENT);
    kernel->code_size = code.size;
    memcpy(program->image + kernel->entry, code.data, code.size);
    return true;
}

/* What keeps the wave's offset from reaching the shader, or NULL. */
static const char *place_wave_offset(struct object *object, struct kernel *kernel,
                                     uint32_t table_sgprs)
{
    const uint32_t system_sgprs = kernel->stage == STAGE_FRAGMENT; /* the primitive mask */
    uint32_t expected;

    if (!find_wave_offset(object->program, kernel, &expected))
        return "its code does not tell where it takes the wave's scratch offset";
    if (expected < table_sgprs)
        return "it uses scratch memory, but takes both PAL's table and the wave's offset from s0; "
               "give it an inreg parameter for the table";
    const uint32_t user_sgprs = MAX(expected, table_sgprs + system_sgprs) - system_sgprs;
    if (user_sgprs > MAX_USER_SGPRS)
        return "it has more than 16 user SGPRs";
    kernel->rsrc2 = (kernel->rsrc2 & ~RSRC2_USER_SGPRS) | field_put(user_sgprs, RSRC2_USER_SGPRS) |
                    RSRC2_SCRATCH;
    if (user_sgprs + system_sgprs == expected ||
        add_prolog(object, kernel, expected, user_sgprs + system_sgprs))
        return NULL;
    return "it is too large for the prolog that would give it scratch memory";
}

void object_set_up_scratch(struct object *object, struct kernel *kernel)
{
    if (!kernel->scratch_bytes && !(kernel->rsrc2 & RSRC2_SCRATCH))
        return;
    kernel->dynamic_stack = true; /* only HSA's metadata tells whether it is */
    const uint32_t table_sgprs = add_table(object, kernel);
    const bool is_kernel = kernel->stage == STAGE_COMPUTE && kernel->rsrc2 & RSRC2_GROUP_ID_X;
    if (!is_kernel && !kernel->refusal)
        kernel->refusal = place_wave_offset(object, kernel, table_sgprs);
}
