/* The launch sets up waves as it would for machine code. Their registers become the interpreter's
 * system values, and its exports go back where EXP would have put them. */
#include "tools/diff/ir_executor.h"

#include "driver/scene/texel_format.h"
#include "isa/fields.h"
#include "isa/format.h"
#include "sim/graphics/image_operation.h"
#include "sim/graphics/parameters.h"
#include "util/half.h"
#include "util/random.h"

enum { CHANNELS = 4, LANES_PER_QUAD = 4, CONCURRENT_WAVES = 32 };

/* The SGPRs that a stand-in's waves start with. */
enum {
    SGPR_TABLE = 0,
    SGPR_PUSH = 2,
    SGPR_GROUP_COUNTS = 4,
    SGPR_BASE_VERTEX = 7,
    SGPR_BASE_INSTANCE,
    SGPR_SYSTEM, /* the group's ids, or a pixel wave's M0 */
};

static const struct user_data user_data[] = {
    {USER_RESOURCE_TABLE, SGPR_TABLE, 2},
    {USER_PUSH_POINTER, SGPR_PUSH, 2},
    {USER_GROUP_COUNT, SGPR_GROUP_COUNTS, 1, 0},
    {USER_GROUP_COUNT, SGPR_GROUP_COUNTS + 1, 1, 1},
    {USER_GROUP_COUNT, SGPR_GROUP_COUNTS + 2, 1, 2},
    {USER_BASE_VERTEX, SGPR_BASE_VERTEX, 1},
    {USER_BASE_INSTANCE, SGPR_BASE_INSTANCE, 1},
};

/* Their VGPRs come in the order of the system values from IR_SYSTEM_PERSP_I on. */
enum {
    PIXEL_INPUTS = 1 << PIXEL_PERSP_CENTER | 1 << PIXEL_LINEAR_CENTER | 1 << PIXEL_POSITION_X |
                   1 << PIXEL_POSITION_Y | 1 << PIXEL_POSITION_Z | 1 << PIXEL_POSITION_W |
                   1 << PIXEL_FRONT_FACE | 1 << PIXEL_COVERAGE,
};

/* Runs of system values, and the registers that they come from. */
static const struct system_source {
    enum stage stage;
    enum ir_system_value first;
    uint32_t count;
    bool in_vgprs;
    uint32_t first_register;
} system_sources[] = {
    {STAGE_COMPUTE, IR_SYSTEM_LOCAL_ID_X, 3, true, 0},
    {STAGE_COMPUTE, IR_SYSTEM_GROUP_ID_X, 3, false, SGPR_SYSTEM},
    {STAGE_COMPUTE, IR_SYSTEM_GROUP_COUNT_X, 3, false, SGPR_GROUP_COUNTS},
    {STAGE_VERTEX, IR_SYSTEM_VERTEX_ID, 3, true, 0},
    {STAGE_VERTEX, IR_SYSTEM_BASE_VERTEX, 2, false, SGPR_BASE_VERTEX},
    {STAGE_FRAGMENT, IR_SYSTEM_PERSP_I, IR_SYSTEM_COUNT - IR_SYSTEM_PERSP_I, true, 0},
};

struct interpretation {
    const struct stand_in *stand_in;
    struct group *group;
    struct ir_interpreter *interpreter;
    struct ir_environment environment;
    bool has_ended;
    uint8_t primitives[WAVE_LANES / LANES_PER_QUAD]; /* of a pixel wave's quads */
    struct ir_wave waves[MAX_GROUP_WAVES];
};

bool stand_in_load(struct arena *arena, struct gpu *gpu, const struct compilation *compilation,
                   struct stand_in *stand_in, struct error *error)
{
    /* The export makes the simulator give each wave room for them. */
    static const struct inst stub[] = {{OP_exp, .export.target = EXPORT_NULL}, {OP_s_endpgm}};
    struct kernel kernel = *compilation->kernel;

