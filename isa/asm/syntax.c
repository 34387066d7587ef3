/* The order of operands and the symbolic names, as in LLVM's "AMDGPU Instruction Syntax". */
#include "isa/asm/syntax.h"

#include "isa/fields.h"

static void add(struct item_list *list, uint32_t item, bool present)
{
    if (present)
        list->items[list->count++] = (uint8_t)item;
}

static void add_salu_items(struct item_list *list, const struct inst *inst)
{
    const enum opcode op = inst->opcode;
    const struct opcode_info *info = opcode_info(op);
    bool is_setreg = op == OP_s_setreg_b32 || op == OP_s_setreg_imm32_b32;
    add(list, ITEM_SIMM, is_setreg);
    add(list, FIELD_DST, info->dst);
    add(list, FIELD_SRC0, info->src[0] && !(info->flags & OPCODE_READS_DST));
    add(list, FIELD_SRC1, info->src[1]);
    add(list, ITEM_SIMM,
        info->flags & (OPCODE_SIMM | OPCODE_BRANCH) && !is_setreg &&
            (op != OP_s_endpgm || inst->simm));
}

static void add_valu_items(struct item_list *list, enum opcode op)
{
    const struct opcode_info *info = opcode_info(op);
    add(list, FIELD_DST, info->dst);
    add(list, FIELD_SDST, info->sdst);
    add(list, FIELD_SRC0, info->src[0]);
    add(list, ITEM_PARAMETER, op == OP_v_interp_mov_f32);
    add(list, ITEM_ATTRIBUTE, info->flags & OPCODE_INTERP);
    add(list, FIELD_SRC1, info->src[1]);
    add(list, FIELD_SRC2, info->src[2] && !(info->flags & OPCODE_READS_DST));
}

static void add_memory_items(struct item_list *list, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    if (info->format == FORMAT_SMEM) {
        add(list, ITEM_SIMM, info->flags & OPCODE_SIMM);
        add(list, info->src[2] ? FIELD_SRC2 : FIELD_DST, info->src[2] || info->dst);
        add(list, FIELD_SRC0, info->src[0]);
        add(list, ITEM_SCALAR_OFFSET, info->src[1]);
    } else if (info->format == FORMAT_DS) {
        for (enum field index = 0; index < OPERAND_COUNT; index++)
            add(list, index, inst_operand_type(inst, index));
    } else if (format_is_flat(info->format)) {
        add(list, FIELD_DST, info->dst && (info->atomic ? inst->memory.glc : !inst->memory.lds));
        add(list, FIELD_SRC0, true);
        add(list, FIELD_SRC1, info->src[1]);
        add(list, FIELD_SRC2, info->format != FORMAT_FLAT);
    } else if (info->format == FORMAT_EXP) {
        for (uint32_t i = 0; i < 4; i++)
            add(list, FIELD_SRC0 + (inst->export.compr ? i / 2 : i), true);
    } else if (info->bytes || info->format == FORMAT_MIMG) {
        add(list, FIELD_SRC1, info->src[1]);
        add(list, FIELD_DST, !info->src[1] && info->dst && !inst->memory.lds);
        add(list, FIELD_SRC0, inst->opcode != OP_buffer_store_lds_dword);
        add(list, FIELD_SRC2, true);
        add(list, FIELD_SRC3, info->bytes || info->access & ACCESS_SAMPLER);
    }
}

struct item_list syntax_items(const struct inst *inst)
{
    struct item_list list = {0};
    enum format format = opcode_info(inst->opcode)->format;
    if (format_is_salu(format))
        add_salu_items(&list, inst);
    else if (format_is_valu(format))
        add_valu_items(&list, inst->opcode);
    else
        add_memory_items(&list, inst);
    return list;
}

enum simm_syntax simm_syntax(enum opcode op)
{
    switch (op) {
    case OP_s_waitcnt:
        return SIMM_WAITCNT;
    case OP_s_getreg_b32:
    case OP_s_setreg_b32:
    case OP_s_setreg_imm32_b32:
        return SIMM_HWREG;
    case OP_s_sendmsg:
    case OP_s_sendmsghalt:
        return SIMM_MESSAGE;
    case OP_s_set_gpr_idx_on:
    case OP_s_set_gpr_idx_mode:
        return SIMM_INDEX_MODE;
    default:
        return opcode_has(op, OPCODE_BRANCH) ? SIMM_BRANCH : SIMM_NUMBER;
    }
}

