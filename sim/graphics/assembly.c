/* Primitive assembly: turns a draw's indices into primitives, and lists the vertices to shade. */
#include "sim/graphics/pipeline.h"

enum {
    REUSE_DEPTH = 30, /* a vertex is shaded again once this many have followed it */
    RECENT_ENTRIES = 256,
};

/* Primitive n is made of `span` elements from n * step, and uses those at `offsets`. */
struct topology_info {
    uint8_t vertices, span, step;
    uint8_t offsets[3];
    bool alternates; /* odd primitives swap their last two vertices, to keep the winding */
};

static const struct topology_info topologies[] = {
    [TOPOLOGY_POINT_LIST] = {1, 1, 1, {0}},
    [TOPOLOGY_LINE_LIST] = {2, 2, 2, {0, 1}},
    [TOPOLOGY_LINE_STRIP] = {2, 2, 1, {0, 1}},
    [TOPOLOGY_TRIANGLE_LIST] = {3, 3, 3, {0, 1, 2}},
    [TOPOLOGY_TRIANGLE_STRIP] = {3, 3, 1, {0, 1, 2}, true},
    [TOPOLOGY_TRIANGLE_FAN] = {3, 3, 1, {1, 2, 0}},
    [TOPOLOGY_LINE_LIST_ADJACENCY] = {2, 4, 4, {1, 2}},
    [TOPOLOGY_LINE_STRIP_ADJACENCY] = {2, 4, 1, {1, 2}},
    [TOPOLOGY_TRIANGLE_LIST_ADJACENCY] = {3, 6, 6, {0, 2, 4}},
    [TOPOLOGY_TRIANGLE_STRIP_ADJACENCY] = {3, 6, 2, {0, 2, 4}, true},
};

uint32_t topology_vertices(enum topology topology)
{
    return topologies[topology].vertices;
}

static uint32_t vertex_id(const struct assembly *assembly, uint32_t element)
{
    uint32_t bytes = assembly->geometry->index_bytes, index = 0;

    if (!bytes)
        return element;
    for (uint32_t n = 0; n < bytes; n++)
        index |= (uint32_t)assembly->indices[(size_t)element * bytes + n] << 8 * n;
    return index;
}

static void start_run(struct assembly *assembly, uint32_t start)
{
    const struct geometry *geometry = assembly->geometry;
    uint32_t end = geometry->primitive_restart && geometry->index_bytes ? start : geometry->count;

    while (end < geometry->count && vertex_id(assembly, end) != low_mask(8 * geometry->index_bytes))
        end++;
    assembly->start = start;
    assembly->end = end;
    assembly->next = 0;
}

struct assembly assembly_start(const struct geometry *geometry, const uint8_t *indices)
{
    struct assembly assembly = {.geometry = geometry, .indices = indices};

    start_run(&assembly, 0);
    return assembly;
}

/* Moves on through runs and instances until `next` is a whole primitive. */
static bool find_primitive(struct assembly *assembly, const struct topology_info *info)
{
    const struct geometry *geometry = assembly->geometry;

    while (assembly->instance < geometry->instances) {
        if ((uint64_t)assembly->next * info->step + info->span <= assembly->end - assembly->start)
            return true;
        if (assembly->end < geometry->count) {
            start_run(assembly, assembly->end + 1);
            continue;
        }
        /* If one instance has no primitive, none has. */
        assembly->instance = assembly->primitive_id ? assembly->instance + 1 : geometry->instances;
        assembly->primitive_id = 0;
        start_run(assembly, 0);
    }
    return false;
}

/* `recent` remembers, by the low bits of an id, where that vertex last went in the batch. */
static uint16_t place_vertex(struct batch *batch, uint16_t *recent, struct vertex_name name)
{
    uint16_t *place = &recent[name.id % RECENT_ENTRIES];

    if (batch->vertex_count - *place - 1 >= REUSE_DEPTH || batch->names[*place].id != name.id ||
        batch->names[*place].instance != name.instance) {
        *place = batch->vertex_count++;
        batch->names[*place] = name;
    }
    return *place;
}

static void add_primitive(struct assembly *assembly, const struct topology_info *info,
                          struct batch *batch, uint16_t *recent)
{
    const struct geometry *geometry = assembly->geometry;
    struct primitive *primitive = &batch->primitives[batch->primitive_count++];
    bool fan = geometry->topology == TOPOLOGY_TRIANGLE_FAN;
    bool swapped = info->alternates && assembly->next % 2;
    uint32_t first = assembly->start + assembly->next * info->step;

    for (uint32_t n = 0; n < info->vertices; n++) {
        uint32_t offset = info->offsets[swapped && n ? 3 - n : n];
        uint32_t element = fan && !offset ? assembly->start : first + offset;
        struct vertex_name name = {vertex_id(assembly, element), assembly->instance};
        primitive->vertices[n] = place_vertex(batch, recent, name);
    }
    for (uint32_t n = info->vertices; n < 3; n++)
        primitive->vertices[n] = primitive->vertices[0];

    uint32_t last = fan || swapped ? 1 : info->vertices - 1;
    primitive->provoking = primitive->vertices[geometry->last_vertex_provokes ? last : 0];
    primitive->id = assembly->primitive_id++;
    assembly->next++;
}

bool assemble_batch(struct assembly *assembly, struct batch *batch)
{
    const struct topology_info *info = &topologies[assembly->geometry->topology];
    uint16_t recent[RECENT_ENTRIES] = {0};

    batch->vertex_count = batch->primitive_count = 0;
    while (batch->primitive_count < batch->capacity &&
           batch->vertex_count + info->vertices <= batch->capacity &&
           find_primitive(assembly, info))
        add_primitive(assembly, info, batch, recent);
    return batch->primitive_count;
}
