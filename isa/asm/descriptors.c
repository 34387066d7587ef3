/* The directives that make the record which starts an HSA kernel. They give the same records as
 * LLVM's, in which isa/object/ then finds the kernels. */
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

enum { RSRC1_MODE_SHIFT = 12, RSRC2_EXCEPTION_SHIFT = 24 };

#define WHOLE UINT32_MAX
#define UNSET UINT32_MAX
#define IN_BLOCK(member) offsetof(struct descriptor_block, member)
#define IN_HEADER(member) offsetof(struct kernel_code_header, member)
#define FLOAT_MODE(bits) IN_BLOCK(record.rsrc1), (bits) << RSRC1_MODE_SHIFT
#define EXCEPTION(number) IN_BLOCK(record.rsrc2), 1 << (RSRC2_EXCEPTION_SHIFT + (number))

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
    {"granulated_wavefront_sgpr_count", IN_HEADER(rsrc1), RSRC1_SGPRS},
    {"float_mode", IN_HEADER(rsrc1), RSRC1_FLOAT_MODE},
    {"enable_dx10_clamp", IN_HEADER(rsrc1), RSRC1_DX10_CLAMP},
    {"enable_ieee_mode", IN_HEADER(rsrc1), RSRC1_IEEE},
    {"enable_sgpr_private_segment_wave_byte_offset", IN_HEADER(rsrc2), RSRC2_SCRATCH},
    {"user_sgpr_count", IN_HEADER(rsrc2), RSRC2_USER_SGPRS},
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

/* LLVM also knows some of those by the names of the registers' fields. */
static const struct {
    const char *name, *usual_name;
} header_aliases[] = {
    {"compute_pgm_rsrc1_vgprs", "granulated_workitem_vgpr_count"},
    {"compute_pgm_rsrc1_sgprs", "granulated_wavefront_sgpr_count"},
    {"compute_pgm_rsrc1_float_mode", "float_mode"},
    {"compute_pgm_rsrc1_dx10_clamp", "enable_dx10_clamp"},
    {"compute_pgm_rsrc1_ieee_mode", "enable_ieee_mode"},
    {"compute_pgm_rsrc2_scratch_en", "enable_sgpr_private_segment_wave_byte_offset"},
    {"compute_pgm_rsrc2_user_sgpr", "user_sgpr_count"},
    {"compute_pgm_rsrc2_trap_handler", "enable_trap_handler"},
    {"compute_pgm_rsrc2_tgid_x_en", "enable_sgpr_workgroup_id_x"},
    {"compute_pgm_rsrc2_tgid_y_en", "enable_sgpr_workgroup_id_y"},
    {"compute_pgm_rsrc2_tgid_z_en", "enable_sgpr_workgroup_id_z"},
    {"compute_pgm_rsrc2_tg_size_en", "enable_sgpr_workgroup_info"},
    {"compute_pgm_rsrc2_tidig_comp_cnt", "enable_vgpr_workitem_id"},
};

/* Gives the end of the table if there is none. */
static const struct setting *find_setting(const struct setting *settings, struct word name)
{
    for (size_t i = 0; i < COUNT_OF(header_aliases); i++)
        if (word_is(name, header_aliases[i].name))
            name = word_of(header_aliases[i].usual_name);
    while (settings->name && !word_is(name, settings->name))
        settings++;
    return settings;
}

static void store(void *record, const struct setting *setting, uint32_t value)
{
    uint32_t word;
    memcpy(&word, (char *)record + setting->offset, sizeof word);
    word = (word & ~setting->mask) | field_put(value, setting->mask);
    memcpy((char *)record + setting->offset, &word, sizeof word);
}

/* Reads "NAME VALUE", or in a code header "NAME = VALUE", where the name may be unknown. */
static bool read_setting(struct assembly *assembly, const struct setting *settings, void *record)
{
    struct scanner *scanner = &assembly->scanner;
    struct word name = scan_word(scanner);
    bool is_assignment = settings == header_settings && scan_take(scanner, "=");
    const struct setting *setting = find_setting(settings, name);
    uint32_t value;
    if (!setting->name)
        return is_assignment ||
               fail(scanner->error, STATUS_BAD_INPUT, "'%.*s' is not a setting of a kernel",
                    (int)name.length, name.chars);
    if (!scan_unsigned(scanner, setting->name, field_get(WHOLE, setting->mask), &value))
        return false;
    store(record, setting, value);
    return asm_expect_end(assembly);
}

static bool read_settings(struct assembly *assembly, const char *close,
                          const struct setting *settings, void *record)
{
    struct lines block;
    if (!asm_expect_end(assembly) || !asm_take_block(assembly, (struct block_marks){close}, &block))
        return false;
    for (const struct setting *setting = settings; setting->name; setting++)
        store(record, setting, setting->usual);
    for (; block.next < block.end; block.next++) {
        asm_start_line(assembly, block.next);
        if (scan_peek(&assembly->scanner) && !read_setting(assembly, settings, record))
            return false;
    }
    assembly->scanner.at = "";
    assembly->line_number = block.end->number;
    return true;
}

static bool kernel_descriptor(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct descriptor_block block = {0};
    struct kernel_descriptor *record = &block.record;
    struct word name = scan_symbol(scanner);
    struct value entry;
    (void)variant;
    if (!name.length || !asm_resolve(assembly, name, &entry))
        return fail(scanner->error, STATUS_BAD_INPUT, "no label has this kernel's name");
    if (!read_settings(assembly, ".end_amdhsa_kernel", descriptor_settings, &block))
        return false;
    uint32_t sgprs = addressable_sgprs(scanner->target->gfx);
    if (block.vgprs > VGPR_HARDWARE_COUNT || block.sgprs > sgprs)
        return fail(scanner->error, STATUS_BAD_INPUT,
                    "a kernel needs .amdhsa_next_free_vgpr (at most %u) and .amdhsa_next_free_sgpr "
                    "(at most %u)",
                    VGPR_HARDWARE_COUNT, sgprs);
    record->rsrc1 |=
        rsrc1_pack(block.vgprs,
                   target_sgprs_to_allot(
                       scanner->target,
                       block.sgprs + reserved_sgpr_count(block.reserved, scanner->target->gfx)),
                   0);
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

const struct directive asm_descriptor_directives[] = {
    {".amdhsa_kernel", kernel_descriptor},
    {".amd_kernel_code_t", code_header},
    {".amdgpu_hsa_kernel", mark_code_header},
    {0},
};
