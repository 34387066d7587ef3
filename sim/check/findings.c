/* The list of findings, in which repeats are folded. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "isa/codec.h"
#include "sim/check/shadow.h"
#include "sim/core/code_cache.h"
#include "util/trap.h"

enum { BUCKETS = 256 };

struct entry {
    struct finding finding;
    uint64_t encoding;
    struct entry *next_in_bucket;
};

struct checker {
    ARRAY(struct entry *) entries;
    struct entry *buckets[BUCKETS];
    struct release_log *releases; /* made on demand */
    pthread_mutex_t lock;         /* for the fast engine's threads */
    struct arena arena;
};

static const struct finding_info infos[FINDING_KIND_COUNT] = {
    [FINDING_MISSING_WAITCNT] =
        {"missing-waitcnt",
         "A memory or export instruction may take effect at any time until s_waitcnt has covered it.",
         "Put the s_waitcnt that the message gives before this instruction."},
    [FINDING_MISSING_WAIT_STATES] = {"missing-wait-states",
                                     "The hardware does not interlock this pair of instructions.",
                                     "Put s_nop or independent instructions between the two."},
    [FINDING_STALE_READ] =
        {"stale-read", "L1, scalar and instruction caches are not kept coherent with stores.",
         "Load with glc, or invalidate first: buffer_wbinvl1 (_vol drops only volatile lines) or "
         "s_dcache_inv; s_icache_inv for code. Between launches, a packet does that."},
    [FINDING_LDS_RACE] =
        {"lds-race",
         "Two waves may use the same LDS bytes only in a known order, if either writes them.",
         "Put s_waitcnt lgkmcnt(0) and then s_barrier between the two accesses."},
    [FINDING_UNDEFINED_VALUE] =
        {"undefined-value",
         "A register or LDS that was never written holds whatever the last wave left there.",
         "Write it first, on every path and in every lane that uses it."},
    [FINDING_MISALIGNED_ATOMIC] =
        {"misaligned-atomic",
         "Each part of an atomic's address must be aligned, and not only their sum.",
         "Split the offset so that voffset, soffset and the immediate are multiples of 4."},
    [FINDING_MISSING_EXPORT] =
        {"missing-export",
         "A pixel or vertex wave that ends without a `done` export hangs the GPU, as does a "
         "geometry wave without MSG_GS_DONE.",
         "End every path, even one that discards all pixels, with an export such as "
         "`exp null off, off, off, off done vm`."},
    [FINDING_UNALLOCATED_LDS] =
        {"unallocated-lds", "LDS that the launch does not allot reads as zeros, and drops stores.",
         "Check the index, declare the LDS in the kernel's descriptor, or give dynamic LDS with --lds BYTES."},
    [FINDING_UNALLOCATED_REGISTER] =
        {"unallocated-register",
         "The hardware reads v0 or s0 for a register beyond the wave's allocation, and drops "
         "writes to one.",
         "Raise the count in RSRC1. That of SGPRs includes VCC, XNACK_MASK and FLAT_SCRATCH."},
    [FINDING_BUFFER_OVERRUN] =
        {"buffer-overrun",
         "A store must stay within its buffer. A card faults only if it leaves the last page.",
         "Check the index against the buffer's length, or make the buffer larger."},
    [FINDING_RING_OVERRUN] =
        {"ring-overrun",
         "A wave may use only its own part of a ring between two stages, or of LDS.",
         "Check the offset against the ring's item size, and the descriptor against its size."},
    [FINDING_MISSING_BARRIER] =
        {"missing-barrier",
         "Launches overlap, and the colour and depth blocks have caches and compression of their own.",
         "Put a barrier between the two (vkCmdPipelineBarrier with the right layouts, "
         "glMemoryBarrier). If there is one, the driver has left out what the message names."},
    [FINDING_ILLEGAL_INSTRUCTION] =
        {"illegal-instruction",
         "The encoding can say this, but what the hardware then does is undefined.",
         "Change the operands. `gcnsim list errata` gives the rule's source."},
    [FINDING_ERRATUM] =
        {"erratum", "This chip has a hardware fault here, which compilers must work around.",
         "`gcnsim list errata` names the code in LLVM or Mesa that has the workaround."},
    [FINDING_UNALLOCATED_SCRATCH] = {"unallocated-scratch",
                                     "What lies beyond a wave's scratch belongs to another wave.",
                                     "Check the index, or raise the private segment's size."},
    [FINDING_UNORDERED_ACCESS] =
        {"unordered-access", "Other CUs may see a wave's stores to different lines in any order.",
         "Release the data: put s_waitcnt vmcnt(0), or a fence in the source, between its store "
         "and the write that announces it."},
    [FINDING_MISSING_WRITE_BACK] =
        {"missing-write-back",
         "The scalar cache keeps what is stored, and may later write it over newer data.",
         "Put s_dcache_wb before s_endpgm."},
};

const struct finding_info *finding_info(enum finding_kind kind)
{
    return &infos[kind];
}

struct checker *checker_create(void)
{
    struct checker *checker = arena_new_owner(struct checker, arena);

    pthread_mutex_init(&checker->lock, NULL);
    return checker;
}