const struct name syntax_inlines[] = {
    {"src_shared_base", INLINE_SHARED_BASE},
    {"src_shared_limit", INLINE_SHARED_LIMIT},
    {"src_private_base", INLINE_PRIVATE_BASE},
    {"src_private_limit", INLINE_PRIVATE_LIMIT},
    {"src_pops_exiting_wave_id", INLINE_POPS_WAVE_ID},
    {"src_vccz", INLINE_VCCZ},
    {"src_execz", INLINE_EXECZ},
    {"src_scc", INLINE_SCC},
    {"src_lds_direct", INLINE_LDS_DIRECT},
    {"shared_base", INLINE_SHARED_BASE},
    {"shared_limit", INLINE_SHARED_LIMIT},
    {"private_base", INLINE_PRIVATE_BASE},
    {"private_limit", INLINE_PRIVATE_LIMIT},
    {"pops_exiting_wave_id", INLINE_POPS_WAVE_ID},
    {"vccz", INLINE_VCCZ},
    {"execz", INLINE_EXECZ},
    {"scc", INLINE_SCC},
    {"lds_direct", INLINE_LDS_DIRECT},
    {0},
};

const struct name syntax_parts[] = {
    {"DWORD", PART_DWORD},  {"BYTE_0", PART_BYTE0}, {"BYTE_1", PART_BYTE1}, {"BYTE_2", PART_BYTE2},
    {"BYTE_3", PART_BYTE3}, {"WORD_0", PART_WORD0}, {"WORD_1", PART_WORD1}, {0},
};

const struct name syntax_unused_bits[] = {
    {"UNUSED_PAD", UNUSED_PAD},
    {"UNUSED_SEXT", UNUSED_SEXT},
    {"UNUSED_PRESERVE", UNUSED_PRESERVE},
    {0},
};

const struct name syntax_parameters[] = {
    {"p10", INTERP_P10}, {"p20", INTERP_P20}, {"p0", INTERP_P0}, {0}};

const struct name syntax_hwregs[] = {
    {"HW_REG_MODE", HWREG_MODE},
    {"HW_REG_STATUS", HWREG_STATUS},
    {"HW_REG_TRAPSTS", HWREG_TRAPSTS},
    {"HW_REG_HW_ID", HWREG_HW_ID},
    {"HW_REG_GPR_ALLOC", HWREG_GPR_ALLOC},
    {"HW_REG_LDS_ALLOC", HWREG_LDS_ALLOC},
    {"HW_REG_IB_STS", HWREG_IB_STS},
    {"HW_REG_SH_MEM_BASES", HWREG_SH_MEM_BASES, GFX9},
    {"HW_REG_TBA_LO", HWREG_TBA_LO, GFX9},
    {"HW_REG_TBA_HI", HWREG_TBA_HI, GFX9},
    {"HW_REG_TMA_LO", HWREG_TMA_LO, GFX9},
    {"HW_REG_TMA_HI", HWREG_TMA_HI, GFX9},
    {0},
};

const struct name syntax_messages[] = {
    {"MSG_INTERRUPT", MESSAGE_INTERRUPT}, {"MSG_GS", MESSAGE_GS},
    {"MSG_GS_DONE", MESSAGE_GS_DONE},     {"MSG_SAVEWAVE", 4, GFX8},
    {"MSG_STALL_WAVE_GEN", 5, GFX9},      {"MSG_HALT_WAVES", 6, GFX9},
    {"MSG_ORDERED_PS_DONE", 7, GFX9},     {"MSG_EARLY_PRIM_DEALLOC", 8, GFX9},
    {"MSG_GS_ALLOC_REQ", 9, GFX9},        {"MSG_GET_DOORBELL", 10, GFX9},
    {"MSG_SYSMSG", MESSAGE_SYSTEM},       {0},
};