    for (size_t i = 0; i < COUNT_OF(user_data); i++)
        array_push(arena, &kernel.user_data, user_data[i]);
    kernel.lds_bytes = kernel.scratch_bytes = 0;
    kernel.pixel.input_enable = kernel.pixel.input_address = PIXEL_INPUTS;
    kernel.rsrc2 = field_put(SGPR_SYSTEM, RSRC2_USER_SGPRS);
    if (kernel.stage == STAGE_VERTEX)
        kernel.rsrc1 = (kernel.rsrc1 & ~RSRC1_VS_VGPR_COUNT) | field_put(2, RSRC1_VS_VGPR_COUNT);
    if (kernel.stage == STAGE_COMPUTE)
        kernel.rsrc2 |=
            RSRC2_GROUP_ID_X | RSRC2_GROUP_ID_Y | RSRC2_GROUP_ID_Z | field_put(2, RSRC2_LOCAL_IDS);
    *stand_in = (struct stand_in){
        .kernel = kernel,
        .code = code_install_listing(gpu, stub, COUNT_OF(stub), (struct bytes){0}, 0, error),
        .shader = compilation->shader,
        .interpreter = ir_interpreter_create(arena, compilation->shader),
        .instanced_inputs = compilation->options->key.instanced_inputs,
    };
    return stand_in->code;
}

static void *find_memory(void *context, uint64_t address, uint32_t bytes)
{
    const struct interpretation *interpretation = context;
    return memory_line_bytes(&interpretation->group->gpu->memory, address, bytes);
}

static uint32_t image_suffixes(const struct ir_image_request *request)
{
    static const uint32_t suffixes[][2] = {
        {IR_IMAGE_OFFSET, ACCESS_OFFSET},   {IR_IMAGE_BIAS, ACCESS_BIAS},
        {IR_IMAGE_COMPARE, ACCESS_COMPARE}, {IR_IMAGE_GRADIENT, ACCESS_DERIV},
        {IR_IMAGE_CLAMP, ACCESS_LOD_CLAMP}, {IR_IMAGE_LEVEL_ZERO, ACCESS_LOD_ZERO},
    };
    bool samples = request->op == IR_IMAGE_SAMPLE || request->op == IR_IMAGE_GATHER;
    uint32_t flags = 0;

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        flags |= request->image.flags & suffixes[i][0] ? suffixes[i][1] : 0;
    if (request->image.flags & IR_IMAGE_LEVEL && request->op != IR_IMAGE_SIZE)
        flags |= samples ? ACCESS_LOD : ACCESS_MIP;
    return flags;
}

static bool access_image(void *context, struct ir_image_request *request, struct error *error)
{
    static const enum image_action actions[] = {
        [IR_IMAGE_SAMPLE] = IMAGE_ACTION_SAMPLE, [IR_IMAGE_GATHER] = IMAGE_ACTION_GATHER,
        [IR_IMAGE_LOD] = IMAGE_ACTION_LOD,       [IR_IMAGE_SIZE] = IMAGE_ACTION_SIZE,
        [IR_IMAGE_LOAD] = IMAGE_ACTION_LOAD,     [IR_IMAGE_STORE] = IMAGE_ACTION_STORE,
        [IR_IMAGE_ATOMIC] = IMAGE_ACTION_ATOMIC,
    };
    static const enum atomic_op atomics[] = {
        [IR_ATOMIC_ADD] = ATOMIC_ADD,   [IR_ATOMIC_SUB] = ATOMIC_SUB,
        [IR_ATOMIC_IMIN] = ATOMIC_SMIN, [IR_ATOMIC_UMIN] = ATOMIC_UMIN,
        [IR_ATOMIC_IMAX] = ATOMIC_SMAX, [IR_ATOMIC_UMAX] = ATOMIC_UMAX,
        [IR_ATOMIC_AND] = ATOMIC_AND,   [IR_ATOMIC_OR] = ATOMIC_OR,
        [IR_ATOMIC_XOR] = ATOMIC_XOR,   [IR_ATOMIC_COMPARE_SWAP] = ATOMIC_CMPSWAP,
        [IR_ATOMIC_SWAP] = ATOMIC_SWAP,
    };
    const struct interpretation *interpretation = context;
    struct image_operation operation = {
        .action = actions[request->op],
        .flags = image_suffixes(request),
        .atomic = atomics[request->image.atomic],
        .mask = request->image.mask,
        .array = request->image.flags & IR_IMAGE_ARRAY,
        .buffer = request->image.flags & IR_IMAGE_BUFFER,
        .descriptor = request->descriptor,
        .sampler = request->sampler,
        .lanes = request->lanes,
    };

    memcpy(operation.address, request->address, sizeof operation.address);
    memcpy(operation.data, request->data, sizeof operation.data);
    bool done = gpu_image_operation(interpretation->group->gpu, &operation, error);
    memcpy(request->data, operation.data, sizeof request->data);
    return done;
}

