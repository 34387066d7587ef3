/* Spells a vector ALU instruction, runs it, and compares the wave with the model. */
#include "tests/semantics/valu.h"

#include <inttypes.h>

#include "util/text.h"

enum { OPERAND_VGPRS = 4, USED_VGPRS = 4 * OPERAND_VGPRS };
enum { SOURCE_SGPR = 4, MASK_IN_SGPR = 8, MASK_OUT_SGPR = 10 };

static const struct {
    const char *name;
    uint32_t first, width;
} parts[] = {[PART_DWORD] = {"DWORD", 0, 32},  [PART_BYTE0] = {"BYTE_0", 0, 8},
             [PART_BYTE1] = {"BYTE_1", 8, 8},  [PART_BYTE2] = {"BYTE_2", 16, 8},
             [PART_BYTE3] = {"BYTE_3", 24, 8}, [PART_WORD0] = {"WORD_0", 0, 16},
             [PART_WORD1] = {"WORD_1", 16, 16}};

/* The registers that matter, before the run or as they should be after it. */
struct registers {
    uint32_t vgpr[USED_VGPRS][WAVE_LANES];
    uint64_t exec, mask_in, mask_out;
};

bool valu_init(struct valu *valu, struct chip *chip, enum opcode op)
{
    const struct opcode_info *info = opcode_info(op);
    const char *name = info->name + strlen(opcode_matches(op, "v_pk_*") ? "v_pk_" : "v_");

    *valu = (struct valu){.chip = chip, .op = op, .info = info, .mode = MODE_GRAPHICS_DEFAULT};
    valu->is_float = type_is_float(info->dst) || type_is_float(info->src[0]);
    valu->model = valu->is_float ? float_model(name) : integer_model(name);
    for (uint32_t i = 0; i < 3 && info->src[i] && info->src[i] != TYPE_MASK; i++)
        valu->sources[valu->source_count++].op_sel_hi = info->format == FORMAT_VOP3P;
    return valu->model;
}

bool valu_is_long(const struct valu *valu)
{
    return valu->form == FORM_VOP3 || opcode_format(valu->op, valu->chip->target) >= FORMAT_VOP3;
}

static bool is_packed(const struct valu *valu)
{
    return valu->info->format == FORMAT_VOP3P && type_is_packed(valu->info->dst);
}

static bool is_mix(const struct valu *valu)
{
    return opcode_has(valu->op, OPCODE_MIX);
}

static bool is_accumulator(const struct valu *valu, uint32_t source)
{
    return source == 2 && opcode_has(valu->op, OPCODE_READS_DST);
}

enum operand_type valu_source_type(const struct valu *valu, uint32_t source)
{
    if (is_mix(valu))
        return valu->sources[source].op_sel_hi ? TYPE_F16 : TYPE_F32;
    return valu->info->src[source];
}

static uint32_t dst_vgpr(const struct valu *valu)
{
    return valu->in_place ? OPERAND_VGPRS : 0;
}

static uint32_t source_vgpr(const struct valu *valu, uint32_t source)
{
    return is_accumulator(valu, source) ? dst_vgpr(valu) : OPERAND_VGPRS * (source + 1);
}

/* v_div_fmas reads VCC without naming it. */
static uint32_t mask_in_sgpr(const struct valu *valu)
{
    return valu_is_long(valu) && !valu->info->src[3] ? MASK_IN_SGPR : SGPR_VCC;
}

static uint32_t mask_out_sgpr(const struct valu *valu)
{
    bool sdwa_compare = valu->form == FORM_SDWA && !valu->info->dst && valu->chip->gfx == GFX9;
    return valu_is_long(valu) || sdwa_compare ? MASK_OUT_SGPR : SGPR_VCC;
}

