/* Image instructions, with their addresses packed as MIMG takes them. */
#include "compiler/spirv/reader.h"
#include "isa/descriptor.h"

/* An access, as it is gathered from the instruction's operands. Absent parts are NULL. */
struct access {
    struct spirv_value handle;
    struct spirv_image_type type;
    struct ir_image image;
    struct ir_inst *coordinates[4], *gradients[2][3];
    uint32_t coordinate_count, axes;
    struct ir_inst *bias, *compare, *level, *clamp;
    struct ir_inst **offset, **four_offsets;
};

static uint32_t axis_count(SpvDim dim)
{
    return dim == SpvDim1D || dim == SpvDimBuffer ? 1
           : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                  : 2;
}

static struct access begin_access(struct spirv_value handle, struct spirv_image_type type)
{
    struct access access = {handle, type, .axes = axis_count(type.dim)};
    access.image.access = handle.access;
    if (type.dim == SpvDimBuffer)
        access.image.flags = IR_IMAGE_BUFFER;
    else if (type.arrayed || type.dim == SpvDimCube)
        access.image.flags = IR_IMAGE_ARRAY;
    return access;
}

static struct access access_to(struct reader *r, uint32_t image)
{
    struct spirv_value handle = spirv_value(r, image);
    return begin_access(handle, handle.type->image);
}

static struct ir_inst *widen(struct reader *r, struct spirv_value value, uint32_t index)
{
    return ir_convert(r->b, value.type->is_float ? IR_F2F : IR_I2I, 32, value.scalars[index]);
}

static struct ir_inst *wide_scalar(struct reader *r, uint32_t id)
{
    return widen(r, spirv_value(r, id), 0);
}

static void read_coordinates(struct reader *r, struct access *access, uint32_t id, uint32_t count)
{
    struct spirv_value value = spirv_value(r, id);
    access->coordinate_count = MIN(count, value.type->scalars);
    for (uint32_t i = 0; i < access->coordinate_count; i++)
        access->coordinates[i] = widen(r, value, i);
}

/* Loads and stores see a cube, and an array of cubes, as layers. */
static void read_texel_coordinates(struct reader *r, struct access *access, uint32_t id)
{
    bool has_layer = access->type.arrayed && access->type.dim != SpvDimCube;
    read_coordinates(r, access, id, access->axes + has_layer);
}

static void read_operands(struct reader *r, struct access *access, const struct spirv_inst *inst,
                          uint32_t first)
{
    uint32_t mask = first < inst->count ? inst->args[first] : 0;
    const uint32_t *next = inst->args + first + 1;
    if (mask & SpvImageOperandsBiasMask)
        access->bias = wide_scalar(r, *next++);
    if (mask & SpvImageOperandsLodMask)
        access->level = wide_scalar(r, *next++);
    for (uint32_t axis = 0; axis < 2 && mask & SpvImageOperandsGradMask; axis++) {
        struct spirv_value gradient = spirv_value(r, *next++);
        for (uint32_t i = 0; i < access->axes; i++)
            access->gradients[axis][i] = widen(r, gradient, i);
    }
    if (mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask))
        access->offset = spirv_value(r, *next++).scalars;
    if (mask & SpvImageOperandsConstOffsetsMask)
        access->four_offsets = spirv_value(r, *next++).scalars;
    if (mask & SpvImageOperandsMinLodMask)
        access->clamp = wide_scalar(r, *next++);
    if (mask & (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask))
        access->image.access |= IR_ACCESS_COHERENT;
    if (mask & SpvImageOperandsVolatileTexelMask)
        access->image.access |= IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE;
    if (mask & SpvImageOperandsOffsetsMask)
        spirv_refuse(r, "the image operand Offsets");
}

static struct ir_inst *negate_if(struct ir_builder *b, struct ir_inst *condition, struct ir_inst *x)
{
    return ir_select(b, condition, ir_op1(b, IR_FNEG, x), x);
}

/* The quotient rule on s = sc / |ma|, where ma is twice the major axis. Faces are numbered +x -x
 * +y -y +z -z, and their axes are those of Vulkan's table of cube map face selection. */
