/* GLSL's built-in functions and kinds of memory, at every stage, against C and its library. */
#include <math.h>

#include "tests/compiler/harness.h"
#include "util/half.h"

#define foreach_lane(i) for (uint32_t i = 0; i < WAVE_LANES; i++)

static const char all_extensions[] =
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_int64 : require\n"
    "#extension GL_EXT_buffer_reference2 : require\n"
    "#extension GL_EXT_scalar_block_layout : require\n"
    "#extension GL_EXT_shader_atomic_float : require\n"
    "#extension GL_EXT_null_initializer : require\n"
    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
    "#extension GL_KHR_shader_subgroup_ballot : require\n"
    "#extension GL_KHR_shader_subgroup_clustered : require\n"
    "#extension GL_KHR_shader_subgroup_quad : require\n"
    "#extension GL_KHR_shader_subgroup_shuffle : require\n"
    "#extension GL_KHR_shader_subgroup_vote : require\n";

/* Lane i has the random word `x`, and the floats `u` in (-1, 1) and `p` in (0, 8). */
struct lane {
    uint32_t i, x;
    double u, p;
    const uint32_t *src;
};

static struct lane lane_of(const struct shader_test *test, uint32_t i)
{
    const uint32_t *src = test->buffers.input;
    return (struct lane){i, src[i], f32_from_bits(src[64 + i]), f32_from_bits(src[128 + i]), src};
}

static struct shader_test *begin(const char *globals, const char *body)
{
    struct shader_test *test = arena_new(test_arena(), struct shader_test);
    struct random random = {1};
    foreach_lane (i) {
        test->buffers.input[i] = (uint32_t)harness_awkward_value(&random, 32);
        test->buffers.input[64 + i] =
            f32_bits(((float)random_below(&random, 1998) - 998.5f) / 1000);
        test->buffers.input[128 + i] = f32_bits((float)(random_below(&random, 799) + 1) / 100.5f);
    }
    test->extensions = all_extensions;
    test->source =
        arena_printf(test_arena(),
                     "layout(local_size_x = 64) in;\n%s\n"
                     "void main() { uint i = gl_LocalInvocationIndex, x = src[i], n = i;\n"
                     "float u = uintBitsToFloat(src[64 + i]), p = uintBitsToFloat(src[128 + i]);\n"
                     "#define WORD(e) dst[n] = uint(e); n += 64;\n"
                     "#define REAL(e) WORD(floatBitsToUint(float(e)))\n%s\n}\n",
                     globals, body);
    return test;
}

/* What the shader's WORD or REAL statements give for one lane, in their order. */
static void expect(struct shader_test *test, uint32_t lane, const double *values, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        test->buffers.output[n * WAVE_LANES + lane] =
            test->tolerance ? f32_bits((float)values[n]) : (uint32_t)(int64_t)values[n];
}

