#include "sim/graphics/target_image.h"

#include "sim/graphics/pipeline.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)

static struct element_format depth_element(enum depth_format format)
{
    if (format == DEPTH_FLOAT32)
        return (struct element_format){DFMT_32, NFMT_FLOAT};
    return (struct element_format){format == DEPTH_UNORM16 ? DFMT_16 : DFMT_8_24, NFMT_UNORM};
}

/* Drivers give the framebuffer's size as the window scissor, or as the screen scissor. */
static void add_target(struct draw_targets *targets, const struct register_file *registers,
                       uint32_t number, const struct mapped_surface *mapped,
                       struct element_format format, const uint8_t select[4])
{
    const struct surface *surface = &mapped->surface;
    const uint32_t right =
        MIN(GET(PA_SC_WINDOW_SCISSOR_BR, BR_X), GET(PA_SC_SCREEN_SCISSOR_BR, BR_X));
    const uint32_t bottom =
        MIN(GET(PA_SC_WINDOW_SCISSOR_BR, BR_Y), GET(PA_SC_SCREEN_SCISSOR_BR, BR_Y));

    if (!mapped->bytes)
        return;
    struct target_image *image = &targets->items[targets->count++];
    *image = (struct target_image){
        number,
        *surface,
        format,
        .width = MIN(surface_extent(surface, surface->view_level, SURFACE_X),
                     MAX(right, (uint32_t)targets->scissor.right)),
        .height = MIN(surface_extent(surface, surface->view_level, SURFACE_Y),
                      MAX(bottom, (uint32_t)targets->scissor.bottom)),
        .layers = (mapped->last_layer >> mapped->samples_log2) + 1,
    };
    memcpy(image->select, select, sizeof image->select);
}

static void list_targets(const struct pipeline *pipeline, const struct register_file *registers,
                         struct draw_targets *targets)
{
    static const uint8_t grey[] = {SELECT_X, SELECT_X, SELECT_X, SELECT_ONE};
    const struct draw_state *state = &pipeline->state;

    targets->scissor = state->viewport_count == 1 ? state->viewports[0].scissor : pipeline->bounds;
    targets->shades_pixels = state->shades_pixels;
    for (uint32_t n = 0; n < MAX_COLOR_TARGETS; n++) {
        const struct color_buffer *buffer = &state->color.buffers[n];
        if (format_is_supported(buffer->format))
            add_target(targets, registers, n, &pipeline->colors[n], buffer->format, buffer->select);
    }
    add_target(targets, registers, TARGET_DEPTH, &pipeline->depth,
               depth_element(state->depth.format), grey);
    add_target(targets, registers, TARGET_STENCIL, &pipeline->stencil,
               (struct element_format){DFMT_8, NFMT_UINT}, grey);
}

bool draw_find_targets(struct gpu *gpu, const struct register_file *registers,
                       const struct draw_packet *packet, struct draw_targets *targets,
                       struct error *error)
{
    struct pipeline pipeline = {.gpu = gpu};
    const bool found = draw_state_decode(gpu, registers, packet, &pipeline.state, error) &&
                       map_targets(&pipeline, registers, error);

    *targets = (struct draw_targets){0};
    if (found)
        list_targets(&pipeline, registers, targets);
    arena_free(&pipeline.arena);
    return found;
}
