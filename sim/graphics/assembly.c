/* Primitive assembly: turns a draw's indices into primitives or patches, and names their vertices.
 */
#include "sim/graphics/front.h"

enum topology_flag {
    ALTERNATES = 1 << 0, /* odd primitives swap two vertices, to keep the winding */
    FANS = 1 << 1,       /* offset 0 is the first element of the run */
    CLOSES = 1 << 2,     /* the run's last element is joined to its first */
    IS_POLYGON = 1 << 3, /* all the run's triangles are one primitive */
    IS_QUAD = 1 << 4,    /* it is drawn as two triangles */
    IS_ADJACENT = 1 << 5,
};

struct corners {
    uint8_t offsets[3], hidden_edges;
};

/* Primitive n is made of `span` elements from n * step. Its parts are listed for each convention,
 * with the provoking vertex first, and then with it last. */
struct topology {
    uint8_t vertices, span, step, flags;
    struct corners parts[2][2];
};

#define EITHER(...)             \
    {                           \
        {{{__VA_ARGS__}}},      \
        {                       \
            {                   \
                {               \
                    __VA_ARGS__ \
                }               \
            }                   \
        }                       \
    }

static const struct topology topologies[PRIMITIVE_TYPE_COUNT] = {
    [PRIMITIVE_POINT_LIST] = {1, 1, 1},
    [PRIMITIVE_LINE_LIST] = {2, 2, 2, 0, EITHER(0, 1)},
    [PRIMITIVE_LINE_STRIP] = {2, 2, 1, 0, EITHER(0, 1)},
    [PRIMITIVE_LINE_LOOP] = {2, 2, 1, CLOSES, EITHER(0, 1)},
    [PRIMITIVE_TRIANGLE_LIST] = {3, 3, 3, 0, EITHER(0, 1, 2)},
    [PRIMITIVE_TRIANGLE_STRIP] = {3, 3, 1, ALTERNATES, EITHER(0, 1, 2)},
    [PRIMITIVE_TRIANGLE_FAN] = {3, 3, 1, FANS, {{{{1, 2, 0}}}, {{{0, 1, 2}}}}},
    [PRIMITIVE_LINE_LIST_ADJACENCY] = {2, 4, 4, IS_ADJACENT, EITHER(1, 2)},
    [PRIMITIVE_LINE_STRIP_ADJACENCY] = {2, 4, 1, IS_ADJACENT, EITHER(1, 2)},
    [PRIMITIVE_TRIANGLE_LIST_ADJACENCY] = {3, 6, 6, IS_ADJACENT, EITHER(0, 2, 4)},
    [PRIMITIVE_TRIANGLE_STRIP_ADJACENCY] = {3, 6, 2, IS_ADJACENT | ALTERNATES, EITHER(0, 2, 4)},
    [PRIMITIVE_RECTANGLE_LIST] = {3, 3, 3, 0, EITHER(0, 1, 2)},
    [PRIMITIVE_QUAD_LIST] =
        {3, 4, 4, IS_QUAD, {{{{0, 1, 2}, 4}, {{0, 2, 3}, 1}}, {{{0, 1, 3}, 2}, {{1, 2, 3}, 4}}}},
    [PRIMITIVE_QUAD_STRIP] =
        {3, 4, 2, IS_QUAD, {{{{0, 1, 3}, 4}, {{0, 3, 2}, 1}}, {{{2, 0, 3}, 2}, {{0, 1, 3}, 4}}}},
    [PRIMITIVE_POLYGON] = {3, 3, 1, FANS | IS_POLYGON, {{{{0, 1, 2}}}, {{{1, 2, 0}}}}},
};

uint32_t primitive_vertices(enum primitive_type type)
{
    return topologies[type].vertices;
}

uint32_t geometry_input_vertices(enum primitive_type type)
{
    return topologies[type].flags & IS_ADJACENT ? topologies[type].span : topologies[type].vertices;
}

uint32_t strip_corner(uint32_t n, bool is_odd, bool last_vertex_provokes)
{
    return is_odd ? ((last_vertex_provokes ? 4 : 3) - n) % 3 : n;
}

