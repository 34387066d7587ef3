/* Whatever fills a rule's holes, the shader has one right result:
 * - floats are short binary fractions, so fusing or reordering them rounds nothing; those that are
 *   rounded (R) go straight to the output and decide nothing;
 * - divisors, shifts, bit fields and the indices of arrays are forced into range;
 * - an invocation stores only to its own words, each counter has one commutative atomic, and
 *   loops count to a small bound;
 * - what needs every invocation (T) stands outside all branches, and before any return (E).
 * Accesses past the end of a buffer are meant: robustBufferAccess2 defines them. */
#include "tools/fuzz/grammar.h"

#include "util/array.h"

/* clang-format off */
const struct fuzz_rule fuzz_rules[] = {
    /* A: the body of main. */
    {'A',  0, ANY,       ""},
    {'A',  1, ANY,       "$T$T$T$T$T$E"},

    /* E: its end, which folds the variables into the outputs. */
    {'E',  0, ANY,       ""},
    {'E',  4, ANY,       "hash = hash * 31u + $u;\nsum += $f;\n"},
    {'E',  8, FLOW,      "hash = hash * 31u + (u0 ^ u1) + (u2 ^ u3);\n"},
    {'E', 30, PRESSURE,  "$Ehash += u0 * u1 + u2 * u3;\n"},
    {'E', 30, PRESSURE,  "$Esum += dot(v0, vec4(f0, f1, f2, f3));\n"},
    {'E', 20, PRESSURE,  "for (uint i = self % 32u; i < 1120u; i += 32u) {\nhash += big[i];\n}\n$E"},
    {'E',  4, FLOW | COMPUTE,  "if ($B) {\n$Shashes[self] = $U;\nreturn;\n}\n$S$E"},
    {'E',  3, FLOW | COMPUTE,  "for (uint turn = 0u; turn < 3u; turn++) {\n$S"
                               "if ($B) {\nhashes[self] = $U;\nreturn;\n}\n$J}\n$E"},
    {'E',  3, FRAGMENT,  "if ($B && $B) {\ndiscard;\n}\n$S$E"},
    /* Of two invocations in different workgroups, the later one reads what both wrote. */
    {'E', 90, HANDOVER,  "uint pair = self % 64u;\n"
                         "mail[2u * pair + self / 64u] += $U;\n"
                         "if (atomicAdd(tickets[pair], 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, "
                         "gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | "
                         "gl_SemanticsMakeVisible) == 1u) {\n"
                         "totals[pair] = mail[2u * pair] ^ mail[2u * pair + 1u];\n}\n"},

    /* T: a statement that all invocations reach together. */
    {'T',  0, ANY,       ""},
    {'T', 20, ANY,       "$S"},
    {'T',  8, SHARED,    "tile[self] = $U;\nbarrier();\n$u += tile[$U % 128u];\nbarrier();\n"},
    {'T',  4, SHARED,    "tile[2u * self] = $U;\ntile[2u * self + 1u] = $U;\nbarrier();\n$S"
                         "hash += tile[255u - self] ^ tile[self + 64u];\nbarrier();\n"},
    {'T',  4, SHARED,    "tile[self] = $U;\nbarrier();\n{\nuint at = $U % 125u;\n"
                         "hash += tile[at] + 3u * tile[at + 1u] + 5u * tile[at + 2u] + 7u * tile[at + 3u];\n"
                         "}\nbarrier();\n"},
    {'T',  4, SHARED,    "tile[self] = $U;\nbarrier();\natomicAdd(tile[$U % 128u], $U);\nbarrier();\n"
                         "hash ^= tile[self];\nbarrier();\n"},
    {'T',  2, SHARED,    "tile[self] = $U;\nbarrier();\nif ($B) {\natomicMax(tile[$U % 8u], $U);\n}\n"
                         "barrier();\n$u = tile[self % 8u];\nbarrier();\n"},
    {'T',  4, SHARED,    "tile[self] = $U;\nbarrier();\nhash += tile[(int($U << 26) >> 26) + 64];\nbarrier();\n"},
    {'T',  3, SHARED,    "tile[2u * self] = $U;\ntile[2u * self + 1u] = u0;\ntile[2u * self] += $u;\n"
                         "tile[2u * self + 1u] ^= tile[2u * self + $D % 2u];\nbarrier();\n"
                         "hash += tile[255u - self];\nbarrier();\n"},
    {'T',  3, SHARED,    "tile[self] = $U;\nbarrier();\nif ($B) {\natomicXor(tile[u3], $U);\n}\n"
                         "barrier();\n$u = tile[self % 16u];\nbarrier();\n"},
    {'T',  2, SUBGROUPS | COMPUTE, "$u = subgroupShuffle($U, $U % 64u);\n"},
    {'T',  2, SUBGROUPS | COMPUTE, "hash += subgroupShuffleXor($U, $D);\n"},
    {'T',  2, SUBGROUPS | COMPUTE, "$u = subgroupBroadcast($U, $D);\n"},
    {'T',  2, SUBGROUPS | COMPUTE, "hash += subgroupQuadSwapDiagonal($U);\n"},
    {'T',  2, SUBGROUPS | COMPUTE, "$f = subgroupQuadBroadcast($V, 1u);\n"},
    {'T',  5, FRAGMENT,  "sum += dFdxFine($P);\n"},
    {'T',  5, FRAGMENT,  "sum += dFdyFine($P);\n"},
    {'T',  3, FRAGMENT,  "sum += fwidthCoarse($P);\n"},

    /* J: a statement in a loop. */
    {'J',  0, ANY,       ""},
    {'J',  3, ANY,       "$S"},
    {'J',  3, ANY,       "if ($B) {\nbreak;\n}\n"},
    {'J',  3, ANY,       "if ($B) {\ncontinue;\n}\n"},
    {'J',  2, ANY,       "if ($B) {\n$Sbreak;\n}\n"},
    {'J',  2, ANY,       "if ($B) {\n$S$J} else {\n$J}\n"},
    {'J',  1, ANY,       "if ($B) {\n$Scontinue;\n} else if ($B) {\nbreak;\n}\n"},

    /* S: any statement. */
    {'S',  0, ANY,       ""},
    {'S',  3, ANY,       "$S$S"},
    {'S',  5, ANY,       "$u = $U;\n"},
    {'S',  5, ANY,       "hash = hash * 31u + $U;\n"},
    {'S',  2, ANY,       "$f = $V;\n"},
    {'S',  2, ANY,       "sum += $P;\n"},
    {'S',  2, ANY,       "if ($B) {\n$S}\n"},
    {'S', 16, FLOATS,    "sum += $P;\n"},
    {'S',  4, FLOATS,    "$f = $V;\n"},
    {'S',  2, FLOATS,    "{\nprecise float exact = $Z * $Z * 2.0;\n"
                         "hash = hash * 31u + (floatBitsToUint(exact) >> 20);\n}\n"},
    {'S',  2, FLOATS,    "{\nprecise float exact = ($Z * $Z - $Z * 0.0) * 0.5;\n"
                         "hash = hash * 31u + (floatBitsToUint(exact) >> 20);\n}\n"},
    {'S',  6, ROUGH,     "rough = $R;\n"},
    {'S',  2, INTEGERS,  "{\nuint high, low;\numulExtended($U, $U, high, low);\n$u = high - low;\n}\n"},
    {'S',  2, INTEGERS,  "{\nuint carry, low = uaddCarry($U, $U, carry);\n$u = low + carry;\n}\n"},
    {'S',  5, FLOW,      "if ($B) {\n$S$S} else {\n$S}\n"},
    {'S',  4, FLOW,      "for (uint turn = 0u; turn < $U % 4u; turn++) {\n$S$J$S}\n"},
    {'S',  3, FLOW,      "for (uint turn = 0u; turn < 3u; turn++) {\n$J$S$J}\n"},
    {'S',  1, FLOW,      "{\nuint turn = 0u;\ndo {\n$S$J} while (++turn < 4u && $B);\n}\n"},
    {'S',  2, FLOW,      "switch ($U % 5u) {\ncase 0u:\n$Sbreak;\ncase 1u:\n$Scase 3u:\n$Sbreak;\n"
                         "default:\n$Sbreak;\n}\n"},
    {'S',  2, FLOW,      "flag = $B;\n"},
    {'S',  2, FLOW,      "for (uint turn = u3 & 1u; turn < 4u; turn++) {\n$J$u += $U;\n$J}\n"},
    {'S',  2, FLOW,      "if (u2 > $K) {\n$S} else {\n$S}\n"},
    {'S',  1, FLOW,      "settle($u, $U);\n"},
    {'S',  1, FLOW,      "{\nuint old = u0;\nu0 = u1;\nu1 = u2;\nu2 = old;\n}\n"},
    {'S',  5, OFFSETS | COMPUTE, "cells[self + $O] = $U;\n"},
    {'S',  2, OFFSETS | COMPUTE, "cells[(self | ~127u) + $O] += $U;\n"},
    {'S',  2, OFFSETS | COMPUTE, "$u = atomicAdd(cells[self + $O], $U);\n"},
    {'S',  1, OFFSETS | COMPUTE, "$u = atomicCompSwap(cells[self + $O], $U, $U);\n"},
    {'S',  2, OFFSETS | COMPUTE, "records[self].pair = uvec2($U, $U);\n"},
    {'S',  2, OFFSETS | COMPUTE, "records[self].list[$U % 6u] = $U;\n"},
    {'S',  2, OFFSETS | COMPUTE, "records[self].list[1] = $U;\nrecords[self].list[2] = $U;\n"},
    {'S',  2, OFFSETS | COMPUTE, "records[self].list[1] += $U;\nrecords[self].list[2] ^= records[self].list[$D % 4u];\n"},
    {'S',  2, OFFSETS,   "for (uint at = $U % 8u, end = $U % 32u; at < end; at += 1u + $D % 3u) {\n"
                         "hash = hash * 3u + table[at];\n}\n"},
    {'S',  1, OFFSETS,   "for (int at = -3; at < int(u3 & 15u); at++) {\n$u ^= table[at + 70] + uint(at);\n}\n"},
    {'S',  2, OFFSETS,   "atomicAdd(counters[0], $K);\n"},
    {'S',  2, OFFSETS,   "atomicAdd(counters[1], $U);\n"},
    {'S',  1, OFFSETS,   "atomicMin(counters[2], $U);\n"},
    {'S',  1, OFFSETS,   "atomicOr(counters[3], $U);\n"},
    {'S',  1, OFFSETS,   "atomicXor(counters[4u + u3 % 4u], $U);\n"},
    /* The lanes get their turns in any order, so only what is the same for every order counts. */
    {'S',  3, SUBGROUPS | ONE_WAVE, "hash += subgroupMin(atomicAdd(counters[8], $D));\n"},
    {'S',  3, SUBGROUPS | ONE_WAVE, "hash += subgroupAdd(atomicAdd(counters[9], 1u + u3));\n"},
    {'S',  3, SUBGROUPS | ONE_WAVE, "{\nuint amount = $U % 64u;\n"
                                    "hash += subgroupMax(atomicAdd(counters[10], amount) + amount);\n}\n"},
    {'S',  3, WIDE | COMPUTE,    "bytes[4u * self + $U % 4u] = uint8_t($U);\n"},
    {'S',  2, WIDE | COMPUTE,    "bytes[4u * self + 1u] = uint8_t($U);\nbytes[4u * self] = uint8_t($u);\n"},
    {'S',  2, WIDE | COMPUTE,    "bytes[4u * self + $D % 4u] = uint8_t(u0);\nbytes[4u * self + 3u] = uint8_t(u1);\n"
                                 "bytes[4u * self + $D % 4u] = uint8_t(u2);\nbytes[4u * self + 2u] = uint8_t($u);\n"},
    {'S',  4, MATRICES,  "v0 = $X;\n"},
    {'S',  2, MATRICES,  "v0[$U % 4u] = $V;\n"},
    {'S',  8, MATRICES,  "sum += $P;\n"},
    {'S',  5, PRESSURE,  "big[$U % 35u * 32u + self % 32u] = $U;\n"},
    {'S',  4, PRESSURE,  "few[$U % 4u] += $U;\n"},
    {'S',  2, PRESSURE,  "{\nuvec4 kept = uvec4($U, $U, $U, $U);\n$S$S"
                         "hash += kept.x * kept.y ^ kept.z * kept.w;\n}\n"},

    /* R: a float that is rounded. */
    {'R',  0, ANY,       "f0"},
    {'R',  2, ANY,       "($P / (abs($V) + 0.75))"},
    {'R',  1, ANY,       "sqrt(abs($P))"},
    {'R',  1, ANY,       "inversesqrt(abs($P) + 0.25)"},
    {'R',  1, ANY,       "exp2($V)"},
    {'R',  1, ANY,       "log(abs($P) + 2.0)"},
    {'R',  1, ANY,       "(sin($V) + 2.0)"},
    {'R',  1, ANY,       "smoothstep(-3.0, 4.0, $V)"},
    {'R',  1, ANY,       "float($U)"},
    {'R',  2, ANY,       "($R * 0.3 + $V)"},

    /* P: a float of up to 20 bits. */
    {'P',  0, ANY,       "f0"},
    {'P',  3, ANY,       "$V"},
    {'P',  6, ANY,       "$M"},
    {'P',  4, FLOATS,    "clamp($M, 0.0, 1.0)"},
    {'P',  2, FLOATS,    "($M * 2.0)"},
    {'P',  2, FLOATS,    "($M * 4.0)"},
    {'P',  2, FLOATS,    "($M * 0.5)"},
    {'P',  2, FLOATS,    "clamp($P, 0.0, 1.0)"},
    {'P',  1, FLOATS,    "($P / 2.0)"},
    {'P',  1, FLOATS,    "(-$P)"},
    {'P',  1, FLOATS,    "abs($P)"},
    {'P',  2, FLOATS,    "max($P, $P)"},
    {'P',  1, FLOATS,    "min(max($P, $C), $C)"},
    {'P',  2, FLOATS,    "($P - $P)"},
    {'P',  6, MATRICES,  "dot($X, $X)"},
    {'P',  2, MATRICES,  "(matrices.rows * $X).y"},
    {'P',  2, MATRICES,  "($X * matrices.columns).z"},
    {'P',  2, MATRICES,  "dot(mat2($X) * mat2($X) * vec2($V, 1.0), vec2(0.125, -0.25))"},
    {'P',  4, WIDE,      "float(double($V) * double($V) + double($P))"},
    {'P',  2, WIDE,      "float(floor(double($P) * 0.5lf))"},
    {'P',  2, WIDE,      "float(clamp(double($V) * -abs(double($V)) * 0.5lf, 0.0lf, 1.0lf))"},
    {'P',  2, FLOATS,    "vec2[](vec2($C, 0.25), vec2(3.0, $C), vec2(-1.5), vec2(7.0, 0.5), vec2($C))[$U % 5u].y"},
    {'P',  1, FLOATS,    "ldexp($V, int($U & 3u) - 2)"},
    {'P',  1, FLOATS,    "mod($P, 2.0)"},

    /* M: a product. */
    {'M',  0, ANY,       "f0"},
    {'M',  6, ANY,       "($V * $V + $V)"},
    {'M',  2, ANY,       "($V - $V * $V)"},
    {'M',  2, ANY,       "($V * $V)"},
    {'M',  1, ANY,       "fma($V, $V, $V)"},
    {'M',  1, ANY,       "mix($V, $V, 0.25)"},

    /* X: four of V. */
    {'X',  3, ANY,       "v0"},
    {'X',  1, ANY,       "vec4($V, $f, $C, $V)"},
    {'X',  4, ANY,       "matrices.rows[$U % 4u]"},
    {'X',  2, ANY,       "matrices.columns[$U % 4u]"},
    {'X',  1, ANY,       "transpose(matrices.rows)[2]"},
    {'X',  1, ANY,       "matrices.narrow[$U % 2u].xyzx"},
    {'X',  2, ANY,       "$X.wzxy"},
    {'X',  1, ANY,       "max($X, -$X)"},

    /* V: a multiple of 1/4 from -8 to 8. */
    {'V',  0, ANY,       "f0"},
    {'V', 20, ANY,       "$f"},
    {'V',  4, ANY,       "$C"},
    {'V',  3, ANY,       "(-$f)"},
    {'V',  3, ANY,       "abs($f)"},
    {'V',  1, ANY,       "($B ? $V : $V)"},
    {'V',  1, ANY,       "float($U & 7u)"},
    {'V',  1, FLOATS,    "(-abs($V))"},
    {'V',  1, FLOATS,    "min($V, $V)"},
    {'V',  1, FLOATS,    "(floor(clamp($P, -8.0, 8.0) * 4.0) * 0.25)"},
    {'V',  1, FLOATS,    "fract($V)"},
    {'V',  1, FLOATS,    "roundEven($V)"},
    {'V',  1, FLOATS,    "ceil($V)"},
    {'V',  1, FLOATS,    "trunc($V)"},
    {'V',  1, FLOATS,    "sign($V)"},
    {'V',  1, FLOATS,    "step($V, $V)"},
    {'V',  1, FLOATS,    "unpackHalf2x16(packHalf2x16(vec2($V, $V))).y"},
    {'V',  2, INTEGERS,  "float(int($U) >> 28)"},
    {'V',  4, MATRICES,  "$X[$U % 4u]"},
    {'V',  3, SUBGROUPS | COMPUTE, "subgroupMax($V)"},

    /* B: a condition. */
    {'B',  2, ANY,       "(self < 21u)"},
    {'B',  4, ANY,       "($U < $U)"},
    {'B',  4, ANY,       "(($U & $D) == 0u)"},
    {'B',  2, ANY,       "(int($U) >= int($U))"},
    {'B',  2, ANY,       "($V < $V)"},
    {'B',  1, ANY,       "($V != $V)"},
    {'B',  1, ANY,       "($U == $U)"},
    {'B',  2, FLOATS,    "(!($P >= $V))"},
    {'B',  1, FLOATS,    "(f3 == $C)"},
    {'B',  2, FLOW,      "flag"},
    {'B',  1, FLOW,      "(!$B)"},
    {'B',  2, FLOW,      "($B && $B)"},
    {'B',  2, FLOW,      "($B || $B)"},
    {'B',  1, FLOW,      "($B != $B)"},
    {'B',  4, WIDE,      "($W < $W)"},
    {'B',  2, WIDE,      "(int64_t($W) <= int64_t($W))"},
    {'B',  2, SUBGROUPS | COMPUTE, "subgroupAny($B)"},
    {'B',  2, SUBGROUPS | COMPUTE, "subgroupAll($B)"},
    {'B',  1, SUBGROUPS | COMPUTE, "subgroupElect()"},

    /* W: 64 bits. */
    {'W',  1, ANY,       "uint64_t(0x123456789ul)"},
    {'W',  6, ANY,       "(uint64_t($U) << 32 | $U)"},
    {'W',  2, ANY,       "uint64_t(int64_t(int($U)))"},
    {'W',  2, ANY,       "($W + $W)"},
    {'W',  2, ANY,       "($W - $W)"},
    {'W',  2, ANY,       "($W * $W)"},
    {'W',  1, ANY,       "($W << ($U & 63u))"},
    {'W',  1, ANY,       "uint64_t(int64_t($W) >> ($U & 63u))"},
    {'W',  1, ANY,       "max($W, $W)"},
    {'W',  1, ANY,       "uint64_t[](1ul, 0x123456789ul, uint64_t($K), ~0ul, 1ul << 40)[$U % 5u]"},
    {'W',  1, ANY,       "($W ^ ~$W)"},
    {'W',  1, ANY,       "($W / ($W | 1ul))"},
    {'W',  1, ANY,       "($B ? $W : $W)"},
    {'W',  1, ANY,       "uint64_t(int64_t($P * 1024.0))"},

    /* U: 32 bits. */
    {'U',  3, ANY,       "self"},
    {'U', 24, ANY,       "$u"},
    {'U',  6, ANY,       "$K"},
    {'U',  3, ANY,       "($U + $U)"},
    {'U',  2, ANY,       "($U ^ $U)"},
    {'U',  2, ANY,       "($B ? $U : $U)"},
    {'U',  1, ANY,       "uint(int($P))"},
    {'U',  5, FLOW,      "turn"},
    {'U',  1, FLOW,      "search($U, $U)"},
    {'U',  2, INTEGERS,  "($U - $U)"},
    {'U',  2, INTEGERS,  "($U * $U)"},
    {'U',  2, INTEGERS,  "($U * u2 * $K + u3 + u2)"},
    {'U',  2, INTEGERS,  "(($U & 0xFFFFFFu) * ($U >> 8) + $U)"},
    {'U',  2, INTEGERS,  "($U & $U)"},
    {'U',  2, INTEGERS,  "($U | ~$U)"},
    {'U',  2, INTEGERS,  "($U << ($U & 31u))"},
    {'U',  2, INTEGERS,  "(($U << $D) + $U)"},
    {'U',  2, INTEGERS,  "(($U >> $D) & $K)"},
    {'U',  2, INTEGERS,  "uint(int($U) >> ($U & 31u))"},
    {'U',  1, INTEGERS,  "($U / max($U, 1u))"},
    {'U',  1, INTEGERS,  "($U / $D)"},
    {'U',  1, INTEGERS,  "($U % ($K | 1u))"},
    {'U',  1, INTEGERS,  "uint(int($U) / int($D))"},
    {'U',  1, INTEGERS,  "uint(int($U) / (int($U % 9u) - 10))"},
    {'U',  1, INTEGERS,  "min($U, min($U, $U))"},
    {'U',  1, INTEGERS,  "uint(clamp(int($U), -100, int($D)))"},
    {'U',  1, INTEGERS,  "uint(abs(int($U) >> 1))"},
    {'U',  1, INTEGERS,  "uint(sign(int($U)))"},
    {'U',  1, INTEGERS,  "uint($B)"},
    {'U',  1, INTEGERS,  "uint(bitCount($U))"},
    {'U',  1, INTEGERS,  "uint(findLSB($U))"},
    {'U',  1, INTEGERS,  "uint(findMSB(int($U)))"},
    {'U',  1, INTEGERS,  "bitfieldReverse($U)"},
    {'U',  1, INTEGERS,  "bitfieldExtract($U, int($U & 15u), int($U % 17u))"},
    {'U',  1, INTEGERS,  "uint(bitfieldExtract(int($U), 8, 8))"},
    {'U',  1, INTEGERS,  "bitfieldInsert($U, $U, int($U & 15u), int($U % 17u))"},
    {'U',  2, INTEGERS,  "uint[]($K, 5u, $K, 77u, $D, 1000u, $K)[$U % 7u]"},
    {'U',  1, INTEGERS,  "uint[]($K, 5u, $K, 77u, $D, 1000u)[turn % 6u]"},
    {'U',  2, INTEGERS,  "(($U >> 16) + ($U & 255u))"},
    {'U',  1, INTEGERS,  "(uint(int($U) >> 24) ^ ($U & 0xFFFFu))"},
    {'U',  1, INTEGERS,  "(($U - $U) << 16 | bitfieldExtract($U, 16, 8))"},
    {'U',  1, INTEGERS,  "uint(float(bitfieldExtract($U, 8, 8)))"},
    {'U',  2, INTEGERS,  "(uint(abs(f3)) * u3 + u2 / max(u3, 1u))"},
    {'U',  3, WIDE,      "(packFloat2x16($H) & 0x7FFF7FFFu)"},
    {'U',  2, WIDE | COMPUTE, "(uint(bytes[4u * self + 2u]) - uint(int8_t(bytes[4u * self + 3u])))"},
    {'U',  6, WIDE,      "uint($W >> 32)"},
    {'U',  4, WIDE,      "uint($W >> $D)"},
    {'U',  3, WIDE,      "uint(uint16_t($U) * uint16_t($U) - uint16_t($U))"},
    {'U',  2, WIDE,      "uint(int(max(int8_t($U), int8_t($U)) >> 2))"},
    {'U',  2, WIDE,      "uint(uint16_t($U) >> ($U & 15u))"},
    {'U',  1, WIDE,      "uint(double($U) * 0.5lf)"},
    {'U',  1, WIDE,      "uint(sqrt(double($U)) * 65536.0lf)"},
    {'U',  2, WIDE | COMPUTE, "uint(int(int8_t(bytes[4u * self + $U % 4u])))"},
    {'U',  8, OFFSETS,   "table[$I + $O]"},
    {'U',  4, OFFSETS,   "table[$O - $I]"},
    {'U',  4, OFFSETS,   "table[($U | ~63u) + $O]"},
    {'U',  3, OFFSETS,   "mix(table[$I], table[self + $O] + $u, $B)"},
    {'U',  3, OFFSETS,   "(table[$I + 1023u] - table[$I + 1024u])"},
    {'U',  3, OFFSETS,   "(table[$u % 64u * 2u + 1022u] ^ table[$u % 64u * 2u + 1023u])"},
    {'U',  4, OFFSETS | COMPUTE,   "cells[self + $O]"},
    {'U',  2, OFFSETS | COMPUTE,   "(records[self].pair.y - records[self].list[$U % 6u])"},
    {'U',  2, OFFSETS | COMPUTE,   "(records[self].list[2] ^ records[self].list[3])"},
    {'U',  3, SUBGROUPS | COMPUTE, "subgroupAdd($U)"},
    {'U',  2, SUBGROUPS | COMPUTE, "subgroupInclusiveAdd($U)"},
    {'U',  2, SUBGROUPS | COMPUTE, "subgroupExclusiveXor($U)"},
    {'U',  2, SUBGROUPS | COMPUTE, "uint(subgroupMin(int($U)))"},
    {'U',  1, SUBGROUPS | COMPUTE, "subgroupClusteredOr($U, 8u)"},
    {'U',  1, SUBGROUPS | COMPUTE, "subgroupExclusiveMul($U)"},
    {'U',  2, SUBGROUPS | COMPUTE | WIDE, "uint(subgroupInclusiveAdd($W) >> 24)"},
    {'U',  2, SUBGROUPS | COMPUTE, "subgroupBroadcastFirst($U)"},
    {'U',  2, SUBGROUPS | COMPUTE, "subgroupBallot($B).y"},
    {'U',  1, SUBGROUPS | COMPUTE, "subgroupBallotExclusiveBitCount(subgroupBallot($B))"},
    {'U',  4, PRESSURE,  "big[$U % 35u * 32u + self % 32u]"},
    {'U',  4, PRESSURE,  "few[$U % 4u]"},

    /* H: two halves, which are multiples of 1/16 below 128. G: two multiples of 1/4 up to 8. */
    {'H',  1, ANY,       "f16vec2(0.5, 3.0)"},
    {'H',  3, ANY,       "($G * $G + $G)"},
    {'H',  2, ANY,       "fma($G, $G, $G)"},
    {'H',  2, ANY,       "($G - $G.yx)"},
    {'H',  2, ANY,       "max($G * $G, -$G)"},
    {'G',  1, ANY,       "f16vec2(f0, f1)"},
    {'G',  3, ANY,       "unpackFloat2x16($U & 0x83008300u | 0x3C004000u)"},

    /* I: an index below 128. */
    {'I',  3, ANY,       "self"},
    {'I',  3, ANY,       "($u % 128u)"},
    {'I',  1, ANY,       "$D"},

    /* Z: a V whose zero has a certain sign. */
    {'Z',  1, ANY,       "quarters[self % 32u]"},
    {'Z',  1, ANY,       "quarters[self / 4u]"},
    {'Z',  1, ANY,       "quarters[$D]"},

    /* f and u: variables. The last of each start the same in all invocations. */
    {'f', 3, ANY, "f0"}, {'f', 3, ANY, "f1"}, {'f', 2, ANY, "f2"}, {'f', 2, ANY, "f3"},
    {'u', 1, ANY, "u0"}, {'u', 1, ANY, "u1"}, {'u', 1, ANY, "u2"}, {'u', 1, ANY, "u3"},

    /* C and K: constants, some of which fit in an instruction. */
    {'C', 2, ANY, "1.0"}, {'C', 1, ANY, "0.0"}, {'C', 1, ANY, "0.5"}, {'C', 1, ANY, "2.0"},
    {'C', 1, ANY, "4.0"}, {'C', 1, ANY, "0.75"}, {'C', 1, ANY, "(-1.0)"}, {'C', 1, ANY, "(-2.25)"},
    {'K', 1, ANY, "1u"}, {'K', 1, ANY, "0u"}, {'K', 2, ANY, "$D"}, {'K', 1, ANY, "64u"},
    {'K', 1, ANY, "65u"}, {'K', 1, ANY, "255u"}, {'K', 1, ANY, "0x8000u"}, {'K', 1, ANY, "0xFFFFu"},
    {'K', 1, ANY, "0x1000000u"}, {'K', 1, ANY, "0x3F800000u"}, {'K', 1, ANY, "0x7FFFFFFFu"},
    {'K', 1, ANY, "0x80000000u"}, {'K', 1, ANY, "0xFFFFFFF0u"}, {'K', 1, ANY, "0xFFFFFFFFu"},

    /* O: an offset in words, around 4 and 8 KiB. The buffers end within 128 words of 2048. */
    {'O', 1, ANY, "128u"}, {'O', 1, ANY, "896u"}, {'O', 2, ANY, "1024u"}, {'O', 1, ANY, "1152u"},
    {'O', 2, ANY, "2048u"}, {'O', 2, ANY, "3072u"},

    /* D: from 1 to 31. */
    {'D', 1, ANY, "1u"}, {'D', 1, ANY, "2u"}, {'D', 1, ANY, "3u"}, {'D', 1, ANY, "7u"},
    {'D', 1, ANY, "8u"}, {'D', 1, ANY, "16u"}, {'D', 1, ANY, "24u"}, {'D', 1, ANY, "31u"},
};
/* clang-format on */

const uint32_t fuzz_rule_count = COUNT_OF(fuzz_rules);
