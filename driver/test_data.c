/* Floats stay near the range of colours, and integers are small enough to count loops and to index
 * arrays. A resource is as large as the launch, so that each invocation finds an element. */
#include "driver/test_data.h"

#include "driver/frame.h"
#include "util/random.h"

enum {
    DISTINCT_ELEMENTS = 8, /* of an array of descriptors; the rest repeat them */
    LEAST_EXTENT = 64,
    MOST_EXTENT = 2048,
    LAYERS = 4,
    LEAST_BUFFER_BYTES = 1 << 16,
    MOST_BUFFER_BYTES = 1 << 26,
};

struct maker {
    struct arena *arena;
    struct scene *scene;
    uint32_t extent[3]; /* of the launch */
    const struct binding *binding;
    struct resource_shape declaration;
    struct random random;
};

static const enum scalar_kind scalar_kinds[] = {
    [NUMBER_FLOAT] = SCALAR_SFLOAT, [NUMBER_SIGNED] = SCALAR_SINT, [NUMBER_UNSIGNED] = SCALAR_UINT};

const char *binding_label(struct arena *arena, const struct binding *binding)
{
    return arena_printf(arena, "%s (set %u, binding %u)",
                        *binding->name ? binding->name : "a resource", binding->set,
                        binding->binding);
}

/* The numbers that lie in `size` bytes from `start`; NULL if there are none. */
static const struct data_type *type_of_range(struct arena *arena,
                                             const struct resource_shape *declaration,
                                             uint32_t start, uint32_t size)
{
    struct data_type type = {"block", size};

    array_foreach (number, &declaration->numbers) {
        if (number->offset >= start && number->offset - start + number->bits / 8 <= size)
            array_push(arena, &type.values,
                       (struct scalar){scalar_kinds[number->kind], 8 * (number->offset - start),
                                       number->bits});
    }
    return size && size <= MOST_BUFFER_BYTES ? arena_copy(arena, &type, sizeof type) : NULL;
}

struct declared_type binding_declared_type(struct arena *arena, const struct binding *binding)
{
    const struct resource_shape *declared = binding->declaration;

    if (!declared || declared->header_bytes > MOST_BUFFER_BYTES)
        return (struct declared_type){true};
    return (struct declared_type){
        true, type_of_range(arena, declared, 0, declared->header_bytes),
        type_of_range(arena, declared, declared->header_bytes, declared->element_bytes)};
}

/* One uniform scales a whole picture, so it is never zero or negative. */
static uint64_t make_number(struct maker *maker, const struct scalar *scalar)
{
    const enum binding_kind kind = maker->binding->kind;
    const double unit = random_below(&maker->random, 1 << 16) / 65536.0;

    if (scalar_is_integer(scalar))
        return (uint64_t)(kind == BINDING_UNIFORM_BUFFER ? 1 + 7 * unit : 16 * unit);
    return scalar_float_bits(scalar, kind == BINDING_UNIFORM_BUFFER   ? unit + 0.25
                                     : kind == BINDING_STORAGE_BUFFER ? 3 * unit - 1
                                                                      : unit);
}

static void fill(struct maker *maker, const struct data_type *type, uint8_t *bytes, uint64_t size)
{
    for (uint64_t offset = 0; type && offset + type->size <= size; offset += type->size) {
        array_foreach (scalar, &type->values)
            scalar_store(scalar, bytes + offset, make_number(maker, scalar));
    }
}

static uint64_t invocations(const struct maker *maker)
{
    uint64_t area = MIN((uint64_t)maker->extent[0] * maker->extent[1], MOST_BUFFER_BYTES);
    return MIN(area * maker->extent[2], MOST_BUFFER_BYTES);
}