static uint32_t read_parameter(const uint8_t *record, enum parameter parameter, uint32_t channel)
{
    uint32_t value;
    memcpy(&value, record + parameter_offset(parameter, channel), sizeof value);
    return value;
}

static struct ir_attribute read_attribute(void *context, uint32_t wave, uint32_t lane,
                                          struct ir_slot slot)
{
    const struct interpretation *interpretation = context;
    const struct group *group = interpretation->group;
    const uint8_t *primitives = interpretation->primitives;
    uint32_t offset = parameter_record(slot.index, primitives[lane / LANES_PER_QUAD],
                                       primitives[COUNT_OF(interpretation->primitives) - 1] + 1u);

    (void)wave; /* a group of pixels has one */
    if (offset + PARAMETER_RECORD_BYTES > group->lds_bytes)
        return (struct ir_attribute){0};
    return (struct ir_attribute){read_parameter(group->lds + offset, PARAMETER_P0, slot.channel),
                                 read_parameter(group->lds + offset, PARAMETER_P10, slot.channel),
                                 read_parameter(group->lds + offset, PARAMETER_P20, slot.channel)};
}

static uint32_t narrow_color(enum export_format format, uint32_t value)
{
    static const enum number_format numbers[] = {
        [EXPORT_FORMAT_UNORM16] = NFMT_UNORM,
        [EXPORT_FORMAT_SNORM16] = NFMT_SNORM,
        [EXPORT_FORMAT_UINT16] = NFMT_UINT,
        [EXPORT_FORMAT_SINT16] = NFMT_SINT,
    };
    if (format == EXPORT_FORMAT_FP16)
        return half_from_double(f32_from_bits(value), ROUND_TO_ZERO);
    return format_encode_field(numbers[format], 16, value) & UINT16_MAX;
}

/* What the back end does to a colour of a 16-bit format. */
static void compress(struct export_slot *slot, enum export_format format)
{
    for (uint32_t pair = 0; pair < CHANNELS / 2; pair++) {
        if (slot->enable & 3 << 2 * pair)
            slot->enable |= 3 << 2 * pair;
        foreach_lane (lane, slot->lanes)
            slot->values[pair][lane] = narrow_color(format, slot->values[2 * pair][lane]) |
                                       narrow_color(format, slot->values[2 * pair + 1][lane]) << 16;
    }
    slot->compr = true;
}

static void take_export(void *context, uint32_t wave, struct ir_export export, uint64_t lanes,
                        const uint32_t values[CHANNELS][WAVE_LANES])
{
    const struct interpretation *interpretation = context;
    struct exports *exports = interpretation->group->waves[wave].exports;
    struct export_slot *slot = &exports->slots[export.target];
    enum export_format format =
        export.target < MAX_COLOR_TARGETS
            ? interpretation->stand_in->kernel.pixel.color_formats[export.target]
            : EXPORT_FORMAT_NONE;

    *slot = (struct export_slot){.lanes = lanes, .enable = export.mask};
    foreach_bit (channel, export.mask)
        memcpy(slot->values[channel], values[channel], sizeof *values);
    if (export_is_packed(format))
        compress(slot, format);
    exports->written |= UINT64_C(1) << export.target;
}

static void take_source(const struct wave *wave, const struct system_source *source,
                        struct ir_wave *to)
{
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t number = source->first_register + i;
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            to->system[source->first + i][lane] =
                source->in_vgprs ? wave->vgpr[number][lane] : wave->sgpr[number];
    }
}

static void take_system_values(const struct wave *wave, struct ir_wave *to)
{
    to->lanes = wave_exec(wave);
    for (size_t i = 0; i < COUNT_OF(system_sources); i++) {
        if (hardware_stage_for(system_sources[i].stage) == wave->group->shader->stage)
            take_source(wave, &system_sources[i], to);
    }
}

static void number_primitives(struct interpretation *interpretation)
{
    const uint32_t starts = m0_new_primitives(interpretation->group->waves->sgpr[SGPR_SYSTEM]);
    uint8_t count = 0;

    for (uint32_t quad = 0; quad < COUNT_OF(interpretation->primitives); quad++)
        interpretation->primitives[quad] = count += get_bit(starts, quad);
}