static void project_gradient(struct ir_builder *b, struct ir_inst *face, struct ir_inst *scale,
                             struct ir_inst *const *on_face, struct ir_inst **gradient)
{
    struct ir_inst *number = ir_convert(b, IR_F2U, 32, face);
    struct ir_inst *is_x = ir_op_int(b, IR_ULT, number, 2), *is_z = ir_op_int(b, IR_UGE, number, 4);
    struct ir_inst *backward = ir_op_int(b, IR_INE, ir_op_int(b, IR_AND, number, 1), 0);
    struct ir_inst *x = negate_if(b, backward, gradient[0]),
                   *y = negate_if(b, backward, gradient[1]);
    struct ir_inst *z = negate_if(b, backward, gradient[2]),
                   *down = ir_op1(b, IR_FNEG, gradient[1]);

    struct ir_inst *major = ir_select(b, is_x, x, ir_select(b, is_z, z, y));
    struct ir_inst *across = ir_select(b, is_z, x, gradient[0]), *minor[2];
    minor[0] = ir_select(b, is_x, ir_op1(b, IR_FNEG, z), across);
    minor[1] = ir_select(b, ir_op2(b, IR_OR, is_x, is_z), down, z);
    struct ir_inst *shrink = ir_op_float(b, IR_FMUL, major, -2);
    for (uint32_t i = 0; i < 2; i++)
        gradient[i] = ir_op2(b, IR_FMUL, ir_mad(b, on_face[i], shrink, minor[i]), scale);
}

/* The sampler wants coordinates from 1 to 2 on a face, and eight slices to each cube. */
static void project_cube(struct ir_builder *b, struct access *access)
{
    const double slices_per_cube = 8, face_centre = 1.5;
    struct ir_inst **at = access->coordinates;
    struct ir_inst *face = ir_op(b, IR_CUBE_ID, at), *on_face[2];
    struct ir_inst *scale = ir_op1(b, IR_FRCP, ir_op1(b, IR_FABS, ir_op(b, IR_CUBE_MA, at)));
    on_face[0] = ir_op2(b, IR_FMUL, ir_op(b, IR_CUBE_SC, at), scale);
    on_face[1] = ir_op2(b, IR_FMUL, ir_op(b, IR_CUBE_TC, at), scale);
    for (uint32_t axis = 0; axis < 2 && access->gradients[0][0]; axis++)
        project_gradient(b, face, scale, on_face, access->gradients[axis]);
    if (access->coordinate_count == 4)
        face = ir_mad(b, ir_op_float(b, IR_FMAX, at[3], 0), ir_float(b, 32, slices_per_cube), face);
    at[0] = ir_op_float(b, IR_FADD, on_face[0], face_centre);
    at[1] = ir_op_float(b, IR_FADD, on_face[1], face_centre);
    at[2] = face;
    access->coordinate_count = 3;
    access->axes = 2;
}

static struct ir_inst *pack_offset(struct ir_builder b, struct ir_inst *const *offset,
                                   uint32_t axes)
{
    enum { FIELD_BITS = 6, FIELD_STRIDE = 8 };
    b.fold = true;
    struct ir_inst *word = NULL;
    for (uint32_t i = 0; i < axes; i++) {
        struct ir_inst *field =
            ir_field(&b, IR_UBFE, ir_convert(&b, IR_I2I, 32, offset[i]), 0, FIELD_BITS);
        word = i ? ir_op2(&b, IR_OR, word, ir_op_int(&b, IR_SHL, field, i * FIELD_STRIDE)) : field;
    }
    return word;
}

struct address {
    struct ir_inst *dwords[IR_MAX_COMPONENTS];
    uint32_t count, flags;
};

static void append(struct address *address, struct ir_inst *dword, enum ir_image_flag flag)
{
    if (dword) {
        address->dwords[address->count++] = dword;
        address->flags |= flag;
    }
}

/* `extra` is the sampler or the data, if the op has either. */
static struct ir_inst *build_access(struct ir_builder *b, const struct access *access,
                                    enum ir_op op, struct ir_inst *extra, struct ir_inst *comparand)
{
    struct address address = {.flags = access->image.flags};
    if (access->offset)
        append(&address, pack_offset(*b, access->offset, access->axes), IR_IMAGE_OFFSET);
    append(&address, access->bias, IR_IMAGE_BIAS);
    append(&address, access->compare, IR_IMAGE_COMPARE);
    for (uint32_t i = 0; i < 2 * access->axes; i++)
        append(&address, access->gradients[i / access->axes][i % access->axes], IR_IMAGE_GRADIENT);
    for (uint32_t i = 0; i < access->coordinate_count; i++)
        append(&address, access->coordinates[i], 0);
    append(&address, access->level, IR_IMAGE_LEVEL);
    append(&address, access->clamp, IR_IMAGE_CLAMP);

