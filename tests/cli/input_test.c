/* Files are taken for what they are, with the files that they include. */
#include "tests/cli/expect.h"
#include "util/array.h"

#define OUTPUT "layout(location = 0) out vec4 color;\n"

TEST(an_include_is_relative_to_the_including_file)
{
    expect_status(STATUS_OK, "mkdir -p src/lib");
    test_file("src/a.frag",
              "#version 450\n#include \"lib/a.h\" // first\n#include \"lib/b.h\"\n"
              "#if 0\n#include \"absent.h\"\n#endif\n/*\n#include \"absent.h\"\n*/\n" OUTPUT
              "void main() { color = vec4(VALUE); }\n");
    test_file("src/lib/a.h", "#ifndef A\n#define A\n#include \"b.h\"\n#endif\n");
    test_file("src/lib/b.h", "\xef\xbb\xbf#ifndef B\r\n#define B\r\n#include \"a.h\"\r\n"
                             "const float VALUE = 1234.0;\r\n#endif");
    test_file("b.h", "#error the current folder\n");
    expect_output(STATUS_OK, "gcnsim compile src/a.frag -S --dump-after read-spirv", "449a4000");

    test_file("src/a.amber", "#!amber\nSHADER compute s GLSL\n#version 450\n#include \"lib/b.h\"\n"
                             "void main() { VALUE; }\nEND\nPIPELINE compute p\nATTACH s\nEND\n"
                             "RUN p 1 1 1\n");
    expect_status(STATUS_OK, "gcnsim run src/a.amber");

    test_file("src/lib/k.cl", "#include \"b.h\"\nkernel void k() {}\n");
    test_file("src/lib/b.h", "\n");
    expect_status(STATUS_OK, "gcnsim dis src/lib/k.cl");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile src/a.frag", "src/a.frag:11: 'VALUE'");
    test_file("src/lib/b.h", "\nnonsense x;\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile src/a.frag", "src/lib/b.h:2: ");
    test_file("src/lib/b.h", "#include \"b.h\"\n#include \"b.h\"\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim compile src/a.frag", "include itself");
    expect_error(STATUS_BAD_INPUT, "rm src/lib/b.h; gcnsim compile src/a.frag", "src/lib/a.h:3: ");
}

TEST(text_is_never_machine_code)
{
    static const char *const names[] = {"a.glsl", "a.fs", "a.frag.glsl", "a.txt"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        test_file(names[i], "#version 450\n" OUTPUT "void main() { color = vec4(1); }\n");
        expect_output(STATUS_OK,
                      arena_printf(test_arena(), "gcnsim run %s --gpu fiji --size 2x2", names[i]),
                      "picture");
    }
    test_file("listing", "; caf\xe9\nstart: v_mov_b32 v7, 1\n");
    expect_output(STATUS_OK, "gcnsim dis listing --gpu fiji", "v7, 1");
    test_file("words.raw", "bf810000 bf810000 bf810000\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim dis words.raw --gpu fiji", "is text");
    expect_error(STATUS_BAD_INPUT, "iconv -t UTF-16 a.fs >wide; gcnsim run wide --gpu fiji",
                 "UTF-16");
    expect_error(STATUS_BAD_INPUT, "(seq 99; printf '\\b'; seq 9) >log; gcnsim dis log --gpu fiji",
                 "is text");
    test_file("printable.raw", "  !\n");
    expect_output(STATUS_OK, "gcnsim dis printable.raw --gpu fiji", "v_mul_f32");
}

TEST(a_mistyped_options_line_is_an_error)
{
    static const char *const slips[] = {
        "# gcnsim --gpu vega10", "# GCNSIM: --gpu vega10",  "# gcnsim : --gpu vega10",
        "# gcnsmi: -O0",         "## gcnsim: --gpu vega10", "SAMPLER s # gcnsim: --gpu vega10",
        "# gcnsim: --gpu",       "# gcn-sim; --fast",
    };

    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        test_file("a.amber", arena_printf(test_arena(), "#!amber\n%s\n", slips[i]));
        expect_error(STATUS_BAD_INPUT, "gcnsim run a.amber", "a.amber:2: ");
    }
    test_file("a.amber", "#!amber\n# gcnsim: -O0\n# gcnsim: --gpu vega10\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.amber", "already, on line 2");
    test_file("a.amber", "#!amber\n# gcnsim run a.amber --fast\n# gcnsim -- a simulator\n");
    expect_status(STATUS_OK, "gcnsim run a.amber");
}

