/* OpenGL's GLSL, HLSL, newer SPIR-V, and the options that go with source. */
#include "tests/cli/picture.h"

#define VULKAN "#version 450\nlayout(location = 0) out vec4 c;\n"

static const char *color_of(const char *name, const char *text, const char *options)
{
    test_file(name, text);
    return pixels_of(arena_printf(test_arena(), "%s --size 1x1 %s", name, options));
}

TEST(macros_and_folders_come_from_options)
{
    expect_status(STATUS_OK, "mkdir lib");
    test_file("lib/k.h", "#pragma once\n#include <k.h>\nconst float BLUE = 0.6;\n");
    CHECK_STRING(
        color_of(
            "a.frag",
            VULKAN
            "#include <k.h>\n#include \"lib/k.h\"\nvoid main() { c = vec4(A, B(2.0), BLUE, 1); }",
            "-DA=0 -DA -D 'B(x)=x * 0.1' -I lib"),
        "ff3399");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag -DA -Ilib", "a.frag:5: 'B'");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag -D 1x", "NAME=VALUE");
    CHECK_STRING(
        color_of("both.glsl",
                 "#ifdef VERTEX\nvoid main() { gl_Position = gl_Vertex; }\n"
                 "#elif defined FRAGMENT\nvoid main() { gl_FragColor = vec4(1); }\n#endif\n",
                 "-DFRAGMENT"),
        "ffffff");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile both.glsl -DVERTEX --stage fragment",
                 "gl_Position");
}

TEST(specialisation_constants_are_set_by_id_or_name)
{
    CHECK_STRING(
        color_of(
            "a.frag",
            VULKAN
            "layout(constant_id = 3) const float R = 0.0;\n"
            "layout(constant_id = 4) const int G = 0; layout(constant_id = 5) const bool B = false;\n"
            "void main() { c = vec4(R, float(G) / -5.0, B, 1); }",
            "--spec 3=1 --spec G=-1 --spec B=true"),
        "ff33ff");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag --spec 9=1", "no such specialisation");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag --spec G=1.5", "G=1.5");
}

TEST(every_version_of_opengls_glsl_is_taken)
{
    static const char *const versions[] = {
        "100",    "110",    "120",      "130", "140", "150 compatibility",
        "300 es", "320 es", "330 core", "420", "460"};

    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *text = arena_printf(
            test_arena(),
            "// A licence.\n#version %s\n#ifdef GL_ES\nprecision mediump float;\n#define ES 1.0\n#else\n"
            "#define ES 0.0\n#endif\n#if __VERSION__ < 130\n#define c gl_FragColor\n#else\nout vec4 c;\n#endif\n"
            "uniform float gain;\nvoid main() { c = vec4(gain, ES, float(__VERSION__ == %.3s), 1.0); }",
            versions[i], versions[i]);
        CHECK_STRING(color_of("a.fs", text, "--uniform gain=0.2"),
                     !i || strstr(versions[i], "es") ? "33ffff" : "3300ff");
    }
    test_file("a.frag",
              "#version 330\nuniform float gain;\nout vec4 c;\nvoid main() { c = oops; }");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.frag", "a.frag:4: 'oops'");
}

TEST(plain_uniforms_are_set_by_name)
{
    const char *const text =
        "struct Light { vec3 color; bool on; }; uniform Light lights[2];\n"
        "uniform mat2 m; uniform float time, sample = 0.2; uniform int n;\n"
        "void main() { gl_FragColor = vec4(lights[n].on ? lights[n].color.z : m[0][1], time, sample, 1); }";

    CHECK_STRING(color_of("a.frag", text, "--time 0.4 --uniform m=0,0.6,0,0"), "996633");
    CHECK_STRING(color_of("a.frag", text,
                          "--uniform n=1 --uniform 'lights[1]=0,0,0.8,true' "
                          "--uniform sample=1 --uniform time=0.2"),
                 "cc33ff");
    expect_output(STATUS_OK, "gcnsim run a.frag --size 1x1 --uniform n=0", "zero: lights, m\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --size 1x1 --uniform light=1", "no such");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --uniform m=1,2", "more values");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.frag --uniform n=1,2", "too many");
    expect_output(STATUS_OK, "gcnsim diff a.frag --size 4x4 --uniform n=1", "no difference");
}

TEST(opengls_y_runs_upwards_in_a_frame)
{
    static const char *const upright[] = {
        "uniform sampler2D t; varying vec2 uv; void main() { gl_FragColor = texture2D(t, uv); }",
        "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, gl_TexCoord[0].st); }",
        "#version 450\nlayout(binding = 0) uniform sampler2DRect t; layout(location = 0) out vec4 c;\n"
        "void main() { c = texture(t, gl_FragCoord.xy); }",
        "#version 330\nstruct M { float k; sampler2D t; }; uniform M m; uniform vec2 u_resolution; out vec4 c;\n"
        "vec4 look(M a) { return texture(a.t, gl_FragCoord.xy / u_resolution) + a.k; }\n"
        "void main() { c = look(m); }",
        VULKAN "layout(input_attachment_index = 0, binding = 2) uniform subpassInput g;\n"
               "void main() { c = subpassLoad(g); }",
    };

    write_quarters("q.png");
    for (size_t i = 0; i < COUNT_OF(upright); i++) {
        test_file("a.frag", upright[i]);
        CHECK_STRING(pixels_of("a.frag --size 2x2 --channel 0=q.png"), QUARTERS);
    }
    test_file("a.frag", "varying vec2 uv; void main() { gl_FragColor = "
                        "vec4(floor(gl_FragCoord.y), step(0.5, uv.y), 2.0 * dFdy(uv.y), 1); }");
    CHECK_STRING(pixels_of("a.frag --size 1x2"), "ffffff 0000ff");
    expect_status(STATUS_OK, "gcnsim compile a.frag -o a.bin");
    CHECK_STRING(pixels_of("a.bin --size 1x2"), "ffffff 0000ff");
}