void valu_set_source(const struct valu *valu, uint32_t source, uint32_t lane, uint64_t value)
{
    uint32_t(*vgpr)[WAVE_LANES] = valu->chip->rig->vgpr + source_vgpr(valu, source);
    const struct source *operand = &valu->sources[source];
    enum operand_type type = valu_source_type(valu, source);
    uint32_t noise = (uint32_t)random_next(&valu->chip->random);

    if (type_is_16bit(type)) {
        bool high = operand->op_sel || operand->part == PART_WORD1;
        value = high ? value << 16 | noise >> 16 : value | noise << 16;
    }
    for (uint32_t i = 0; i < type_dwords(type); i++)
        vgpr[i][lane] = (uint32_t)(value >> 32 * (i % 2)) ^ (i < 2 ? 0 : noise);
}

void valu_fill(const struct valu *valu, uint64_t (*value)(struct random *, enum operand_type))
{
    scramble_vgprs(valu->chip, OPERAND_VGPRS);
    for (uint32_t source = 0; source < valu->source_count; source++) {
        enum operand_type type = valu_source_type(valu, source);
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            valu_set_source(valu, source, lane, value(&valu->chip->random, type));
    }
}

static void spell_registers(struct text *text, char file, uint32_t first, enum operand_type type)
{
    if (file == 's' && first == SGPR_VCC)
        text_append(text, "vcc");
    else
        text_printf(text, "%c[%u:%u]", file, first, first + type_dwords(type) - 1);
}

static void spell_source(struct text *text, const struct valu *valu, uint32_t index)
{
    const struct source *source = &valu->sources[index];
    bool neg = source->neg && !is_packed(valu);

    text_printf(text, ", %s%s%s", source->sext ? "sext(" : "", neg ? "-" : "",
                source->abs ? "|" : "");
    if (source->kind == AS_CONSTANT)
        text_append(text, source->spelling);
    else if (source->kind == IN_SGPR)
        spell_registers(text, 's', SOURCE_SGPR, valu->info->src[index]);
    else
        spell_registers(text, 'v', source_vgpr(valu, index), valu->info->src[index]);
    text_printf(text, "%s%s", source->abs ? "|" : "", source->sext ? ")" : "");
}

/* A list such as op_sel:[0,1], of the flag at `offset` in each source. */
static void spell_flags(struct text *text, const struct valu *valu, const char *name, size_t offset,
                        const char *end)
{
    text_printf(text, " %s:", name);
    for (uint32_t i = 0; i < valu->source_count; i++)
        text_printf(text, "%c%d", i ? ',' : '[', ((const char *)&valu->sources[i])[offset]);
    text_append(text, end);
}

