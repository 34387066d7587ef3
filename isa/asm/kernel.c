/* The directives that describe the chip and the kernels. They make the same records and metadata
 * as LLVM's, in which isa/object/ then finds the kernels. */
#include <stddef.h>

#include "isa/asm/assembly.h"
#include "isa/fields.h"
#include "isa/object/hsa.h"

/* A line of a block sets the bits `mask` of the dword at `offset` in a record. */
struct setting {
    const char *name; /* NULL ends a table */
    size_t offset;
    uint32_t mask, usual;
};

struct descriptor_block {
    struct kernel_descriptor record;
    uint32_t vgprs, sgprs, reserved;
};

enum { RESERVE_VCC = 1, RESERVE_FLAT_SCRATCH = 2, RESERVE_XNACK = 4 };

#define WHOLE UINT32_MAX
#define UNSET UINT32_MAX
#define IN_BLOCK(member) offsetof(struct descriptor_block, member)
#define IN_HEADER(member) offsetof(struct kernel_code_header, member)
#define FLOAT_MODE(bits) IN_BLOCK(record.rsrc1), (bits) << 12
#define EXCEPTION(number) IN_BLOCK(record.rsrc2), 1 << (24 + (number))

static const struct setting descriptor_settings[] = {
    {".amdhsa_group_segment_fixed_size", IN_BLOCK(record.lds_bytes), WHOLE},
    {".amdhsa_private_segment_fixed_size", IN_BLOCK(record.scratch_bytes), WHOLE},
    {".amdhsa_kernarg_size", IN_BLOCK(record.kernarg_bytes), WHOLE},
    {".amdhsa_user_sgpr_count", IN_BLOCK(record.rsrc2), RSRC2_USER_SGPRS},
    {".amdhsa_user_sgpr_private_segment_buffer", IN_BLOCK(record.properties),
     PROPERTY_SCRATCH_DESCRIPTOR},
    {".amdhsa_user_sgpr_dispatch_ptr", IN_BLOCK(record.properties), PROPERTY_DISPATCH_POINTER},
    {".amdhsa_user_sgpr_queue_ptr", IN_BLOCK(record.properties), PROPERTY_QUEUE_POINTER},
    {".amdhsa_user_sgpr_kernarg_segment_ptr", IN_BLOCK(record.properties),
     PROPERTY_KERNARG_POINTER},
    {".amdhsa_user_sgpr_dispatch_id", IN_BLOCK(record.properties), PROPERTY_DISPATCH_ID},
    {".amdhsa_user_sgpr_flat_scratch_init", IN_BLOCK(record.properties),
     PROPERTY_FLAT_SCRATCH_INIT},
    {".amdhsa_user_sgpr_private_segment_size", IN_BLOCK(record.properties), PROPERTY_PRIVATE_SIZE},
    {".amdhsa_uses_dynamic_stack", IN_BLOCK(record.properties), PROPERTY_DYNAMIC_STACK},
    {".amdhsa_system_sgpr_private_segment_wavefront_offset", IN_BLOCK(record.rsrc2), RSRC2_SCRATCH},
    {".amdhsa_system_sgpr_workgroup_id_x", IN_BLOCK(record.rsrc2), RSRC2_GROUP_ID_X, true},
    {".amdhsa_system_sgpr_workgroup_id_y", IN_BLOCK(record.rsrc2), RSRC2_GROUP_ID_Y},
    {".amdhsa_system_sgpr_workgroup_id_z", IN_BLOCK(record.rsrc2), RSRC2_GROUP_ID_Z},
    {".amdhsa_system_sgpr_workgroup_info", IN_BLOCK(record.rsrc2), RSRC2_GROUP_INFO},
    {".amdhsa_system_vgpr_workitem_id", IN_BLOCK(record.rsrc2), RSRC2_LOCAL_IDS},
    {".amdhsa_next_free_vgpr", IN_BLOCK(vgprs), WHOLE, UNSET},
    {".amdhsa_next_free_sgpr", IN_BLOCK(sgprs), WHOLE, UNSET},
    {".amdhsa_reserve_vcc", IN_BLOCK(reserved), RESERVE_VCC, true},
    {".amdhsa_reserve_flat_scratch", IN_BLOCK(reserved), RESERVE_FLAT_SCRATCH, true},
    {".amdhsa_reserve_xnack_mask", IN_BLOCK(reserved), RESERVE_XNACK},
    {".amdhsa_float_round_mode_32", FLOAT_MODE(MODE_ROUND_F32)},
    {".amdhsa_float_round_mode_16_64", FLOAT_MODE(MODE_ROUND_F64)},
    {".amdhsa_float_denorm_mode_32", FLOAT_MODE(MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32)},
    {".amdhsa_float_denorm_mode_16_64", FLOAT_MODE(MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64), 3},
    {".amdhsa_dx10_clamp", IN_BLOCK(record.rsrc1), RSRC1_DX10_CLAMP, true},
    {".amdhsa_ieee_mode", IN_BLOCK(record.rsrc1), RSRC1_IEEE, true},
    {".amdhsa_fp16_overflow", IN_BLOCK(record.rsrc1), RSRC1_FP16_OVFL},
    {".amdhsa_exception_fp_ieee_invalid_op", EXCEPTION(0)},
    {".amdhsa_exception_fp_denorm_src", EXCEPTION(1)},
    {".amdhsa_exception_fp_ieee_div_zero", EXCEPTION(2)},
    {".amdhsa_exception_fp_ieee_overflow", EXCEPTION(3)},
    {".amdhsa_exception_fp_ieee_underflow", EXCEPTION(4)},
    {".amdhsa_exception_fp_ieee_inexact", EXCEPTION(5)},
    {".amdhsa_exception_int_div_zero", EXCEPTION(6)},
    {0},
};

