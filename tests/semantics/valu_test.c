/* Every vector ALU opcode that has a model, in every form, with every modifier and MODE. */
#include "tests/semantics/valu.h"

#include <inttypes.h>
#include <stdio.h>

enum { ALL_DENORMALS = 0xf0, PART_COUNT = PART_WORD1 + 1 };

/* Chooses the form and operands for a round. False if the opcode has no such form. */
typedef bool variation(struct valu *valu, uint32_t round);

static uint32_t pick(const struct valu *valu, uint32_t count)
{
    return random_below(&valu->chip->random, count);
}

static bool has_short_form(const struct valu *valu)
{
    return !valu_is_long(valu) && !opcode_has(valu->op, OPCODE_ONE_FORM);
}

static bool has_literal(const struct valu *valu)
{
    return opcode_has(valu->op, OPCODE_K_SRC1 | OPCODE_K_SRC2);
}

static void set_constant(struct source *source, uint64_t spelled, uint64_t value)
{
    source->kind = AS_CONSTANT;
    source->value = value;
    snprintf(source->spelling, sizeof source->spelling, "%#" PRIx64, spelled);
}

static void vary_opcode(struct chip *chip, enum opcode op, uint32_t rounds, variation *choose)
{
    struct valu plain;

    if (!valu_init(&plain, chip, op))
        return;
    for (uint32_t round = 0; round < (repeats_another(chip, op) ? 1 : rounds); round++) {
        struct valu valu = plain;

        if (has_literal(&valu)) {
            uint64_t bits = any_value(&chip->random, valu.info->dst);
            set_constant(&valu.sources[opcode_has(op, OPCODE_K_SRC1) ? 1 : 2], bits, bits);
        }
        choose_exec(chip, round + chip->rig->gpu->options.fast);
        if (!choose(&valu, round) || !valu_check(&valu))
            return;
    }
}

static void vary(const char *patterns, uint32_t rounds, variation *choose)
{
    uint32_t matches = 0;

    for (uint32_t index = 0; index < CHIP_COUNT; index++) {
        struct chip chip = chip_create(index);

        for (enum opcode op = 0; op < OP_COUNT; op++) {
            if (opcode_exists(op, chip.target) && opcode_matches(op, patterns)) {
                vary_opcode(&chip, op, rounds, choose);
                matches++;
            }
        }
        rig_destroy(chip.rig);
    }
    CHECK(matches, "no opcode matches %s", patterns);
}

static void choose_mode(struct valu *valu)
{
    valu->mode = pick(valu, 2 * MODE_IEEE);
    if (valu->chip->gfx == GFX9 && !pick(valu, 4))
        valu->mode |= MODE_FP16_OVFL;
}

/* Gives some lanes related sources: compares, minima and v_div_scale need them. */
static void fill_related(const struct valu *valu)
{
    valu_fill(valu, any_value);
    for (uint32_t lane = 0; lane < WAVE_LANES && valu->source_count > 1; lane += 3) {
        uint32_t other = 1 + pick(valu, valu->source_count - 1);
        enum operand_type type = valu_source_type(valu, 0);
        uint64_t value = any_value(&valu->chip->random, type);

        if (valu_source_type(valu, other) != type)
            continue;
        valu_set_source(valu, 0, lane, value);
        valu_set_source(valu, other, lane, lane % 4 ? value : value ^ 1);
    }
}

enum { PAIR_ROUNDS = SPECIAL_VALUES * SPECIAL_VALUES / WAVE_LANES };

/* Every pair of special values meets in the last two sources. */
static bool special_pairs(struct valu *valu, uint32_t round)
{
    uint32_t count = valu->source_count;

    if (count == 1 && round >= 4)
        return false;
    choose_exec(valu->chip, 0);
    valu->mode = valu->chip->gfx % 2 == round % 2 ? ALL_DENORMALS | MODE_IEEE : 0;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t pair = round * WAVE_LANES + lane;
        const uint32_t indices[] = {pair % SPECIAL_VALUES, pair / SPECIAL_VALUES,
                                    pick(valu, SPECIAL_VALUES)};

        for (uint32_t i = 0; i < count; i++)
            valu_set_source(valu, count - 1 - i, lane,
                            special_value(valu_source_type(valu, count - 1 - i), indices[i]));
    }
    return true;
}

TEST(special_values)
{
    vary("v_*", PAIR_ROUNDS, special_pairs);
}

