#include "sim/engine/accurate/probe.h"

enum { MAX_LINES = 1 << 21, FIRST_TABLE_SIZE = 1 << 10 };

/* A line of the host's memory, so that LDS and GPU memory are alike. The masks have a bit for each
 * byte. */
struct touched_line {
    uint8_t *bytes;
    uint64_t saved, polled, overwritten;
    uint8_t old[CACHE_LINE_BYTES];
};

static struct touched_line **slot_of(const struct probe *probe, const uint8_t *bytes)
{
    uint32_t slot = (uint32_t)((uintptr_t)bytes * UINT64_C(0x9e3779b97f4a7c15) >> 40);

    while (probe->table[slot &= probe->table_size - 1] && probe->table[slot]->bytes != bytes)
        slot++;
    return &probe->table[slot];
}

static struct touched_line *find_line(struct probe *probe, uint8_t *bytes)
{
    if (2 * probe->lines.count >= probe->table_size) {
        probe->table_size = MAX(2 * probe->table_size, FIRST_TABLE_SIZE);
        probe->table = arena_array(&probe->arena, struct touched_line *, probe->table_size);
        array_foreach (line, &probe->lines)
            *slot_of(probe, (*line)->bytes) = *line;
    }
    struct touched_line **slot = slot_of(probe, bytes);
    if (!*slot) {
        *slot = arena_new(&probe->arena, struct touched_line);
        (*slot)->bytes = bytes;
        array_push(&probe->arena, &probe->lines, *slot);
        probe->is_full = probe->lines.count > MAX_LINES;
    }
    return *slot;
}

static void note_range(struct probe *probe, enum access_kind kind, uint8_t *bytes, uint64_t size)
{
    for (uint64_t part; size; bytes += part, size -= part) {
        const uint64_t offset = (uintptr_t)bytes % CACHE_LINE_BYTES;
        part = MIN(size, CACHE_LINE_BYTES - offset);
        const uint64_t mask = UINT64_MAX >> (CACHE_LINE_BYTES - part) << offset;
        struct touched_line *line = find_line(probe, bytes - offset);

        line->polled |= probe->marks & MARK_POLLED ? mask : 0;
        if (kind == ACCESS_LOAD)
            continue;
        line->overwritten |= probe->marks & MARK_OVERWRITTEN ? mask : 0;
        foreach_bit (byte, mask & ~line->saved)
            line->old[byte] = line->bytes[byte];
        line->saved |= mask;
    }
}

static uint8_t *lane_bytes(const struct wave *wave, const struct access *access, uint32_t lane)
{
    return access->path == PATH_LDS
               ? wave->group->lds + access->low[lane]
               : memory_line_bytes(&wave->group->gpu->memory, access_address(access, lane),
                                   access->bytes);
}

static void note_lane(struct probe *probe, const struct wave *wave, const struct access *access,
                      uint32_t lane)
{
    uint8_t *bytes = lane_bytes(wave, access, lane);

    if (bytes)
        note_range(probe, access->kind, bytes, access->bytes);
    for (uint32_t i = 0; !bytes && i < access->bytes; i++) {
        uint8_t *byte =
            memory_bytes(&wave->group->gpu->memory, access_address(access, lane) + i, 1);
        note_range(probe, access->kind, byte, byte != NULL);
    }
}

static void note_access(struct wave *wave, const struct access *access)
{
    struct probe *probe = (struct probe *)wave->port;
    const uint64_t joined = access->pattern.adjoining;

    if (access->kind == ACCESS_LOAD && !(probe->marks & MARK_POLLED))
        return;
    if (access->path != PATH_LDS && !joined) { /* a lane may span two mappings */
        foreach_lane (lane, access->lanes)
            note_lane(probe, wave, access, lane);
        return;
    }
    foreach_lane (first, stretch_starts(access->lanes, joined)) {
        const uint32_t last = 63 - __builtin_clzll(stretch_lanes(access->lanes, joined, first));
        note_range(probe, access->kind, lane_bytes(wave, access, first),
                   access->low[last] - access->low[first] + access->bytes);
    }
}

