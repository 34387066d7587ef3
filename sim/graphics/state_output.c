/* Decodes the registers of the depth and colour blocks, but for where their surfaces lie. */
#include "sim/graphics/state.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)
#define GET_AT(name, field) REGISTER_FIELD_AT(registers, name, n, field)

/* The back face's fields lie at a fixed distance from the front's. */
static struct stencil_test decode_stencil(const struct register_file *registers, enum face n)
{
    const uint32_t ops = registers->values[REG_DB_STENCIL_CONTROL] >>
                         (n == FACE_BACK ? lowest_bit(DB_STENCIL_CONTROL_STENCILFAIL_BF) : 0);

    return (struct stencil_test){
        .fail = field_get(ops, DB_STENCIL_CONTROL_STENCILFAIL),
        .pass = field_get(ops, DB_STENCIL_CONTROL_STENCILZPASS),
        .depth_fail = field_get(ops, DB_STENCIL_CONTROL_STENCILZFAIL),
        .compare = n == FACE_BACK ? GET(DB_DEPTH_CONTROL, STENCILFUNC_BF)
                                  : GET(DB_DEPTH_CONTROL, STENCILFUNC),
        .reference = GET_AT(DB_STENCILREFMASK, STENCILTESTVAL),
        .compare_mask = GET_AT(DB_STENCILREFMASK, STENCILMASK),
        .write_mask =
            GET(DB_DEPTH_VIEW, STENCIL_READ_ONLY) ? 0 : GET_AT(DB_STENCILREFMASK, STENCILWRITEMASK),
        .operand = GET_AT(DB_STENCILREFMASK, STENCILOPVAL),
    };
}

static bool takes_alpha(const struct register_file *registers)
{
    return GET(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_ENABLE) &&
           !GET(DB_SHADER_CONTROL, ALPHA_TO_MASK_DISABLE);
}

static bool shader_affects_tests(const struct register_file *registers)
{
    return takes_alpha(registers) ||
           registers->values[REG_DB_SHADER_CONTROL] &
               (DB_SHADER_CONTROL_KILL_ENABLE | DB_SHADER_CONTROL_Z_EXPORT_ENABLE |
                DB_SHADER_CONTROL_STENCIL_TEST_VAL_EXPORT_ENABLE |
                DB_SHADER_CONTROL_MASK_EXPORT_ENABLE | DB_SHADER_CONTROL_COVERAGE_TO_MASK_ENABLE);
}

static bool tests_early(const struct register_file *registers)
{
    const enum depth_order order = GET(DB_SHADER_CONTROL, Z_ORDER);

    return GET(DB_SHADER_CONTROL, DEPTH_BEFORE_SHADER) ||
           ((order == EARLY_THEN_LATE_Z || order == EARLY_THEN_RE_Z) &&
            !shader_affects_tests(registers));
}

static struct depth_block decode_depth(enum gfx_level gfx, const struct register_file *registers)
{
    const enum depth_format format = GET(DB_Z_INFO, FORMAT);

    return (struct depth_block){
        .format = format,
        .tests_depth = format && GET(DB_DEPTH_CONTROL, Z_ENABLE),
        .writes_depth = GET(DB_DEPTH_CONTROL, Z_WRITE_ENABLE) && !GET(DB_DEPTH_VIEW, Z_READ_ONLY),
        .tests_bounds = format && GET(DB_DEPTH_CONTROL, DEPTH_BOUNDS_ENABLE),
        .tests_stencil = GET(DB_STENCIL_INFO, FORMAT) && GET(DB_DEPTH_CONTROL, STENCIL_ENABLE),
        .compare = GET(DB_DEPTH_CONTROL, ZFUNC),
        .min_bound = register_float(registers, REG_DB_DEPTH_BOUNDS_MIN),
        .max_bound = register_float(registers, REG_DB_DEPTH_BOUNDS_MAX),
        .stencil = {decode_stencil(registers, FACE_FRONT),
                    decode_stencil(registers, GET(DB_DEPTH_CONTROL, BACKFACE_ENABLE) ? FACE_BACK
                                                                                     : FACE_FRONT)},
        .takes_depth = GET(DB_SHADER_CONTROL, Z_EXPORT_ENABLE),
        .takes_stencil = GET(DB_SHADER_CONTROL, STENCIL_TEST_VAL_EXPORT_ENABLE),
        .takes_sample_mask = GET(DB_SHADER_CONTROL, MASK_EXPORT_ENABLE),
        .takes_alpha = takes_alpha(registers),
        .takes_coverage = GET(DB_SHADER_CONTROL, COVERAGE_TO_MASK_ENABLE),
        .samples_log2 = format || GET(DB_STENCIL_INFO, FORMAT) ? GET(DB_Z_INFO, NUM_SAMPLES) : 0,
        .tests_early = tests_early(registers),
        .counts_samples = !GET(DB_COUNT_CONTROL, ZPASS_INCREMENT_DISABLE) &&
                          (gfx == GFX6 || GET(DB_COUNT_CONTROL, ZPASS_ENABLE)),
    };
}

