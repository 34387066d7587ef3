/* Instructions on plain values, by their signatures. A signature has a letter for the result, and
 * then one for each operand:
 *
 *   B, I, U, F, V   bools, integers, unsigned ones, floats or any, as many as the result has
 *   N, D, H         likewise 32-bit integers, 32-bit floats, and floats of up to 32 bits
 *   b, i, u, f      one of those kinds; with a digit, that many of 32 bits
 *   =, ^            the type of the result, and of the operand before
 *   W, w            integers in the shape of the result, and of the operand before
 *   e, v            a component of the result, and a vector of results
 *   R, X            a vector of floats, and a scalar or a vector of results
 *   M, m            a square matrix, and one whose components are results
 *   *               anything
 *   s, g, k         the subgroup's scope, a group operation, and the format of packed bytes */
#include <ctype.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/precheck/precheck.h"

struct signature {
    uint32_t first, last;
    const char *letters;
    SpvCapability needs;
};

static const struct signature core[] = {
    {SpvOpFAdd, SpvOpFAdd, "F=="},
    {SpvOpFMul, SpvOpFMul, "F=="},
    {SpvOpFSub, SpvOpFSub, "F=="},
    {SpvOpFDiv, SpvOpFDiv, "F=="},
    {SpvOpUDiv, SpvOpUDiv, "U=="},
    {SpvOpUMod, SpvOpUMod, "U=="},
    {SpvOpIAdd, SpvOpSMod, "IWW"}, /* the first row counts */
    {SpvOpFRem, SpvOpFMod, "F=="},
    {SpvOpVectorTimesScalar, SpvOpVectorTimesScalar, "R=e"},
    {SpvOpDot, SpvOpDot, "fv^"},
    {SpvOpSNegate, SpvOpSNegate, "IW"},
    {SpvOpFNegate, SpvOpFNegate, "F="},
    {SpvOpConvertFToU, SpvOpConvertFToU, "UF"},
    {SpvOpConvertFToS, SpvOpConvertFToS, "IF"},
    {SpvOpConvertSToF, SpvOpConvertUToF, "FI"},
    {SpvOpAny, SpvOpAll, "bv"},
    {SpvOpIsNan, SpvOpIsInf, "BF"},
    {SpvOpLogicalEqual, SpvOpLogicalAnd, "B=="},
    {SpvOpLogicalNot, SpvOpLogicalNot, "B="},
    {SpvOpSelect, SpvOpSelect, "VB=="},
    {SpvOpIEqual, SpvOpSLessThanEqual, "BIw"},
    {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual, "BF^"},
    {SpvOpShiftRightLogical, SpvOpShiftLeftLogical, "IWI"},
    {SpvOpBitwiseOr, SpvOpBitwiseAnd, "IWW"},
    {SpvOpNot, SpvOpNot, "IW"},
    {SpvOpBitFieldInsert, SpvOpBitFieldInsert, "N==ii"},
    {SpvOpBitFieldSExtract, SpvOpBitFieldUExtract, "N=ii"},
    {SpvOpBitReverse, SpvOpBitReverse, "N="},
    {SpvOpBitCount, SpvOpBitCount, "NN"},
    {SpvOpDPdx, SpvOpFwidth, "D="},
    {SpvOpDPdxFine, SpvOpFwidthCoarse, "D=", SpvCapabilityDerivativeControl},
    {SpvOpVectorExtractDynamic, SpvOpVectorExtractDynamic, "Vvi"},
    {SpvOpCopyObject, SpvOpCopyObject, "*="},
    {SpvOpUndef, SpvOpUndef, "*"},
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformElect, "bs", SpvCapabilityGroupNonUniform},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAny, "bsb", SpvCapabilityGroupNonUniformVote},
    {SpvOpGroupNonUniformBroadcastFirst, SpvOpGroupNonUniformBroadcastFirst,
     "Vs=", SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformBallot, SpvOpGroupNonUniformBallot, "u4sb",
     SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformBallotBitCount, SpvOpGroupNonUniformBallotBitCount, "u1sgu4",
     SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformBallotFindLSB, SpvOpGroupNonUniformBallotFindMSB, "u1su4",
     SpvCapabilityGroupNonUniformBallot},
    {SpvOpGroupNonUniformShuffle, SpvOpGroupNonUniformShuffleXor, "Vs=i",
     SpvCapabilityGroupNonUniformShuffle},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor,
     "Vsg=", SpvCapabilityGroupNonUniformArithmetic},
    {SpvOpSDot, SpvOpSDot, "i1i1^k", SpvCapabilityDotProduct},
    {0},
};