    uint32_t dwords =
        address.flags & IR_IMAGE_BUFFER ? BUFFER_DESCRIPTOR_DWORDS : IMAGE_DESCRIPTOR_DWORDS;
    struct ir_inst *srcs[] = {spirv_descriptor(b, access->handle.scalars[0], dwords), NULL, extra,
                              comparand};
    srcs[1] = ir_vec(b, address.count, address.dwords);
    struct ir_inst *inst =
        ir_build(b, op, op == IR_IMAGE_STORE ? 0 : 32, (uint32_t)ir_ops[op].src_count, srcs);
    inst->image = access->image;
    inst->image.flags = address.flags;
    if (op != IR_IMAGE_STORE)
        inst->components = op == IR_IMAGE_GATHER ? IR_CHANNELS : count_bits(inst->image.mask);
    return inst;
}

static struct ir_inst *narrow(struct reader *r, const struct spirv_inst *inst, struct ir_inst *x)
{
    const struct spirv_type *type = spirv_type(r, inst->type);
    return ir_convert(r->b, type->is_float ? IR_F2F : IR_U2U, type->bit_size, x);
}

static void define_texel(struct reader *r, const struct spirv_inst *inst, struct ir_inst *texel)
{
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < spirv_type(r, inst->type)->scalars; i++)
        result[i] = narrow(r, inst, ir_extract(r->b, texel, i));
}

static void drop_zero_level(struct access *access, enum ir_image_flag instead)
{
    if (access->level && ir_is_value(access->level, 0)) {
        access->level = NULL;
        access->image.flags |= instead;
    }
}

static struct ir_inst *build_sampling(struct reader *r, struct access *access, enum ir_op op)
{
    struct ir_inst *sampler =
        spirv_descriptor(r->b, access->handle.scalars[1], SAMPLER_DESCRIPTOR_DWORDS);
    drop_zero_level(access, IR_IMAGE_LEVEL_ZERO);
    access->image.access = IR_ACCESS_READ_ONLY;
    return build_access(r->b, access, op, sampler, NULL);
}

/* The width and height of a texel, in normalised coordinates. */
static void measure_texel(struct ir_builder *b, const struct access *access, struct ir_inst **texel)
{
    struct access query = begin_access(access->handle, access->type);
    query.coordinates[query.coordinate_count++] = ir_u32(b, 0);
    query.image.mask = low_mask(2);
    query.image.access = IR_ACCESS_READ_ONLY;

    struct ir_inst *sizes = build_access(b, &query, IR_IMAGE_SIZE, NULL, NULL);
    for (uint32_t i = 0; i < 2; i++)
        texel[i] = ir_op1(b, IR_FRCP, ir_convert(b, IR_U2F, 32, ir_extract(b, sizes, i)));
}

/* A rectangle texture is addressed in texels, whatever its sampler, and has one level. */
static void normalize_rectangle(struct ir_builder *b, struct access *access)
{
    struct ir_inst *texel[2];

    measure_texel(b, access, texel);
    for (uint32_t i = 0; i < 2; i++)
        access->coordinates[i] = ir_op2(b, IR_FMUL, access->coordinates[i], texel[i]);
    memset(access->gradients, 0, sizeof access->gradients);
    access->image.flags |= IR_IMAGE_LEVEL_ZERO;
}

static void finish_coordinates(struct ir_builder *b, struct access *access, bool projects)
{
    struct ir_inst **last = &access->coordinates[access->coordinate_count - 1];
    if (projects) {
        struct ir_inst *scale = ir_op1(b, IR_FRCP, *last);
        access->coordinate_count--;
        for (uint32_t i = 0; i < access->coordinate_count; i++)
            access->coordinates[i] = ir_op2(b, IR_FMUL, access->coordinates[i], scale);
        if (access->compare)
            access->compare = ir_op2(b, IR_FMUL, access->compare, scale);
    } else if (access->coordinate_count > access->axes) {
        *last = ir_op1(b, IR_FROUND, *last);
    }
    if (access->type.dim == SpvDimCube)
        project_cube(b, access);
    if (access->type.dim == SpvDimRect)
        normalize_rectangle(b, access);
}

/* The eight opcodes are plain and projective; each without and with a reference value; and each of
 * those with an implicit and an explicit level. */
