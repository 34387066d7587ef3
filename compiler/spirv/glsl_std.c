/* The GLSL.std.450 instruction set. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/reader.h"

enum { MAX_ARGS = 3 };

/* The operands of OpExtInst. */
enum { SET, FUNCTION, FIRST_ARG, SECOND_ARG };

static const uint8_t direct[GLSLstd450Count] = {
    [GLSLstd450Round] = IR_FROUND, [GLSLstd450RoundEven] = IR_FROUND, [GLSLstd450Trunc] = IR_FTRUNC,
    [GLSLstd450FAbs] = IR_FABS,    [GLSLstd450SAbs] = IR_IABS,        [GLSLstd450Floor] = IR_FFLOOR,
    [GLSLstd450Ceil] = IR_FCEIL,   [GLSLstd450Fract] = IR_FFRACT,     [GLSLstd450Sqrt] = IR_FSQRT,
    [GLSLstd450FMin] = IR_FMIN,    [GLSLstd450UMin] = IR_UMIN,        [GLSLstd450SMin] = IR_IMIN,
    [GLSLstd450NMin] = IR_FMIN,    [GLSLstd450FMax] = IR_FMAX,        [GLSLstd450UMax] = IR_UMAX,
    [GLSLstd450SMax] = IR_IMAX,    [GLSLstd450NMax] = IR_FMAX,
};

static struct ir_inst *like(struct ir_builder *b, const struct ir_inst *x, double value)
{
    return ir_float(b, x->bit_size, value);
}

static struct ir_inst *clamp(struct ir_builder *b, enum ir_op max, enum ir_op min,
                             struct ir_inst *x, struct ir_inst *low, struct ir_inst *high)
{
    return ir_op2(b, min, ir_op2(b, max, x, low), high);
}

/* The IR's 64-bit frsq is only an estimate. */
static struct ir_inst *inverse_root(struct ir_builder *b, struct ir_inst *x)
{
    if (x->bit_size < 64)
        return ir_op1(b, IR_FRSQ, x);
    return ir_op2(b, IR_FDIV, like(b, x, 1), ir_op1(b, IR_FSQRT, x));
}

static struct ir_inst *float_sign(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *up = ir_select(b, ir_op2(b, IR_FLT, like(b, x, 0), x), like(b, x, 1), x);
    return ir_select(b, ir_op_float(b, IR_FGE, up, 0), up, like(b, x, -1));
}

static struct ir_inst *mix(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y,
                           struct ir_inst *share)
{
    if (b->flags & IR_NSZ)
        return ir_mad(b, ir_op2(b, IR_FSUB, y, x), share, x);
    struct ir_inst *rest = ir_op2(b, IR_FMUL, x, ir_op2(b, IR_FSUB, like(b, x, 1), share));
    return ir_mad(b, y, share, rest);
}

static struct ir_inst *smooth_step(struct ir_builder *b, struct ir_inst *from, struct ir_inst *to,
                                   struct ir_inst *x)
{
    struct ir_inst *width = ir_op2(b, IR_FSUB, to, from);
    struct ir_inst *t = ir_op1(b, IR_FSAT, ir_op2(b, IR_FDIV, ir_op2(b, IR_FSUB, x, from), width));
    struct ir_inst *slope = ir_mad(b, t, like(b, t, -2), like(b, t, 3));
    return ir_op2(b, IR_FMUL, ir_op2(b, IR_FMUL, t, t), slope);
}

/* leading_zeros gives -1 for zero, which the `or` passes on. */
static struct ir_inst *highest_set_bit(struct ir_builder *b, struct ir_inst *x)
{
    struct ir_inst *zeros = ir_op1(b, IR_LEADING_ZEROS, x);
    struct ir_inst *position = ir_op_int(b, IR_XOR, zeros, x->bit_size - 1);
    return ir_op2(b, IR_OR, position, ir_op_int(b, IR_ISHR, zeros, 31));
}

