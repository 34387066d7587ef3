/* The variables, buffers and extensions that the rules of grammar.c mention. A name counts as
 * mentioned even within a longer word. */
#include "tools/fuzz/grammar.h"
#include "util/array.h"

#define EXTENSION(name) "#extension GL_" name " : require\n"
#define SUBGROUP(name) EXTENSION("KHR_shader_subgroup_" name)

#define QUARTERS "DATA_TYPE float SIZE 48 SERIES_FROM -4.0 INC_BY 0.25"
#define SCATTERED_WORDS "DATA_TYPE uint32 SIZE 2100 SERIES_FROM 12345 INC_BY 2040109"
#define WORD_EACH "DATA_TYPE uint32 SIZE 128 FILL 0"
#define FLOAT_EACH "DATA_TYPE float SIZE 128 FILL 0"

const struct fuzz_declaration fuzz_declarations[] = {
    {"subgroup", .directives = SUBGROUP("arithmetic") SUBGROUP("ballot") SUBGROUP("clustered")
                     SUBGROUP("quad") SUBGROUP("shuffle") SUBGROUP("vote")},
    {"subgroup", WIDE, .directives = EXTENSION("EXT_shader_subgroup_extended_types_int64")},
    {"f16vec2", .directives = EXTENSION("EXT_shader_explicit_arithmetic_types_float16")},
    {"Float2x16", .directives = EXTENSION("EXT_shader_explicit_arithmetic_types_float16")},
    {"_t(", .directives = EXTENSION("EXT_shader_explicit_arithmetic_types")},
    {"gl_Scope",
     .directives = "#pragma use_vulkan_memory_model\n" EXTENSION("KHR_memory_scope_semantics")},

    {"quarters", .block = "readonly buffer Quarters { float quarters[]; };", .buffer = QUARTERS},
    {"table", .block = "readonly buffer Table { uint table[]; };", .buffer = SCATTERED_WORDS},
    {"cells", .block = "buffer Cells { uint cells[]; };", .buffer = SCATTERED_WORDS},
    {"bytes", .block = "buffer Bytes { uint8_t bytes[]; };", .buffer = SCATTERED_WORDS},
    {"records", .global = "struct Record { uvec2 pair; uint list[6]; };\n",
     .block = "buffer Records { Record records[]; };", .buffer = SCATTERED_WORDS},
    {"matrices",
     .block = "readonly buffer Matrices {\nlayout(row_major) mat4 rows;\nmat4 columns;\n"
              "layout(row_major) mat2x3 narrow;\n} matrices;",
     .buffer = QUARTERS},
    {"counters", .block = "buffer Counters { uint counters[]; };", .buffer = SCATTERED_WORDS},
    {"mail", .block = "nonprivate buffer Mail { uint mail[]; };", .buffer = WORD_EACH},
    {"tickets", .block = "buffer Tickets { uint tickets[]; };", .buffer = WORD_EACH},
    {"totals", .block = "buffer Totals { uint totals[]; };", .buffer = WORD_EACH},
    {"hashes", .block = "buffer Hashes { uint hashes[]; };", .buffer = WORD_EACH},
    {"sums", .block = "buffer Sums { float sums[]; };", .buffer = FLOAT_EACH},
    {"roughs", .block = "buffer Roughs { float roughs[]; };", .buffer = FLOAT_EACH},
    {"tile", .global = "shared uint tile[256];\n"},
    {"search", .global = "uint search(uint bits, uint fallback) {\n"
                         "for (uint i = 0u; i < 3u; i++) {\n"
                         "if ((bits >> i & 1u) != 0u) {\nreturn i;\n}\n}\nreturn fallback;\n}\n"},
    {"settle", .global = "void settle(inout uint value, uint limit) {\n"
                         "if (value < limit) {\nreturn;\n}\nvalue -= limit;\n}\n"},

    {"self", COMPUTE, .first = "uint self = gl_GlobalInvocationID.x;\n"},
    {"self", FRAGMENT, .first = "uint self = uint(gl_FragCoord.x) + 8u * uint(gl_FragCoord.y);\n"},
    {"turn", .first = "uint turn = 1u;\n"},
    {"flag", .first = "bool flag = self % 3u == 0u;\n"},
    {"f0", .first = "float f0 = quarters[self % 32u];\n"},
    {"f1", .first = "float f1 = quarters[self * 7u & 31u];\n"},
    {"f2", .first = "float f2 = float(self & 7u) * 0.25 - 0.75;\n"},
    {"f3", .first = "float f3 = quarters[19];\n"},
    {"v0", .first = "vec4 v0 = vec4(self & 3u, 0.5, quarters[self / 4u], -2.0);\n"},
    {"u0", .first = "uint u0 = table[self * 16u];\n"},
    {"u1", .first = "uint u1 = self * 5u;\n"},
    {"u2", .first = "uint u2 = table[1500];\n"},
    {"u3", .first = "uint u3 = table[2] & 15u;\n"},
    {"few", .first = "uint few[4] = uint[](self, 1u, 2u, table[self]);\n"},
    /* Over 4 KiB. Each invocation uses few words, but between them they use all. */
    {"big", .first = "uint big[1120];\n"
                     "for (uint i = self % 32u; i < 1120u; i += 32u) {\nbig[i] = i;\n}\n"},

    /* The outputs. */
    {"hash", COMPUTE, .first = "uint hash = 1u;\n", .last = "hashes[self] = hash;\n"},
    {"sum", COMPUTE, .first = "float sum = 0.125;\n", .last = "sums[self] = sum;\n"},
    {"rough", COMPUTE, .first = "float rough = 1.0;\n", .last = "roughs[self] = rough;\n"},
    {"hash", FRAGMENT, .global = "layout(location = 0) out uint hash;\n", .first = "hash = 1u;\n",
     .buffer = "FORMAT R32_UINT", .attachment = "color LOCATION 0"},
    {"sum", FRAGMENT, .global = "layout(location = 1) out float sum;\n", .first = "sum = 0.125;\n",
     .buffer = "FORMAT R32_SFLOAT", .attachment = "color LOCATION 1"},
    {"rough", FRAGMENT, .global = "layout(location = 2) out float rough;\n",
     .first = "rough = 1.0;\n", .buffer = "FORMAT R32_SFLOAT", .attachment = "color LOCATION 2"},
};

const uint32_t fuzz_declaration_count = COUNT_OF(fuzz_declarations);
