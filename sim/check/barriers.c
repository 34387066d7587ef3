/* Each kind of wait and flush remembers the last launch that it has covered. */
#include "sim/check/barriers.h"

#include <inttypes.h>
#include <stdio.h>

#include "isa/descriptor.h"
#include "sim/check/check.h"
#include "sim/check/write_log.h"

enum { SIGNALS = 64, MESSAGE_BYTES = 256 };

struct signal {
    uint64_t address;
    uint32_t launch, blocks;
};

struct barriers {
    struct gpu *gpu;
    uint64_t submission;
    struct progress {
        uint32_t waited[WRITING_BLOCKS], flushed[WRITING_BLOCKS];
        uint32_t l1_invalidated, scalar_invalidated, l2_invalidated, l2_written_back;
        struct signal signals[SIGNALS]; /* the last few */
        uint32_t signal_count;
        uint32_t last_dispatch, last_large_dispatch;
    } done;
    struct write_log log;
    struct arena arena;
};

/* One block's read of some bytes. */
struct reading {
    enum block block;
    uint32_t launch;
    bool is_scalar;
    bool is_coherent;      /* an atomic or a GLC load: it bypasses L1, and may race with atomics */
    const uint32_t *image; /* an image instruction's T# */
    bool is_short;         /* which has four dwords */
};

struct barriers *barriers_create(struct gpu *gpu)
{
    struct barriers *barriers = arena_new_owner(struct barriers, arena);

    barriers->gpu = gpu;
    return barriers;
}

void barriers_destroy(struct barriers *barriers)
{
    if (barriers) {
        write_log_clear(&barriers->log);
        arena_free(&barriers->arena);
    }
}

static uint32_t last_launch(const struct barriers *barriers)
{
    return (uint32_t)barriers->gpu->place.launch;
}

void barriers_resume(struct barriers *barriers)
{
    if (!barriers || barriers->submission == barriers->gpu->place.submission)
        return;
    barriers->submission = barriers->gpu->place.submission;
    barriers->done = (struct progress){0};
    write_log_clear(&barriers->log);
}

static void cover(uint32_t *launches, uint32_t blocks, uint32_t launch)
{
    foreach_bit (block, blocks)
        launches[block] = MAX(launches[block], launch);
}

void barriers_wait(struct barriers *barriers, uint32_t blocks)
{
    if (barriers)
        cover(barriers->done.waited, blocks, last_launch(barriers));
}

bool barriers_overlaps_large_groups(struct barriers *barriers, bool has_large_groups)
{
    if (!barriers)
        return false;
    struct progress *done = &barriers->done;
    const uint32_t other = has_large_groups ? done->last_dispatch : done->last_large_dispatch;

    done->last_dispatch = last_launch(barriers) + 1;
    if (has_large_groups)
        done->last_large_dispatch = done->last_dispatch;
    return other > done->waited[BLOCK_COMPUTE];
}

void barriers_flush(struct barriers *barriers, uint32_t blocks)
{
    if (barriers)
        cover(barriers->done.flushed, blocks, last_launch(barriers));
}

void barriers_cache_action(struct barriers *barriers, uint32_t actions)
{
    if (!barriers)
        return;
    if (actions & CACHES_INVALIDATE_L1)
        barriers->done.l1_invalidated = last_launch(barriers);
    if (actions & CACHES_INVALIDATE_SCALAR)
        barriers->done.scalar_invalidated = last_launch(barriers);
    if (actions & CACHES_INVALIDATE_L2)
        barriers->done.l2_invalidated = last_launch(barriers);
    if (actions & (CACHES_WRITE_BACK_L2 | CACHES_INVALIDATE_L2))
        barriers->done.l2_written_back = last_launch(barriers);
}

/* A signal that is forgotten counts as awaited. */
void barriers_signal(struct barriers *barriers, uint64_t address, uint32_t blocks)
{
    if (!barriers)
        return;
    struct signal *signal = &barriers->done.signals[barriers->done.signal_count++ % SIGNALS];

    cover(barriers->done.waited, signal->blocks, signal->launch);
    *signal = (struct signal){address, last_launch(barriers), blocks};
}

