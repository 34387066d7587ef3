/* A compute grid as a workload: each workgroup is a stream. */
#include "sim/core/dispatch.h"

#include "sim/core/stage_registers.h"

#define MAX_GRID_GROUPS (UINT64_C(1) << 40)

struct grid {
    struct shader_state shader;
    uint32_t user_sgprs, id_vgprs;
    uint32_t first[3], groups[3];
    uint32_t size[3], last_size[3]; /* of a group, and of the last along each axis */
    _Alignas(64) uint32_t whole_group_ids[3][MAX_GROUP_SIZE];
};

static uint32_t volume(const uint32_t size[3])
{
    return size[0] * size[1] * size[2];
}

/* The hardware packs a partial group's work-items without gaps. */
static void number_items(const uint32_t size[3], uint32_t ids[3][MAX_GROUP_SIZE])
{
    for (uint32_t item = 0; item < align_up(volume(size), WAVE_LANES); item++) {
        bool exists = item < volume(size);
        ids[0][item] = exists ? item % size[0] : 0;
        ids[1][item] = exists ? item / size[0] % size[1] : 0;
        ids[2][item] = exists ? item / size[0] / size[1] : 0;
    }
}

static void set_system_sgprs(const struct grid *grid, struct group *group)
{
    const uint32_t rsrc2 = grid->shader.rsrc2;

    for (struct wave *wave = group->waves, *end = wave + group->wave_count; wave < end; wave++) {
        uint32_t *next = wave->sgpr + grid->user_sgprs;
        for (uint32_t axis = 0; axis < 3; axis++) {
            if (rsrc2 & RSRC2_GROUP_ID_X << axis)
                *next++ = group->id[axis];
        }
        if (rsrc2 & RSRC2_GROUP_INFO)
            *next++ = wave_group_info(wave);
        if (rsrc2 & RSRC2_SCRATCH)
            *next++ = wave_scratch_offset(wave);
        group->defined_sgprs = (uint32_t)(next - wave->sgpr);
    }
}

static void start_group(const struct grid *grid, struct group *group, uint64_t index,
                        uint32_t items, uint32_t ids[3][MAX_GROUP_SIZE])
{
    const uint32_t waves = (uint32_t)divide_up(items, WAVE_LANES);

    group->origin.local_ids = ids;
    group->origin.id_vgprs = grid->id_vgprs;
    group_start(group, waves, index * divide_up(volume(grid->size), WAVE_LANES));
    group->defined_lds_bytes = 0;
    group->defined_vgprs = group->origin.id_vgprs;
    wave_set_sgpr64(&group->waves[waves - 1], SGPR_EXEC,
                    low_mask(items - (waves - 1) * WAVE_LANES));
    set_system_sgprs(grid, group);
}

/* Apart, so that whole groups need no room for its ids. */
__attribute__((noinline)) static void start_partial_group(const struct grid *grid,
                                                          struct group *group, uint64_t index,
                                                          const uint32_t size[3])
{
    uint32_t ids[3][MAX_GROUP_SIZE];

    number_items(size, ids);
    start_group(grid, group, index, volume(size), ids);
    group->origin.local_ids = NULL;
}

static uint32_t group_extent(const struct grid *grid, const struct group *group, uint32_t axis)
{
    const bool is_last = group->id[axis] - grid->first[axis] == grid->groups[axis] - 1;
    return is_last ? grid->last_size[axis] : grid->size[axis];
}

/* Sets the group's id, and returns whether it is whole. */
INLINE bool place_group(const struct grid *grid, uint64_t index, struct group *group,
                        uint32_t size[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint64_t beyond = index < grid->groups[axis] ? 0 : index / grid->groups[axis];
        group->id[axis] = grid->first[axis] + (uint32_t)(index - beyond * grid->groups[axis]);
        index = beyond;
        size[axis] = group_extent(grid, group, axis);
    }
    return volume(size) == volume(grid->size);
}

static bool next_group(void *context, struct stream *stream, struct group *group)
{
    struct grid *grid = context;
    uint32_t size[3];

    if (stream->groups_started)
        return false;
    if (place_group(grid, stream->index, group, size))
        start_group(grid, group, stream->index, volume(size), grid->whole_group_ids);
    else
        start_partial_group(grid, group, stream->index, size);
    return true;
}

static bool start_first_wave(void *context, uint64_t stream, struct group *group)
{
    struct grid *grid = context;
    uint32_t size[3];

    if (!place_group(grid, stream, group, size))
        return false;
    start_group(grid, group, stream, WAVE_LANES, grid->whole_group_ids);
    return true;
}

bool dispatch_lane_item(const struct workload *workload, const struct wave *wave, uint32_t lane,
                        uint32_t id[3])
{
    if (workload->next_group != next_group)
        return false;
    const struct grid *grid = workload->context;
    uint32_t rest = wave->index * WAVE_LANES + lane;

    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t extent = group_extent(grid, wave->group, axis);
        id[axis] = wave->group->id[axis] * grid->size[axis] + rest % extent;
        rest /= extent;
    }
    return rest == 0;
}

