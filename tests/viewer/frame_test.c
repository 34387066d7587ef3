/* The frame inspector: launches, their images and state, and trails through several of them. */
#include "tests/capture/program.h"
#include "tests/viewer/sitting.h"

#define FRAGMENT(name, body)                        \
    "SHADER fragment " name " GLSL\n#version 450\n" \
    "layout(location = 0) out vec4 color;\n" body "END\n"

/* A dispatch fills a table, a draw spreads that over an image, and another samples the image. */
#define PASSES(factor)                                                                                                                                                                            \
    "#!amber\nSHADER vertex cover PASSTHROUGH\n"                                                                                                                                                  \
    "SHADER compute fill GLSL\n#version 450\nlayout(local_size_x = 16) in;\n"                                                                                                                     \
    "layout(binding = 0) buffer T { float t[]; };\n"                                                                                                                                              \
    "void main() { t[gl_LocalInvocationID.x] = float(gl_LocalInvocationID.x) * " factor                                                                                                           \
    "; }\nEND\n" FRAGMENT("spread",                                                                                                                                                               \
                          "layout(binding = 0) readonly buffer T { float t[]; };\n"                                                                                                               \
                          "void main() { color = vec4(t[int(gl_FragCoord.x)], 0.2, 0, 0.6); }\n")                                                                                                 \
        FRAGMENT(                                                                                                                                                                                 \
            "mirror",                                                                                                                                                                             \
            "layout(binding = 0) uniform sampler2D s;\n"                                                                                                                                          \
            "void main() { color = 0.5 * texture(s, 1.0 - gl_FragCoord.xy / 16.0); }\n") "BUFFER table DATA_TYPE float SIZE 16 FILL 0\nBUFFER middle FORMAT R8G8B8A8_UNORM\n"                     \
                                                                                         "BUFFER frame FORMAT B8G8R8A8_UNORM\nSAMPLER nearest\n"                                                  \
                                                                                         "PIPELINE compute a\nATTACH fill\nBIND BUFFER table AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n"        \
                                                                                         "PIPELINE graphics b\nATTACH cover\nATTACH spread\nFRAMEBUFFER_SIZE 16 16\n"                             \
                                                                                         "BIND BUFFER table AS storage DESCRIPTOR_SET 0 BINDING 0\nBIND BUFFER middle AS color LOCATION 0\nEND\n" \
                                                                                         "PIPELINE graphics c\nATTACH cover\nATTACH mirror\nFRAMEBUFFER_SIZE 16 16\n"                             \
                                                                                         "BIND BUFFER middle AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 0\n"              \
                                                                                         "BIND BUFFER frame AS color LOCATION 0\nEND\n"                                                           \
                                                                                         "RUN a 1 1 1\nRUN b DRAW_RECT POS 0 0 SIZE 16 16\nRUN c DRAW_RECT POS 0 0 SIZE 16 16\n"

static void open_pair(const char *reference, const char *actual)
{
    open_files(reference, actual, (struct settings){0});
    REQUIRE(session.shown, "%s",
            session_error(&session) ? session_error(&session)->message : "nothing is shown");
}

static uint32_t color_at(const struct rendering *shown, enum side side, uint32_t x, uint32_t y)
{
    REQUIRE(x < shown->width && y < shown->height, "the picture is %ux%u", shown->width,
            shown->height);
    return pixel_color(image_pixel(&shown->pictures[side].image, x, y));
}

TEST(a_scenes_launches_have_their_images_and_state)
{
    open_pair(test_file("a.amber", PASSES("0.04")), NULL);
    const struct outline *outline = session_checked(&session);
    REQUIRE(outline && outline->launch_count == 3, "the launches are not listed");
    CHECK_STRING(outline->events.items[1].label, "draw spread");
    CHECK(outline->events.items[1].totals.cycles, "it takes no time");

    CHECK_EQUAL(color_at(choose_image((struct selection){{2}}), SIDE_ACTUAL, 5, 0), 0x333300);
    CHECK_EQUAL(
        color_at(choose_image((struct selection){{2}, .channels = SHOW_ALPHA}), SIDE_ACTUAL, 5, 0),
        0x999999);
    choose_image((struct selection){{2}, .channels = SHOW_RED, .toggles_range = true});
    CHECK_EQUAL(color_at(session.shown, SIDE_ACTUAL, 15, 0), 0xffffff);

    choose_image((struct selection){{3}, FIRST_TEXTURE_SLOT});
    CHECK_STRING(session.shown->resources[SIDE_ACTUAL]->name, "texture 0: middle");
    CHECK_EQUAL(color_at(session.shown, SIDE_ACTUAL, 10, 0), 0x663300);
    const char *const *pages = session_inspection(&session)->pages;
    CHECK_CONTAINS(pages[PAGE_SHADERS], "# fragment shader 'mirror'");
    CHECK_CONTAINS(pages[PAGE_DESCRIPTORS], "2D, 16x16x1");
    CHECK_CONTAINS(pages[PAGE_DESCRIPTORS], "mag point");
    CHECK_CONTAINS(pages[PAGE_REGISTERS], "CB_TARGET_MASK = 0x");

    choose_image((struct selection){{9}});
    CHECK(event_is_result(session.request.selection.event),
          "a launch that is not there stays selected");
    session_end(&session);
}