static bool start_group(struct interpretation *interpretation, struct error *error)
{
    struct group *group = interpretation->group;

    for (uint32_t i = 0; i < group->wave_count; i++)
        take_system_values(&group->waves[i], &interpretation->waves[i]);
    number_primitives(interpretation);
    interpretation->has_ended = false;
    return ir_interpret_start(interpretation->interpreter, &interpretation->environment,
                              interpretation->waves, group->wave_count, error);
}

/* The groups take turns, from one that the seed chooses, and retire in the order in which they
 * started. */
static bool finish_groups(const struct workload *workload, struct interpretation *batch,
                          uint32_t count)
{
    const uint64_t first = batch->environment.turn_seed >> 32;

    for (uint32_t left = count; left;) {
        for (uint32_t i = 0; i < count; i++) {
            struct interpretation *one = &batch[(first + i) % count];
            if (one->has_ended)
                continue;
            if (!ir_interpret_round(one->interpreter, &one->has_ended))
                return false;
            left -= one->has_ended;
        }
    }
    for (struct interpretation *one = batch; one < batch + count; one++) {
        one->group->waves->exports->valid_lanes = one->waves->lanes;
        one->group->waves->exports->has_valid_mask = true;
        if (workload->retire_group)
            workload->retire_group(workload->context, one->group);
    }
    return true;
}

static bool run_streams(const struct workload *workload, struct stream *stream,
                        struct interpretation *batch, uint32_t capacity, uint32_t order_seed,
                        struct error *error)
{
    struct random turns = {order_seed};
    uint32_t count = 0;

    for (; stream->index < workload->stream_count; stream->index++) {
        stream->groups_started = 0;
        while (workload->next_group(workload->context, stream, batch[count].group)) {
            stream->groups_started++;
            batch[count].environment.turn_seed = order_seed ? random_next(&turns) : 0;
            if (!start_group(&batch[count], error))
                return false;
            count = (count + 1) % capacity;
            if (!count && !finish_groups(workload, batch, capacity))
                return false;
        }
    }
    return finish_groups(workload, batch, count);
}

/* From the address in two user SGPRs to the end of its allocation. */
static struct bytes pointed_bytes(const struct gpu *gpu, const uint32_t *sgprs)
{
    uint64_t address = sgprs[0] | (uint64_t)sgprs[1] << 32;
    const struct allocation *allocation = memory_nearest(&gpu->memory, address);

    if (!allocation_holds(allocation, address, 0))
        return (struct bytes){0};
    uint64_t skip = address - allocation->address;
    return (struct bytes){allocation->bytes + skip, allocation->size - skip};
}

bool stand_in_run(const struct stand_in *stand_in, struct gpu *gpu, const struct workload *workload,
                  uint32_t order_seed, struct error *error)
{
    const uint32_t capacity = order_seed ? MAX(CONCURRENT_WAVES / workload->waves_per_group, 2) : 1;
    struct arena arena = {0};
    struct interpretation *batch = arena_array(&arena, struct interpretation, capacity);
    struct stream stream = {
        .data = arena_alloc(&arena, align_up(workload->stream_bytes, CACHE_LINE_BYTES))};
    const struct ir_environment environment = {
        .push_constants = pointed_bytes(gpu, workload->shader->user_sgprs + SGPR_PUSH),
        .table = pointed_bytes(gpu, workload->shader->user_sgprs + SGPR_TABLE),
        .instanced_inputs = stand_in->instanced_inputs,
        .memory = find_memory,
        .image = access_image,
        .attribute = read_attribute,
        .export = take_export,
        .perturbation = stand_in->perturbation,
        .step_limit = gpu->options.step_limit,
        .cancel = gpu->options.cancel,
    };

    for (uint32_t i = 0; i < capacity; i++) {
        batch[i].stand_in = stand_in;
        batch[i].group = group_create(&arena, gpu, workload, 0, error);
        batch[i].interpreter =
            i ? ir_interpreter_create(&arena, stand_in->shader) : stand_in->interpreter;
        batch[i].environment = environment;
        batch[i].environment.context = &batch[i];
    }
    bool good = run_streams(workload, &stream, batch, capacity, order_seed, error);
    arena_free(&arena);
    return good;
}