static void await(struct barriers *barriers, uint64_t address, uint64_t mask)
{
    for (uint32_t n = 0; barriers && n < SIGNALS; n++) {
        const struct signal *signal = &barriers->done.signals[n];
        if (!((signal->address ^ address) & mask))
            cover(barriers->done.waited, signal->blocks, signal->launch);
    }
}

/* Either half of a 64-bit value will do. */
void barriers_await(struct barriers *barriers, uint64_t address)
{
    await(barriers, address, ~(uint64_t)4);
}

void barriers_await_all(struct barriers *barriers)
{
    await(barriers, 0, 0);
}

static bool bypasses_l2(const struct target *target, enum block block)
{
    switch (block) {
    case BLOCK_COLOR:
    case BLOCK_DEPTH:
        return target_has(target, QUIRK_TARGETS_BYPASS_L2);
    case BLOCK_INDICES:
        return target_has(target, QUIRK_INDICES_BYPASS_L2);
    case BLOCK_ARGUMENTS:
        return target_has(target, QUIRK_ARGUMENTS_BYPASS_L2);
    default:
        return false;
    }
}

/* A shader's cache that is stale after another shader's store is the stale-read finding's. */
static const char *missing_after_target(const struct barriers *barriers, const struct reading *read,
                                        struct logged_write write)
{
    const struct target *target = &barriers->gpu->options.target;
    const struct progress *done = &barriers->done;

    if (write.launch > done->flushed[write.block])
        return write.block == BLOCK_COLOR ? "a flush of the colour caches (CB)"
                                          : "a flush of the depth caches (DB)";
    if (write.launch > done->waited[write.block])
        return "a wait for the flush, on an end-of-pipe event or in SURFACE_SYNC";
    if (read->block > BLOCK_COMPUTE)
        return NULL;
    if (bypasses_l2(target, write.block) && write.launch > done->l2_invalidated)
        return "an invalidation of L2, which render targets bypass on this chip";
    if (read->is_scalar)
        return write.launch > done->scalar_invalidated ? "an invalidation of the scalar caches"
                                                       : NULL;
    return !read->is_coherent && write.launch > done->l1_invalidated ? "an invalidation of L1"
                                                                     : NULL;
}

/* What the read needs and has not had, or NULL. */
static const char *missing(const struct barriers *barriers, const struct reading *read,
                           struct logged_write write)
{
    static const char *const waits[] = {"a wait such as VS_PARTIAL_FLUSH",
                                        "a wait such as PS_PARTIAL_FLUSH",
                                        "a wait such as CS_PARTIAL_FLUSH"};

    if (write.launch == read->launch || (write.is_atomic && read->is_coherent))
        return NULL;
    if (get_bit(BLOCKS_OF_TARGETS, write.block))
        return read->block == write.block ? NULL : missing_after_target(barriers, read, write);
    if (write.launch > barriers->done.waited[write.block])
        return waits[write.block];
    if (bypasses_l2(&barriers->gpu->options.target, read->block) &&
        write.launch > barriers->done.l2_written_back)
        return "a write-back of L2, which the reader bypasses on this chip";
    return NULL;
}

/* The pass that an image instruction needs and has not had, or NULL. */
static const char *missing_pass(const struct barriers *barriers, const struct reading *read,
                                uint8_t encoding)
{
    if (!read->image || !encoding)
        return NULL;
    if (encoding & ENCODING_CLEARED)
        return "fast cleared, without an eliminate pass";
    if (!read->is_short &&
        image_descriptor_unpack(barriers->gpu->options.target.gfx, read->image).is_compressed)
        return NULL;
    return "compressed, without a decompress pass or COMPRESSION_EN in the T#";
}

static const char *block_name(enum block block)
{
    static const char *const names[] = {"a shader before the rasteriser",
                                        "the pixel shader",
                                        "the compute shader",
                                        "the colour block",
                                        "the depth block",
                                        "the index fetch",
                                        "the fetch of indirect arguments",
                                        "the command processor"};

    return names[block];
}