TEST(a_png_texture_keeps_its_stored_values)
{
    test_file(
        "make.py",
        "import struct, zlib\n"
        "def chunk(body): return struct.pack('>I', len(body) - 4) + body + "
        "struct.pack('>I', zlib.crc32(body))\n"
        "def save(name, depth, kind, extra, row):\n"
        "    open(name, 'wb').write(b'\\x89PNG\\r\\n\\x1a\\n' + b''.join(map(chunk, [b'IHDR' + "
        "struct.pack('>IIBBBBB', 1, 1, depth, kind, 0, 0, 0), *extra, "
        "b'IDAT' + zlib.compress(bytes([0, *row])), b'IEND'])))\n"
        "linear = b'gAMA' + struct.pack('>I', 100000)\n"
        "save('grey.png', 8, 0, [linear], [60])\n"
        "save('deep.png', 16, 6, [], [10, 255, 20, 0, 30, 0, 40, 0])\n"
        "save('palette.png', 1, 3, [linear, b'PLTE\\1\\2\\3', b'tRNS\\4'], [0])\n");
    test_file("a.amber", "#!amber\n"
                         "BUFFER a FORMAT R8G8B8A8_UNORM FILE PNG grey.png\n"
                         "BUFFER b FORMAT R8G8B8A8_UNORM FILE PNG deep.png\n"
                         "BUFFER c FORMAT R8G8B8A8_UNORM FILE PNG palette.png\n"
                         "EXPECT a IDX 0 EQ 60 60 60 255\nEXPECT b IDX 0 EQ 10 20 30 40\n"
                         "EXPECT c IDX 0 EQ 1 2 3 4\n"
                         "EXPECT a IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0 TOLERANCE 2\n");
    const char *text = expect_status(STATUS_OK, "python3 make.py && gcnsim run a.amber");
    CHECK_CONTAINS(text, "4 of 4 hold");
    CHECK_CONTAINS(text, "warning: a.amber:8: this TOLERANCE admits every colour");
}

TEST(a_suggested_command_keeps_its_double_dash)
{
    test_file("-a.comp", "#version 450\nlayout(binding = 0) buffer B { int b; };\n"
                         "void main() { b = 1; }\n");
    test_file("-k.cl", "kernel void k(int n) {}\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim run -- -a.comp", "OUTFILE -- -a.comp");
    expect_output(STATUS_BAD_INPUT, "gcnsim run -- -k.cl", " -- -k.cl\n");
}

/* The metadata is in another order than the kernels, and each has a section of its own. */
TEST(each_of_many_kernels_and_buffers_is_found)
{
    test_file("make.py",
              "n = range(300)\ns = open('k.s', 'w')\na = open('b.amber', 'w')\n"
              "a.write('#!amber\\n')\n"
              "for i in n:\n"
              "    s.write(f'.section .text.k{i}\\n.p2align 8\\nk{i}: s_endpgm\\n.rodata\\n"
              ".p2align 6\\n.amdhsa_kernel k{i}\\n.amdhsa_next_free_vgpr 1\\n"
              ".amdhsa_next_free_sgpr 1\\n.end_amdhsa_kernel\\n')\n"
              "    a.write(f'BUFFER b{i} DATA_TYPE uint32 DATA {i} END\\n')\n"
              "s.write('.amdgpu_metadata\\namdhsa.kernels:\\n')\n"
              "for i in reversed(n):\n"
              "    s.write(f'  - .symbol: k{i}.kd\\n    .args: [{{.name: n{i}, .offset: 0, "
              ".size: 4, .value_kind: by_value}}]\\n')\n"
              "    a.write(f'EXPECT b{i} IDX 0 EQ {i}\\n')\n"
              "s.write('.end_amdgpu_metadata\\n')\n");
    expect_output(STATUS_OK, "python3 make.py && gcnsim run b.amber", "300 of 300 hold");
    expect_output(STATUS_BAD_INPUT, "gcnsim as k.s -o k.bin && gcnsim run k.bin --kernel k217",
                  "n217");
}