/* Four blocks of one colour each: red, green, blue and white. */
TEST(a_compressed_texture_is_shown_level_by_level)
{
    static const uint16_t colors[] = {0xf800, 0x07e0, 0x001f, 0xffff};
    struct text blocks = {.arena = test_arena()};

    for (size_t i = 0; i < COUNT_OF(colors); i++)
        text_printf(&blocks, "%u %u 0 0 0 0 0 0 ", colors[i] & 0xff, colors[i] >> 8);
    open_pair(
        test_file(
            "a.amber",
            arena_printf(
                test_arena(),
                "#!amber\nSHADER vertex cover PASSTHROUGH\n" FRAGMENT(
                    "show",
                    "layout(binding = 0) uniform sampler2D s;\n"
                    "void main() { color = texture(s, gl_FragCoord.xy); }\n") "IMAGE t FORMAT BC1_RGB_UNORM_BLOCK MIP_LEVELS 2 DIM_2D WIDTH 8 HEIGHT 8 DATA %s END\n"
                                                                              "BUFFER frame FORMAT R8G8B8A8_UNORM\nSAMPLER s\nPIPELINE graphics p\n"
                                                                              "ATTACH cover\nATTACH show\nFRAMEBUFFER_SIZE 4 4\n"
                                                                              "BIND BUFFER t AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 0\n"
                                                                              "BIND BUFFER frame AS color LOCATION 0\nEND\nRUN p DRAW_RECT POS 0 0 SIZE 4 4\n",
                blocks.chars)),
        NULL);
    CHECK_EQUAL(
        color_at(choose_image((struct selection){{1}, FIRST_TEXTURE_SLOT}), SIDE_ACTUAL, 5, 2),
        0x00ff00);
    CHECK_EQUAL(color_at(session.shown, SIDE_ACTUAL, 3, 7), 0x0000ff);
    CHECK_EQUAL(choose_image((struct selection){{1}, FIRST_TEXTURE_SLOT, 1})->width, 4);
    session_end(&session);
}

TEST(a_wrong_pixel_is_followed_through_a_texture_and_a_buffer)
{
    open_pair(test_file("a.amber", PASSES("0.04")), test_file("b.amber", PASSES("0.06")));
    CHECK_CONTAINS(parting_at(3, 2)->text, "v_mul_f32");
    const struct history *history = session.history;
    REQUIRE(history->hops.count == 3, "it takes %u hops", history->hops.count);
    CHECK_EQUAL(history->touches.items[history->touch]->name.launch, 1);
    CHECK_EQUAL(history->touches.items[history->touch]->name.lane, 12);
    CHECK(history->touches.items[1]->x == 12 && history->touches.items[1]->y == 13,
          "the texel is not mirrored");
    session_end(&session);
}

TEST(a_load_leads_to_its_writer_without_a_reference)
{
    struct focus focus = {FOCUS_MEMORY};

    open_pair(test_file("a.amber", PASSES("0.04")), NULL);
    const struct touch *touch = follow((struct focus){FOCUS_PIXEL, 3, 2});
    array_foreach (step, &touch->trace->steps) {
        struct text text = {.arena = test_arena()};
        value_print(&step->value, &text);
        if (strstr(step->instruction->text, "s_load_dwordx8"))
            CHECK(strlen(text.chars) == 35 && !strchr(text.chars, '.'), "the T# is %s", text.chars);
        if (strstr(step->instruction->text, "image_sample"))
            taps_choose(touch, step - touch->trace->steps.items, focus.spots);
    }
    touch = follow(focus);
    CHECK(touch->name.launch == 2 && touch->x == 12, "launch %u wrote it at x = %u",
          touch->name.launch, touch->x);
    session_end(&session);
}

