/* The AmberScript parser: layouts, initialisers, and what it says about mistakes. */
#include "driver/scene/scene.h"
#include "tests/support/test.h"
#include "util/image.h"
#include "util/text.h"

static struct scene *try_parse(const char *body, struct error *error)
{
    const char *script = arena_printf(test_arena(), "#!amber\n%s", body);
    return scene_parse(test_arena(), test_path("a scene.amber"), script, error);
}

static const struct scene_buffer *last_buffer(const char *body)
{
    struct error error = {0};
    const struct scene *scene = try_parse(body, &error);
    REQUIRE(scene, "%s", error.message);
    return *array_last(&scene->buffers);
}

/* The byte offset of each value, and then the size of an element. */
static const char *layout_of(const char *declarations, const char *type)
{
    const struct data_type *laid_out =
        last_buffer(arena_printf(test_arena(), "%s\nBUFFER b DATA_TYPE %s SIZE 1 FILL 0",
                                 declarations, type))
            ->type;
    struct text text = {.arena = test_arena()};
    array_foreach (value, &laid_out->values)
        text_printf(&text, "%u ", value->bit_offset / 8);
    text_printf(&text, "/ %u", laid_out->size);
    return text_string(&text);
}

static const char *bytes_of(const char *body)
{
    const struct scene_buffer *buffer = last_buffer(body);
    struct text text = {.arena = test_arena()};
    for (uint64_t i = 0; i < buffer_size(buffer); i++)
        text_printf(&text, "%02x", i < buffer->initial.size ? buffer->initial.data[i] : 0);
    return text_string(&text);
}

/* The offsets are those of the Vulkan specification's "Offset and Stride Assignment". */
TEST(vectors_matrices_and_arrays_follow_std140_and_std430)
{
    CHECK_STRING(layout_of("", "vec3<float>"), "0 4 8 / 16");
    CHECK_STRING(layout_of("", "vec3<int8>"), "0 1 2 / 4");
    CHECK_STRING(layout_of("", "vec3<double>"), "0 8 16 / 32");
    CHECK_STRING(layout_of("", "float STD140"), "0 / 4");
    CHECK_STRING(layout_of("", "float[] STD140"), "0 / 16");
    CHECK_STRING(layout_of("", "vec2<int16>[] STD430"), "0 2 / 4");
    CHECK_STRING(layout_of("", "mat2x2<float> STD140"), "0 4 16 20 / 32");
    CHECK_STRING(layout_of("", "mat3x2<float>"), "0 4 8 12 16 20 / 24");
    CHECK_STRING(layout_of("", "mat2x3<float16>"), "0 2 4 8 10 12 / 16");
    CHECK_STRING(layout_of("", "B8G8R8_SNORM"), "0 1 2 / 3");
}

TEST(structs_follow_std140_and_std430)
{
    const char *mixed = "STRUCT s\n int32 w\n vec3<float> x\n float y\nEND";
    CHECK_STRING(layout_of(mixed, "s STD140"), "0 16 20 24 28 / 32");

    const char *nested =
        "STRUCT inner\n int32 a\n float[2] c\nEND\nSTRUCT s\n int32 w\n inner x\n float y\nEND";
    CHECK_STRING(layout_of(nested, "s STD140"), "0 16 32 48 64 / 80");
    CHECK_STRING(layout_of(nested, "s STD430"), "0 4 8 12 16 / 20");

    const char *placed = "STRUCT s STRIDE 128\n float a OFFSET 8\n"
                         " mat2x2<float> m MATRIX_STRIDE 24\n int32[2] v ARRAY_STRIDE 12\nEND";
    CHECK_STRING(layout_of(placed, "s"), "8 16 20 40 44 64 76 / 128");
}

