#include "tests/graphics/canvas.h"

#include "isa/assembler.h"
#include "isa/fields.h"
#include "sim/check/check.h"

static void load_shader(struct canvas *canvas, struct shader_state *shader, uint32_t user_sgprs,
                        const char *source)
{
    struct rig *rig = canvas->rig;

    if (shader->entry)
        memory_release(&rig->gpu->memory, shader->entry);
    shader->entry = rig_load(rig, arena_printf(test_arena(), "%s\ns_endpgm", source));
    shader->rsrc1 = rsrc1_pack(32, 32, MODE_GRAPHICS_DEFAULT) |
                    (shader->stage == HW_VS ? RSRC1_VS_VGPR_COUNT : 0);
    shader->rsrc2 = field_put(user_sgprs, RSRC2_USER_SGPRS);
}

static void load_vertex_shader(struct canvas *canvas)
{
    bool has_size = canvas->draw.vertex.writes_point_size;

    load_shader(canvas, &canvas->draw.vertex_shader, BUFFER_DESCRIPTOR_DWORDS,
                arena_printf(test_arena(),
                             "buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen;"
                             "buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16;"
                             "buffer_load_dword v3, v0, s[0:3], 0 idxen offset:32;"
                             "buffer_load_dwordx4 v[12:15], v0, s[0:3], 0 idxen offset:36;"
                             "s_waitcnt vmcnt(0); v_cvt_f32_u32 v1, v1; v_add_f32 v11, v11, v1;"
                             "exp pos0 v4, v5, v6, v7; %s exp pos%d v12, v13, v14, v15 done;"
                             "exp param0 v8, v9, v10, v11; exp param1 v2, off, off, off",
                             has_size ? "exp pos1 v3, off, v3, v3;" : "", 1 + has_size));
}

void canvas_pixel_shader(struct canvas *canvas, const char *source)
{
    load_shader(canvas, &canvas->draw.pixel_shader, 0, source);
}

void *canvas_surface(struct canvas *canvas, uint32_t pixel_bytes, struct surface *surface)
{
    const struct target *target = &canvas->rig->gpu->options.target;
    const uint8_t tiling = target->gfx == GFX9
                               ? SWIZZLE_4KB + (pixel_bytes > 4 ? SWIZZLE_S : SWIZZLE_Z)
                           : target->gfx == GFX6 ? TILING_DEPTH_1D_GFX6
                                                 : TILING_DEPTH_1D;
    struct surface whole = {
        0, canvas->width, canvas->height, 1, .element_bytes = pixel_bytes, .tiling = tiling};
    struct surface_layout *layout = arena_new(test_arena(), struct surface_layout);
    struct error *error = &canvas->rig->error;
    const size_t row = (size_t)canvas->width * pixel_bytes;

    REQUIRE(surface_lay_out(target, &whole, layout, error), "%s", error->message);
    const struct surface_rows plane = {
        .layout = layout,
        .tiled = rig_memory(canvas->rig, layout->size, &whole.address),
        .element_bytes = pixel_bytes,
        .row_count = canvas->height,
        .width = canvas->width,
        .plain = arena_alloc(test_arena(), row * canvas->height),
        .plain_stride = row,
    };
    layout->address = whole.address;
    *surface = surface_level_view(target, &whole, layout, 0);
    array_push(test_arena(), &canvas->planes, plane);
    return plane.plain;
}

static void copy_planes(const struct canvas *canvas, bool tiles)
{
    array_foreach (plane, &canvas->planes)
        (tiles ? surface_tile : surface_untile)(plane);
}

void canvas_submit(struct canvas *canvas)
{
    struct rig *rig = canvas->rig;

    copy_planes(canvas, true);
    CHECK(submit_draw(rig->submitter, &canvas->draw, &rig->error), "%s", rig->error.message);
    copy_planes(canvas, false);
}

/* A draw of no vertices sets the registers, and a second one follows with the changes. */
static void submit_changed(struct canvas *canvas, const struct register_value *values)
{
    struct rig *rig = canvas->rig;
    struct pm4_stream stream = {test_arena(), rig->gpu->options.target.gfx};

    for (; values->id != REG_NONE; values++)
        pm4_set(&stream, values->id, values->value);
    PM4_EMIT(&stream, DRAW_INDEX_AUTO, canvas->draw.geometry.count, INDICES_AUTOMATIC);
    emit_barrier(&stream, EVENT_PS_PARTIAL_FLUSH);
    canvas->draw.geometry.count = 0;
    canvas_submit(canvas);
    CHECK(submit_stream(rig->submitter, &stream, &rig->error), "%s", rig->error.message);
    copy_planes(canvas, false);
}

struct canvas *canvas_create_with(uint32_t width, uint32_t height, const char *chip,
                                  struct gpu_options options)
{
    struct canvas *canvas = arena_new(test_arena(), struct canvas);
    struct draw_call *draw = &canvas->draw;