static const struct name gs_operations[] = {
    {"GS_OP_NOP", 0}, {"GS_OP_CUT", 1}, {"GS_OP_EMIT", 2}, {"GS_OP_EMIT_CUT", 3}, {0}};

static const struct name system_operations[] = {
    {"SYSMSG_OP_ECC_ERR_INTERRUPT", 1}, {"SYSMSG_OP_REG_RD", 2}, {"SYSMSG_OP_TTRACE_PC", 4}, {0}};

const struct name syntax_index_modes[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}, {0}};

const struct name syntax_data_formats[] = {
    {"BUF_DATA_FORMAT_INVALID", 0},
    {"BUF_DATA_FORMAT_8", 1},
    {"BUF_DATA_FORMAT_16", 2},
    {"BUF_DATA_FORMAT_8_8", 3},
    {"BUF_DATA_FORMAT_32", 4},
    {"BUF_DATA_FORMAT_16_16", 5},
    {"BUF_DATA_FORMAT_10_11_11", 6},
    {"BUF_DATA_FORMAT_11_11_10", 7},
    {"BUF_DATA_FORMAT_10_10_10_2", 8},
    {"BUF_DATA_FORMAT_2_10_10_10", 9},
    {"BUF_DATA_FORMAT_8_8_8_8", 10},
    {"BUF_DATA_FORMAT_32_32", 11},
    {"BUF_DATA_FORMAT_16_16_16_16", 12},
    {"BUF_DATA_FORMAT_32_32_32", 13},
    {"BUF_DATA_FORMAT_32_32_32_32", 14},
    {"BUF_DATA_FORMAT_RESERVED_15", 15},
    {0},
};

const struct name syntax_number_formats[] = {
    {"BUF_NUM_FORMAT_UNORM", 0},
    {"BUF_NUM_FORMAT_SNORM", 1},
    {"BUF_NUM_FORMAT_USCALED", 2},
    {"BUF_NUM_FORMAT_SSCALED", 3},
    {"BUF_NUM_FORMAT_UINT", 4},
    {"BUF_NUM_FORMAT_SINT", 5},
    {"BUF_NUM_FORMAT_RESERVED_6", 6, GFX8},
    {"BUF_NUM_FORMAT_SNORM_OGL", 6},
    {"BUF_NUM_FORMAT_FLOAT", 7},
    {0},
};

/* The row shifts add their distance to the value. */
const struct name syntax_dpp_controls[] = {
    {"quad_perm", DPP_QUAD_PERM},   {"row_shl", DPP_ROW_SHL},
    {"row_shr", DPP_ROW_SHR},       {"row_ror", DPP_ROW_ROR},
    {"wave_shl", DPP_WAVE_SHL},     {"wave_rol", DPP_WAVE_ROL},
    {"wave_shr", DPP_WAVE_SHR},     {"wave_ror", DPP_WAVE_ROR},
    {"row_mirror", DPP_ROW_MIRROR}, {"row_half_mirror", DPP_ROW_HALF_MIRROR},
    {"row_bcast", DPP_ROW_BCAST15}, {0},
};

const struct export_name syntax_exports[] = {
    {"mrtz", EXPORT_MRTZ, 1}, {"null", EXPORT_NULL, 1},     {"mrt", EXPORT_MRT0, 8},
    {"pos", EXPORT_POS0, 4},  {"param", EXPORT_PARAM0, 32}, {0},
};

const char *syntax_name(const struct name *names, uint32_t value, enum gfx_level gfx)
{
    while (names->name && (names->value != value || gfx < names->since))
        names++;
    return names->name;
}

const struct export_name *syntax_export_name(uint32_t target)
{
    for (const struct export_name *name = syntax_exports; name->name; name++)
        if (target - name->first < name->count)
            return name;
    return NULL;
}

const struct name *syntax_operations(uint32_t message)
{
    if (message == MESSAGE_GS || message == MESSAGE_GS_DONE)
        return gs_operations;
    return message == MESSAGE_SYSTEM ? system_operations : NULL;
}

bool operand_is_number(struct operand operand)
{
    return operand.kind == OPERAND_LITERAL ||
           (operand.kind == OPERAND_INLINE && inline_is_number(operand.value));
}