/* The bytes of the line at `address` that lie before `end`. */
static uint64_t bytes_in_line(uint64_t address, uint64_t end)
{
    return low_mask((uint32_t)MIN(end - address, CACHE_LINE_BYTES)) << address % CACHE_LINE_BYTES;
}

static uint64_t next_line(uint64_t address)
{
    return (address | (CACHE_LINE_BYTES - 1)) + 1;
}

static bool is_hazard(const struct barriers *barriers, const struct reading *read,
                      struct logged_write write, uint64_t address, char message[MESSAGE_BYTES])
{
    const char *need = missing(barriers, read, write);

    if (need)
        snprintf(message, MESSAGE_BYTES,
                 "it reads 0x%" PRIx64 ", which %s wrote in %s %u, without %s", address,
                 block_name(write.block), write.block == BLOCK_COMPUTE ? "dispatch" : "draw",
                 write.launch, need);
    else if ((need = missing_pass(barriers, read, write.encoding)))
        snprintf(message, MESSAGE_BYTES, "it reads 0x%" PRIx64 ", which %s left %s", address,
                 block_name(write.block), need);
    return need;
}

/* These two describe the first byte that the read comes too early for, if any. */
INLINE bool find_hazard_in_line(struct barriers *barriers, const struct reading *read,
                                uint64_t line, uint64_t bytes, char message[MESSAGE_BYTES])
{
    const struct logged_write *writes = write_log_find(&barriers->log, line);

    for (uint32_t n = 0; writes && n < WRITES_PER_LINE; n++) {
        const uint64_t shared = writes[n].bytes & bytes;
        if (shared && is_hazard(barriers, read, writes[n], line + lowest_bit(shared), message))
            return true;
    }
    return false;
}

static bool find_hazard(struct barriers *barriers, const struct reading *read, uint64_t address,
                        uint64_t size, char message[MESSAGE_BYTES])
{
    for (uint64_t at = address; at < address + size; at = next_line(at)) {
        if (find_hazard_in_line(barriers, read, at - at % CACHE_LINE_BYTES,
                                bytes_in_line(at, address + size), message))
            return true;
    }
    return false;
}

static void log_write(struct barriers *barriers, struct logged_write write, uint64_t address,
                      uint64_t size)
{
    for (uint64_t at = address; at < address + size; at = next_line(at)) {
        write.bytes = bytes_in_line(at, address + size);
        write_log_add(&barriers->log, at, write);
    }
}

static enum block block_of(enum hardware_stage stage)
{
    if (stage == HW_CS)
        return BLOCK_COMPUTE;
    return stage == HW_PS ? BLOCK_PIXEL : BLOCK_GEOMETRY;
}

/* Scratch and the rings between stages pass from draw to draw, and none expects to see what the
 * last one left. Drivers write the rings with GLC. */
static bool is_transient(enum hardware_stage stage, const struct access *access)
{
    return access->policy.is_scratch || (access->kind == ACCESS_STORE && access->policy.glc &&
                                         block_of(stage) == BLOCK_GEOMETRY && stage != HW_VS);
}

/* Leaves out the lanes that lie within a line none of whose bytes it is too early to read. */
static uint64_t lanes_near_writes(struct barriers *barriers, const struct reading *read,
                                  const struct access *access)
{
    const uint64_t joined = access->pattern.same_line;
    uint64_t lanes = access->lanes & ~access->pattern.in_one_block;

    if (!barriers->log.buckets)
        return 0;
    foreach_lane (first, stretch_starts(access->lanes, joined)) {
        const struct logged_write *writes =
            write_log_find(&barriers->log, access_address(access, first));
        for (uint32_t n = 0; writes && n < WRITES_PER_LINE; n++) {
            if (writes[n].bytes && (missing(barriers, read, writes[n]) ||
                                    missing_pass(barriers, read, writes[n].encoding)))
                lanes |= stretch_lanes(access->lanes, joined, first);
        }
    }
    return lanes;
}

