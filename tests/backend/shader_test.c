/* Shaders that are run after every machine pass, on every generation, against the same in C. */
#include "tests/backend/machine.h"
#include "util/bits.h"
#include "util/half.h"

#define foreach_lane(i) for (uint32_t i = 0; i < WAVE_LANES; i++)

/* Text that is both GLSL and C. It gives `result` for lane `i`, reading the input with IN(n). */
#define IN(n) input_word(n)
#define TWIN_TEST(name, ...)                                                                       \
    static void name##_in_c(uint32_t *dst)                                                         \
    {                                                                                              \
        typedef uint32_t uint;                                                                     \
        foreach_lane (i) {                                                                         \
            uint result = 0;                                                                       \
            __VA_ARGS__                                                                            \
            dst[i] = result;                                                                       \
        }                                                                                          \
    }                                                                                              \
    TEST(name)                                                                                     \
    {                                                                                              \
        check_everywhere(&(struct shader_case){"#define IN(n) src[n]",                             \
                                               "uint result = 0;" #__VA_ARGS__ "dst[i] = result;", \
                                               .wanted = name##_in_c});                            \
    }

/* clang-format off */
TWIN_TEST(divergent_branches,
    uint x = IN(i);
    if (x % 3u == 0u) {
        if (IN(7) > 5u) result = IN(x >> 24); else result = 1u;
    } else if (i > 100u) {
        result = IN(i + 1u);
    } else {
        result = x ^ IN(i + 64u);
    }
    result += x;
)

TWIN_TEST(one_uniform_condition_in_two_blocks,
    bool rising = IN(2) > IN(1);
    if (rising) result = IN(i) + IN(IN(3) >> 24);
    if (rising) result ^= IN(i + 1u);
)

TWIN_TEST(breaks_and_continues,
    for (uint a = 0u; a < (IN(0) & 15u) + 6u; a++) {
        uint x = IN(i + a);
        if (x > 0xe0000000u) { result ^= IN(a); break; }
        if ((x & 16u) != 0u) {
            if ((x & 0x300u) == 0u) break;
            result += IN(a + 9u);
            if ((x & 0xc00u) == 0u) continue;
        } else {
            for (uint b = 0u; b < (x >> 29); b++) {
                if (IN(b) < 0x40000000u) continue;
                result = result * 3u + IN(b + i);
                if (result % 7u == 0u) break;
            }
        }
        result += a;
    }
)

TWIN_TEST(uniform_values_leave_a_divergent_loop,
    uint n = 0u, last = 0u;
    bool odd = false;
    for (;;) {
        last = IN(n);
        odd = !odd;
        if (n >= i % 5u) break;
        n++;
    }
    result = odd ? last : n;
)

TWIN_TEST(booleans_cross_joins,
    bool p = IN(i) > 0x80000000u, q = IN(3) > 9u;
    for (uint k = 0u; k < (IN(1) & 3u) + 2u; k++) {
        bool old = p;
        if ((IN(i + k) & 0x100u) != 0u) p = IN(i * 2u + k) < 0x60000000u && q;
        q = old != q;
    }
    result = (p ? 1u : 0u) + (q ? 2u : 0u);
)

TWIN_TEST(literals_and_scalars_share_the_constant_bus,
    uint s = IN(1), t = IN(2), x = IN(i);
    result = (x > 0x12345678u ? s : t) + (0x87654321u - x) * 0x1001u + (s < x ? 0x11111u : 0x22222u);
    result ^= (0xf0f0f0u >> (x & 7u)) + (s << (x & 15u)) + (x >> (t & 31u)) + (s > t ? 0x777u : 0x999u);
)

TWIN_TEST(rotations_and_scalar_selects,
    uint x = IN(i), s = IN(1), t = IN(2);
    bool both = s > t && (t & 8u) == 0u;
    result = (x << 7 | x >> 25) ^ (x << 3 | IN(i + 1u) >> 29) ^ (both ? s : 5u) * (both ? 9u : t);
)

TWIN_TEST(offsets_around_the_immediate,
    result = IN(i + 1023u) ^ IN(i + 1024u) * 3u ^ IN(i + 1040u) * 5u ^ IN(i + 2047u) * 7u;
    result += IN((i | 64u) - 4u) + IN((IN(0) | 0xfffffff0u) + 16u + i) + IN(2049);
)

TWIN_TEST(private_arrays,
    uint table[80];
    for (uint k = 0u; k < 80u; k++) table[k] = k * i;
    table[IN(i) % 80u] = 5u;
    result = table[IN(i + 1u) % 80u] + table[79];
)

TWIN_TEST(many_live_values_in_divergent_code,
    uint v[14];
    for (uint k = 0u; k < 14u; k++) v[k] = IN(i + k * 64u);
    for (uint round = 0u; round < i % 4u; round++) {
        if ((v[3] & 0x400u) != 0u) for (uint k = 0u; k < 14u; k++) v[k] += v[(k + 5u) % 14u];
        else for (uint k = 0u; k < 7u; k++) { uint t = v[k]; v[k] = v[13u - k]; v[13u - k] = t; }
    }
    for (uint k = 0u; k < 14u; k++) result = result * 31u + v[k];
)
/* clang-format on */

enum { CLUSTER = 8 };

static bool takes_part(uint32_t lane)
{
    return input_word(lane) >> 29 != 0;
}

static void subgroup_in_c(uint32_t *dst)
{
    foreach_lane (i) {
        uint32_t *out = &dst[8 * i];
        out[5] = 1;
        foreach_lane (j) {
            uint32_t x = input_word(j);
            if (!takes_part(j))
                continue;
            out[0] += x;
            out[1] += j <= i ? x : 0;
            out[2] = j < i ? MAX(out[2], x) : out[2];
            out[3] ^= j / CLUSTER == i / CLUSTER ? x : 0;
            out[4] += j < i;
            out[5] *= j <= i ? x | 1 : 1;
        }
        if (!takes_part(i))
            memset(out, 0, 6 * sizeof *out);
        out[6] = input_word(i ^ 1) - input_word(i) + input_word(37);
    }
}

/* Inactive lanes hold a value across the whole-wave code, which must not touch it. */
TEST(subgroup_operations_with_some_lanes_off)
{
    check_everywhere(&(struct shader_case){
        "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
        "#extension GL_KHR_shader_subgroup_clustered : require\n"
        "#extension GL_KHR_shader_subgroup_ballot : require\n"
        "#extension GL_KHR_shader_subgroup_quad : require",
        "uint x = src[i], kept = subgroupQuadSwapHorizontal(x) - x + subgroupBroadcast(x, 37);"
        "if (x >> 29 != 0) {"
        "    dst[8 * i] = subgroupAdd(x);"
        "    dst[8 * i + 1] = subgroupInclusiveAdd(x);"
        "    dst[8 * i + 2] = subgroupExclusiveMax(x);"
        "    dst[8 * i + 3] = subgroupClusteredXor(x, 8);"
        "    dst[8 * i + 4] = subgroupBallotExclusiveBitCount(subgroupBallot(true));"
        "    dst[8 * i + 5] = subgroupInclusiveMul(x | 1);"
        "}"
        "dst[8 * i + 6] = kept;",
        .wanted = subgroup_in_c});
}

static void shuffle_in_c(uint32_t *dst)
{
    foreach_lane (i)
        dst[i] = input_word(input_word(i) >> 26) * 3;
}

/* The source dies at the shuffle, so its register is free for the result. */
TEST(shuffles_read_any_lane)
{
    check_everywhere(&(struct shader_case){"#extension GL_KHR_shader_subgroup_shuffle : require",
                                           "dst[i] = subgroupShuffle(src[i] * 3, src[i] >> 26);",
                                           .wanted = shuffle_in_c});
}

enum { GROUP = 128 };

static void exchange_in_c(uint32_t *dst)
{
    for (uint32_t i = 0; i < GROUP; i++) {
        dst[i] = input_word(GROUP - 1 - i) + (GROUP - 1 - i);
        dst[GROUP] = MAX(dst[GROUP], input_word(i));
        dst[GROUP + 1] += input_word(i);
        dst[2 * GROUP + i] = i;
    }
}

TEST(barriers_and_atomics_across_waves)
{
    check_everywhere(&(struct shader_case){
        "shared uvec2 cells[128]; shared uint largest;",
        "cells[i] = uvec2(src[i], i); if (i == 0) largest = 0; barrier();"
        "atomicMax(largest, src[i]); atomicAdd(dst[129], src[i]); barrier();"
        "dst[i] = cells[127 - i].x + cells[127 - i].y; if (i == 70) dst[128] = largest;"
        "atomicCompSwap(dst[256 + i], atomicCompSwap(dst[256 + i], 1, 99), i);",
        GROUP, exchange_in_c});
}

static void window_in_c(uint32_t *dst)
{
    foreach_lane (i)
        for (uint32_t k = 0; k < 4; k++)
            dst[i] += input_word(i + k) * (2 * k + 1) + input_word(2 * i + k);
}

/* Before gfx9, an LDS address is rounded down to the size of each half of the access. */
TEST(four_dwords_of_lds_at_any_alignment)
{
    check_everywhere(&(struct shader_case){
        "shared uint s[5 * 64];",
        "uint at = 5 * i; for (uint k = 0; k < 5; k++) s[at + k] = src[at + k]; barrier();"
        "for (uint k = 0; k < 4; k++) dst[i] += s[i + k] * (2 * k + 1);"
        "dst[i] += s[2 * i] + s[2 * i + 1] + s[2 * i + 2] + s[2 * i + 3];",
        .wanted = window_in_c});
}

static void doubles_in_c(uint32_t *dst)
{
    foreach_lane (i) {
        double x = input_word(i), y = -(double)(int32_t)input_word(5);
        uint64_t bits = f64_bits((y < 0 ? -y : y) * 0.25 - x);
        memcpy(&dst[2 * i], &bits, sizeof bits);
    }
}

TEST(doubles_with_modifiers)
{
    check_everywhere(&(struct shader_case){
        NULL,
        "double x = src[i], y = -double(int(src[5]));"
        "uvec2 bits = unpackDouble2x32(abs(y) * 0.25 - x); dst[2 * i] = bits.x; dst[2 * i + 1] = bits.y;",
        .wanted = doubles_in_c});
}

static double to_half(double value)
{
    return half_to_float(half_from_double(value, ROUND_NEAREST_EVEN));
}

static void halves_in_c(uint32_t *dst)
{
    foreach_lane (i) {
        uint32_t word = input_word(i) & 0xbfffbfff;
        double a = half_to_float((uint16_t)word), b = half_to_float((uint16_t)(word >> 16));
        dst[i] = f32_bits((float)to_half(to_half(-a * (b < 0 ? -b : b)) - to_half(b + 1.25)));
    }
}

TEST(halves_round_at_each_step)
{
    check_everywhere(&(struct shader_case){
        "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require",
        "f16vec2 h = unpackFloat2x16(src[i] & 0xbfffbfffu);"
        "precise float16_t r = -h.x * abs(h.y) - (h.y + 1.25hf); dst[i] = floatBitsToUint(float(r));",
        .wanted = halves_in_c});
}

/* Five bits of each significand, so that a float holds each step exactly. */
static void half_fma_in_c(uint32_t *dst)
{
    foreach_lane (i) {
        uint32_t word = (input_word(i) & 0x87c087c0) | 0x38003800;
        double a = half_to_float((uint16_t)word), b = half_to_float((uint16_t)(word >> 16));
        dst[i] = f32_bits((float)to_half(to_half(a * b + 0.5) * 1.25 + b));
    }
}

TEST(halves_multiply_and_add_in_one_step)
{
    check_everywhere(&(struct shader_case){
        "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require",
        "f16vec2 h = unpackFloat2x16(src[i] & 0x87c087c0u | 0x38003800u);"
        "dst[i] = floatBitsToUint(float(fma(fma(h.x, h.y, 0.5hf), 1.25hf, h.y)));",
        .wanted = half_fma_in_c});
}

static void pointers_in_c(uint32_t *dst)
{
    foreach_lane (i)
        dst[i] = input_word(i + 1) ^ input_word(i + 2000) ^ input_word(3);
    dst[WAVE_LANES] = WAVE_LANES;
}

static void constant_tables_in_c(uint32_t *dst)
{
    static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17};
    static const uint64_t wide[] = {1, UINT64_C(5) << 32, 3, UINT64_MAX, UINT64_C(9) << 32};
    foreach_lane (i)
        dst[i] = primes[i % 7] + 100 * primes[IN(0) % 7] + (uint32_t)(wide[i % 5] >> 32);
}

TEST(constant_tables_need_no_scratch)
{
    const struct shader_case shader = {
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "const uint primes[] = {2, 3, 5, 7, 11, 13, 17};\n"
        "const uint64_t wide[] = {1ul, 5ul << 32, 3ul, ~0ul, 9ul << 32};",
        "dst[i] = primes[i % 7] + 100 * primes[src[0] % 7] + uint(wide[i % 5] >> 32);",
        .wanted = constant_tables_in_c};
    const struct compile_options options = test_options("fiji");
    const struct program *program = compile_case(&shader, &options, NULL);
    CHECK_EQUAL(program->kernels.items->scratch_bytes, 0);
    CHECK_EQUAL(array_last(&program->sections)->size, 7 * 4 + 5 * 8);
    check_everywhere(&shader);
}

TEST(global_addresses)
{
    check_everywhere(&(struct shader_case){
        "#extension GL_EXT_buffer_reference_uvec2 : require\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };\n"
        "layout(push_constant) uniform Addresses { Words from, to; };",
        "to.at[i] = from.at[i + 1] ^ from.at[i + 2000] ^ from.at[3]; atomicAdd(to.at[64], 1);",
        .wanted = pointers_in_c});
}

enum { SCALARS = 150 };

static void scalars_in_c(uint32_t *dst)
{
    foreach_lane (i)
        for (uint32_t round = 0; round < i % 3; round++)
            for (uint32_t k = 0; k < SCALARS; k++)
                dst[i] = dst[i] * 3 + (uint32_t)((uint64_t)input_word(k) * input_word(k) >> 32);
}

TEST(sgprs_spill_in_divergent_code)
{
    struct text body = {.arena = test_arena()};
    for (uint32_t k = 0; k < SCALARS; k++)
        text_printf(&body, "uint s%u = subgroupBroadcastFirst(src[%u + i]);", k, k);
    text_append(&body, "uint sum = 0, high, low; for (uint round = 0; round < i % 3; round++) {");
    for (uint32_t k = 0; k < SCALARS; k++)
        text_printf(&body, "umulExtended(s%1$u, s%1$u, high, low); sum = sum * 3 + high;", k);
    text_append(&body, "} dst[i] = sum;");
    struct shader_case shader = {"#extension GL_KHR_shader_subgroup_ballot : require",
                                 text_string(&body), .wanted = scalars_in_c};
    struct compile_options options = test_options("tahiti");
    options.unoptimized = true; /* keeps the products, which read an SGPR twice, in the loop */
    CHECK(check_every_stage(&shader, options).spills > 0, "nothing was spilled");
}

enum { KEPT = 16 };

static void frame_in_c(uint32_t *dst)
{
    foreach_lane (i)
        for (uint32_t k = 0; k < KEPT; k++)
            dst[i] = dst[i] * 5 + input_word(i + 64 * k) + (k + 2 * i) * 7;
}

TEST(spills_above_four_kilobytes_of_scratch)
{
    struct shader_case shader = {
        NULL,
        "uint frame[1100], kept[16], sum = 0;"
        "for (uint k = 0; k < 160 + src[0] % 2; k++) frame[k] = k * 7;"
        "for (uint k = 0; k < 16; k++) kept[k] = src[i + 64 * k];"
        "dst[i] = 1;"
        "for (uint k = 0; k < 16; k++) sum = sum * 5 + kept[k] + frame[k + 2 * i];"
        "dst[i] = sum;",
        .wanted = frame_in_c};
    for (uint32_t chip = 0; chip < CHIP_COUNT; chip++) {
        struct compile_options options = test_options(test_chips[chip]);
        options.max_vgprs = 8;
        struct compile_stats stats;
        struct outcome outcome = run_program(compile_case(&shader, &options, &stats));
        CHECK(stats.spills && outcome.clean && gives_wanted(&shader, &outcome), "%s",
              test_chips[chip]);
        options.injected_bug = "spill-offset";
        outcome = run_program(compile_case(&shader, &options, NULL));
        CHECK(!gives_wanted(&shader, &outcome), "%s survives the bug", test_chips[chip]);
    }
}

enum { STEPS = 9000 };

static void long_loop_in_c(uint32_t *dst)
{
    foreach_lane (i)
        for (uint32_t round = 0; round < i % 3; round++)
            for (uint32_t k = 0; k < STEPS; k++)
                dst[i] = (dst[i] ^ (k + 1000)) + (k + 77777);
}

TEST(branches_reach_past_sixteen_bits)
{
    struct text body = {.arena = test_arena()};
    text_append(&body, "uint x = 0; for (uint round = 0; round < i % 3; round++) {");
    for (uint32_t k = 0; k < STEPS; k++)
        text_printf(&body, "x = (x ^ %uu) + %uu;\n", k + 1000, k + 77777);
    text_append(&body, "} dst[i] = x;");
    struct shader_case shader = {NULL, text_string(&body), .wanted = long_loop_in_c};
    struct compile_options options = test_options("fiji");
    options.validate = false;
    const struct program *program = compile_case(&shader, &options, NULL);
    struct outcome outcome = run_program(program);
    CHECK(program->image_size > 4 * (INT16_MAX + 1), "the loop is too short");
    CHECK(outcome.clean && gives_wanted(&shader, &outcome), "wrong result");
}

TEST(a_far_spill_slot_survives_a_second_round)
{
    const struct test_output output =
        test_shell("gcnsim diff tests/backend/far_spills.amber --save '%s'", test_path("."));

    CHECK(output.status == STATUS_OK, "%s", output.text);
}