/* Waves without any special value take the simulator's quickest paths. */
static bool random_operands(struct valu *valu, uint32_t round)
{
    valu->in_place = round % 3 == 2 && !opcode_matches(valu->op, "*qsad*");
    if (round & 2)
        valu_fill(valu, ordinary_value);
    else
        fill_related(valu);
    if (round & 4 && has_short_form(valu))
        valu->form = FORM_VOP3;
    return true;
}

TEST(random_values)
{
    vary("v_*", 8, random_operands);
}

/* Every rounding meets every denormal setting, and the other width has different ones. */
static bool every_mode(struct valu *valu, uint32_t round)
{
    uint32_t rounding = round % 4, denormals = round / 4 % 4;

    if (!valu->is_float || (!valu->info->dst && round >= 4))
        return false;
    choose_mode(valu);
    if (valu->info->dst)
        valu->mode = (valu->mode & ~0xffu) | rounding | (rounding + 1) % 4 << 2 | denormals << 4 |
                     (denormals + 1) % 4 << 6;
    choose_exec(valu->chip, pick(valu, 2));
    fill_related(valu);
    return true;
}

TEST(rounding_and_denormal_modes)
{
    vary("v_*", 16, every_mode);
}

/* v_div_scale is defined only if its first source equals one of the others. */
static bool division_operands(struct valu *valu, uint32_t round)
{
    valu->mode = round % 4 ? ALL_DENORMALS : 0;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        for (uint32_t i = 1; i <= 2; i++) {
            uint64_t value = any_value(&valu->chip->random, valu->info->dst);

            valu_set_source(valu, i, lane, value);
            if (i == 1 || pick(valu, 2))
                valu_set_source(valu, 0, lane, value);
        }
    }
    return true;
}

TEST(division_scaling)
{
    vary("v_div_scale_*", 64, division_operands);
}

static void choose_inline_constant(struct valu *valu, uint32_t index)
{
    static const double floats[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4};
    struct source *source = &valu->sources[index];
    enum operand_type type = valu->info->src[index];
    enum operand_type as_float = type_is_16bit(type)    ? TYPE_F16
                                 : width_of(type) == 32 ? TYPE_F32
                                                        : TYPE_F64;
    int32_t whole = (int32_t)pick(valu, 81) - 16;
    double number = floats[pick(valu, COUNT_OF(floats))];

    source->kind = AS_CONSTANT;
    if (pick(valu, 2) || (type_is_16bit(type) && type != TYPE_F16)) {
        source->value = (uint64_t)(int64_t)whole & low_mask(width_of(type));
        snprintf(source->spelling, sizeof source->spelling, "%d", whole);
    } else {
        source->value = bits_of(number, as_float);
        snprintf(source->spelling, sizeof source->spelling, "%.1f", number);
    }
}

/* Vega manual, "Literal Expansion to 64 bits". */
static void choose_literal(struct valu *valu)
{
    enum operand_type type = valu->info->src[0];
    uint64_t bits = random_next(&valu->chip->random) & low_mask(MIN(width_of(type), 32));

    set_constant(valu->sources, bits,
                 type == TYPE_F64   ? bits << 32
                 : type == TYPE_I64 ? (uint64_t)sign_extend(bits, 32)
                                    : bits);
}

static bool scalar_operands(struct valu *valu, uint32_t round)
{
    bool bus_is_free = !has_literal(valu) && valu->info->src[valu->source_count] != TYPE_MASK;
    uint32_t index = 0;

    if (round >= 4 && has_short_form(valu))
        valu->form = FORM_VOP3;
    if (valu_is_long(valu))
        index = pick(valu, valu->source_count - opcode_has(valu->op, OPCODE_READS_DST));
    valu_fill(valu, round & 2 ? ordinary_value : any_value);

    enum operand_type type = valu->info->src[index];
    if (type == TYPE_B128)
        return true;
    if (bus_is_free && (round % 3 == 0 || valu->info->format == FORMAT_VOP3P)) {
        valu->sources[index].kind = IN_SGPR;
        valu->sources[index].value = any_value(&valu->chip->random, type);
    } else if (bus_is_free && round % 3 == 1 && !valu_is_long(valu)) {
        choose_literal(valu);
    } else {
        choose_inline_constant(valu, index);
    }
    return true;
}

TEST(sgprs_constants_and_literals)
{
    vary("v_*", 8, scalar_operands);
}