static void spell_modifiers(struct text *text, const struct valu *valu)
{
    static const char *const omods[] = {"", " mul:2", " mul:4", " div:2"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const struct dpp *dpp = &valu->dpp;

    if (opcode_has(valu->op, OPCODE_OP_SEL))
        spell_flags(text, valu, "op_sel", offsetof(struct source, op_sel),
                    valu->dst_high ? ",1]" : ",0]");
    if (is_packed(valu) || is_mix(valu)) {
        spell_flags(text, valu, "op_sel", offsetof(struct source, op_sel), "]");
        spell_flags(text, valu, "op_sel_hi", offsetof(struct source, op_sel_hi), "]");
    }
    if (is_packed(valu) && valu->is_float) {
        spell_flags(text, valu, "neg_lo", offsetof(struct source, neg), "]");
        spell_flags(text, valu, "neg_hi", offsetof(struct source, neg_hi), "]");
    }
    text_printf(text, "%s%s", valu->clamp ? " clamp" : "", omods[valu->omod]);
    if (valu->form == FORM_SDWA && valu->info->dst)
        text_printf(text, " dst_sel:%s dst_unused:UNUSED_%s", parts[valu->dst_part].name,
                    unused[valu->dst_unused]);
    for (uint32_t i = 0; valu->form == FORM_SDWA && i < MIN(valu->source_count, 2); i++)
        text_printf(text, " src%u_sel:%s", i, parts[valu->sources[i].part].name);
    if (valu->form == FORM_DPP)
        text_printf(text, " %s row_mask:%u bank_mask:%u%s", dpp->control, dpp->row_mask,
                    dpp->bank_mask, dpp->bound_ctrl ? " bound_ctrl:1" : "");
}

static void spell(struct text *text, const struct valu *valu)
{
    static const char *const suffixes[] = {"", "_e64", "_sdwa", "_dpp"};
    const struct opcode_info *info = valu->info;

    text_printf(text, "%s%s ", opcode_name(valu->op, valu->chip->target), suffixes[valu->form]);
    if (info->dst)
        spell_registers(text, 'v', dst_vgpr(valu), info->dst);
    if (info->dst && info->sdst)
        text_append(text, ", ");
    if (info->sdst)
        spell_registers(text, 's', mask_out_sgpr(valu), TYPE_MASK);
    for (uint32_t i = 0; i < valu->source_count && !is_accumulator(valu, i); i++)
        spell_source(text, valu, i);
    if (info->src[2] == TYPE_MASK) {
        text_append(text, ", ");
        spell_registers(text, 's', mask_in_sgpr(valu), TYPE_MASK);
    }
    spell_modifiers(text, valu);
}

static integer read_lane(const void *registers, uint32_t first, enum operand_type type,
                         uint32_t lane)
{
    const uint32_t(*vgpr)[WAVE_LANES] = registers;
    unsigned __int128 bits = 0;

    for (uint32_t i = 0; i < type_dwords(type); i++)
        bits |= (unsigned __int128)vgpr[first + i][lane] << 32 * i;
    return (integer)bits;
}

/* What differs from lane to lane is filled in later. */
struct plan {
    const struct valu *valu;
    struct registers before, wanted;
    uint64_t open_mask;
    struct lane lane;
    uint32_t dpp_source;
    bool writes_high, keeps_other_half;
};

/* The lane that DPP reads. An idle one counts as missing: gfx10 added a bit to change that. */
static int32_t dpp_lane(const struct plan *plan, uint32_t lane)
{
    int32_t other = plan->valu->dpp.lanes[lane];
    return other >= 0 && !get_bit(plan->before.exec, other) ? LANE_MISSING : other;
}

static integer fetch(const struct plan *plan, uint32_t index, uint32_t lane)
{
    const struct valu *valu = plan->valu;
    int32_t from =
        valu->form == FORM_DPP && index == plan->dpp_source ? dpp_lane(plan, lane) : (int32_t)lane;

    if (valu->sources[index].kind != IN_VGPR)
        return valu->sources[index].value;
    if (from < 0)
        return 0;
    return read_lane(plan->before.vgpr, source_vgpr(valu, index), valu->info->src[index], from);
}

static integer modified(integer bits, const struct source *source, enum operand_type type,
                        bool second_half)
{
    uint32_t width = parts[source->part].width;

    if (source->part != PART_DWORD) {
        bits = bits >> parts[source->part].first & low_mask(width);
        bits = source->sext ? (uint32_t)sign_extend(bits, width) : bits;
    }
    if (type_is_16bit(type))
        bits = (second_half ? source->op_sel_hi : source->op_sel) ? bits >> 16 : bits & 0xffff;
    if (source->abs)
        bits &= low_mask(width_of(type) - 1);
    if (second_half ? source->neg_hi : source->neg)
        bits ^= (integer)1 << (width_of(type) - 1);
    return bits;
}

static integer evaluate(const struct plan *plan, struct lane *lane, bool second_half,
                        integer actual)
{
    const struct valu *valu = plan->valu;
    integer result;

    for (uint32_t i = 0; i < valu->source_count; i++)
        lane->sources[i] = modified(fetch(plan, i, lane->number), &valu->sources[i],
                                    lane->source_types[i], second_half);
    lane->tolerance = 0;
    if (valu->is_float)
        result = float_result(valu->model, lane, actual & low_mask(width_of(lane->type)));
    else
        result = integer_result(valu->model, lane);
    return width_of(lane->type) > 64 ? result : result & low_mask(width_of(lane->type));
}

static uint32_t placed_by_sdwa(const struct valu *valu, uint32_t result, uint32_t old)
{
    uint32_t first = parts[valu->dst_part].first, width = parts[valu->dst_part].width;
    uint32_t mask = (uint32_t)low_mask(width) << first;

    if (valu->dst_unused == UNUSED_SEXT)
        return (uint32_t)sign_extend(result, width) << first;
    return (result << first & mask) | (valu->dst_unused == UNUSED_PRESERVE ? old & ~mask : 0);
}

static integer destination(const struct plan *plan, struct lane *lane, integer actual)
{
    const struct valu *valu = plan->valu;

    if (is_packed(valu)) {
        integer low = evaluate(plan, lane, false, actual);
        return evaluate(plan, lane, true, actual >> 16) << 16 | low;
    }
    if (valu->form == FORM_SDWA)
        return placed_by_sdwa(
            valu, evaluate(plan, lane, false, actual >> parts[valu->dst_part].first), lane->old);
    if (plan->writes_high)
        return evaluate(plan, lane, false, actual >> 16) << 16 | (lane->old & 0xffff);
    return evaluate(plan, lane, false, actual) |
           (plan->keeps_other_half ? lane->old & 0xffff0000 : 0);
}

static bool dpp_disables(const struct plan *plan, uint32_t lane)
{
    const struct dpp *dpp = &plan->valu->dpp;
    return !get_bit(dpp->row_mask, lane / 16) || !get_bit(dpp->bank_mask, lane / 4 % 4) ||
           (dpp_lane(plan, lane) == LANE_MISSING && !dpp->bound_ctrl);
}

static void predict_lane(struct plan *plan, uint32_t number)
{
    const struct valu *valu = plan->valu;
    struct lane lane = plan->lane;
    integer actual = read_lane(valu->chip->rig->vgpr, dst_vgpr(valu), valu->info->dst, number);

    if (valu->form == FORM_DPP && dpp_disables(plan, number)) {
        plan->open_mask |= UINT64_C(1) << number;
        return;
    }
    lane.number = number;
    lane.old = plan->before.vgpr[dst_vgpr(valu)][number];
    lane.mask_in = get_bit(plan->before.mask_in, number);
    lane.open = valu->form == FORM_DPP && dpp_lane(plan, number) == LANE_OPEN;

    integer result = destination(plan, &lane, actual);
    for (uint32_t i = 0; i < type_dwords(valu->info->dst); i++)
        plan->wanted.vgpr[dst_vgpr(valu) + i][number] = (lane.open ? actual : result) >> 32 * i;
    plan->wanted.mask_out |= (uint64_t)lane.mask_out << number;
    plan->open_mask |= (uint64_t)lane.open << number;
}

static void plan_lanes(struct plan *plan)
{
    const struct valu *valu = plan->valu;
    enum operand_type type = valu->info->dst;

    plan->lane = (struct lane){.op = valu->op,
                               .gfx = valu->chip->gfx,
                               .mode = valu->mode,
                               .type = is_packed(valu) ? half_of(type) : type,
                               .clamp = valu->clamp,
                               .omod = valu->omod};
    for (uint32_t i = 0; i < valu->source_count; i++)
        plan->lane.source_types[i] =
            is_packed(valu) ? half_of(valu->info->src[i]) : valu_source_type(valu, i);
    /* The integer "rev" forms swap their sources before DPP moves one (LLVM). */
    plan->dpp_source = valu->form == FORM_DPP && opcode_matches(valu->op, "v_*[blr]rev_*[biu]??");
    plan->writes_high = valu->dst_high || opcode_matches(valu->op, "*_mixhi_*");
    /* LLVM, zeroesHigh16BitsOfDest. */
    plan->keeps_other_half = type_is_16bit(type) && valu->chip->gfx == GFX9 &&
                             (opcode_has(valu->op, OPCODE_OP_SEL) ||
                              opcode_matches(valu->op, "*_mixlo_*|v_mac_f16|v_mad?k_f16"));
}

static void run(struct plan *plan, const char *code)
{
    const struct valu *valu = plan->valu;
    struct chip *chip = valu->chip;
    struct rig *rig = chip->rig;

    for (uint32_t i = 0; i < valu->source_count; i++) {
        if (valu->sources[i].kind == IN_SGPR)
            rig_set_sgpr64(rig, SOURCE_SGPR, valu->sources[i].value);
    }
    rig_set_sgpr64(rig, mask_out_sgpr(valu), random_next(&chip->random));
    rig_set_sgpr64(rig, mask_in_sgpr(valu), random_next(&chip->random));
    rig->mode = valu->mode;
    memcpy(plan->before.vgpr, rig->vgpr, sizeof plan->before.vgpr);
    plan->before.exec = chip_sgpr64(chip, SGPR_EXEC);
    plan->before.mask_in = chip_sgpr64(chip, mask_in_sgpr(valu));
    plan->before.mask_out = chip_sgpr64(chip, mask_out_sgpr(valu));
    rig_run(rig, "%s", code);
}

static bool compare_lane(const struct plan *plan, const char *code, uint32_t lane)
{
    const struct valu *valu = plan->valu;
    const struct chip *chip = valu->chip;
    uint64_t actual = read_lane(chip->rig->vgpr, dst_vgpr(valu), valu->info->dst, lane);
    uint64_t wanted = read_lane(plan->wanted.vgpr, dst_vgpr(valu), valu->info->dst, lane);
    bool actual_bit = get_bit(chip_sgpr64(chip, mask_out_sgpr(valu)), lane);
    bool wanted_bit = get_bit(plan->wanted.mask_out, lane);

    if (actual == wanted && (actual_bit == wanted_bit || get_bit(plan->open_mask, lane)))
        return true;
    return CHECK(false,
                 "%s, MODE %#x: %s: lane %u (EXEC %d, mask %d) has %#" PRIx64 ", %#" PRIx64
                 ", %#" PRIx64 " and gives %#" PRIx64 " (mask %d), not %#" PRIx64 " (mask %d)",
                 chip->name, valu->mode, code, lane, get_bit(plan->before.exec, lane),
                 get_bit(plan->before.mask_in, lane), (uint64_t)fetch(plan, 0, lane),
                 (uint64_t)fetch(plan, 1, lane), (uint64_t)fetch(plan, 2, lane), actual, actual_bit,
                 wanted, wanted_bit);
}

static bool compare(const struct plan *plan, const char *code)
{
    const struct valu *valu = plan->valu;
    const struct chip *chip = valu->chip;
    uint64_t exec = opcode_matches(valu->op, "v_cmpx_*|v_cmpsx_*")
                        ? chip_sgpr64(chip, mask_out_sgpr(valu))
                        : plan->before.exec;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (!compare_lane(plan, code, lane))
            return false;
    }
    return check_vgprs(chip, code, plan->wanted.vgpr, USED_VGPRS) &&
           CHECK(chip_sgpr64(chip, SGPR_EXEC) == exec, "%s: %s: wrong EXEC", chip->name, code);
}

bool valu_check(const struct valu *valu)
{
    struct text code = {.arena = test_arena()};
    struct plan plan = {.valu = valu};

    spell(&code, valu);
    run(&plan, text_string(&code));
    plan_lanes(&plan);
    plan.wanted = plan.before;
    plan.wanted.mask_out = 0;
    foreach_lane (lane, plan.before.exec)
        predict_lane(&plan, lane);
    if (!valu->info->sdst)
        plan.wanted.mask_out = plan.before.mask_out;

    return compare(&plan, text_string(&code));
}