static bool is_blend_factor(enum blend_factor factor)
{
    return factor <= BLEND_SRC_ALPHA_SATURATE ||
           (factor >= BLEND_CONSTANT_COLOR && factor < BLEND_FACTOR_COUNT);
}

static bool is_blend_equation(struct blend_equation equation)
{
    return is_blend_factor(equation.source) && is_blend_factor(equation.destination) &&
           equation.op <= BLEND_REVERSE_SUBTRACT;
}

static bool decode_fragments(const struct register_file *registers, uint32_t n,
                             struct color_buffer *buffer, struct error *error)
{
    const uint32_t samples = GET_AT(CB_COLOR_ATTRIB, NUM_SAMPLES);
    const uint32_t fragments = GET_AT(CB_COLOR_ATTRIB, NUM_FRAGMENTS);

    if (samples > MAX_SAMPLES_LOG2 || fragments > samples)
        return fail(error, STATUS_FAULT, "CB_COLOR_ATTRIB[%u] asks for %u samples in %u fragments",
                    n, 1U << samples, 1U << fragments);
    buffer->has_fmask = samples && GET_AT(CB_COLOR_INFO, COMPRESSION);
    buffer->samples = (struct fmask_format){buffer->has_fmask ? samples : fragments, fragments};
    return true;
}

static bool decode_blend(const struct register_file *registers, uint32_t n,
                         struct color_buffer *buffer, struct error *error)
{
    buffer->rop3 = GET_AT(CB_BLEND_CONTROL, DISABLE_ROP3) ? ROP3_COPY : GET(CB_COLOR_CONTROL, ROP3);
    buffer->is_compressed = GET_AT(CB_COLOR_INFO, DCC_ENABLE);
    buffer->blends = GET_AT(CB_BLEND_CONTROL, ENABLE) && !GET_AT(CB_COLOR_INFO, BLEND_BYPASS) &&
                     !format_is_integer(buffer->format);
    buffer->color = buffer->alpha = (struct blend_equation){
        GET_AT(CB_BLEND_CONTROL, COLOR_SRCBLEND), GET_AT(CB_BLEND_CONTROL, COLOR_DESTBLEND),
        GET_AT(CB_BLEND_CONTROL, COLOR_COMB_FCN)};
    if (GET_AT(CB_BLEND_CONTROL, SEPARATE_ALPHA_BLEND))
        buffer->alpha = (struct blend_equation){GET_AT(CB_BLEND_CONTROL, ALPHA_SRCBLEND),
                                                GET_AT(CB_BLEND_CONTROL, ALPHA_DESTBLEND),
                                                GET_AT(CB_BLEND_CONTROL, ALPHA_COMB_FCN)};
    return !buffer->blends ||
           (is_blend_equation(buffer->color) && is_blend_equation(buffer->alpha)) ||
           fail(error, STATUS_UNSUPPORTED, "CB_BLEND_CONTROL[%u] = 0x%08x is not supported", n,
                registers->values[REG_CB_BLEND_CONTROL + n]);
}

struct element_format color_target_format(const struct register_file *registers, uint32_t n)
{
    const uint32_t number = GET_AT(CB_COLOR_INFO, NUMBER_TYPE);