/* The rectangle is at z = -0.5, which Vulkan would clip, and so at depth 0.25. */
TEST(opengls_stages_are_linked_by_name)
{
    test_file(
        "a.amber",
        "#!amber\n# gcnsim: -D Z=-0.5 --uniform red=0.2 --uniform blue=0\n"
        "SHADER vertex v GLSL\n#version 120\nuniform float red; varying float a, b;\n"
        "void main() { a = red; b = 0.4; gl_FrontColor = vec4(3); gl_TexCoord[1] = vec4(0.2);\n"
        "gl_Position = ftransform(); gl_Position.z = Z; }\nEND\n"
        "SHADER fragment f GLSL\n#version 120\nuniform float blue; varying float b, a;\n"
        "void main() { gl_FragColor = vec4(a, b + gl_TexCoord[1].x, blue * gl_Color.x * gl_FragCoord.z, 1); }\nEND\n"
        "BUFFER frame FORMAT B8G8R8A8_UNORM\n"
        "PIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 1 1\n"
        "BIND BUFFER frame AS color LOCATION 0\nEND\nRUN p DRAW_RECT POS 0 0 SIZE 1 1\n");
    CHECK_STRING(pixels_of("a.amber --uniform blue=3.2"), "3399cc");
}

TEST(hlsl_is_known_by_its_name_or_its_contents)
{
    const char *const text =
        "Texture2D t : register(t0); SamplerState s : register(s0);\n"
        "cbuffer C : register(b0) { float4 bias; };\n"
        "float4 VSMain(float4 p : POSITION) : SV_Position { return p; }\n"
        "float4 PSMain(float2 uv : TEXCOORD0) : SV_Target { return t.Sample(s, uv) * K + bias; }\n";

    write_quarters("q.png");
    test_file("a.hlsl", text);
    test_file("a.frag", text);
    CHECK_STRING(pixels_of("a.hlsl --size 2x2 --channel t=q.png -DK"), QUARTERS);
    CHECK_STRING(pixels_of("a.frag --size 2x2 --channel 0=q.png -DK"), QUARTERS);
    expect_output(STATUS_OK, "gcnsim compile a.hlsl --kernel VSMain -DK -S", "pos0");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.hlsl --kernel Other -DK", "no Other()");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile a.hlsl", "a.hlsl:4: 'K'");

    test_file(
        "b.hlsl",
        "StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> b : register(u0);\n"
        "[numthreads(1, 1, 1)] void main() { b[0] = a[0] + 1; }\n");
    expect_status(STATUS_OK,
                  "printf AAAA >in; gcnsim run b.hlsl --grid 1 --arg in=in --arg out=out:4");
    CHECK_STRING(words_of("out"), "41414142");
}

TEST(what_has_no_meaning_never_refuses_a_module)
{
    const char *const module =
        "OpCapability Shader\n%s\nOpExtension \"SPV_KHR_non_semantic_info\"\nOpExtension \"SPV_XYZ_future\"\n"
        "%%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %%main \"main\"\nOpExecutionMode %%main OriginUpperLeft\n%s\n"
        "%%void = OpTypeVoid\n%s\n%%fn = OpTypeFunction %%void\n"
        "%%main = OpFunction %%void None %%fn\n%%l = OpLabel\nOpReturn\nOpFunctionEnd\n";
    static const char *const parts[][3] = {
        {"", "OpSource Slang 1", ""},
        {"", "!0x30003 !99 !1", ""},                     /* OpSource */
        {"", "", "!0x5000c %void %info %set !999"},      /* OpExtInst */
        {"", "", "!0x61151 %void %info %set !35 %main"}, /* OpExtInstWithForwardRefsKHR */
    };

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        test_file("a.spvasm",
                  arena_printf(test_arena(), module, parts[i][0], parts[i][1], parts[i][2]));
        expect_status(STATUS_OK, "gcnsim compile a.spvasm -S");
    }
    test_file("a.spvasm", arena_printf(test_arena(), module, "OpCapability !9999", "", ""));
    expect_error(STATUS_UNSUPPORTED, "gcnsim compile a.spvasm", "capability 9999");
}

TEST(a_mixed_dot_product_sums_in_floats)
{
    CHECK_STRING(
        color_of(
            "a.frag",
            VULKAN
            "#extension GL_EXT_spirv_intrinsics : require\n"
            "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
            "spirv_instruction(capabilities = [6912], id = 6916) float dot2(f16vec2 a, f16vec2 b, float sum);\n"
            "void main() { c = vec4(dot2(f16vec2(300, 7), f16vec2(400, 3), -120004.0) / 255.0); }",
            ""),
        "111111");
}

/* The shader reads the last three bytes, and one more. */
TEST(narrow_elements_at_a_buffers_end_are_in_range)
{
    test_file(
        "a.comp",
        "#version 450\n#extension GL_EXT_shader_8bit_storage : require\n"
        "layout(binding = 0) buffer A { uint8_t a[]; }; layout(binding = 1) buffer B { uint b[]; };\n"
        "void main() { uint i = 4u * gl_WorkGroupID.x + 4u;\n"
        "uvec4 v = uvec4(uint(a[i]), uint(a[i + 1u]), uint(a[i + 2u]), uint(a[i + 3u]));\n"
        "b[0] = v.x | v.y << 8 | v.z << 16 | v.w << 24; b[1] = a.length(); }\n");
    expect_status(STATUS_OK,
                  "printf ....ABC >in; gcnsim run a.comp --grid 1 --arg in=in --arg out=out:8");
    CHECK_STRING(words_of("out"), "434241 7");
}
