/* A compute grid as a workload: each workgroup is a stream. */
#include "sim/core/dispatch.h"

#include "isa/fields.h"

#define MAX_GRID_GROUPS (UINT64_C(1) << 40)

struct grid {
    const struct dispatch *dispatch;
    uint32_t groups[3];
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

/* Returns the number of SGPRs that now have values. */
static uint32_t set_system_sgprs(struct wave *wave)
{
    const struct group *group = wave->group;
    const uint32_t rsrc2 = group->shader->rsrc2;
    uint32_t next = field_get(rsrc2, RSRC2_USER_SGPRS);

    for (uint32_t axis = 0; axis < 3; axis++) {
        if (rsrc2 & RSRC2_GROUP_ID_X << axis)
            wave->sgpr[next++] = group->id[axis];
    }
    /* First wave in bit 31, the ordered-append term from bit 6, and the group's waves. */
    if (rsrc2 & RSRC2_GROUP_INFO)
        wave->sgpr[next++] =
            (uint32_t)(wave->index == 0) << 31 | wave->index << 6 | group->wave_count;
    if (rsrc2 & RSRC2_SCRATCH)
        wave->sgpr[next++] = wave_scratch_offset(wave);
    return next;
}

static void set_up_waves(struct group *group, uint32_t items, uint32_t ids[3][MAX_GROUP_SIZE])
{
    group->defined_vgprs = MIN(field_get(group->shader->rsrc2, RSRC2_LOCAL_IDS) + 1, 3);
    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct wave *wave = &group->waves[i];
        for (uint32_t axis = 0; axis < group->defined_vgprs; axis++)
            memcpy(wave->vgpr[axis], &ids[axis][i * WAVE_LANES], sizeof *wave->vgpr);
        wave_set_sgpr64(wave, SGPR_EXEC, low_mask(items - i * WAVE_LANES));
        group->defined_sgprs = set_system_sgprs(wave);
    }
}

static uint32_t group_extent(const struct dispatch *dispatch, const struct group *group,
                             uint32_t axis)
{
    return MIN(dispatch->group[axis],
               dispatch->grid[axis] - group->id[axis] * dispatch->group[axis]);
}

static bool next_group(void *context, struct stream *stream, struct group *group)
{
    struct grid *grid = context;
    const struct dispatch *dispatch = grid->dispatch;
    uint64_t rest = stream->index;
    uint32_t size[3];

    if (stream->groups_started)
        return false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        group->id[axis] = (uint32_t)(rest % grid->groups[axis]);
        rest /= grid->groups[axis];
        size[axis] = group_extent(dispatch, group, axis);
    }
    group_start(group, (uint32_t)divide_up(volume(size), WAVE_LANES),
                stream->index * divide_up(volume(dispatch->group), WAVE_LANES));

    if (volume(size) == volume(dispatch->group)) {
        set_up_waves(group, volume(size), grid->whole_group_ids);
    } else {
        uint32_t ids[3][MAX_GROUP_SIZE];
        number_items(size, ids);
        set_up_waves(group, volume(size), ids);
    }
    return true;
}

bool dispatch_lane_item(const struct workload *workload, const struct wave *wave, uint32_t lane,
                        uint32_t id[3])
{
    if (workload->next_group != next_group)
        return false;
    const struct dispatch *dispatch = ((const struct grid *)workload->context)->dispatch;
    uint32_t rest = wave->index * WAVE_LANES + lane;

    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t extent = group_extent(dispatch, wave->group, axis);
        id[axis] = wave->group->id[axis] * dispatch->group[axis] + rest % extent;
        rest /= extent;
    }
    return rest == 0;
}

bool gpu_dispatch(struct gpu *gpu, const struct dispatch *dispatch, struct error *error)
{
    const uint32_t *size = dispatch->group;
    struct grid grid = {.dispatch = dispatch};
    uint64_t groups = 1;

    if (MAX(MAX(size[0], size[1]), size[2]) > MAX_GROUP_SIZE || volume(size) == 0 ||
        volume(size) > MAX_GROUP_SIZE)
        return fail(error, STATUS_BAD_INPUT, "a workgroup of %ux%ux%u is not 1 to %d work-items",
                    size[0], size[1], size[2], MAX_GROUP_SIZE);
    for (uint32_t axis = 0; axis < 3; axis++) {
        grid.groups[axis] = (uint32_t)divide_up(dispatch->grid[axis], size[axis]);
        if (__builtin_mul_overflow(groups, grid.groups[axis], &groups) || groups > MAX_GRID_GROUPS)
            return fail(error, STATUS_BAD_INPUT, "the grid has more than 2^40 workgroups");
    }
    number_items(size, grid.whole_group_ids);

    struct workload workload = {.shader = &dispatch->shader,
                                .waves_per_group = (uint32_t)divide_up(volume(size), WAVE_LANES),
                                .stream_count = groups,
                                .context = &grid,
                                .next_group = next_group};
    const bool ran = gpu_run(gpu, &workload, error);
    gpu_cache_action(gpu, CACHES_FLUSH_ALL);
    return ran;
}
