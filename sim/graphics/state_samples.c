/* Decodes the registers of multisampling. The meanings are from AMD's "CIK 3D Register Reference",
 * and from the comments in Mesa's si_state.c. */
#include "sim/graphics/pipeline.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)

enum { LOCATION_BITS = 4, LOCATIONS_PER_REGISTER = 4, UNDITHERED = 2 };

/* Each pixel of a quad has its own, in sixteenths of a pixel from its centre. */
static void decode_locations(const struct register_file *registers, struct sample_state *state)
{
    for (uint32_t sample = 0; sample < MAX_SAMPLES; sample++) {
        const uint32_t own = sample & low_mask(state->raster_log2);
        for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++) {
            const uint32_t n = pixel * MAX_SAMPLES + own;
            const uint32_t pair =
                registers->values[REG_PA_SC_AA_SAMPLE_LOCS + n / LOCATIONS_PER_REGISTER] >>
                n % LOCATIONS_PER_REGISTER * 2 * LOCATION_BITS;
            for (uint32_t axis = 0; axis < 2; axis++)
                state->locations[axis][sample][pixel] =
                    (int32_t)sign_extend(pair >> axis * LOCATION_BITS, LOCATION_BITS) *
                    (SUBPIXELS >> LOCATION_BITS);
        }
        state->centroid_order[sample] =
            registers->values[REG_PA_SC_CENTROID_PRIORITY + sample / 8] >> sample % 8 * 4 & 0xf;
    }
}

static uint64_t decode_mask(const struct register_file *registers)
{
    const uint32_t *masks = &registers->values[REG_PA_SC_AA_MASK];
    uint64_t samples = 0;

    if ((masks[0] & masks[1]) == UINT32_MAX)
        return UINT64_MAX;
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++)
        samples |= samples_of_mask(masks[pixel / 2] >> pixel % 2 * MAX_SAMPLES, pixel);
    return samples;
}

static uint32_t most_target_samples_log2(const struct draw_state *state)
{
    uint32_t most = state->depth.samples_log2;

    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++)
        most = MAX(most, state->color.buffers[n].samples.samples_log2);
    return most;
}

static void decode_counts(const struct register_file *registers, struct draw_state *draw)
{
    struct sample_state *state = &draw->samples;
    const uint32_t raster = GET(PA_SC_AA_CONFIG, MSAA_NUM_SAMPLES);

    state->raster_log2 = raster;
    state->joined_log2 = raster - MIN(GET(DB_EQAA, OVERRASTERIZATION_AMOUNT), raster);
    state->live_log2 = MAX(state->joined_log2, most_target_samples_log2(draw));
    state->exposed_log2 = MIN(GET(PA_SC_AA_CONFIG, MSAA_EXPOSED_SAMPLES), raster);
    state->exported_log2 = MIN(GET(DB_EQAA, MASK_EXPORT_NUM_SAMPLES), state->live_log2);
    state->alpha_log2 = MIN(GET(DB_EQAA, ALPHA_TO_MASK_NUM_SAMPLES), state->live_log2);
    state->counted_log2 = draw->depth.counts_samples ? GET(DB_COUNT_CONTROL, SAMPLE_RATE) : 0;
    if (GET(PA_SC_MODE_CNTL_1, PS_ITER_SAMPLE))
        state->shaded_log2 = MIN(GET(DB_EQAA, PS_ITER_SAMPLES), state->live_log2);
}

static void decode_places(const struct register_file *registers, struct sample_state *state)
{
    enum sample_place *places = state->input_places;

    places[PIXEL_PERSP_SAMPLE] = places[PIXEL_LINEAR_SAMPLE] = AT_SAMPLE;
    places[PIXEL_PERSP_CENTER] = GET(SPI_BARYC_CNTL, PERSP_CENTER_CNTL) ? AT_CENTROID : AT_CENTRE;
    places[PIXEL_LINEAR_CENTER] = GET(SPI_BARYC_CNTL, LINEAR_CENTER_CNTL) ? AT_CENTROID : AT_CENTRE;
    places[PIXEL_PERSP_CENTROID] =
        GET(SPI_BARYC_CNTL, PERSP_CENTROID_CNTL) ? AT_CENTRE : AT_CENTROID;
    places[PIXEL_LINEAR_CENTROID] =
        GET(SPI_BARYC_CNTL, LINEAR_CENTROID_CNTL) ? AT_CENTRE : AT_CENTROID;
    for (uint32_t n = PIXEL_POSITION_X; n <= PIXEL_POSITION_W; n++)
        places[n] = MIN(GET(SPI_BARYC_CNTL, POS_FLOAT_LOCATION), AT_SAMPLE);
    for (uint32_t n = 0; n < PIXEL_INPUT_COUNT && !state->shaded_log2; n++)
        places[n] = places[n] == AT_SAMPLE ? AT_CENTRE : places[n];
}

static void decode_dither(const struct register_file *registers, struct sample_state *state)
{
    const uint32_t offsets[] = {
        GET(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET0), GET(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET1),
        GET(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET2), GET(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET3)};

    state->turns = (int4)(uint4){offsets[0], offsets[1], offsets[2], offsets[3]} - UNDITHERED;
    for (uint32_t pixel = 0; pixel < QUAD_LANES; pixel++)
        state->dither[pixel] =
            (float)(2 * offsets[pixel] + GET(DB_ALPHA_TO_MASK, OFFSET_ROUND)) / 8;
}

bool decode_sample_state(const struct register_file *registers, struct draw_state *draw,
                         struct error *error)
{
    struct sample_state *state = &draw->samples;

    if (GET(PA_SC_AA_CONFIG, MSAA_NUM_SAMPLES) > MAX_SAMPLES_LOG2)
        return fail(error, STATUS_FAULT,
                    "PA_SC_AA_CONFIG.MSAA_NUM_SAMPLES = %u asks for more than %d samples",
                    GET(PA_SC_AA_CONFIG, MSAA_NUM_SAMPLES), MAX_SAMPLES);
    decode_counts(registers, draw);
    decode_dither(registers, state);
    state->mask = decode_mask(registers);
    state->centroid_mask = GET(PA_SC_AA_CONFIG, AA_MASK_CENTROID_DTMN) ? UINT64_MAX : state->mask;
    state->exposure = GET(PA_SC_AA_CONFIG, DETAIL_TO_EXPOSED_MODE);

    const bool off_centre = state->raster_log2 && GET(PA_SC_MODE_CNTL_0, MSAA_ENABLE);
    if (off_centre) {
        decode_locations(registers, state);
        decode_places(registers, state);
    }
    state->has_outlines = off_centre || draw->setup.squares_line_ends;
    state->enabled = state->has_outlines || state->raster_log2 || state->live_log2 ||
                     state->counted_log2 || sample_pixels(state->mask, 0) != QUAD_FULL ||
                     draw->depth.takes_sample_mask || draw->depth.takes_alpha ||
                     draw->depth.takes_coverage;
    return true;
}