static void choose_signs(struct valu *valu)
{
    bool has_abs = !opcode_matches(valu->op, "v_div_scale_*|v_dot*");

    for (uint32_t i = 0; i < valu->source_count - opcode_has(valu->op, OPCODE_READS_DST); i++) {
        struct source *source = &valu->sources[i];

        if (is_real(valu->info->src[i])) {
            source->neg = pick(valu, 2);
            source->abs = has_abs && pick(valu, 2);
        } else if (valu->info->dst == TYPE_PK_F16) {
            source->neg = pick(valu, 2);
            source->neg_hi = pick(valu, 2);
        }
    }
}

static void choose_halves(struct valu *valu)
{
    bool packed = opcode_matches(valu->op, "v_pk_*|*_mix*");

    if (!packed && !opcode_has(valu->op, OPCODE_OP_SEL))
        return;
    for (uint32_t i = 0; i < valu->source_count; i++) {
        valu->sources[i].op_sel = (packed || type_is_16bit(valu->info->src[i])) && pick(valu, 2);
        valu->sources[i].op_sel_hi = packed && pick(valu, 2);
    }
    valu->dst_high = !packed && type_is_16bit(valu->info->dst) && pick(valu, 2);
}

static bool has_float_result(const struct valu *valu)
{
    return is_real(valu->info->dst) || opcode_matches(valu->op, "v_pk_*_f16");
}

static bool vop3_modifiers(struct valu *valu, uint32_t round)
{
    bool saturates = valu->model->saturates && valu->chip->gfx >= GFX8;

    if (opcode_has(valu->op, OPCODE_ONE_FORM) || (!valu->info->dst && round >= 2) ||
        (!valu->is_float && round >= 6))
        return false;
    if (has_short_form(valu))
        valu->form = FORM_VOP3;
    choose_mode(valu);
    if (round % 4 < 2) /* the MODE in which omod works */
        valu->mode &= ~(MODE_IEEE | MODE_DENORM_OUT_F32 | MODE_DENORM_OUT_F64);
    choose_signs(valu);
    choose_halves(valu);
    valu->clamp = (saturates || has_float_result(valu)) && pick(valu, 2);
    if (valu->info->sdst && valu->chip->gfx < GFX8) /* the mask's field covers the clamp bit */
        valu->clamp = false;
    if (is_real(valu->info->dst) && valu->info->format != FORMAT_VOP3P)
        valu->omod = pick(valu, 4);
    valu_fill(valu, round % 3 ? any_value : ordinary_value);
    return true;
}

TEST(abs_neg_omod_clamp_and_op_sel)
{
    vary("v_*", 16, vop3_modifiers);
}

static bool has_sdwa_and_dpp(const struct valu *valu)
{
    const struct opcode_info *info = valu->info;
    return valu->chip->gfx >= GFX8 && has_short_form(valu) && width_of(info->dst) <= 32 &&
           width_of(info->src[0]) <= 32;
}

static bool random_sdwa(struct valu *valu, uint32_t round)
{
    static const enum part words[] = {PART_DWORD, PART_WORD0, PART_WORD1};
    enum operand_type type = valu->info->dst;

    if (!has_sdwa_and_dpp(valu) || opcode_has(valu->op, OPCODE_READS_DST))
        return false;
    valu->form = FORM_SDWA;
    valu->in_place = round % 3 == 2;
    choose_mode(valu);
    choose_signs(valu);
    for (uint32_t i = 0; i < valu->source_count; i++) {
        valu->sources[i].part = pick(valu, 2) ? pick(valu, PART_COUNT) : words[pick(valu, 3)];
        valu->sources[i].sext = !valu->is_float && valu->op != OP_v_cndmask_b32 && pick(valu, 2);
    }
    if (type && type != TYPE_F32) /* the whole of a float must show, to be judged */
        valu->dst_part = type == TYPE_F16 ? words[pick(valu, 3)] : pick(valu, PART_COUNT);
    valu->dst_unused = pick(valu, UNUSED_PRESERVE + 1);
    valu->clamp = is_real(type) && pick(valu, 2);
    valu->omod = is_real(type) && valu->chip->gfx == GFX9 ? pick(valu, 4) : 0;
    if (valu->chip->gfx == GFX9 && round % 4 == 3 && valu->info->src[2] != TYPE_MASK) {
        struct source *source = &valu->sources[pick(valu, valu->source_count)];
        source->kind = IN_SGPR;
        source->value = (uint32_t)random_next(&valu->chip->random);
    }
    valu_fill(valu, any_value);
    return true;
}

TEST(sdwa_on_every_opcode)
{
    vary("v_*", 8, random_sdwa);
}