static struct ir_inst *build_component(struct reader *r, enum GLSLstd450 function,
                                       struct ir_inst *const *x)
{
    struct ir_builder *b = r->b;
    uint32_t size = x[0]->bit_size;
    switch (function) {
    case GLSLstd450FSign:
        return float_sign(b, x[0]);
    case GLSLstd450SSign:
        return clamp(b, IR_IMAX, IR_IMIN, x[0], ir_int(b, size, UINT64_MAX), ir_int(b, size, 1));
    case GLSLstd450Radians:
        return ir_op_float(b, IR_FMUL, x[0], M_PI / 180);
    case GLSLstd450Degrees:
        return ir_op_float(b, IR_FMUL, x[0], 180 / M_PI);
    case GLSLstd450InverseSqrt:
        return inverse_root(b, x[0]);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        return clamp(b, IR_FMAX, IR_FMIN, x[0], x[1], x[2]);
    case GLSLstd450UClamp:
        return clamp(b, IR_UMAX, IR_UMIN, x[0], x[1], x[2]);
    case GLSLstd450SClamp:
        return clamp(b, IR_IMAX, IR_IMIN, x[0], x[1], x[2]);
    case GLSLstd450FMix:
        return mix(b, x[0], x[1], x[2]);
    case GLSLstd450Step:
        return ir_select(b, ir_op2(b, IR_FLT, x[1], x[0]), like(b, x[0], 0), like(b, x[0], 1));
    case GLSLstd450SmoothStep:
        return smooth_step(b, x[0], x[1], x[2]);
    case GLSLstd450Fma: /* Vulkan allows two roundings, and v_fma_f32 is slow on most chips */
        return size == 32 && !(b->flags & IR_EXACT) ? ir_mad(b, x[0], x[1], x[2])
                                                    : ir_op(b, IR_FFMA, x);
    case GLSLstd450Ldexp:
        return ir_op2(b, IR_LDEXP, x[0], ir_convert(b, IR_I2I, 32, x[1]));
    case GLSLstd450FindILsb:
        return ir_convert(b, IR_I2I, size, ir_op1(b, IR_FIND_LSB, x[0]));
    case GLSLstd450FindUMsb:
        return highest_set_bit(b, x[0]);
    case GLSLstd450FindSMsb:
        return highest_set_bit(b, ir_op2(b, IR_XOR, x[0], ir_op_int(b, IR_ISHR, x[0], size - 1)));
    default:
        return direct[function] ? ir_op(b, direct[function], x)
                                : spirv_transcendental(r, function, x[0], x[1]);
    }
}

/* The second result goes through a pointer, or else after the first in a struct. */
static void read_split(struct reader *r, enum GLSLstd450 function, const struct spirv_inst *inst,
                       struct spirv_value x, struct ir_inst **result)
{
    struct ir_builder *b = r->b;
    bool has_pointer = function == GLSLstd450Modf || function == GLSLstd450Frexp;
    struct spirv_value second = {has_pointer ? r->ids[inst->args[SECOND_ARG]].value.type->element
                                             : spirv_type(r, inst->type)->members[1]};
    second.scalars = has_pointer ? spirv_new_scalars(r, second.type) : result + x.type->scalars;
    for (uint32_t i = 0; i < x.type->scalars; i++) {
        if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct) {
            second.scalars[i] = ir_op1(b, IR_FTRUNC, x.scalars[i]);
            result[i] = ir_op2(b, IR_FSUB, x.scalars[i], second.scalars[i]);
        } else {
            struct ir_inst *exponent = ir_op1(b, IR_FREXP_EXP, x.scalars[i]);
            second.scalars[i] = ir_convert(b, IR_I2I, second.type->bit_size, exponent);
            result[i] = ir_op1(b, IR_FREXP_MANT, x.scalars[i]);
        }
    }
    if (has_pointer)
        spirv_store(r, spirv_pointer(r, inst->args[SECOND_ARG]), second);
}

static bool is_signed_packing(enum GLSLstd450 function)
{
    return function == GLSLstd450PackSnorm4x8 || function == GLSLstd450PackSnorm2x16 ||
           function == GLSLstd450UnpackSnorm4x8 || function == GLSLstd450UnpackSnorm2x16;
}

static struct ir_inst *pack_field(struct ir_builder *b, enum GLSLstd450 function, struct ir_inst *x,
                                  uint32_t width)
{
    if (function == GLSLstd450PackHalf2x16)
        return ir_op1(b, IR_TO_HALF, x);
    bool is_signed = is_signed_packing(function);
    x = clamp(b, IR_FMAX, IR_FMIN, x, like(b, x, is_signed ? -1 : 0), like(b, x, 1));
    x = ir_op1(b, IR_FROUND, ir_op_float(b, IR_FMUL, x, (double)low_mask(width - is_signed)));
    if (!is_signed)
        return ir_convert(b, IR_F2U, 32, x);
    return ir_field(b, IR_UBFE, ir_convert(b, IR_F2I, 32, x), 0, width);
}

static struct ir_inst *pack(struct ir_builder *b, enum GLSLstd450 function, struct spirv_value x)
{
    uint32_t width = 32 / x.type->scalars;
    struct ir_inst *word = pack_field(b, function, x.scalars[0], width);
    for (uint32_t i = 1; i < x.type->scalars; i++) {
        struct ir_inst *field = pack_field(b, function, x.scalars[i], width);
        word = ir_op2(b, IR_OR, word, ir_op_int(b, IR_SHL, field, i * width));
    }
    return word;
}