static void read_sample(struct reader *r, const struct spirv_inst *inst)
{
    bool projects = inst->op >= SpvOpImageSampleProjImplicitLod;
    bool compares = (inst->op - SpvOpImageSampleImplicitLod) % 4 >= 2;
    struct access access = access_to(r, inst->args[0]);
    read_coordinates(r, &access, inst->args[1], access.axes + (access.type.arrayed || projects));
    access.compare = compares ? wide_scalar(r, inst->args[2]) : NULL;
    read_operands(r, &access, inst, 2 + compares);
    finish_coordinates(r->b, &access, projects);
    access.image.mask = compares ? 1 : IR_ALL_CHANNELS;
    define_texel(r, inst, build_sampling(r, &access, IR_IMAGE_SAMPLE));
}

/* Before gfx9 a gather from an integer format looks that much too far right and down. */
static void shift_back_half_a_texel(struct ir_builder *b, struct access *access)
{
    struct ir_inst *texel[2];

    measure_texel(b, access, texel);
    for (uint32_t i = 0; i < 2; i++)
        access->coordinates[i] = ir_mad(b, texel[i], ir_float(b, 32, -0.5), access->coordinates[i]);
}

/* With four offsets, each result is the last texel of a gather of its own. */
static void read_gather(struct reader *r, const struct spirv_inst *inst)
{
    bool compares = inst->op == SpvOpImageDrefGather;
    struct access access = access_to(r, inst->args[0]);
    read_coordinates(r, &access, inst->args[1], access.axes + access.type.arrayed);
    access.compare = compares ? wide_scalar(r, inst->args[2]) : NULL;
    access.image.mask = compares ? 1 : 1 << spirv_constant(r, inst->args[2]) % 4;
    access.image.flags |= IR_IMAGE_LEVEL_ZERO;
    read_operands(r, &access, inst, 3);
    finish_coordinates(r->b, &access, false);
    if (!spirv_type(r, inst->type)->is_float &&
        target_has(&r->compilation->options->target, QUIRK_INTEGER_GATHER_OFFSET))
        shift_back_half_a_texel(r->b, &access);
    if (!access.four_offsets) {
        define_texel(r, inst, build_sampling(r, &access, IR_IMAGE_GATHER));
        return;
    }
    struct ir_inst **result = spirv_define(r, inst);
    for (uint32_t i = 0; i < 4; i++) {
        access.offset = access.four_offsets + 2 * i;
        struct ir_inst *texels = build_sampling(r, &access, IR_IMAGE_GATHER);
        result[i] = narrow(r, inst, ir_extract(r->b, texels, 3));
    }
}

static void read_query_lod(struct reader *r, const struct spirv_inst *inst)
{
    struct access access = access_to(r, inst->args[0]);
    read_coordinates(r, &access, inst->args[1], access.axes);
    if (access.type.arrayed)
        access.coordinates[access.coordinate_count++] = ir_float(r->b, 32, 0);
    finish_coordinates(r->b, &access, false);
    access.image.mask = low_mask(spirv_type(r, inst->type)->scalars);
    define_texel(r, inst, build_sampling(r, &access, IR_IMAGE_LOD));
}

static struct access texel_access(struct reader *r, const struct spirv_inst *inst,
                                  uint32_t operands, uint32_t channels)
{
    struct access access = access_to(r, inst->args[0]);
    read_texel_coordinates(r, &access, inst->args[1]);
    read_operands(r, &access, inst, operands);
    for (uint32_t i = 0; i < access.axes && access.offset; i++)
        access.coordinates[i] = ir_op2(r->b, IR_IADD, access.coordinates[i],
                                       ir_convert(r->b, IR_I2I, 32, access.offset[i]));
    for (uint32_t i = 0; i < access.axes && access.type.dim == SpvDimSubpassData; i++)
        access.coordinates[i] =
            ir_convert(r->b, IR_F2U, 32, ir_system(r->b, IR_SYSTEM_POSITION_X + i));
    access.offset = NULL;
    drop_zero_level(&access, 0);
    access.image.mask = (uint32_t)low_mask(channels);
    return access;
}

static void read_load(struct reader *r, const struct spirv_inst *inst)
{
    struct access access = texel_access(r, inst, 2, spirv_type(r, inst->type)->scalars);
    if (!access.type.storage)
        access.image.access = IR_ACCESS_READ_ONLY;
    define_texel(r, inst, build_access(r->b, &access, IR_IMAGE_LOAD, NULL, NULL));
}