TEST(initialisers_give_the_right_bytes)
{
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE int16 DATA -2 0x1234 # comment\n 010 END"),
                 "feff34120a00");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE float DATA 1 -.5 0x2 END"),
                 "0000803f000000bf00000040");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE float16 DATA 1.0009 inf END"), "003c007c");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE uint64 DATA 18446744073709551614 END"),
                 "feffffffffffffff");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE vec3<uint8> SIZE 2 FILL 7"), "0707070007070700");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE int8 SIZE 3 SERIES_FROM 1 INC_BY -2"), "01fffd");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE float WIDTH 1 HEIGHT 2 SERIES_FROM 1 INC_BY 0.5"),
                 "0000803f0000c03f");
    CHECK_STRING(bytes_of("IMAGE b FORMAT R5G6B5_UNORM_PACK16 \\\n DIM_1D WIDTH 2 FILL 0xf800"),
                 "00f800f8");
}

TEST(files_beside_the_script_fill_buffers)
{
    struct error error;
    const struct image picture = {2, 1, (uint8_t[]){1, 2, 3, 4, 5, 6, 7, 8}};
    REQUIRE(image_write(&picture, test_path("a b.png"), &error), "%s", error.message);
    CHECK_STRING(bytes_of("BUFFER b FORMAT B8G8R8A8_UNORM FILE PNG \"a b.png\""),
                 "0302010407060508");

    test_file("numbers.txt", "1 2\r\n3\r\n");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE uint8 SIZE 4 FILE TEXT numbers.txt"), "01020300");
    CHECK_STRING(bytes_of("BUFFER b DATA_TYPE uint8 SIZE 2 FILE BINARY numbers.txt"),
                 "3120320d0a330d0a");
}

#define COMPUTE \
    "SHADER compute s GLSL\nEND\nBUFFER b DATA_TYPE int32 DATA 1 END\nPIPELINE compute p\nATTACH s\n"
#define GRAPHICS \
    "SHADER vertex v PASSTHROUGH\nBUFFER b FORMAT R8_UNORM\nPIPELINE graphics p\nATTACH v\n"

static void check_refusals(const char *const (*cases)[2], size_t count, enum status status)
{
    for (size_t i = 0; i < count; i++) {
        struct error error = {0};
        CHECK(!try_parse(cases[i][0], &error), "accepted: %s", cases[i][0]);
        CHECK_CONTAINS(error.message, arena_printf(test_arena(), "a scene.amber:%s", cases[i][1]));
        CHECK_EQUAL(error.status, status);
    }
}

TEST(a_mistake_gives_file_line_and_cause)
{
    static const char *const cases[][2] = {
        {"\nBUFER b", "3: expected a declaration or a command, not 'BUFER'"},
        {"SHADER compute s GLSL\nvoid main() {}\n", "2: this SHADER has no END"},
        {"SHADER pixel s GLSL", "2: expected vertex, fragment or compute, not 'pixel'"},
        {"SHADER compute s GLSL FILE absent.comp", "2: cannot read "},
        {"SHADER compute s SPIRV-HEX\n0x03 0x123\nEND", "4: SPIRV-HEX takes bytes"},
        {"BUFFER b DATA_TYPE vec5<float> SIZE 1 FILL 0", "2: 'vec5<float>' is not a type"},
        {"BUFFER b FORMAT R8G8B8A8", "2: 'R8G8B8A8' is not a format"},
        {"BUFFER b DATA_TYPE int32 DATA\n1\n2.5\nEND", "4: expected an integer, not '2.5'"},
        {"BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END", "2: vec2<float> has 2 values"},
        {"BUFFER b DATA_TYPE double SIZE 4000000000 FILL 1", "2: the buffers take more than"},
        {"BUFFER b FORMAT R8_UINT\n\nBUFFER b FORMAT R8_UINT",
         "4: buffer 'b' was already declared on line 2"},
        {"IMAGE i FORMAT R8_UINT DIM_2D WIDTH 2 HEIGHT 2 DATA 1 END", "2: 'i' has 4 elements"},
        {"IMAGE i FORMAT R8_UINT WIDTH 2 SIZE FILL 0",
         "2: expected DATA, FILL, SERIES_FROM or FILE"},
        {"STRUCT s\nfloat a OFFSET 4\nfloat b OFFSET 0\nEND\nBUFFER b DATA_TYPE s DATA END",
         "6: the members of 's' overlap"},
        {"SAMPLER s \\\n MAG_FILTER cubic", "3: expected nearest or linear, not 'cubic'"},
        {"DEVICE_FEATURE shaderFloat65", "2: Vulkan has no device feature 'shaderFloat65'"},
        {"PIPELINE graphics p\nEND", "3: pipeline 'p' has no vertex shader"},
        {COMPUTE, "5: this PIPELINE has no END"},
        {COMPUTE "BIND BUFFER c AS storage", "7: no buffer is named 'c'"},
        {COMPUTE "BIND BUFFER b AS storage BINDING 0", "7: expected DESCRIPTOR_SET, not 'BINDING'"},
        {COMPUTE "END\nRUN p 1 1", "8: expected an integer from 0 to 4294967295 before the end"},
        {COMPUTE "END\nCLEAR p", "8: 'p' is not a graphics pipeline"},
        {COMPUTE "END\nEXPECT b IDX 2 EQ 1", "8: IDX 2 is not a multiple of 4"},
        {GRAPHICS "BIND BUFFER b AS depth_stencil", "6: R8_UNORM is not a depth format"},
        {GRAPHICS "END\nRUN p DRAW_ARRAY AS POINT_LIST INDEXED", "7: this draw needs INDEX_DATA"},
    };
    check_refusals(cases, COUNT_OF(cases), STATUS_BAD_INPUT);
}