/* Triangle n has the grey 100 + n, and hides the one before. The padding moves every address. */
static const char *capture_layers(const char *name, uint32_t count, uint64_t padding,
                                  const char *position, const char *sign)
{
    const struct test_program program = program_start(name, NULL);

    program_allocate(&program, padding);
    const struct surface target = program_target(&program);
    for (uint32_t i = 1; i <= count; i++) {
        program_triangle(&program, &target, i == count ? position : "",
                         arena_printf(test_arena(),
                                      "v_mov_b32 v5, %s%f\nv_add_f32 v5, 0.392157, v5",
                                      i == count ? sign : "", i / 255.0));
        if (i == count / 2 || i == count)
            capture_frame(program.writer, &target);
    }
    program_end(&program);
    return test_path(name);
}

TEST(a_capture_is_stepped_through_in_any_order)
{
    static const uint32_t order[] = {1, 2, 70, 69, 30, 68, 80, 3};

    open_pair(capture_layers("a.gcncap", 80, 1, "", ""), NULL);
    CHECK_EQUAL(session_outline(&session)->events.count, 82);
    CHECK_EQUAL(session.request.selection.event.frame, 2);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        choose_image((struct selection){{order[i]}});
        CHECK_EQUAL(color_at(session.shown, SIDE_ACTUAL, 32, 32) & 0xff, 100 + order[i]);
    }
    CHECK_EQUAL(color_at(choose_image((struct selection){{1, 1}}), SIDE_ACTUAL, 32, 32) & 0xff,
                140);

    choose_image((struct selection){{75}});
    const struct touch *last = follow((struct focus){FOCUS_PIXEL, 32, 32});
    CHECK_EQUAL(session.history->touches.count, 75);
    CHECK(last->name.launch == 75 && last->trace, "the last draw is not traced");
    session_end(&session);
}

TEST(two_captures_part_in_the_vertex_shader)
{
    const char *reference = capture_layers("a.gcncap", 4, 1, "v_mul_f32 v2, 0.9, v2", "");

    open_pair(reference, capture_layers("b.gcncap", 4, 1 << 20, "v_mul_f32 v2, 0.9, v2", "-"));
    CHECK_CONTAINS(parting_at(32, 32)->text, "v_mov_b32_e32 v5, 0xbc");
    CHECK_EQUAL(session.history->touches.items[session.history->touch]->name.stage, HW_VS);
    session_judge(&session);
    settle();
    CHECK_STRING(session.verdict->headline, "first bad launch 4");
    session_end(&session);

    /* The last triangle now misses the pixel. */
    open_pair(reference, capture_layers("b.gcncap", 4, 1 << 20, "v_add_f32 v2, 0.9, v2", ""));
    CHECK_CONTAINS(parting_at(24, 28)->text, "v_add_f32");
    session_end(&session);
}

/* The frame is a copy of the target that the command processor makes. */
static const char *capture_presented(const char *name, const char *color)
{
    const struct test_program program = program_start(name, NULL);
    const struct surface target = program_target(&program), frame = program_target(&program);
    struct pm4_stream stream = {test_arena(), GFX8};
    struct error error;

    program_triangle(&program, &target, "", color);
    PM4_EMIT(&stream, DMA_DATA, 0, PM4_ADDRESS(target.address), PM4_ADDRESS(frame.address),
             1 << 14);
    CHECK(submit_stream(program.device->submitter, &stream, &error), "%s", error.message);
    capture_frame(program.writer, &frame);
    program_end(&program);
    return test_path(name);
}

TEST(a_frame_is_followed_through_a_copy)
{
    const char *reference = capture_presented("a.gcncap", "v_add_f32 v5, 0.1, v1");

    open_pair(reference, NULL);
    CHECK_EQUAL(follow((struct focus){FOCUS_PIXEL, 32, 32})->kind, TOUCH_SHADED);
    session_end(&session);
    open_pair(reference, capture_presented("b.gcncap", "v_sub_f32 v5, 0.1, v1"));
    CHECK_CONTAINS(parting_at(32, 32)->text, "v_sub_f32");
    session_end(&session);
}
