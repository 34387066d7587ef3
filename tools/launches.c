#include "tools/launches.h"

#include <inttypes.h>

#include "sim/check/check.h"
#include "sim/engine/accurate/accurate.h"

struct launch_shape launch_shape(const struct ring_launch *launch)
{
    const struct register_file *registers = launch->registers;
    struct launch_shape shape = {launch->is_draw};

    if (launch->is_draw) {
        shape.primitive = REGISTER_FIELD(registers, VGT_PRIMITIVE_TYPE, PRIM_TYPE);
        shape.vertices = launch->draw.count;
        shape.instances = MAX(registers->values[REG_VGT_NUM_INSTANCES], 1);
        return shape;
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        shape.groups[axis] = launch->groups[axis];
        shape.group_size[axis] =
            REGISTER_FIELD_AT(registers, COMPUTE_NUM_THREAD, axis, NUM_THREAD_FULL);
    }
    return shape;
}

void launch_shape_print(const struct launch_shape *shape, struct text *text)
{
    const uint32_t *groups = shape->groups, *size = shape->group_size;

    if (!shape->is_draw)
        text_printf(text, "dispatch of %ux%ux%u groups of %ux%ux%u", groups[0], groups[1],
                    groups[2], size[0], size[1], size[2]);
    else if (launch_is_drivers_draw(shape) && shape->vertices == 3)
        text_append(text, "draw of a rectangle");
    else
        text_printf(text, "draw of %u vertices", shape->vertices);
    if (shape->instances > 1)
        text_printf(text, ", %u times", shape->instances);
}

static void add_launch(void *context, const struct gpu *gpu, const struct ring_launch *launch)
{
    struct launch_list *list = context;
    const struct statistics *statistics = accurate_statistics(gpu);
    const struct launch_totals before = list->totals;
    struct launch_totals now = {gpu->counts.instructions, statistics ? statistics->cycles : 0};

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        now.findings += gpu_finding(gpu, i)->count;
    const struct launch_row row = {launch_shape(launch),
                                   gpu->place,
                                   {now.instructions - before.instructions,
                                    now.cycles - before.cycles, now.findings - before.findings}};
    array_push(list->arena, list, row);
    list->totals = now;
    list->has_cycles = statistics;
}

struct launch_hook launches_collect(struct arena *arena)
{
    struct launch_list *list = arena_new(arena, struct launch_list);

    list->arena = arena;
    return (struct launch_hook){add_launch, list};
}

uint32_t launches_find(const struct launch_list *list, struct launch_place place)
{
    for (uint32_t number = list->count; number; number--) {
        if (memcmp(&list->items[number - 1].place, &place, sizeof place) == 0)
            return number;
    }
    return 0;
}

void launches_print(const struct launch_list *list, struct text *text)
{
    text_printf(text, "launch  instructions%s\n", list->has_cycles ? "      cycles  findings" : "");
    array_foreach (row, list) {
        text_printf(text, "%6td  %12" PRIu64, row - list->items + 1, row->totals.instructions);
        if (list->has_cycles)
            text_printf(text, "  %10" PRIu64 "  %8" PRIu64, row->totals.cycles,
                        row->totals.findings);
        text_append(text, "  ");
        launch_shape_print(&row->shape, text);
        if (row->place.submission)
            text_printf(text, " (%" PRIu64 " of submission %" PRIu64 ")", row->place.launch,
                        row->place.submission);
        text_append(text, "\n");
    }
    text_append(text, "\n");
}

static json_t *extent_json(const uint32_t extent[3])
{
    return json_pack("[III]", (json_int_t)extent[0], (json_int_t)extent[1], (json_int_t)extent[2]);
}

json_t *launches_json(const struct launch_list *list)
{
    json_t *rows = json_array();

    array_foreach (row, list) {
        const struct launch_shape *shape = &row->shape;
        json_t *json =
            json_pack("{s:I, s:s, s:I, s:o, s:I}", "index", (json_int_t)json_array_size(rows) + 1,
                      "kind", shape->is_draw ? "draw" : "dispatch", "instructions",
                      (json_int_t)row->totals.instructions, "cycles",
                      list->has_cycles ? json_integer((json_int_t)row->totals.cycles) : json_null(),
                      "findings", (json_int_t)row->totals.findings);
        json_object_update_new(
            json, shape->is_draw ? json_pack("{s:I, s:I}", "vertices", (json_int_t)shape->vertices,
                                             "instances", (json_int_t)shape->instances)
                                 : json_pack("{s:o, s:o}", "groups", extent_json(shape->groups),
                                             "group_size", extent_json(shape->group_size)));
        if (row->place.submission)
            json_object_update_new(json, json_pack("{s:I, s:I}", "submission",
                                                   (json_int_t)row->place.submission, "launch",
                                                   (json_int_t)row->place.launch));
        json_array_append_new(rows, json);
    }
    return rows;
}