    return (struct element_format){GET_AT(CB_COLOR_INFO, FORMAT),
                                   number == COLOR_NUMBER_SRGB ? NFMT_SRGB : number};
}

/* Decompressing FMASK eliminates CMASK's fast clear, but not DCC's. Decompressing DCC does all, and
 * a resolve writes plain pixels (Mesa, si_blit.c). */
static void decode_compression(const struct register_file *registers, uint32_t n,
                               struct color_buffer *buffer)
{
    const enum color_mode mode = GET(CB_COLOR_CONTROL, MODE);
    const bool has_dcc = GET_AT(CB_COLOR_INFO, DCC_ENABLE);
    const struct recoding keep = {ENCODING_COMPRESSED | ENCODING_CLEARED};
    const struct recoding compress = {.adds = ENCODING_COMPRESSED};

    if (mode == CB_NORMAL && has_dcc)
        buffer->recoding = compress;
    if (mode == CB_NORMAL && !GET_AT(CB_COLOR_INFO, FMASK_COMPRESSION_DISABLE))
        buffer->fmask_recoding = compress;
    if (mode == CB_ELIMINATE_FAST_CLEAR)
        buffer->recoding.keeps = buffer->fmask_recoding.keeps = ENCODING_COMPRESSED;
    if (mode == CB_FMASK_DECOMPRESS && has_dcc)
        buffer->recoding = keep;
    if (mode == CB_RESOLVE && n == 0)
        buffer->recoding = buffer->fmask_recoding = keep;
}

static bool decode_color_buffer(const struct register_file *registers, uint32_t n,
                                struct color_buffer *buffer, struct error *error)
{
    buffer->format = color_target_format(registers, n);
    if (!format_is_supported(buffer->format) || GET_AT(CB_COLOR_INFO, ENDIAN))
        return fail(
            error, STATUS_UNSUPPORTED,
            "CB_COLOR_INFO[%u]: FORMAT = %u with NUMBER_TYPE = %u and ENDIAN = %u is not supported",
            n, buffer->format.data, GET_AT(CB_COLOR_INFO, NUMBER_TYPE),
            GET_AT(CB_COLOR_INFO, ENDIAN));
    color_swap_select(buffer->format.data, GET_AT(CB_COLOR_INFO, COMP_SWAP), buffer->select);
    buffer->hides_alpha = GET_AT(CB_COLOR_ATTRIB, FORCE_DST_ALPHA_1);
    decode_compression(registers, n, buffer);
    return decode_fragments(registers, n, buffer, error) &&
           decode_blend(registers, n, buffer, error);
}

static uint32_t nibble(const struct register_file *registers, enum register_id id, uint32_t n)
{
    return get_bits(registers->values[id], 4 * n + 3, 4 * n);
}

static bool decode_resolve(const struct register_file *registers, struct color_block *color,
                           struct error *error)
{
    struct color_buffer *from = &color->buffers[0], *to = &color->buffers[1];

    color->resolves = true;
    from->write_mask = to->write_mask = 0xf;
    if (!decode_color_buffer(registers, 0, from, error) ||
        !decode_color_buffer(registers, 1, to, error))
        return false;
    return (!to->samples.samples_log2 && format_bytes(from->format) == format_bytes(to->format)) ||
           fail(error, STATUS_FAULT,
                "CB_RESOLVE needs a target 1 of one sample, with pixels of target 0's size");
}

/* Exports are packed: the nth goes to the nth target that CB_SHADER_MASK names. */
static bool decode_color(const struct register_file *registers, struct color_block *color,
                         struct error *error)
{
    const enum color_mode mode = GET(CB_COLOR_CONTROL, MODE);