static bool sdwa_selections(struct valu *valu, uint32_t round)
{
    if (!has_sdwa_and_dpp(valu))
        return false;
    valu->form = FORM_SDWA;
    valu->sources[0].part = round % PART_COUNT;
    valu->sources[1].part = round / PART_COUNT % PART_COUNT;
    valu->dst_part = round / (PART_COUNT * PART_COUNT) % PART_COUNT;
    valu->dst_unused = round / (PART_COUNT * PART_COUNT * PART_COUNT);
    valu->sources[0].sext = pick(valu, 2);
    valu->sources[1].sext = pick(valu, 2);
    valu_fill(valu, ordinary_value);
    return true;
}

TEST(every_sdwa_selection)
{
    vary("v_sub_co_u32", PART_COUNT * PART_COUNT * PART_COUNT * (UNUSED_PRESERVE + 1),
         sdwa_selections);
}

enum { QUAD_CONTROLS = 256, ROW_CONTROLS = 3 * 15, OTHER_CONTROLS = 8 };
enum { DPP_CONTROLS = QUAD_CONTROLS + ROW_CONTROLS + OTHER_CONTROLS };

/* Vega manual, table 81. */
static const char *dpp_control(uint32_t control, int32_t n, int32_t *source)
{
    int32_t row = n & ~15, column = n & 15, count = (int32_t)(control - QUAD_CONTROLS) % 15 + 1;
    const struct {
        const char *name;
        int32_t source;
    } shifts[] = {{"row_shl", column + count < 16 ? n + count : LANE_MISSING},
                  {"row_shr", column >= count ? n - count : LANE_MISSING},
                  {"row_ror", row + ((column - count) & 15)}},
      others[OTHER_CONTROLS] = {{"wave_shl:1", n < 63 ? n + 1 : LANE_MISSING},
                                {"wave_rol:1", (n + 1) % 64},
                                {"wave_shr:1", n > 0 ? n - 1 : LANE_MISSING},
                                {"wave_ror:1", (n + 63) % 64},
                                {"row_mirror", row + 15 - column},
                                {"row_half_mirror", (n & ~7) + 7 - n % 8},
                                {"row_bcast:15", n > 15 ? row - 1 : LANE_OPEN},
                                {"row_bcast:31", n > 31 ? 31 : LANE_OPEN}};

    if (control < QUAD_CONTROLS) {
        *source = (n & ~3) + (int32_t)(control >> 2 * (n % 4) & 3);
        return "quad_perm";
    }
    control -= QUAD_CONTROLS;
    *source =
        (control < ROW_CONTROLS ? shifts[control / 15] : others[control - ROW_CONTROLS]).source;
    return (control < ROW_CONTROLS ? shifts[control / 15] : others[control - ROW_CONTROLS]).name;
}

static bool with_dpp(struct valu *valu, uint32_t control)
{
    struct dpp *dpp = &valu->dpp;
    const char *name = NULL;

    if (!has_sdwa_and_dpp(valu))
        return false;
    for (int32_t lane = 0; lane < WAVE_LANES; lane++)
        name = dpp_control(control, lane, &dpp->lanes[lane]);
    if (control < QUAD_CONTROLS)
        snprintf(dpp->control, sizeof dpp->control, "%s:[%u,%u,%u,%u]", name, control & 3,
                 control >> 2 & 3, control >> 4 & 3, control >> 6);
    else if (control < QUAD_CONTROLS + ROW_CONTROLS)
        snprintf(dpp->control, sizeof dpp->control, "%s:%u", name,
                 (control - QUAD_CONTROLS) % 15 + 1);
    else
        snprintf(dpp->control, sizeof dpp->control, "%s", name);
    valu->form = FORM_DPP;
    valu->in_place = pick(valu, 2);
    dpp->row_mask = pick(valu, 2) ? 15 : pick(valu, 16);
    dpp->bank_mask = pick(valu, 2) ? 15 : pick(valu, 16);
    dpp->bound_ctrl = pick(valu, 2);
    choose_signs(valu);
    valu_fill(valu, any_value);
    return true;
}

static bool random_dpp(struct valu *valu, uint32_t round)
{
    return with_dpp(valu, round % 3 ? QUAD_CONTROLS + pick(valu, ROW_CONTROLS + OTHER_CONTROLS)
                                    : pick(valu, QUAD_CONTROLS));
}

TEST(dpp_on_every_opcode)
{
    vary("v_*", 4, random_dpp);
}

static bool dpp_controls(struct valu *valu, uint32_t round)
{
    return with_dpp(valu, round / 4);
}

TEST(every_dpp_control)
{
    vary("v_mov_b32", 4 * DPP_CONTROLS, dpp_controls);
}