static uint32_t read_index(const struct assembly *assembly, uint32_t element)
{
    const uint32_t bytes = assembly->state->index_bytes;
    uint16_t half;
    uint32_t index;

    if (!bytes)
        return element;
    if (element >= assembly->state->packet.index_limit)
        return 0;
    const uint8_t *place = assembly->indices + (size_t)element * bytes;
    return bytes == 2   ? *(uint16_t *)memcpy(&half, place, sizeof half)
           : bytes == 4 ? *(uint32_t *)memcpy(&index, place, sizeof index)
                        : *place;
}

static void start_run(struct assembly *assembly, uint32_t start)
{
    const struct assembly_state *state = assembly->state;
    const uint32_t count = state->packet.count;
    const uint32_t fetched = MIN(count, state->packet.index_limit);

    /* Indices past the limit are all 0, so either all of them restart or none does. */
    if (state->restarts && start >= fetched && !state->restart_index)
        start = count;
    uint32_t end = state->restarts ? start : count;
    while (end < count && read_index(assembly, end) != state->restart_index)
        end = end < fetched ? end + 1 : count;
    assembly->start = start;
    assembly->end = end;
    assembly->next = 0;
}

struct assembly assembly_start(const struct assembly_state *state, const uint8_t *indices)
{
    struct assembly assembly = {.state = state, .indices = indices};

    start_run(&assembly, 0);
    return assembly;
}

static bool run_has_primitive(const struct assembly *assembly, const struct topology *topology,
                              uint64_t number)
{
    const uint64_t length = assembly->end - assembly->start;
    const bool closes = topology->flags & CLOSES && length >= topology->span;

    return number * topology->step + topology->span <= length + closes;
}

/* Moves on through runs and instances until `next` is a whole primitive. */
static bool find_primitive(struct assembly *assembly, const struct topology *topology)
{
    const struct assembly_state *state = assembly->state;

    while (assembly->instance < state->instances) {
        if (run_has_primitive(assembly, topology, assembly->next))
            return true;
        if (assembly->end < state->packet.count) {
            start_run(assembly, assembly->end + 1);
            continue;
        }
        /* If one instance has no primitive, none has. */
        assembly->instance = assembly->primitive_id ? assembly->instance + 1 : state->instances;
        assembly->stepped_instance = assembly->instance / state->step_rate;
        assembly->primitive_id = 0;
        start_run(assembly, 0);
    }
    return false;
}

/* Field by field, for a copy of a whole name would wait for these stores. */
INLINE void name_vertex(const struct assembly *assembly, const struct topology *topology,
                        int32_t offset, struct vertex_name *name)
{
    const struct assembly_state *state = assembly->state;
    uint32_t element = assembly->start + assembly->next * topology->step + (uint32_t)offset;

    if ((topology->flags & FANS && !offset) || element == assembly->end)
        element = assembly->start;
    const uint32_t index = read_index(assembly, element) + state->index_offset;

    name->inputs[0] = name->key = CLAMP(index, state->min_index, state->max_index);
    name->inputs[1] = assembly->stepped_instance;
    name->inputs[2] = state->gives_primitive_id ? assembly->primitive_id : 0;
    name->inputs[3] = assembly->instance;
    name->hull_group = 0;
}

static bool run_goes_on(const struct assembly *assembly, const struct topology *topology)
{
    return run_has_primitive(assembly, topology, assembly->next + UINT64_C(1));
}

static void name_corners(const struct assembly *assembly, const struct topology *topology,
                         struct named_primitive *primitive)
{
    const bool last_provokes = assembly->state->last_vertex_provokes;
    const bool is_odd = topology->flags & ALTERNATES && assembly->next % 2;
    const struct corners *part = &topology->parts[last_provokes][assembly->part];

#pragma GCC unroll 3
    for (uint32_t n = 0; n < topology->vertices; n++)
        name_vertex(assembly, topology, part->offsets[strip_corner(n, is_odd, last_provokes)],
                    &primitive->vertices[n]);
    primitive->hidden_edges = part->hidden_edges;
    if (topology->flags & IS_POLYGON) {
        const bool goes_on = run_goes_on(assembly, topology), follows = assembly->next;
        primitive->hidden_edges =
            last_provokes ? goes_on << 1 | follows << 2 : follows | goes_on << 2;
    }
}

