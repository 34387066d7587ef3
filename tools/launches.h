/* The draws and dispatches of a run, each with what it cost and what was found in it. */
#ifndef TOOLS_LAUNCHES_H
#define TOOLS_LAUNCHES_H

#include "isa/pm4/values.h"
#include "sim/cp/launch.h"
#include "util/json_file.h"
#include "util/text.h"

/* What was asked of the GPU, apart from addresses and code. */
struct launch_shape {
    uint32_t is_draw;
    uint32_t primitive, vertices, instances; /* of a draw; enum primitive_type */
    uint32_t groups[3], group_size[3];       /* of a dispatch */
};

struct launch_shape launch_shape(const struct ring_launch *launch);

/* "draw of 36 vertices", "dispatch of 4x1x1 groups of 64x1x1". */
void launch_shape_print(const struct launch_shape *shape, struct text *text);

/* Drivers clear, copy and resolve with rectangles, which Vulkan and OpenGL do not have. */
static inline bool launch_is_drivers_draw(const struct launch_shape *shape)
{
    return shape->is_draw && shape->primitive == PRIMITIVE_RECTANGLE_LIST;
}

struct launch_totals {
    uint64_t instructions, cycles;
    uint64_t findings; /* counting each repeat */
};

struct launch_row {
    struct launch_shape shape;
    struct launch_place place;
    struct launch_totals totals; /* with the flushes since the launch before */
};

struct launch_list {
    struct launch_row *items;
    uint32_t count, capacity;
    bool has_cycles;
    struct launch_totals totals;
    struct arena *arena;
};

/* A hook for one GPU. Its context is a struct launch_list, which it fills. */
struct launch_hook launches_collect(struct arena *arena);

/* The number of the launch at that place, or 0. */
uint32_t launches_find(const struct launch_list *list, struct launch_place place);

/* A table, and an array of objects. Launches are numbered from 1. */
void launches_print(const struct launch_list *list, struct text *text);
json_t *launches_json(const struct launch_list *list);

#endif