static void read_store(struct reader *r, const struct spirv_inst *inst)
{
    struct spirv_value texel = spirv_value(r, inst->args[2]);
    struct access access = texel_access(r, inst, 3, texel.type->scalars);
    enum ir_op widening = ir_widening(spirv_number(texel.type));
    struct ir_inst *channels[IR_CHANNELS];
    for (uint32_t i = 0; i < texel.type->scalars; i++)
        channels[i] = ir_convert(r->b, widening, 32, texel.scalars[i]);
    build_access(r->b, &access, IR_IMAGE_STORE, ir_vec(r->b, texel.type->scalars, channels), NULL);
}

struct ir_inst *spirv_image_atomic(struct reader *r, uint32_t texel_pointer, enum ir_atomic atomic,
                                   struct ir_inst *data, struct ir_inst *comparand)
{
    struct spirv_inst pointer = spirv_decode(r->ids[texel_pointer].texel_pointer);
    struct spirv_value handle = spirv_value(r, pointer.args[0]);
    struct access access = begin_access(handle, handle.type->element->image);
    read_texel_coordinates(r, &access, pointer.args[1]);
    access.image.mask = 1;
    access.image.atomic = atomic;
    return build_access(r->b, &access, IR_IMAGE_ATOMIC, data, comparand);
}

/* gfx8 counts NUM_RECORDS in bytes even when there is a stride. */
static struct ir_inst *texel_buffer_size(struct reader *r, const struct access *access)
{
    enum { STRIDE_FIRST_BIT = 16, STRIDE_BITS = 14 };
    struct ir_builder *b = r->b;
    struct ir_inst *descriptor =
        spirv_descriptor(b, access->handle.scalars[0], BUFFER_DESCRIPTOR_DWORDS);
    struct ir_inst *records = ir_extract(b, descriptor, SPIRV_NUM_RECORDS_DWORD);
    if (!target_has(&r->compilation->options->target, QUIRK_NUM_RECORDS_IN_BYTES))
        return records;
    struct ir_inst *stride =
        ir_field(b, IR_UBFE, ir_extract(b, descriptor, 1), STRIDE_FIRST_BIT, STRIDE_BITS);
    return ir_op2(b, IR_UDIV, records, ir_op_int(b, IR_UMAX, stride, 1));
}

static void read_query_size(struct reader *r, const struct spirv_inst *inst)
{
    enum { LEVELS_CHANNEL = 3 };
    struct access access = access_to(r, inst->args[0]);
    if (access.type.dim == SpvDimBuffer) {
        define_texel(r, inst, texel_buffer_size(r, &access));
        return;
    }
    uint32_t count = spirv_type(r, inst->type)->scalars;
    access.coordinates[access.coordinate_count++] =
        inst->count > 1 ? wide_scalar(r, inst->args[1]) : ir_u32(r->b, 0);
    access.image.mask = inst->op == SpvOpImageQueryLevels ? 1 << LEVELS_CHANNEL : low_mask(count);
    access.image.access = IR_ACCESS_READ_ONLY;
    define_texel(r, inst, build_access(r->b, &access, IR_IMAGE_SIZE, NULL, NULL));
    if (access.type.dim == SpvDimCube && count == 3) {
        struct ir_inst **layers = &r->ids[inst->result].value.scalars[2];
        *layers = ir_op_int(r->b, IR_UDIV, *layers, CUBE_FACES);
    }
}

bool spirv_read_image(struct reader *r, const struct spirv_inst *inst)
{
    if (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageSampleProjDrefExplicitLod)
        read_sample(r, inst);
    else if (inst->op == SpvOpImageGather || inst->op == SpvOpImageDrefGather)
        read_gather(r, inst);
    else if (inst->op == SpvOpImageFetch || inst->op == SpvOpImageRead)
        read_load(r, inst);
    else if (inst->op == SpvOpImageWrite)
        read_store(r, inst);
    else if (inst->op == SpvOpImageQueryLod)
        read_query_lod(r, inst);
    else if (inst->op == SpvOpImageQuerySize || inst->op == SpvOpImageQuerySizeLod ||
             inst->op == SpvOpImageQueryLevels)
        read_query_size(r, inst);
    else if (inst->op == SpvOpImageTexelPointer)
        r->ids[inst->result].texel_pointer = inst->words;
    else
        return false;
    return true;
}
