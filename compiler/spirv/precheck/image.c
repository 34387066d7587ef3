/* Image types, and the instructions on images. None is multisampled. */
#include "compiler/spirv/precheck/precheck.h"

enum { SAMPLED = 1, STORAGE = 2 };

/* The operands of OpTypeImage after its type. */
struct image {
    uint32_t dim, depth, arrayed, multisampled, use, format;
};

static struct image image_of(const struct seen_type *type)
{
    const uint32_t *w = type->words + 3;
    return (struct image){w[0], w[1], w[2], w[3], w[4], w[5]};
}

static bool needs_no_capability(SpvImageFormat format)
{
    return format <= SpvImageFormatRgba8Snorm ||
           (format >= SpvImageFormatRgba32i && format <= SpvImageFormatR32i) ||
           (format >= SpvImageFormatRgba32ui && format <= SpvImageFormatR32ui);
}

static bool has_dimension(const struct precheck *p, struct image image)
{
    const bool stores = image.use == STORAGE;
    switch (image.dim) {
    case SpvDim1D:
        return precheck_has(p, stores ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    case SpvDim2D:
        return true;
    case SpvDim3D:
        return !image.arrayed;
    case SpvDimCube:
        return !stores;
    case SpvDimBuffer:
        return !image.arrayed &&
               precheck_has(p, stores ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
    default:
        return image.dim == SpvDimSubpassData && stores && !image.arrayed && !image.format &&
               p->model == SpvExecutionModelFragment &&
               precheck_has(p, SpvCapabilityInputAttachment);
    }
}

void precheck_image_type(struct precheck *p, struct seen_type *type)
{
    type->element = precheck_type(p);
    require(p, type->element->width == 32 && type->element->length == 1 &&
                   (size_t)(p->end - p->next) == sizeof(struct image) / sizeof *p->next);
    p->next = p->end;
    const struct image image = image_of(type);
    require(p, image.depth <= 2 && image.arrayed <= 1 && !image.multisampled &&
                   (image.use == SAMPLED || image.use == STORAGE) && has_dimension(p, image));
    require(p, needs_no_capability(image.format) ||
                   (image.format <= SpvImageFormatR8ui &&
                    precheck_has(p, SpvCapabilityStorageImageExtendedFormats)));
}

bool precheck_can_sample(const struct seen_type *type)
{
    return type->op == SpvOpTypeImage && image_of(type).use == SAMPLED &&
           image_of(type).dim != SpvDimBuffer;
}

uint64_t precheck_image_marks(const struct seen_type *type)
{
    if (type->op != SpvOpTypeImage || image_of(type).use != STORAGE)
        return 0;
    return image_of(type).dim == SpvDimSubpassData ? MARK(InputAttachmentIndex) : ACCESS_MARKS;
}

static uint32_t axes(struct image image)
{
    return image.dim == SpvDim1D || image.dim == SpvDimBuffer ? 1
           : image.dim == SpvDim3D || image.dim == SpvDimCube ? 3
                                                              : 2;
}

/* An OpSampledImage must be used in its own block. */
static const struct seen_type *take_image(struct precheck *p, bool with_sampler)
{
    const struct seen_id *id = precheck_value(p);
    require(p, id->type->op == (with_sampler ? SpvOpTypeSampledImage : SpvOpTypeImage) &&
                   (op_of(id) != SpvOpSampledImage || id->block == p->block));
    return with_sampler ? id->type->element : id->type;
}

static void take_shape(struct precheck *p, SpvOp scalar, uint32_t length)
{
    require(p, has_shape(precheck_operand(p), scalar, length));
}

static void take_coordinates(struct precheck *p, SpvOp scalar, uint32_t least)
{
    const struct seen_type *type = precheck_operand(p);
    require(p, has_shape(type, scalar, MAX(type->length, least)));
}

/* Returns the mask of those that are there. */
static uint32_t check_image_operands(struct precheck *p, struct image image, uint32_t allowed,
                                     SpvOp lod)
{
    const uint32_t mask = has_more(p) ? take(p) : 0;
    const uint32_t extends = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;
    require(p, !(mask & ~(allowed | (p->version >= SPIRV_1_4 ? extends : 0))));
    if (mask & SpvImageOperandsBiasMask)
        take_shape(p, SpvOpTypeFloat, 1);
    if (mask & SpvImageOperandsLodMask)
        take_shape(p, lod, 1);
    for (uint32_t i = 0; mask & SpvImageOperandsGradMask && i < 2; i++)
        take_shape(p, SpvOpTypeFloat, axes(image));
    if (mask & SpvImageOperandsConstOffsetMask)
        require(p, image.dim != SpvDimCube &&
                       has_shape(precheck_constant(p), SpvOpTypeInt, axes(image)));
    return mask;
}

static bool is_texel(const struct seen_type *type, const struct seen_type *image)
{
    return type->op == SpvOpTypeVector && type->length == 4 && type->element == image->element;
}

/* The three lowest bits of the opcode's distance from the first tell which kind it is. */
static void check_sample(struct precheck *p, const struct seen_type *result)
{
    const uint32_t kind = p->op - SpvOpImageSampleImplicitLod;
    const bool is_explicit = kind & 1, compares = kind & 2, projects = kind & 4;
    const uint32_t levels = SpvImageOperandsLodMask | SpvImageOperandsGradMask;
    const struct seen_type *type = take_image(p, true);
    const struct image image = image_of(type);
    require(p,
            compares ? result == type->element && image.dim != SpvDim3D : is_texel(result, type));
    require(p, !projects || (!image.arrayed && image.dim != SpvDimCube));
    take_coordinates(p, SpvOpTypeFloat, axes(image) + image.arrayed + projects);
    if (compares)
        take_shape(p, SpvOpTypeFloat, 1);
    const uint32_t allowed =
        (is_explicit ? levels : SpvImageOperandsBiasMask) | SpvImageOperandsConstOffsetMask;
    const uint32_t mask = check_image_operands(p, image, allowed, SpvOpTypeFloat);
    require(p,
            is_explicit ? count_bits(mask & levels) == 1 : p->model == SpvExecutionModelFragment);
}

static void check_gather(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *type = take_image(p, true);
    const struct image image = image_of(type);
    require(p, is_texel(result, type) && (image.dim == SpvDim2D || image.dim == SpvDimCube));
    take_coordinates(p, SpvOpTypeFloat, axes(image) + image.arrayed);
    if (p->op == SpvOpImageGather)
        precheck_number(p);
    else
        take_shape(p, SpvOpTypeFloat, 1);
    check_image_operands(p, image, SpvImageOperandsConstOffsetMask, SpvOpTypeFloat);
}

/* OpImageFetch, OpImageRead, and OpImageWrite, which has no result. */
static void check_texel_access(struct precheck *p, const struct seen_type *result)
{
    const struct seen_type *type = take_image(p, false);
    const struct image image = image_of(type);
    const bool fetches = p->op == SpvOpImageFetch;
    require(p, image.use == (fetches ? SAMPLED : STORAGE) && image.dim != SpvDimCube);
    take_coordinates(p, SpvOpTypeInt, axes(image) + image.arrayed);
    require(p, is_texel(result ? result : precheck_operand(p), type));
    if (image.dim == SpvDimSubpassData)
        require(p, result);
    else if (!fetches && image.format == SpvImageFormatUnknown)
        require(p, precheck_has(p, result ? SpvCapabilityStorageImageReadWithoutFormat
                                          : SpvCapabilityStorageImageWriteWithoutFormat));
    const uint32_t allowed = SpvImageOperandsLodMask | SpvImageOperandsConstOffsetMask;
    check_image_operands(p, image, fetches && image.dim != SpvDimBuffer ? allowed : 0,
                         SpvOpTypeInt);
}

static void check_query(struct precheck *p, const struct seen_type *result)
{
    const struct image image = image_of(take_image(p, false));
    const bool has_levels = image.use == SAMPLED && image.dim != SpvDimBuffer;
    const uint32_t sizes = axes(image) - (image.dim == SpvDimCube) + image.arrayed;
    require(p, precheck_has(p, SpvCapabilityImageQuery) && image.dim != SpvDimSubpassData &&
                   has_levels == (p->op != SpvOpImageQuerySize) &&
                   has_shape(result, SpvOpTypeInt, p->op == SpvOpImageQueryLevels ? 1 : sizes));
    if (p->op == SpvOpImageQuerySizeLod)
        take_shape(p, SpvOpTypeInt, 1);
}

static void check_image_result(struct precheck *p, const struct seen_type *result)
{
    if (p->op == SpvOpSampledImage)
        require(p, result->op == SpvOpTypeSampledImage && take_image(p, false) == result->element &&
                       precheck_value(p)->type->op == SpvOpTypeSampler);
    else if (p->op <= SpvOpImageSampleProjDrefExplicitLod)
        check_sample(p, result);
    else if (p->op == SpvOpImageGather || p->op == SpvOpImageDrefGather)
        check_gather(p, result);
    else if (p->op <= SpvOpImageRead)
        check_texel_access(p, result);
    else if (p->op == SpvOpImage)
        require(p, take_image(p, true) == result);
    else
        check_query(p, result);
}

bool precheck_image(struct precheck *p)
{
    const SpvOp op = p->op;
    if ((op < SpvOpSampledImage || op > SpvOpImage) && op != SpvOpImageQuerySizeLod &&
        op != SpvOpImageQuerySize && op != SpvOpImageQueryLevels)
        return false;
    if (op == SpvOpImageWrite) {
        check_texel_access(p, NULL);
    } else {
        check_image_result(p, precheck_result_type(p));
        precheck_result(p, 0);
    }
    return true;
}
