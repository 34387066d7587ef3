/* Primitive assembly: turns a draw's indices into primitives, and lists the vertices to shade. */
#include "sim/graphics/pipeline.h"

enum {
    REUSE_DEPTH = 30, /* a vertex is shaded again once this many have followed it */
    RECENT_ENTRIES = 256,
};

enum topology_flag {
    ALTERNATES = 1 << 0, /* odd primitives swap their last two vertices, to keep the winding */
    FANS = 1 << 1,       /* offset 0 is the first element of the run */
    CLOSES = 1 << 2,     /* the run's last element is joined to its first */
    IS_POLYGON = 1 << 3, /* all the run's triangles are one primitive */
};

/* Primitive n is made of `span` elements from n * step. A quad is drawn as two parts. */
struct topology {
    uint8_t vertices, span, step;
    uint8_t provoking[2]; /* offsets, for the first and the last vertex convention */
    uint8_t flags;
    struct {
        uint8_t offsets[3], hidden_edges;
    } parts[2];
};

static const struct topology topologies[PRIMITIVE_TYPE_COUNT] = {
    [PRIMITIVE_POINT_LIST] = {1, 1, 1, {0, 0}},
    [PRIMITIVE_LINE_LIST] = {2, 2, 2, {0, 1}, 0, {{{0, 1}}}},
    [PRIMITIVE_LINE_STRIP] = {2, 2, 1, {0, 1}, 0, {{{0, 1}}}},
    [PRIMITIVE_LINE_LOOP] = {2, 2, 1, {0, 1}, CLOSES, {{{0, 1}}}},
    [PRIMITIVE_TRIANGLE_LIST] = {3, 3, 3, {0, 2}, 0, {{{0, 1, 2}}}},
    [PRIMITIVE_TRIANGLE_STRIP] = {3, 3, 1, {0, 2}, ALTERNATES, {{{0, 1, 2}}}},
    [PRIMITIVE_TRIANGLE_FAN] = {3, 3, 1, {1, 2}, FANS, {{{1, 2, 0}}}},
    [PRIMITIVE_LINE_LIST_ADJACENCY] = {2, 4, 4, {1, 2}, 0, {{{1, 2}}}},
    [PRIMITIVE_LINE_STRIP_ADJACENCY] = {2, 4, 1, {1, 2}, 0, {{{1, 2}}}},
    [PRIMITIVE_TRIANGLE_LIST_ADJACENCY] = {3, 6, 6, {0, 4}, 0, {{{0, 2, 4}}}},
    [PRIMITIVE_TRIANGLE_STRIP_ADJACENCY] = {3, 6, 2, {0, 4}, ALTERNATES, {{{0, 2, 4}}}},
    [PRIMITIVE_RECTANGLE_LIST] = {3, 3, 3, {0, 2}, 0, {{{0, 1, 2}}}},
    [PRIMITIVE_QUAD_LIST] = {3, 4, 4, {0, 3}, 0, {{{0, 1, 3}, 0x2}, {{1, 2, 3}, 0x4}}},
    [PRIMITIVE_QUAD_STRIP] = {3, 4, 2, {0, 3}, 0, {{{2, 0, 3}, 0x2}, {{0, 1, 3}, 0x4}}},
    [PRIMITIVE_POLYGON] = {3, 3, 1, {0, 0}, FANS | IS_POLYGON, {{{0, 1, 2}}}},
};

uint32_t primitive_vertices(enum primitive_type type)
{
    return topologies[type].vertices;
}

static uint32_t read_index(const struct assembly *assembly, uint32_t element)
{
    uint32_t bytes = assembly->state->index_bytes, index = 0;

    if (!bytes)
        return element;
    for (uint32_t n = 0; n < bytes && element < assembly->state->packet.index_limit; n++)
        index |= (uint32_t)assembly->indices[(size_t)element * bytes + n] << 8 * n;
    return index;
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
        assembly->primitive_id = 0;
        start_run(assembly, 0);
    }
    return false;
}

static struct vertex_name name_vertex(const struct assembly *assembly,
                                      const struct topology *topology, uint32_t offset)
{
    const struct assembly_state *state = assembly->state;
    uint32_t element = assembly->start + assembly->next * topology->step + offset;

    if ((topology->flags & FANS && !offset) || element == assembly->end)
        element = assembly->start;
    uint32_t id = read_index(assembly, element) + state->index_offset;
    return (struct vertex_name){CLAMP(id, state->min_index, state->max_index), assembly->instance,
                                state->gives_primitive_id ? assembly->primitive_id : 0};
}

/* `recent` remembers, by the low bits of an id, where that vertex last went in the batch. */
static uint16_t place_vertex(struct batch *batch, uint16_t *recent, struct vertex_name name)
{
    uint16_t *place = &recent[name.id % RECENT_ENTRIES];

    if (batch->vertex_count - *place - 1 >= REUSE_DEPTH ||
        memcmp(&batch->names[*place], &name, sizeof name) != 0) {
        *place = batch->vertex_count++;
        batch->names[*place] = name;
    }
    return *place;
}

static void add_part(const struct assembly *assembly, const struct topology *topology,
                     uint32_t part, struct batch *batch, uint16_t *recent)
{
    const bool swapped = topology->flags & ALTERNATES && assembly->next % 2;
    const uint32_t provoking = topology->provoking[assembly->state->last_vertex_provokes];
    struct primitive *primitive = &batch->primitives[batch->primitive_count++];
    bool has_provoking = false;

    *primitive = (struct primitive){.id = assembly->primitive_id,
                                    .hidden_edges = topology->parts[part].hidden_edges,
                                    .starts_run = !assembly->next};
    for (uint32_t n = 0; n < 3; n++) {
        const uint32_t offset = topology->parts[part].offsets[swapped && n ? 3 - n : n];
        primitive->vertices[n] =
            n < topology->vertices
                ? place_vertex(batch, recent, name_vertex(assembly, topology, offset))
                : primitive->vertices[0];
        if (offset == provoking && !has_provoking) {
            primitive->provoking = primitive->vertices[n];
            has_provoking = true;
        }
    }
    if (!has_provoking)
        primitive->provoking =
            place_vertex(batch, recent, name_vertex(assembly, topology, provoking));
}

static void add_primitive(struct assembly *assembly, const struct topology *topology,
                          struct batch *batch, uint16_t *recent)
{
    bool goes_on = false;

    add_part(assembly, topology, 0, batch, recent);
    if (topology->parts[0].hidden_edges)
        add_part(assembly, topology, 1, batch, recent);
    if (topology->flags & IS_POLYGON) {
        goes_on = run_has_primitive(assembly, topology, assembly->next + UINT64_C(1));
        batch->primitives[batch->primitive_count - 1].hidden_edges =
            (assembly->next ? 0x1 : 0) | (goes_on ? 0x4 : 0);
    }
    assembly->elements += assembly->next ? topology->step : topology->span;
    assembly->primitives += !goes_on;
    assembly->primitive_id += !goes_on;
    assembly->next++;
}

bool assemble_batch(struct assembly *assembly, struct batch *batch)
{
    const struct topology *topology = &topologies[assembly->state->type];
    uint16_t recent[RECENT_ENTRIES] = {0};

    batch->vertex_count = batch->primitive_count = 0;
    while (MAX(batch->primitive_count, batch->vertex_count) + PRIMITIVE_ROOM <= batch->capacity &&
           find_primitive(assembly, topology))
        add_primitive(assembly, topology, batch, recent);
    return batch->primitive_count;
}