/* Those of amd_kernel_code_t that bear on a launch. */
static const struct setting header_settings[] = {
    {"kernel_code_entry_byte_offset", IN_HEADER(entry_offset), WHOLE,
     sizeof(struct kernel_code_header)},
    {"granulated_workitem_vgpr_count", IN_HEADER(rsrc1), RSRC1_VGPRS},
    {"compute_pgm_rsrc1_vgprs", IN_HEADER(rsrc1), RSRC1_VGPRS},
    {"granulated_wavefront_sgpr_count", IN_HEADER(rsrc1), RSRC1_SGPRS},
    {"compute_pgm_rsrc1_sgprs", IN_HEADER(rsrc1), RSRC1_SGPRS},
    {"float_mode", IN_HEADER(rsrc1), RSRC1_FLOAT_MODE},
    {"enable_dx10_clamp", IN_HEADER(rsrc1), RSRC1_DX10_CLAMP},
    {"enable_ieee_mode", IN_HEADER(rsrc1), RSRC1_IEEE},
    {"enable_sgpr_private_segment_wave_byte_offset", IN_HEADER(rsrc2), RSRC2_SCRATCH},
    {"user_sgpr_count", IN_HEADER(rsrc2), RSRC2_USER_SGPRS},
    {"compute_pgm_rsrc2_user_sgpr", IN_HEADER(rsrc2), RSRC2_USER_SGPRS},
    {"enable_trap_handler", IN_HEADER(rsrc2), RSRC2_TRAP},
    {"enable_sgpr_workgroup_id_x", IN_HEADER(rsrc2), RSRC2_GROUP_ID_X},
    {"enable_sgpr_workgroup_id_y", IN_HEADER(rsrc2), RSRC2_GROUP_ID_Y},
    {"enable_sgpr_workgroup_id_z", IN_HEADER(rsrc2), RSRC2_GROUP_ID_Z},
    {"enable_sgpr_workgroup_info", IN_HEADER(rsrc2), RSRC2_GROUP_INFO},
    {"enable_vgpr_workitem_id", IN_HEADER(rsrc2), RSRC2_LOCAL_IDS},
    {"enable_sgpr_private_segment_buffer", IN_HEADER(properties), PROPERTY_SCRATCH_DESCRIPTOR},
    {"enable_sgpr_dispatch_ptr", IN_HEADER(properties), PROPERTY_DISPATCH_POINTER},
    {"enable_sgpr_queue_ptr", IN_HEADER(properties), PROPERTY_QUEUE_POINTER},
    {"enable_sgpr_kernarg_segment_ptr", IN_HEADER(properties), PROPERTY_KERNARG_POINTER},
    {"enable_sgpr_dispatch_id", IN_HEADER(properties), PROPERTY_DISPATCH_ID},
    {"enable_sgpr_flat_scratch_init", IN_HEADER(properties), PROPERTY_FLAT_SCRATCH_INIT},
    {"enable_sgpr_private_segment_size", IN_HEADER(properties), PROPERTY_PRIVATE_SIZE},
    {"enable_sgpr_grid_workgroup_count_x", IN_HEADER(properties), HEADER_GROUP_COUNT_X},
    {"enable_sgpr_grid_workgroup_count_y", IN_HEADER(properties), HEADER_GROUP_COUNT_Y},
    {"enable_sgpr_grid_workgroup_count_z", IN_HEADER(properties), HEADER_GROUP_COUNT_Z},
    {"private_element_size", IN_HEADER(properties), HEADER_ELEMENT_SIZE},
    {"is_dynamic_callstack", IN_HEADER(properties), HEADER_DYNAMIC_STACK},
    {"workitem_private_segment_byte_size", IN_HEADER(scratch_bytes), WHOLE},
    {"workgroup_group_segment_byte_size", IN_HEADER(lds_bytes), WHOLE},
    {"kernarg_segment_byte_size", IN_HEADER(kernarg_bytes), WHOLE},
    {0},
};