/* The chip starts every triangle of a strip at its first element, as Vulkan does. OpenGL's drivers
 * turn the odd ones in the shader (Mesa, gs_tri_strip_adj_fix). */
static void name_with_adjacent(const struct assembly *assembly, const struct topology *topology,
                               struct named_primitive *primitive)
{
    const int32_t before = assembly->next ? -2 : 1, after = run_goes_on(assembly, topology) ? 6 : 5;
    const int32_t of_strip[2][MAX_PRIMITIVE_VERTICES] = {{0, before, 2, after, 4, 3},
                                                         {0, 3, 4, after, 2, before}};

    for (int32_t n = 0; n < topology->span; n++)
        name_vertex(assembly, topology,
                    topology->flags & ALTERNATES ? of_strip[assembly->next % 2][n] : n,
                    &primitive->vertices[n]);
    primitive->hidden_edges = 0;
}

static void finish_primitive(struct assembly *assembly, const struct topology *topology)
{
    const bool is_whole = !(topology->flags & IS_POLYGON && run_goes_on(assembly, topology));

    assembly->elements += assembly->next ? topology->step : topology->span;
    assembly->primitives += is_whole;
    assembly->primitive_id += is_whole;
    assembly->next++;
}

static bool assemble_primitive(struct assembly *assembly, const struct topology *topology,
                               struct named_primitive *primitive)
{
    if (!find_primitive(assembly, topology))
        return false;
    if (topology->flags & IS_ADJACENT && assembly->state->keeps_adjacency)
        name_with_adjacent(assembly, topology, primitive);
    else
        name_corners(assembly, topology, primitive);
    primitive->id = assembly->primitive_id;
    primitive->starts_run = !assembly->next;
    assembly->part = topology->flags & IS_QUAD && !assembly->part;
    if (!assembly->part)
        finish_primitive(assembly, topology);
    return true;
}

/* With copies that the compiler can keep in registers. */
INLINE bool fill_batches(struct pipeline *pipeline, struct assembly *shared,
                         const struct topology *topology)
{
    const struct assembly_state state = *shared->state;
    struct assembly assembly = *shared;
    struct named_primitive primitive;

    assembly.state = &state;
    assembly.part = 0;
    while (assemble_primitive(&assembly, topology, &primitive)) {
        if (!batch_add(pipeline, &primitive, topology->vertices))
            return false;
    }
    assembly.state = shared->state;
    *shared = assembly;
    return true;
}

/* The commonest get loops of their own. */
__attribute__((flatten)) bool assemble_primitives(struct pipeline *pipeline,
                                                  struct assembly *assembly)
{
    const enum primitive_type type = assembly->state->type;
    struct named_primitive primitive;

    if (!pipeline->geometry && type == PRIMITIVE_TRIANGLE_LIST)
        return fill_batches(pipeline, assembly, &topologies[PRIMITIVE_TRIANGLE_LIST]);
    if (!pipeline->geometry && type == PRIMITIVE_TRIANGLE_STRIP)
        return fill_batches(pipeline, assembly, &topologies[PRIMITIVE_TRIANGLE_STRIP]);
    while (assemble_primitive(assembly, &topologies[type], &primitive)) {
        if (!pass_on(pipeline, &primitive))
            return false;
    }
    return true;
}

bool assemble_patch(struct assembly *assembly, struct patch *patch)
{
    const uint8_t points = (uint8_t)assembly->state->patch_points;
    const struct topology topology = {points, points, points};

    if (!find_primitive(assembly, &topology))
        return false;
    for (int32_t n = 0; n < points; n++)
        name_vertex(assembly, &topology, n, &patch->vertices[n]);
    patch->id = assembly->primitive_id;
    finish_primitive(assembly, &topology);
    return true;
}