void barriers_access(struct barriers *barriers, struct wave *wave, const struct op *op,
                     const struct access *access)
{
    if (!barriers || is_transient(wave->group->shader->stage, access))
        return;
    const bool is_atomic = access->kind == ACCESS_ATOMIC, is_scalar = access->path == PATH_SCALAR;
    const bool is_image = opcode_info(op->inst.opcode)->format == FORMAT_MIMG;
    const struct reading read = {block_of(wave->group->shader->stage),
                                 last_launch(barriers),
                                 is_scalar,
                                 is_atomic || access->policy.glc,
                                 is_image ? &wave->sgpr[op->inst.src[2].value] : NULL,
                                 op->inst.memory.r128};
    const struct logged_write write = {.launch = read.launch, read.block, is_atomic};
    char message[MESSAGE_BYTES];

    foreach_lane (lane,
                  access->kind != ACCESS_STORE ? lanes_near_writes(barriers, &read, access) : 0) {
        if (find_hazard(barriers, &read, access_address(access, lane), access->bytes, message)) {
            check_report(wave, op, FINDING_MISSING_BARRIER, is_scalar ? NO_LANE : (int32_t)lane,
                         "%s", message);
            break;
        }
    }
    const uint64_t joined = access->pattern.adjoining;
    foreach_lane (first, access->kind != ACCESS_LOAD ? stretch_starts(access->lanes, joined) : 0) {
        const uint32_t last = highest_bit(stretch_lanes(access->lanes, joined, first));
        log_write(barriers, write, access_address(access, first),
                  access->low[last] - access->low[first] + access->bytes);
    }
}

bool barriers_may_object(struct barriers *barriers, uint64_t line)
{
    return write_log_find(&barriers->log, line);
}

void barriers_read(struct barriers *barriers, enum block reader, uint64_t address, uint64_t size)
{
    if (!barriers || !barriers->log.buckets)
        return;
    /* Packets come between launches, and so belong to the next. */
    const struct reading read = {reader, last_launch(barriers) + (reader >= BLOCK_ARGUMENTS)};
    char message[MESSAGE_BYTES];

    if (find_hazard(barriers, &read, canonical_address(address), size, message))
        check_report_block(barriers->gpu, FINDING_MISSING_BARRIER, block_name(reader), read.launch,
                           message);
}

void barriers_write(struct barriers *barriers, uint64_t address, uint64_t size)
{
    address = canonical_address(address);
    for (uint64_t at = address; barriers && at < address + size; at = next_line(at))
        write_log_forget(&barriers->log, at, bytes_in_line(at, address + size));
}

static uint8_t encoding_of(struct barriers *barriers, uint64_t line, uint64_t bytes)
{
    const struct logged_write *writes = write_log_find(&barriers->log, line);
    uint8_t encoding = 0;

    for (uint32_t n = 0; writes && n < WRITES_PER_LINE; n++)
        encoding |= writes[n].bytes & bytes ? writes[n].encoding : 0;
    return encoding;
}

void barriers_use_target(struct barriers *barriers, const struct target_use *use, uint64_t line,
                         uint64_t bytes)
{
    if (!barriers)
        return;
    const struct reading read = {use->block, last_launch(barriers)};
    struct logged_write write = {bytes, read.launch, use->block, false, use->recoding.adds};
    char message[MESSAGE_BYTES];

    line = canonical_address(line);
    if (find_hazard_in_line(barriers, &read, line, bytes, message))
        check_report_block(barriers->gpu, FINDING_MISSING_BARRIER, block_name(use->block),
                           read.launch, message);
    if (use->recoding.keeps)
        write.encoding |= use->recoding.keeps & encoding_of(barriers, line, bytes);
    if (use->writes)
        write_log_add(&barriers->log, line, write);
    else if (use->decompresses)
        write_log_decode(&barriers->log, line, bytes);
}

/* Launch 0 is before every wait and flush. */
void barriers_fast_clear(struct barriers *barriers, enum block writer, uint8_t encoding,
                         uint64_t address, uint64_t size)
{
    if (barriers)
        log_write(barriers, (struct logged_write){.block = writer, .encoding = encoding},
                  canonical_address(address), size);
}