static void make_buffer(struct maker *maker, struct scene_buffer *buffer)
{
    const struct resource_shape *declared = &maker->declaration;
    const struct declared_type type =
        binding_declared_type(maker->arena, &(struct binding){.declaration = declared});
    const uint64_t header = type.header ? type.header->size : 0;
    const uint64_t stride = type.element ? type.element->size : type.header ? 0 : VEC4_BYTES;
    const uint64_t elements =
        declared->element_count ? declared->element_count * stride
                                : MAX(invocations(maker) * stride, stride ? LEAST_BUFFER_BYTES : 0);

    buffer->type = argument_type(maker->arena, "u8");
    buffer->declared = binding_declared_type(maker->arena, maker->binding);
    buffer->count = align_up(header + MIN(elements, MOST_BUFFER_BYTES), sizeof(uint32_t));
    uint8_t *bytes = arena_alloc(maker->arena, buffer->count);
    fill(maker, type.header, bytes, header);
    fill(maker, type.element ? type.element : argument_type(maker->arena, "f32"), bytes + header,
         buffer->count - header);
    buffer->initial = (struct bytes){bytes, buffer->count};
}

static void shape_image(const struct maker *maker, struct scene_buffer *image)
{
    const struct resource_shape *declared = &maker->declaration;
    uint32_t width = MIN(MAX(maker->extent[0], LEAST_EXTENT), MOST_EXTENT);
    uint32_t height = MIN(MAX(maker->extent[1], LEAST_EXTENT), MOST_EXTENT);
    uint32_t depth = declared->is_array || declared->dimensions == 3 ? LAYERS : 1;

    if (declared->is_cube) {
        image->image_type = IMAGE_CUBE;
        width = height = LEAST_EXTENT;
        depth *= CUBE_FACES;
    } else if (declared->dimensions == 1) {
        image->image_type = declared->is_array ? IMAGE_1D_ARRAY : IMAGE_1D;
        height = 1;
    } else {
        image->image_type = declared->dimensions == 3 ? IMAGE_3D
                            : declared->is_array      ? IMAGE_2D_ARRAY
                                                      : IMAGE_2D;
    }
    buffer_set_extent(image, width, height, depth);
    if (maker->binding->kind != BINDING_STORAGE_IMAGE)
        image->levels = highest_bit(MAX(width, height)) + 1;
}

static void make_texels(struct maker *maker, struct scene_buffer *buffer)
{
    static const char *const numbers[] = {
        [NUMBER_FLOAT] = "SFLOAT", [NUMBER_SIGNED] = "SINT", [NUMBER_UNSIGNED] = "UINT"};

    buffer->type = data_type_from_format(
        maker->arena, arena_printf(maker->arena, "%s_%s",
                                   maker->declaration.has_one_channel ? "R32" : "R32G32B32A32",
                                   numbers[maker->declaration.texel_kind]));
    if (maker->binding->kind == BINDING_TEXEL_BUFFER)
        buffer->count = MIN(MAX(invocations(maker), LEAST_BUFFER_BYTES / VEC4_BYTES),
                            MOST_BUFFER_BYTES / VEC4_BYTES);
    else
        shape_image(maker, buffer);

    /* The other levels together are smaller than the first, but for their last few. */
    uint64_t size = buffer_size(buffer) * (buffer->levels > 1 ? 2 : 1);
    uint8_t *bytes = arena_alloc(maker->arena, size);
    fill(maker, buffer->type, bytes, size);
    buffer->initial = (struct bytes){bytes, size};
}

static const struct scene_sampler *make_sampler(const struct maker *maker)
{
    const bool filters = maker->declaration.texel_kind == NUMBER_FLOAT;
    const enum filter filter = filters ? FILTER_LINEAR : FILTER_POINT;
    const struct scene_sampler sampler = {
        .state = {.mag_filter = filter,
                  .min_filter = filter,
                  .mip_filter = filters ? MIP_LINEAR : MIP_POINT,
                  .compare = COMPARE_LESS,
                  .max_lod = (int32_t)highest_bit(MOST_EXTENT) * LOD_ONE}};

    return arena_copy(maker->arena, &sampler, sizeof sampler);
}

static enum resource_use use_of(const struct maker *maker)
{
    static const enum resource_use uses[] = {
        [BINDING_UNIFORM_BUFFER] = USE_UNIFORM,      [BINDING_STORAGE_BUFFER] = USE_STORAGE,
        [BINDING_TEXEL_BUFFER] = USE_STORAGE_TEXELS, [BINDING_SAMPLED_IMAGE] = USE_IMAGE_SAMPLER,
        [BINDING_STORAGE_IMAGE] = USE_STORAGE_IMAGE, [BINDING_SAMPLER] = USE_SAMPLER,
        [BINDING_IMAGE_SAMPLER] = USE_IMAGE_SAMPLER,
    };
    return uses[maker->binding->kind];
}