static const struct signature extended[] = {
    {GLSLstd450SAbs, GLSLstd450SAbs, "IW"},
    {GLSLstd450SSign, GLSLstd450SSign, "IW"},
    {GLSLstd450Round, GLSLstd450Fract, "F="},
    {GLSLstd450Atan2, GLSLstd450Pow, "H=="},
    {GLSLstd450Radians, GLSLstd450Log2, "H="},
    {GLSLstd450Sqrt, GLSLstd450InverseSqrt, "F="},
    {GLSLstd450Determinant, GLSLstd450Determinant, "fm"},
    {GLSLstd450MatrixInverse, GLSLstd450MatrixInverse, "M="},
    {GLSLstd450UMin, GLSLstd450SMin, "IWW"},
    {GLSLstd450UMax, GLSLstd450SMax, "IWW"},
    {GLSLstd450FMin, GLSLstd450FMax, "F=="},
    {GLSLstd450UClamp, GLSLstd450SClamp, "IWWW"},
    {GLSLstd450FClamp, GLSLstd450FMix, "F==="},
    {GLSLstd450Step, GLSLstd450Step, "F=="},
    {GLSLstd450SmoothStep, GLSLstd450Fma, "F==="},
    {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8, "i1f4"},
    {GLSLstd450PackSnorm2x16, GLSLstd450PackHalf2x16, "i1f2"},
    {GLSLstd450UnpackSnorm2x16, GLSLstd450UnpackHalf2x16, "f2i1"},
    {GLSLstd450UnpackSnorm4x8, GLSLstd450UnpackUnorm4x8, "f4i1"},
    {GLSLstd450Length, GLSLstd450Length, "fX"},
    {GLSLstd450Distance, GLSLstd450Distance, "fX^"},
    {GLSLstd450Cross, GLSLstd450Cross, "f3=="},
    {GLSLstd450Normalize, GLSLstd450Normalize, "F="},
    {GLSLstd450FaceForward, GLSLstd450FaceForward, "F==="},
    {GLSLstd450Reflect, GLSLstd450Reflect, "F=="},
    {GLSLstd450Refract, GLSLstd450Refract, "F==e"},
    {GLSLstd450FindILsb, GLSLstd450FindUMsb, "NN"},
    {GLSLstd450NMin, GLSLstd450NMax, "F=="},
    {GLSLstd450NClamp, GLSLstd450NClamp, "F==="},
    {0},
};

static bool is_square(const struct seen_type *type)
{
    return type->op == SpvOpTypeMatrix && type->length == type->element->length;
}

static bool has_kind(char letter, const struct seen_type *type)
{
    const bool is_integer = type->scalar == SpvOpTypeInt, is_float = type->scalar == SpvOpTypeFloat;
    switch (letter) {
    case 'B':
    case 'b':
        return type->scalar == SpvOpTypeBool;
    case 'U':
    case 'u':
        return is_integer && !type->is_signed;
    case 'N':
        return is_integer && type->width == 32;
    case 'F':
    case 'f':
        return is_float;
    case 'D':
        return is_float && type->width == 32;
    case 'H':
        return is_float && type->width <= 32;
    case 'V':
        return type->scalar;
    default:
        return is_integer;
    }
}

/* `letter` may be followed by a digit. */
static bool fits(const char *letter, const struct seen_type *type, const struct seen_type *result,
                 const struct seen_type *before)
{
    const struct seen_type *model = *letter == 'w' ? before : result;
    switch (*letter) {
    case '*':
        return true;
    case '=':
        return type == result;
    case '^':
        return type == before;
    case 'e':
        return type == result->element;
    case 'v':
    case 'X':
        return (type->op == SpvOpTypeVector || (*letter == 'X' && type->scalar)) &&
               type->element == result;
    case 'R':
        return type->op == SpvOpTypeVector && type->scalar == SpvOpTypeFloat;
    case 'M':
    case 'm':
        return is_square(type) && (*letter == 'M' || type->element->element == result);
    case 'W':
    case 'w':
        return has_kind('I', type) && type->length == model->length && type->width == model->width;
    case 'b':
    case 'i':
    case 'u':
    case 'f':
        return has_kind(*letter, type) &&
               (isdigit(letter[1]) ? has_shape(type, type->scalar, (uint32_t)(letter[1] - '0'))
                                   : type->length == 1);
    default:
        return has_kind(*letter, type) && type->length == result->length;
    }
}

static void check_signature(struct precheck *p, const struct signature *row, uint32_t op,
                            const struct seen_type *result)
{
    while (row->letters && (op < row->first || op > row->last))
        row++;
    require(p, row->letters && (!row->needs || precheck_has(p, row->needs)) &&
                   fits(row->letters, result, result, result));
    const struct seen_type *before = result;
    for (const char *letter = row->letters + 1; *letter; letter++) {
        if (*letter == 's') {
            require(p, precheck_number(p) == SpvScopeSubgroup);
        } else if (*letter == 'g' || *letter == 'k') {
            require(p, take(p) <= (*letter == 'g' ? SpvGroupOperationExclusiveScan : 0));
        } else if (!isdigit(*letter)) {
            const struct seen_type *type = precheck_operand(p);
            require(p, fits(letter, type, result, before));
            before = type;
        }
    }
}

/* These alone work on the types that can only be stored. */
static void check_resizing(struct precheck *p, SpvOp op, const struct seen_type *result)
{
    const struct seen_type *type = precheck_value(p)->type;
    const char *kind = op == SpvOpFConvert ? "F" : op == SpvOpSConvert ? "I" : "U";
    require(p, fits(kind, result, result, result) && type->scalar == result->scalar &&
                   type->length == result->length && type->width != result->width);
}

static void check_bitcast(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *type = precheck_operand(p);
    require(p, type->width && type->width * type->length == result->width * result->length);
}

void precheck_operation(struct precheck *p, SpvOp op, const struct seen_type *result)
{
    if (op >= SpvOpUConvert && op <= SpvOpFConvert) {
        check_resizing(p, op, result);
        return;
    }
    require(p, is_plain_data(result));
    require(p, op < SpvOpDPdx || op > SpvOpFwidthCoarse || p->model == SpvExecutionModelFragment);
    if (op == SpvOpExtInst) {
        require(p, op_of(take_id(p)) == SpvOpExtInstImport);
        check_signature(p, extended, take(p), result);
    } else if (op == SpvOpBitcast) {
        check_bitcast(p, result);
    } else if (!precheck_composite(p, op, result)) {
        check_signature(p, core, op, result);
    }
}

void precheck_line(struct precheck *p)
{
    if (p->op == SpvOpNoLine)
        return;
    require(p, p->op == SpvOpLine && op_of(take_id(p)) == SpvOpString);
    take(p);
    take(p);
}