    *canvas = (struct canvas){rig_create_with(chip, options), .width = width, .height = height};
    *draw = (struct draw_call){
        .vertex_shader.stage = HW_VS,
        .pixel_shader.stage = HW_PS,
        .geometry.instances = 1,
        .raster = {{0, 0, (float)width, (float)height, 0, 1},
                   {0, 0, (int32_t)width, (int32_t)height},
                   POLYGON_FILL,
                   .line_width = 1},
    };
    draw->colors[0] = (struct color_target){
        .format = {DFMT_32_32_32_32, NFMT_FLOAT}, .select = SELECT_XYZW, .write_mask = 0xf};
    draw->depth.format = DEPTH_FLOAT32;
    draw->pixel.input_enable = draw->pixel.input_address = 1 << PIXEL_PERSP_CENTER;
    draw->attribute_count = 1;
    canvas->colors = canvas_surface(canvas, sizeof *canvas->colors, &draw->colors[0].surface);
    canvas->depths = canvas_surface(canvas, sizeof *canvas->depths, &draw->depth.surface);
    canvas->stencils = canvas_surface(canvas, 1, &draw->stencil.surface);
    canvas_clear(canvas);
    canvas_pixel_shader(canvas, INTERPOLATE_COLOR EXPORT_COLOR);
    return canvas;
}

struct canvas *canvas_create(uint32_t width, uint32_t height)
{
    return canvas_create_with(width, height, "fiji",
                              (struct gpu_options){.fast = true, .threads = 1});
}

void canvas_destroy(struct canvas *canvas)
{
    struct gpu *gpu = canvas->rig->gpu;

    for (uint32_t n = 0; n < gpu_finding_count(gpu); n++)
        CHECK(false, "finding: %s", gpu_finding(gpu, n)->message);
    rig_destroy(canvas->rig);
}

void canvas_accumulate(struct canvas *canvas)
{
    struct color_target *target = canvas->draw.colors;

    target->blend = true;
    target->color = target->alpha = (struct blend_equation){BLEND_ONE, BLEND_ONE, BLEND_ADD};
}

void canvas_clear(struct canvas *canvas)
{
    size_t pixels = (size_t)canvas->width * canvas->height;

    memset(canvas->colors, 0, pixels * sizeof *canvas->colors);
    memset(canvas->stencils, 0, pixels);
    for (size_t n = 0; n < pixels; n++)
        canvas->depths[n] = 1;
}

struct canvas_vertex canvas_at(const struct canvas *canvas, float x, float y, float z, float red)
{
    return (struct canvas_vertex){
        {2 * x / (float)canvas->width - 1, 2 * y / (float)canvas->height - 1, z, 1}, {red}};
}

void canvas_draw(struct canvas *canvas, enum primitive_type topology,
                 const struct canvas_vertex *vertices, uint32_t count)
{
    canvas_draw_with(canvas, topology, vertices, count, NULL);
}

void canvas_draw_with(struct canvas *canvas, enum primitive_type topology,
                      const struct canvas_vertex *vertices, uint32_t count,
                      const struct register_value *values)
{
    struct draw_call *draw = &canvas->draw;
    struct rig *rig = canvas->rig;
    struct buffer_descriptor buffer = {
        .stride = sizeof *vertices, .num_records = UINT32_MAX, .format = {DFMT_32, NFMT_FLOAT}};

    memcpy(rig_memory(rig, count * sizeof *vertices, &buffer.address), vertices,
           count * sizeof *vertices);
    buffer_descriptor_pack(rig->gpu->options.target.gfx, &buffer, draw->vertex_shader.user_sgprs);
    load_vertex_shader(canvas);
    draw->geometry.topology = topology;
    if (!draw->geometry.index_bytes)
        draw->geometry.count = count;
    if (values)
        submit_changed(canvas, values);
    else
        canvas_submit(canvas);
    memory_release(&rig->gpu->memory, buffer.address);
}

void canvas_fill(struct canvas *canvas, float z, const float color[4])
{
    struct canvas_vertex vertices[] = {{{-1, -1, z, 1}}, {{-1, 3, z, 1}}, {{3, -1, z, 1}}};

    for (uint32_t n = 0; n < COUNT_OF(vertices); n++)
        memcpy(vertices[n].color, color, sizeof vertices[n].color);
    canvas_draw(canvas, PRIMITIVE_TRIANGLE_LIST, vertices, COUNT_OF(vertices));
}

const char *canvas_picture(const struct canvas *canvas)
{
    char *picture = arena_alloc(test_arena(), (canvas->width + 1) * canvas->height + 1),
         *next = picture;

    for (uint32_t y = 0; y < canvas->height; y++, *next++ = ' ')
        for (uint32_t x = 0; x < canvas->width; x++)
            *next++ = ".123456789#"[CLAMP(lrintf(canvas_pixel(canvas, x, y)[0]), 0, 10)];
    return picture;
}