/* The packet gives the end of the grid, in groups or in work-items. */
static void decode_axis(const struct register_file *registers, uint32_t axis, uint32_t end,
                        struct grid *grid)
{
    const uint32_t initiator = registers->values[REG_COMPUTE_DISPATCH_INITIATOR];
    const uint32_t size = REGISTER_FIELD_AT(registers, COMPUTE_NUM_THREAD, axis, NUM_THREAD_FULL);
    uint32_t partial = 0;

    if (initiator & COMPUTE_DISPATCH_INITIATOR_USE_THREAD_DIMENSIONS && size) {
        partial = end % size;
        end = (uint32_t)divide_up(end, size);
    } else if (initiator & COMPUTE_DISPATCH_INITIATOR_PARTIAL_TG_EN) {
        partial = REGISTER_FIELD_AT(registers, COMPUTE_NUM_THREAD, axis, NUM_THREAD_PARTIAL);
    }
    if (!(initiator & COMPUTE_DISPATCH_INITIATOR_FORCE_START_AT_000))
        grid->first[axis] = registers->values[REG_COMPUTE_START + axis];
    grid->groups[axis] = end - MIN(grid->first[axis], end);
    grid->size[axis] = size;
    grid->last_size[axis] = partial ? MIN(partial, size) : size;
}

static bool count_groups(const struct grid *grid, uint64_t *groups, struct error *error)
{
    const uint32_t *size = grid->size;

    if (MAX(MAX(size[0], size[1]), size[2]) > MAX_GROUP_SIZE || volume(size) == 0 ||
        volume(size) > MAX_GROUP_SIZE)
        return fail(error, STATUS_BAD_INPUT, "a workgroup of %ux%ux%u is not 1 to %d work-items",
                    size[0], size[1], size[2], MAX_GROUP_SIZE);
    *groups = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (__builtin_mul_overflow(*groups, grid->groups[axis], groups) ||
            *groups > MAX_GRID_GROUPS)
            return fail(error, STATUS_BAD_INPUT, "the grid has more than 2^40 workgroups");
    }
    return true;
}

static uint64_t count_items(const struct grid *grid)
{
    uint64_t items = 1;

    for (uint32_t axis = 0; axis < 3; axis++)
        items *= (uint64_t)(grid->groups[axis] - 1) * grid->size[axis] + grid->last_size[axis];
    return items;
}

static uint32_t row_lanes(const uint32_t size[3])
{
    if (size[0] % WAVE_LANES == 0 || volume(size) == size[0])
        return WAVE_LANES;
    const bool fills_rows = size[0] >= MIN_ROW_LANES && WAVE_LANES % size[0] == 0;
    return fills_rows && (size[2] == 1 || size[0] * size[1] % WAVE_LANES == 0) ? size[0] : 0;
}

static struct grid_shape shape_of(const struct grid *grid)
{
    const uint32_t *size = grid->size;
    struct grid_shape shape = {grid->id_vgprs, row_lanes(size)};

    if (shape.row_lanes && size[2] == 1 && volume(size) % WAVE_LANES == 0 &&
        !(grid->shader.rsrc2 & (RSRC2_GROUP_INFO | RSRC2_SCRATCH)))
        memcpy(shape.size, size, sizeof shape.size);
    return shape;
}

bool dispatch_execute(struct gpu *gpu, const struct register_file *registers,
                      const uint32_t size[3], struct error *error)
{
    struct grid grid = {.shader = stage_decode(&gpu->options.target, registers, HW_CS)};
    struct workload workload = {.shader = &grid.shader, .context = &grid, .next_group = next_group};

    for (uint32_t axis = 0; axis < 3; axis++)
        decode_axis(registers, axis, size[axis], &grid);
    if (!registers_check_modelled(registers, gpu->options.target.gfx, true, error) ||
        !count_groups(&grid, &workload.stream_count, error))
        return false;
    if (!workload.stream_count ||
        !REGISTER_FIELD(registers, COMPUTE_DISPATCH_INITIATOR, COMPUTE_SHADER_EN))
        return true;
    if (REGISTER_FIELD(registers, COMPUTE_DISPATCH_INITIATOR, VECTOR_L1_INV_VOL))
        gpu_cache_action(gpu, CACHES_INVALIDATE_L1_VOLATILE);
    if (REGISTER_FIELD(registers, COMPUTE_PIPELINESTAT_ENABLE, PIPELINESTAT_ENABLE))
        query_count(&gpu->queries, STATISTIC_WORK_ITEMS, count_items(&grid));
    grid.user_sgprs = shader_user_sgprs(&grid.shader);
    grid.id_vgprs = MIN(field_get(grid.shader.rsrc2, RSRC2_LOCAL_IDS) + 1, 3);
    number_items(grid.size, grid.whole_group_ids);
    workload.waves_per_group = (uint32_t)divide_up(volume(grid.size), WAVE_LANES);
    workload.shape = shape_of(&grid);
    workload.start_first_wave = start_first_wave;
    return gpu_run(gpu, &workload, error);
}