TEST(what_is_unsupported_is_refused_by_name)
{
    static const char *const cases[][2] = {
        {"SHADER geometry g GLSL", "2: the geometry stage is not supported"},
        {"SHADER tessellation_control t GLSL", "2: tessellation is not supported"},
        {"SHADER compute s OPENCL-C", "2: this shader format is not supported (OPENCL-C)"},
        {"PIPELINE ray_tracing p", "2: ray tracing is not supported"},
        {"BUFFER b FORMAT R8_UNORM SAMPLES 4", "2: multisampling is not supported"},
        {"DEVICE_EXTENSION VK_KHR_ray_query", "2: ray tracing is not supported (VK_KHR_ray_query)"},
        {GRAPHICS "BIND BUFFER b AS resolve", "6: multisampling is not supported"},
        {GRAPHICS "BLEND\nCOLOR_OP screen", "7: advanced blending is not supported"},
        {GRAPHICS "END\nRUN p DRAW_ARRAY AS PATCH_LIST", "7: tessellation is not supported"},
        {COMPUTE "SUBGROUP s\nREQUIRED_SIZE 32", "8: this subgroup size is not supported"},
    };
    check_refusals(cases, COUNT_OF(cases), STATUS_UNSUPPORTED);
}

TEST(a_descriptor_array_has_a_limit)
{
    struct error error = {0};
    struct text script = {.arena = test_arena()};
    text_append(&script, COMPUTE "BIND BUFFER_ARRAY");
    for (uint32_t i = 0; i <= 4096; i++)
        text_append(&script, " b");
    text_append(&script, " AS storage DESCRIPTOR_SET 0 BINDING 0\nEND");
    CU_ASSERT_PTR_NULL(try_parse(text_string(&script), &error));
    CHECK_CONTAINS(error.message, ":7: an array of over 4096 descriptors is not supported");
}

TEST(a_script_that_is_cut_short_anywhere_is_read_or_refused)
{
    static const char *const paths[] = {"tests/scene/scripts/descriptors.amber",
                                        "tests/scene/scripts/depth_stencil.amber",
                                        "shaders/ripples.amber"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct error error;
        const char *text = file_read_text(test_arena(), paths[i], &error);
        REQUIRE(text, "%s", error.message);
        for (const char *end = text; (end = strpbrk(end + 1, " \n"));) {
            struct arena arena = {0};
            if (!scene_parse(&arena, "cut.amber", arena_strndup(&arena, text, end - text), &error))
                CHECK_CONTAINS(error.message, "cut.amber:");
            arena_free(&arena);
        }
    }
}