    if (mode == CB_ELIMINATE_FAST_CLEAR || mode == CB_FMASK_DECOMPRESS ||
        mode == CB_DCC_DECOMPRESS) {
        color->expands = GET(CB_COLOR_INFO, FORMAT) != DFMT_INVALID;
        return !color->expands || decode_color_buffer(registers, 0, color->buffers, error);
    }
    if (mode == CB_RESOLVE)
        return decode_resolve(registers, color, error);
    if (mode != CB_DISABLE && mode != CB_NORMAL)
        return fail(error, STATUS_UNSUPPORTED, "CB_COLOR_CONTROL.MODE = %u is not supported", mode);
    memcpy(color->blend_constant, &registers->values[REG_CB_BLEND_CONSTANT],
           sizeof color->blend_constant);
    for (uint32_t n = 0, export = 0; n < MAX_COLOR_TARGETS; n++) {
        struct color_buffer *buffer = &color->buffers[n];
        color->export_formats[n] =
            MIN(nibble(registers, REG_SPI_SHADER_COL_FORMAT, n), EXPORT_FORMAT_32_ABGR);
        if (mode == CB_DISABLE || !nibble(registers, REG_CB_SHADER_MASK, n))
            continue;
        buffer->export = export ++;
        if (GET_AT(CB_COLOR_INFO, FORMAT) != DFMT_INVALID)
            buffer->write_mask = nibble(registers, REG_CB_TARGET_MASK, n);
        if (buffer->write_mask && !decode_color_buffer(registers, n, buffer, error))
            return false;
    }
    return true;
}

/* A fast clear by drawing gives each pixel the clear value, whatever the draw's own is. */
static void decode_render_control(const struct register_file *registers, struct draw_state *state)
{
    const bool has_stencil = GET(DB_STENCIL_INFO, FORMAT);
    const bool has_htile = GET(DB_Z_INFO, TILE_SURFACE_ENABLE);
    const bool has_target = state->color.buffers[0].write_mask;
    struct depth_block *depth = &state->depth;

    depth->copies_depth = depth->format && has_target && GET(DB_RENDER_CONTROL, DEPTH_COPY);
    depth->copies_stencil = has_stencil && has_target && GET(DB_RENDER_CONTROL, STENCIL_COPY);
    depth->copied_sample = GET(DB_RENDER_CONTROL, COPY_SAMPLE);
    depth->copies_live_sample = GET(DB_RENDER_CONTROL, COPY_CENTROID);
    if (!has_htile)
        return;
    const bool expands = GET(DB_RENDER_CONTROL, DECOMPRESS_ENABLE);
    depth->expands_depth =
        depth->format && (expands || GET(DB_RENDER_CONTROL, DEPTH_COMPRESS_DISABLE));
    depth->expands_stencil =
        has_stencil && (expands || GET(DB_RENDER_CONTROL, STENCIL_COMPRESS_DISABLE));
    depth->compresses_depth = !depth->expands_depth;
    depth->compresses_stencil =
        !depth->expands_stencil && !GET(DB_STENCIL_INFO, TILE_STENCIL_DISABLE);
    depth->clears = GET(DB_RENDER_CONTROL, DEPTH_CLEAR_ENABLE);
    depth->clear_depth = register_float(registers, REG_DB_DEPTH_CLEAR);
    if (GET(DB_RENDER_CONTROL, STENCIL_CLEAR_ENABLE) && !GET(DB_STENCIL_INFO, TILE_STENCIL_DISABLE))
        depth->stencil[FACE_FRONT].reference = depth->stencil[FACE_BACK].reference =
            (uint8_t)registers->values[REG_DB_STENCIL_CLEAR];
}

bool decode_output_state(enum gfx_level gfx, const struct register_file *registers,
                         struct draw_state *state, struct error *error)
{
    state->depth = decode_depth(gfx, registers);
    if (!decode_color(registers, &state->color, error))
        return false;
    state->shades_pixels = shader_affects_tests(registers) ||
                           GET(DB_SHADER_CONTROL, EXEC_ON_NOOP) ||
                           GET(DB_SHADER_CONTROL, EXEC_ON_HIER_FAIL);
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++)
        state->shades_pixels |= state->color.buffers[n].write_mask != 0;
    decode_render_control(registers, state);
    state->shades_pixels &= !state->depth.copies_depth && !state->depth.copies_stencil;
    state->shades_pixels &= !state->color.resolves;
    state->depth.tests_early |= !state->shades_pixels;
    return true;
}