void checker_destroy(struct checker *checker)
{
    arena_free(&checker->arena);
}

struct release_log *checker_releases(struct checker *checker)
{
    if (!checker->releases)
        checker->releases = release_log_create(&checker->arena);
    return checker->releases;
}

uint32_t gpu_finding_count(const struct gpu *gpu)
{
    return gpu->checker ? gpu->checker->entries.count : 0;
}

const struct finding *gpu_finding(const struct gpu *gpu, uint32_t index)
{
    return &gpu->checker->entries.items[index]->finding;
}

const char *register_name(const struct wave *wave, struct operand operand, uint32_t dword,
                          char name[REGISTER_NAME_BYTES])
{
    const struct operand one = {.kind = operand.kind, .value = operand.value + dword, .dwords = 1};
    struct arena arena = {0};
    struct text text = {.arena = &arena};

    isa_print_operand(wave_target(wave), one, TYPE_B32, &text);
    snprintf(name, REGISTER_NAME_BYTES, "%s", text_string(&text));
    arena_free(&arena);
    return name;
}

static bool fold_repeat(struct checker *checker, enum finding_kind kind, uint64_t address,
                        uint64_t encoding)
{
    for (struct entry *entry = checker->buckets[address / 4 % BUCKETS]; entry;
         entry = entry->next_in_bucket) {
        if (entry->finding.address == address && entry->finding.kind == kind &&
            entry->encoding == encoding) {
            entry->finding.count++;
            return true;
        }
    }
    return false;
}

static struct finding *add_finding(struct checker *checker, struct finding finding,
                                   uint64_t encoding)
{
    struct entry **bucket = &checker->buckets[finding.address / 4 % BUCKETS];
    struct entry *entry = arena_new(&checker->arena, struct entry);

    *entry = (struct entry){finding, encoding, *bucket};
    entry->finding.count = 1;
    *bucket = entry;
    array_push(&checker->arena, &checker->entries, entry);
    return &entry->finding;
}

struct finding *check_report(struct wave *wave, const struct op *op, enum finding_kind kind,
                             int32_t lane, const char *format, ...)
{
    struct checker *checker = wave->group->gpu->checker;
    if (!checker || get_bit(wave->group->gpu->options.silenced, kind) ||
        fold_repeat(checker, kind, op->address, op_encoding(op)))
        return NULL;

    struct text message = {.arena = &checker->arena}, disassembly = {.arena = &checker->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    isa_print(wave_target(wave), &op->inst, &disassembly);
    return add_finding(
        checker,
        (struct finding){.kind = kind,
                         .stage = wave->group->shader->stage,
                         .place = wave->group->gpu->place,
                         .pc = op_pc(op),
                         .address = op->address,
                         .disassembly = text_string(&disassembly),
                         .source = code_source_at(&checker->arena, wave->group->gpu, op->address),
                         .message = text_string(&message),
                         .wave = wave->number,
                         .lane = lane},
        op_encoding(op));
}

void check_report_block(struct gpu *gpu, enum finding_kind kind, const char *block, uint64_t launch,
                        const char *message)
{
    struct checker *checker = gpu->checker;

    if (!get_bit(gpu->options.silenced, kind) && !fold_repeat(checker, kind, 0, (uintptr_t)block))
        add_finding(checker,
                    (struct finding){.kind = kind,
                                     .place = {gpu->place.submission, launch},
                                     .disassembly = block,
                                     .message = arena_strdup(&checker->arena, message),
                                     .has_no_wave = true,
                                     .lane = NO_LANE},
                    (uintptr_t)block);
}

void check_report_from_thread(struct wave *wave, const struct op *op, enum finding_kind kind,
                              uint32_t lane, const char *message)
{
    if (!wave->group->gpu->checker)
        return;
    pthread_mutex_t *lock = &wave->group->gpu->checker->lock;

    pthread_mutex_lock(lock);
    SET_TRAP;
    if (TRAP_SPRUNG) {
        pthread_mutex_unlock(lock);
        out_of_memory();
    }
    check_report(wave, op, kind, (int32_t)lane, "%s", message);
    pthread_mutex_unlock(lock);
}

static void report_overrun(struct wave *wave, const struct op *op, uint32_t lane, uint64_t offset,
                           uint64_t size)
{
    char message[128];

    snprintf(message, sizeof message,
             "it stores to byte %" PRIu64 " of a buffer that ends after %" PRIu64 " bytes", offset,
             size);
    check_report_from_thread(wave, op, FINDING_BUFFER_OVERRUN, lane, message);
}

void check_overrun(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct gpu *gpu = wave->group->gpu;
    const bool is_speculative = wave->port && !wave->check;

    if (!gpu->checker || access->kind == ACCESS_LOAD || is_speculative)
        return;
    foreach_lane (lane, access->lanes) {
        const uint64_t address = access_address(access, lane);
        const struct allocation *buffer = memory_nearest(&gpu->memory, address);
        if (buffer && buffer->flags & MAPPING_BOUNDED &&
            !allocation_holds(buffer, address, access->bytes)) {
            report_overrun(wave, op, lane, MAX(address - buffer->address, buffer->size),
                           buffer->size);
            return;
        }
    }
}