static struct ir_inst *unpack(struct ir_builder *b, enum GLSLstd450 function, struct ir_inst *word,
                              uint32_t index, uint32_t width)
{
    if (function == GLSLstd450UnpackHalf2x16)
        return ir_op1(b, IR_FROM_HALF, index ? ir_op_int(b, IR_USHR, word, width) : word);
    bool is_signed = is_signed_packing(function);
    struct ir_inst *field = ir_field(b, is_signed ? IR_IBFE : IR_UBFE, word, index * width, width);
    struct ir_inst *x = ir_convert(b, is_signed ? IR_I2F : IR_U2F, 32, field);
    x = ir_op_float(b, IR_FMUL, x, 1.0 / (double)low_mask(width - is_signed));
    return is_signed ? ir_op_float(b, IR_FMAX, x, -1) : x;
}

static struct ir_inst *length(struct ir_builder *b, struct ir_inst *const *x, uint32_t count)
{
    return count == 1 ? ir_op1(b, IR_FABS, x[0]) : ir_op1(b, IR_FSQRT, spirv_dot(b, x, x, count));
}

static struct ir_inst *distance(struct ir_builder *b, const struct spirv_value *args)
{
    struct ir_inst *difference[4] = {0};
    for (uint32_t i = 0; i < args[0].type->scalars; i++)
        difference[i] = ir_op2(b, IR_FSUB, args[0].scalars[i], args[1].scalars[i]);
    return length(b, difference, args[0].type->scalars);
}

static void cross(struct ir_builder *b, struct ir_inst *const *x, struct ir_inst *const *y,
                  struct ir_inst **result)
{
    for (uint32_t i = 0; i < 3; i++) {
        struct ir_inst *forward = ir_op2(b, IR_FMUL, x[(i + 1) % 3], y[(i + 2) % 3]);
        result[i] = ir_op2(b, IR_FSUB, forward, ir_op2(b, IR_FMUL, x[(i + 2) % 3], y[(i + 1) % 3]));
    }
}

static void normalize(struct ir_builder *b, struct spirv_value x, struct ir_inst **result)
{
    uint32_t count = x.type->scalars;
    struct ir_inst *scale = inverse_root(b, spirv_dot(b, x.scalars, x.scalars, count));
    for (uint32_t i = 0; i < count; i++)
        result[i] =
            count == 1 ? float_sign(b, x.scalars[i]) : ir_op2(b, IR_FMUL, x.scalars[i], scale);
}

static void face_forward(struct ir_builder *b, const struct spirv_value *args,
                         struct ir_inst **result)
{
    uint32_t count = args[0].type->scalars;
    struct ir_inst *faces =
        ir_op_float(b, IR_FLT, spirv_dot(b, args[2].scalars, args[1].scalars, count), 0);
    for (uint32_t i = 0; i < count; i++)
        result[i] = ir_select(b, faces, args[0].scalars[i], ir_op1(b, IR_FNEG, args[0].scalars[i]));
}

static void reflect(struct ir_builder *b, struct spirv_value incident, struct spirv_value normal,
                    struct ir_inst **result)
{
    uint32_t count = incident.type->scalars;
    struct ir_inst *twice =
        ir_op_float(b, IR_FMUL, spirv_dot(b, normal.scalars, incident.scalars, count), 2);
    for (uint32_t i = 0; i < count; i++)
        result[i] =
            ir_op2(b, IR_FSUB, incident.scalars[i], ir_op2(b, IR_FMUL, twice, normal.scalars[i]));
}

static struct ir_inst *one_minus_product(struct ir_builder *b, struct ir_inst *x, struct ir_inst *y)
{
    return ir_op2(b, IR_FSUB, like(b, x, 1), ir_op2(b, IR_FMUL, x, y));
}

static void refract(struct ir_builder *b, const struct spirv_value *args, struct ir_inst **result)
{
    struct ir_inst *const *incident = args[0].scalars, *const *normal = args[1].scalars;
    uint32_t count = args[0].type->scalars;
    struct ir_inst *eta = ir_convert(b, IR_F2F, args[0].type->bit_size, args[2].scalars[0]);
    struct ir_inst *cosine = spirv_dot(b, normal, incident, count);
    struct ir_inst *sine_squared = one_minus_product(b, cosine, cosine);
    struct ir_inst *k = one_minus_product(b, ir_op2(b, IR_FMUL, eta, eta), sine_squared);
    struct ir_inst *bend = ir_mad(b, eta, cosine, ir_op1(b, IR_FSQRT, k));
    struct ir_inst *is_trapped = ir_op_float(b, IR_FLT, k, 0);
    for (uint32_t i = 0; i < count; i++) {
        struct ir_inst *along = ir_op2(b, IR_FMUL, eta, incident[i]);
        struct ir_inst *ray = ir_op2(b, IR_FSUB, along, ir_op2(b, IR_FMUL, bend, normal[i]));
        result[i] = ir_select(b, is_trapped, like(b, k, 0), ray);
    }
}