static void store(void *record, const struct setting *setting, uint32_t value)
{
    uint32_t word;
    memcpy(&word, (char *)record + setting->offset, sizeof word);
    word = (word & ~setting->mask) | field_put(value, setting->mask);
    memcpy((char *)record + setting->offset, &word, sizeof word);
}

/* Reads lines of "NAME VALUE" up to `close`. Those of "NAME = VALUE" may have unknown names. */
static bool read_settings(struct assembly *assembly, const char *close,
                          const struct setting *settings, void *record)
{
    struct scanner *scanner = &assembly->scanner;
    struct lines block;
    if (!asm_expect_end(assembly) || !asm_take_block(assembly, NULL, close, &block))
        return false;
    for (const struct setting *setting = settings; setting->name; setting++)
        store(record, setting, setting->usual);
    for (; block.next < block.end; block.next++) {
        asm_start_line(assembly, block.next);
        struct word name = scan_word(scanner);
        const struct setting *setting = settings;
        uint32_t value;
        while (setting->name && !word_is(name, setting->name))
            setting++;
        bool is_assignment = settings == header_settings && scan_take(scanner, "=");
        if (!setting->name && (is_assignment || !(name.length || scan_peek(scanner))))
            continue;
        if (!setting->name)
            return fail(scanner->error, STATUS_BAD_INPUT, "'%.*s' is not a setting of a kernel",
                        (int)name.length, name.chars);
        if (!scan_unsigned(scanner, setting->name, field_get(WHOLE, setting->mask), &value) ||
            !asm_expect_end(assembly))
            return false;
        store(record, setting, value);
    }
    assembly->scanner.at = "";
    assembly->line_number = block.end->number;
    return true;
}

/* The special registers lie above the program's own, each also claiming the room of those before.
 */
static uint32_t reserved_sgprs(uint32_t reserved, enum gfx_level gfx)
{
    if (reserved & RESERVE_FLAT_SCRATCH)
        return gfx >= GFX8 ? 6 : 4;
    return reserved & RESERVE_XNACK ? 4 : reserved & RESERVE_VCC ? 2 : 0;
}