/* A wave that polls without glc may never see the store that would let it out. */
static void load_through_cache(struct wave *wave, const struct access *access)
{
    const struct probe *probe = (struct probe *)wave->port;
    const struct hierarchy *hierarchy = &probe->launch->accurate->hierarchy;
    const struct cache *cache =
        &hierarchy->data_caches[access->path == PATH_SCALAR
                                    ? hierarchy->target->cus + probe->cu->shared_index
                                    : probe->cu->index];
    uint8_t bytes[CACHE_LINE_BYTES];
    const struct line *line = NULL;
    uint64_t held = 1; /* no line's address */

    foreach_lane (lane, access->lanes) {
        const uint64_t address = access_address(access, lane), offset = address % CACHE_LINE_BYTES;
        if (held != address - offset) {
            held = address - offset;
            line = cache->sets ? cache_find(cache, held) : NULL;
            if (line)
                copies_read(&hierarchy->copies, cache, line, bytes);
        }
        const bool is_cached = line && offset + access->bytes <= CACHE_LINE_BYTES;
        uint8_t flat[MAX_ACCESS_BYTES];
        if (!is_cached)
            memory_load(&wave->group->gpu->memory, address, flat, access->bytes);
        access_transfer(access, lane, is_cached ? bytes + offset : flat);
    }
}

static bool on_access(struct wave *wave, const struct op *op, const struct access *access)
{
    (void)op;
    note_access(wave, access);
    if (!((struct probe *)wave->port)->cu || access->kind != ACCESS_LOAD || access->policy.glc)
        return false;
    load_through_cache(wave, access);
    return true;
}

static void on_command(struct wave *wave, enum cache_command command)
{
    (void)command;
    ((struct probe *)wave->port)->cu = NULL;
}

static void on_shared(struct wave *wave, const struct op *op, const struct access *access)
{
    (void)op;
    note_access(wave, access);
}

void probe_open(struct probe *probe, struct launch *launch)
{
    *probe = (struct probe){{.access = on_access, .command = on_command, .note_shared = on_shared},
                            launch};
}

void probe_close(struct probe *probe)
{
    alu_restore_host_state(probe->launch->host_state);
    array_foreach (line, &probe->lines) {
        foreach_bit (byte, (*line)->saved)
            (*line)->bytes[byte] = (*line)->old[byte];
    }
    arena_free(&probe->arena);
}

static void copy_registers(struct arena *arena, struct wave *wave)
{
    const struct code *code = wave->group->code;

    wave_grow_vgprs(wave, arena, wave->vgpr_count);
    wave->sgpr = arena_copy(arena, wave->sgpr, code->sgpr_count * sizeof *wave->sgpr);
}

struct group *probe_copy_group(struct probe *probe, const struct group *group)
{
    struct arena *arena = &probe->arena;
    struct group *copy = arena_copy(arena, group, sizeof *group);

    copy->waves = arena_copy(arena, group->waves, group->wave_count * sizeof *group->waves);
    copy->lds = arena_alloc(arena, group->lds_bytes + CACHE_LINE_BYTES);
    if (group->lds_bytes)
        memcpy(copy->lds, group->lds, group->lds_bytes);
    copy->error = &probe->error;
    copy->check = NULL;
    copy->arena = arena;
    for (struct wave *wave = copy->waves; wave < copy->waves + copy->wave_count; wave++) {
        wave->group = copy;
        wave->port = &probe->port;
        wave->check = NULL;
        wave->rings = NULL;
        copy_registers(arena, wave);
    }
    return copy;
}

bool probe_step(struct probe *probe, struct wave *wave)
{
    const struct op *op = wave->op;

    if (!op->valid || op->inst.memory.gds || op->inst.opcode == OP_s_icache_inv || probe->is_full)
        return false;
    wave->state = WAVE_RUNNING;
    const bool leaves_cu =
        opcode_info(op->inst.opcode)->format == FORMAT_EXP || op->inst.opcode == OP_s_sendmsg;
    const struct op *next = leaves_cu ? op + 1 : op->run(wave, op);
    wave->executed++;
    if (next)
        wave->op = next;
    return next || wave->state == WAVE_AT_BARRIER;
}

struct polled_summary probe_summarize(const struct probe *probe)
{
    struct polled_summary summary = {.all_lines_changed = true};

    array_foreach (entry, &probe->lines) {
        const struct touched_line *line = *entry;
        bool changed = false;
        foreach_bit (byte, line->polled & line->saved)
            changed |= line->bytes[byte] != line->old[byte];
        summary.any_overwritten |= (line->polled & line->overwritten) != 0;
        summary.any_changed |= changed;
        summary.all_lines_changed &= changed || !line->polled;
    }
    return summary;
}