#define EXPECT(test, lane, ...) \
    expect(test, lane, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

TEST(transcendentals)
{
    struct shader_test *test = begin(
        "",
        "REAL(sin(p)) REAL(cos(p * u)) REAL(tan(u)) REAL(asin(u)) REAL(acos(u))"
        "REAL(atan(p * u)) REAL(atan(u, p - 4)) REAL(sinh(p * u)) REAL(cosh(p)) REAL(tanh(p * u * 9))"
        "REAL(asinh(p * u)) REAL(acosh(p + 1)) REAL(atanh(u)) REAL(pow(p, u)) REAL(exp(p)) REAL(log(p))");
    test->tolerance = 1e-5;
    foreach_lane (i) {
        double u = lane_of(test, i).u, p = lane_of(test, i).p;
        EXPECT(test, i, sin(p), cos(p * u), tan(u), asin(u), acos(u), atan(p * u), atan2(u, p - 4),
               sinh(p * u), cosh(p), tanh(p * u * 9), asinh(p * u), acosh(p + 1), atanh(u),
               pow(p, u), exp(p), log(p));
    }
    harness_check_stages(test);
}

TEST(common_functions)
{
    struct shader_test *test = begin(
        "",
        "float whole; int e; vec3 v = vec3(u, p, 1), w = normalize(vec3(1, 2, -2));"
        "REAL(mod(p * u, 1.5)) REAL(sign(u)) REAL(mix(2, p, u)) REAL(smoothstep(1, 5, p))"
        "REAL(step(0.25, u)) REAL(modf(p * u, whole)) REAL(whole) REAL(frexp(p, e)) REAL(ldexp(u, e))"
        "REAL(distance(v, w)) REAL(cross(v, w).y) REAL(reflect(v, w).z) REAL(pow(u, 3))"
        "REAL(sqrt(double(p)) / double(u)) REAL(float16_t(p) * float16_t(u))"
        "mat3 m = mat3(2, u, 0, 1, 3, u, 0, 1, p + 2); REAL((inverse(m) * (v * transpose(m))).y)");
    test->tolerance = 1e-5;
    foreach_lane (i) {
        double u = lane_of(test, i).u, p = lane_of(test, i).p, t = CLAMP((p - 1) / 4, 0, 1);
        int e;
        double mantissa = frexp(p, &e), dot = (u + 2 * p - 2) / 3;
        double half = (double)half_to_float(half_from_double(p, ROUND_NEAREST_EVEN)) *
                      half_to_float(half_from_double(u, ROUND_NEAREST_EVEN));
        EXPECT(test, i, p * u - 1.5 * floor(p * u / 1.5), u < 0 ? -1 : 1, 2 + (p - 2) * u,
               t * t * (3 - 2 * t), u >= 0.25, p * u - trunc(p * u), trunc(p * u), mantissa,
               ldexp(u, e), sqrt(u * u + p * p + 2 - 2 * dot), (1 + 2 * u) / 3, 1 + 4 * dot / 3,
               u * u * u, sqrt(p) / u, half_to_float(half_from_double(half, ROUND_NEAREST_EVEN)),
               p);
    }
    harness_check_stages(test);
}

TEST(integers)
{
    struct shader_test *test = begin(
        "",
        "uint y = src[63 - i] | 1u, carry, high, low; int s = int(x);"
        "WORD(x / y) WORD(x % 10u) WORD(s / 7) WORD(findMSB(x)) WORD(findMSB(s)) WORD(findLSB(x))"
        "WORD(bitfieldExtract(x, 0, int(i) / 2 + 1)) WORD(bitfieldInsert(x, y, int(i) / 4, 9))"
        "uaddCarry(x, y, carry); WORD(carry) umulExtended(x, y, high, low); WORD(high)"
        "WORD(int8_t(x) / int8_t(3)) WORD(uint16_t(x) >> (i & 15u)) WORD((uint64_t(x) * y + i) % (y * 3ul))"
        "WORD(packSnorm2x16(vec2(0, u * 2)) >> 16) WORD(packUnorm4x8(unpackUnorm4x8(x).wzyx))");
    foreach_lane (i) {
        struct lane l = lane_of(test, i);
        uint32_t x = l.x, y = l.src[63 - i] | 1, size = (int32_t)x < 0 ? ~x : x,
                 field = 0x1ffu << i / 4;
        EXPECT(test, i, (uint32_t)(x / y), x % 10, (int32_t)((int32_t)x / 7),
               x ? highest_bit(x) : -1.0, size ? highest_bit(size) : -1.0, x ? lowest_bit(x) : -1.0,
               x & low_mask(i / 2 + 1), (x & ~field) | (y << i / 4 & field), x + y < x,
               (uint64_t)x * y >> 32, (int32_t)((int8_t)x / 3), (uint16_t)x >> i % 16,
               (uint32_t)(((uint64_t)x * y + i) % (y * UINT64_C(3))),
               (uint16_t)(int32_t)nearbyintf(CLAMP((float)l.u * 2, -1, 1) * 32767),
               __builtin_bswap32(x));
    }
    harness_check_stages(test);
}

TEST(subgroups)
{
    struct shader_test *test = begin(
        "",
        "WORD(subgroupShuffle(x, i * 7u % 64u)) WORD(subgroupQuadSwapVertical(x))"
        "WORD(subgroupClusteredXor(x, 2)) WORD(subgroupBroadcast(x, 9))"
        "if (i % 3u != 0u) { WORD(subgroupElect()) WORD(subgroupExclusiveAdd(x))"
        "WORD(subgroupInclusiveMax(uint64_t(x) << 8) >> 16) WORD(subgroupAll(i > 0u))"
        "WORD(subgroupBallotInclusiveBitCount(subgroupBallot(true))) WORD(subgroupAllEqual(i)) }");
    uint32_t sum = 0, largest = 0, count = 0;
    foreach_lane (i) {
        const uint32_t *src = test->buffers.input;
        EXPECT(test, i, src[i * 7 % 64], src[i ^ 2], src[i] ^ src[i ^ 1], src[9]);
        if (i % 3 == 0)
            continue;
        largest = MAX(largest, src[i]);
        EXPECT(test, 4 * WAVE_LANES + i, i == 1, sum, largest >> 8, true, ++count, false);
        sum += src[i];
    }
    harness_check_stages(test);
}

TEST(memory)
{
    struct shader_test *test = begin(
        "layout(push_constant, scalar) uniform P { uint8_t bytes[16]; layout(row_major) mat2x3 m; };\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };\n"
        "layout(constant_id = 3) const uint size = 5; const uint twice = size * 2;\n"
        "shared struct { bool odd; u16vec2 halves; } cells[64]; shared uint total = {}; shared float real = {};",
        "cells[i].odd = (x & 1u) != 0u; cells[i].halves = unpack16(x);"
        "atomicAdd(total, i); atomicAdd(real, 0.5); barrier();"
        "WORD(cells[63 - i].odd) WORD(cells[i ^ 1u].halves.y) WORD(total) WORD(real)"
        "WORD(bytes[i % 16u]) REAL(m[i & 1u][i % 3u]) WORD(dst.length()) WORD((Word(0x12300000100ul + 4 * i) - int(2 * i)).value)"
        "uint big[twice]; for (uint k = 0u; k < twice; k++) big[k] = k * x; WORD(big[i])");
    test->key = (struct pipeline_key){.specializations = &(struct specialization){3, 50},
                                      .specialization_count = 1};
    foreach_lane (i) {
        const uint32_t *src = test->buffers.input;
        EXPECT(test, i, src[63 - i] & 1, src[i ^ 1] >> 16, 63 * 32, 32,
               ((const uint8_t *)src)[i % 16], src[4 + i % 3 * 2 + i % 2], BUFFER_WORDS,
               src[64 - i], i * src[i]);
    }
    harness_check_stages(test);
}

TEST(waves_meet_at_barriers)
{
    struct shader_test test = {
        "layout(local_size_x = 50, local_size_y = 4) in; shared uint ring[200];"
        "void main() { uint i = gl_LocalInvocationIndex, x = gl_LocalInvocationID.y;"
        "for (uint k = 0u; k < src[0]; k++) {"
        "ring[i] = x; barrier(); x = ring[(i + 70u) % 200u]; barrier(); }"
        "dst[i] = x; }"};
    test.buffers.input[0] = 3;
    for (uint32_t i = 0; i < 200; i++)
        test.buffers.output[i] = (i + 3 * 70) % 200 / 50;
    harness_check_stages(&test);
}