static bool kernel_descriptor(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct descriptor_block block = {0};
    struct kernel_descriptor *record = &block.record;
    struct word name = scan_symbol(scanner);
    struct value entry;
    (void)variant;
    if (!name.length || !scanner->resolve(assembly, name, &entry))
        return fail(scanner->error, STATUS_BAD_INPUT, "no label has this kernel's name");
    if (!read_settings(assembly, ".end_amdhsa_kernel", descriptor_settings, &block))
        return false;
    uint32_t sgprs = addressable_sgprs(scanner->target->gfx);
    if (block.vgprs > VGPR_HARDWARE_COUNT || block.sgprs > sgprs)
        return fail(scanner->error, STATUS_BAD_INPUT,
                    "a kernel needs .amdhsa_next_free_vgpr (at most %u) and .amdhsa_next_free_sgpr "
                    "(at most %u)",
                    VGPR_HARDWARE_COUNT, sgprs);
    record->rsrc1 |= rsrc1_pack(
        block.vgprs, block.sgprs + reserved_sgprs(block.reserved, scanner->target->gfx), 0);
    if (!(record->rsrc2 & RSRC2_USER_SGPRS))
        record->rsrc2 |= field_put(
            properties_user_sgprs(record->properties & ~PROPERTY_DYNAMIC_STACK), RSRC2_USER_SGPRS);
    record->entry_offset = (uint64_t)entry.number - scanner->here;

    const char *label = arena_printf(assembly->scratch, "%.*s.kd", (int)name.length, name.chars);
    asm_symbol(assembly, word_of(label))->size = sizeof *record;
    return asm_define_label(assembly, word_of(label)) &&
           asm_emit(assembly, record, sizeof *record, 1);
}

static bool code_header(struct assembly *assembly, uint32_t variant)
{
    struct kernel_code_header record = {0};
    (void)variant;
    return read_settings(assembly, ".end_amd_kernel_code_t", header_settings, &record) &&
           asm_emit(assembly, &record, sizeof record, 1);
}

static bool mark_code_header(struct assembly *assembly, uint32_t variant)
{
    (void)variant;
    asm_symbol(assembly, scan_symbol(&assembly->scanner))->is_code_header = true;
    return true;
}

enum { HSA_METADATA, V2_METADATA, PAL_METADATA };

static bool metadata(struct assembly *assembly, uint32_t kind)
{
    static const char *const closers[] = {".end_amdgpu_metadata", ".end_amd_amdgpu_hsa_metadata",
                                          ".end_amdgpu_pal_metadata"};
    struct text yaml = {assembly->scratch};
    struct lines block;
    if (!asm_take_block(assembly, NULL, closers[kind], &block))
        return false;
    if (assembly->pass > 1)
        return true;
    for (; block.next < block.end; block.next++)
        text_printf(&yaml, "%s\n", block.next->text);
    struct bytes bytes = {(const uint8_t *)text_string(&yaml), yaml.length};
    assembly->object.metadata = metadata_from_yaml(assembly->arena, bytes, assembly->scanner.error);
    return assembly->object.metadata;
}

/* The argument is such as "amdgcn-amd-amdhsa--gfx906:xnack-". */
static bool name_target(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct word triple = scan_symbol(scanner);
    char *name = strstr(arena_strndup(assembly->scratch, triple.chars, triple.length), "gfx");
    struct target named, *current = &assembly->object.program->target;
    (void)variant;
    if (!name)
        return fail(scanner->error, STATUS_BAD_INPUT, "the target has no gfx name");
    name[strcspn(name, ":+")] = '\0';
    if (!target_parse(name, &named, scanner->error))
        return false;
    if (!assembly->has_target)
        *current = named;
    assembly->has_target = true;
    bool runs = isa_version(current) == isa_version(&named) ||
                (isa_version(current) == ISA_GFX906 && named.gfx == GFX9);
    return runs ||
           fail(scanner->error, STATUS_BAD_INPUT, "this code is for %s, but the chip is %s (%s)",
                name, current->name, current->gfx_name);
}

const struct directive asm_kernel_directives[] = {
    {".amdgcn_target", name_target},
    {".amd_amdgpu_isa", name_target},
    {".amdhsa_kernel", kernel_descriptor},
    {".amd_kernel_code_t", code_header},
    {".amdgpu_hsa_kernel", mark_code_header},
    {".amdgpu_metadata", metadata, HSA_METADATA},
    {".amd_amdgpu_hsa_metadata", metadata, V2_METADATA},
    {".amdgpu_pal_metadata", metadata, PAL_METADATA},
    {0},
};