static struct resource make_resource(struct maker *maker, uint32_t element)
{
    const struct binding *binding = maker->binding;
    const enum resource_use use = use_of(maker);
    const bool is_written = use == USE_STORAGE || use == USE_STORAGE_IMAGE ||
                            (use == USE_STORAGE_TEXELS &&
                             (maker->declaration.is_written || !maker->declaration.dimensions));
    struct resource resource = {.sampler = make_sampler(maker), .range = WHOLE_BUFFER};

    if (use == USE_SAMPLER)
        return resource;
    struct scene_buffer *buffer = scene_add_buffer(
        maker->arena, maker->scene, is_written ? binding_label(maker->arena, binding) : NULL, NULL);
    maker->random.state = (uint64_t)binding->set << 48 ^ (uint64_t)binding->binding << 16 ^ element;
    if (use == USE_UNIFORM || use == USE_STORAGE)
        make_buffer(maker, buffer);
    else
        make_texels(maker, buffer);
    resource.buffer = buffer;
    return resource;
}

static void fill_binding(struct maker *maker, struct pipeline *pipeline)
{
    const struct binding *binding = maker->binding;
    struct scene_binding *bound = pipeline_find_binding(pipeline, binding->set, binding->binding);

    if (!bound) {
        array_push(maker->arena, &pipeline->bindings,
                   (struct scene_binding){use_of(maker), binding->set, binding->binding});
        bound = array_last(&pipeline->bindings);
    }
    const uint32_t given = bound->elements.count;
    for (uint32_t i = given; i < (binding->count ? binding->count : DISTINCT_ELEMENTS); i++) {
        const struct resource resource = i < given + DISTINCT_ELEMENTS
                                             ? make_resource(maker, i)
                                             : bound->elements.items[i - DISTINCT_ELEMENTS];
        array_push(maker->arena, &bound->elements, resource);
    }
}

/* Whatever the shader's block has beyond the values or the frame's constants. */
static void extend_push_constants(struct maker *maker, struct pipeline *pipeline, uint32_t wanted,
                                  const struct job_options *options)
{
    const struct frame_constants frame = frame_constants(options, pipeline);
    const struct bytes given = pipeline->push_constants
                                   ? pipeline->push_constants->initial
                                   : (struct bytes){(const uint8_t *)&frame, sizeof frame};
    const uint64_t start = align_up(given.size, sizeof(float));

    if (wanted <= start)
        return;
    uint8_t *bytes = arena_alloc(maker->arena, wanted);
    struct scene_buffer *buffer =
        scene_add_buffer(maker->arena, maker->scene, NULL, argument_type(maker->arena, "u8"));
    memcpy(bytes, given.data, given.size);
    fill(maker, argument_type(maker->arena, "f32"), bytes + start, wanted - start);
    buffer->count = wanted;
    buffer->initial = (struct bytes){bytes, wanted};
    pipeline->push_constants = buffer;
}

void test_data_bind(struct arena *arena, struct scene *scene, const struct kernel *kernel,
                    const struct job_options *options)
{
    struct pipeline *pipeline = scene->pipelines.items[0];
    const struct binding as_uniforms = {.kind = BINDING_UNIFORM_BUFFER};
    struct maker maker = {arena, scene, {pipeline->width, pipeline->height, 1}, &as_uniforms};

    if (!pipeline->is_compute)
        extend_push_constants(&maker, pipeline, kernel->push_constant_bytes, options);
    for (uint32_t axis = 0; pipeline->is_compute && axis < 3; axis++)
        maker.extent[axis] = MAX(options->grid[axis], 1);
    /* Samplers come last, since one may share its binding with an image. */
    for (uint32_t samplers = 0; samplers < 2; samplers++) {
        array_foreach (binding, &kernel->bindings) {
            const bool is_declared =
                options->comparison == COMPARISON_DECLARED && binding->declaration;
            maker.binding = binding;
            maker.declaration = is_declared ? *binding->declaration : (struct resource_shape){0};
            if (binding->kind != BINDING_VERTEX_INPUT &&
                (binding->kind == BINDING_SAMPLER) == samplers)
                fill_binding(&maker, pipeline);
        }
    }
}