/* With one sample to a pixel, the centroid and the sample are both at the centre. */
static void interpolate(struct reader *r, const struct spirv_inst *inst, struct ir_inst **result)
{
    struct ir_builder *b = r->b;
    struct ir_inst *srcs[] = {spirv_pointer(r, inst->args[FIRST_ARG]), NULL, NULL};
    if (inst->args[FUNCTION] != GLSLstd450InterpolateAtOffset ||
        srcs[0]->deref.mode != IR_MODE_INPUT) {
        spirv_load(r, srcs[0], r->ids[inst->result].value);
        return;
    }
    for (uint32_t axis = 0; axis < 2; axis++)
        srcs[1 + axis] =
            ir_convert(b, IR_F2F, 32, spirv_value(r, inst->args[SECOND_ARG]).scalars[axis]);
    const struct spirv_type *type = spirv_type(r, inst->type);
    for (uint32_t i = 0; i < type->scalars; i++) {
        result[i] = ir_build(b, IR_INTERPOLATE_DEREF, type->bit_size, 3, srcs);
        result[i]->memory.component = i;
    }
}

/* Returns false for a function that works component by component. */
static bool read_whole(struct reader *r, const struct spirv_inst *inst,
                       const struct spirv_value *args, struct ir_inst **result)
{
    struct ir_builder *b = r->b;
    enum GLSLstd450 function = inst->args[FUNCTION];
    uint32_t count = spirv_type(r, inst->type)->scalars;
    if (function == GLSLstd450Determinant) {
        *result = spirv_determinant(b, args[0]);
    } else if (function == GLSLstd450MatrixInverse) {
        spirv_inverse(b, args[0], result);
    } else if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct ||
               function == GLSLstd450Frexp || function == GLSLstd450FrexpStruct) {
        read_split(r, function, inst, args[0], result);
    } else if (function == GLSLstd450PackDouble2x32 || function == GLSLstd450UnpackDouble2x32) {
        spirv_bitcast(r, inst, inst->args[FIRST_ARG]);
    } else if (function >= GLSLstd450PackSnorm4x8 && function <= GLSLstd450PackHalf2x16) {
        *result = pack(b, function, args[0]);
    } else if (function >= GLSLstd450UnpackSnorm2x16 && function <= GLSLstd450UnpackUnorm4x8) {
        for (uint32_t i = 0; i < count; i++)
            result[i] = unpack(b, function, args[0].scalars[0], i, 32 / count);
    } else if (function == GLSLstd450Length) {
        *result = length(b, args[0].scalars, args[0].type->scalars);
    } else if (function == GLSLstd450Distance) {
        *result = distance(b, args);
    } else if (function == GLSLstd450Cross) {
        cross(b, args[0].scalars, args[1].scalars, result);
    } else if (function == GLSLstd450Normalize) {
        normalize(b, args[0], result);
    } else if (function == GLSLstd450FaceForward) {
        face_forward(b, args, result);
    } else if (function == GLSLstd450Reflect) {
        reflect(b, args[0], args[1], result);
    } else if (function == GLSLstd450Refract) {
        refract(b, args, result);
    } else if (function >= GLSLstd450InterpolateAtCentroid &&
               function <= GLSLstd450InterpolateAtOffset) {
        interpolate(r, inst, result);
    } else {
        return false;
    }
    return true;
}

void spirv_read_glsl_std(struct reader *r, const struct spirv_inst *inst)
{
    uint32_t arg_count = inst->count - FIRST_ARG;
    struct spirv_value args[MAX_ARGS] = {0};
    for (uint32_t i = 0; i < arg_count; i++)
        args[i] = spirv_value(r, inst->args[FIRST_ARG + i]);
    struct ir_inst **result = spirv_define(r, inst);
    if (read_whole(r, inst, args, result))
        return;
    for (uint32_t c = 0; c < spirv_type(r, inst->type)->scalars; c++) {
        struct ir_inst *x[MAX_ARGS] = {0};
        for (uint32_t i = 0; i < arg_count; i++)
            x[i] = spirv_component(args[i], c);
        result[c] = build_component(r, inst->args[FUNCTION], x);
        if (!result[c])
            spirv_refuse(r, "GLSL.std.450's instruction %u", inst->args[FUNCTION]);
    }
}
