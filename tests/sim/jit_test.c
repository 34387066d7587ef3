/* Translated code leaves the registers, the memory, the count of instructions and the faults that
 * the interpreter does. JIT_TEST_ROUNDS repeats the random tests with further seeds. */
#include <stdlib.h>

#include "isa/codec.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/jit/jit.h"
#include "tests/sim/random_inst.h"
#include "tests/sim/rig.h"
#include "util/text.h"

enum { BUFFER_BYTES = 1 << 16, LDS_BYTES = 4096, RUNS_PER_PROGRAM = 6 };

/* Beyond the random registers: the buffer's address, and its descriptors. */
enum { ADDRESS_SGPR = 20, ARRAY_SGPR = 24, SCRATCH_SGPR = 28, COUNTER_SGPR = 32 };

static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};

/* The interpreter, and the JIT on one host path. */
struct pair {
    struct rig *rigs[2];
    uint8_t *buffers[2];
    uint64_t address;
    const struct target *target;
};

static uint32_t rounds(void)
{
    const char *setting = getenv("JIT_TEST_ROUNDS");
    return setting ? (uint32_t)strtoul(setting, NULL, 10) : 1;
}

/* Seeds take turns at the chips, and at the paths that this build and CPU have. */
static struct pair pair_create_on(enum rig_engine engine, uint32_t seed)
{
    const bool has_both = host_path_usable(HOST_AVX2) && host_path_usable(HOST_AVX512);
    const enum host_path path = has_both && seed / COUNT_OF(chips) % 2 ? HOST_AVX2 : HOST_BEST;
    struct pair pair;

    setenv("GCNSIM_CACHE", "", true);
    for (uint32_t i = 0; i < 2; i++) {
        pair.rigs[i] = rig_create_with(chips[seed % COUNT_OF(chips)],
                                       (struct gpu_options){.fast = engine == RIG_FAST,
                                                            .threads = 1,
                                                            .step_limit = 1 << 20,
                                                            .host_path = path,
                                                            .jit = i ? JIT_ALWAYS : JIT_NEVER});
        pair.buffers[i] = rig_memory(pair.rigs[i], BUFFER_BYTES, &pair.address);
        pair.rigs[i]->shader.scratch = (struct scratch_ring){seed % 3 ? 1024 : 0, 16};
    }
    pair.target = &pair.rigs[0]->gpu->options.target;
    return pair;
}

static struct pair pair_create(uint32_t seed)
{
    return pair_create_on(RIG_FAST, seed);
}

static void pair_destroy(struct pair *pair)
{
    const struct jit_counts counts = jit_counts(pair->rigs[1]->gpu->jit);

    if (pair->rigs[1]->gpu->options.host_path != HOST_PORTABLE)
        CHECK(counts.ready && !counts.failed, "%u translations failed on %s, and %u were made",
              counts.failed, pair->target->name, counts.ready);
    rig_destroy(pair->rigs[0]);
    rig_destroy(pair->rigs[1]);
}

static void pair_set_mode(struct pair *pair, uint32_t mode, enum code_use use)
{
    for (uint32_t i = 0; i < 2; i++) {
        struct rig *rig = pair->rigs[i];
        rig->shader.rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, mode);
        rig->shader.use = use;
    }
}

static void set_descriptors(struct rig *rig, uint64_t address, struct random *random)
{
    const enum gfx_level gfx = rig->gpu->options.target.gfx;
    struct buffer_descriptor buffer = {.address = address + (one_in(random, 8) ? 2 : 256),
                                       .num_records = one_in(random, 2) ? BUFFER_BYTES - 512 : 700,
                                       .format = {DFMT_32, NFMT_UINT},
                                       .element_bytes = 4,
                                       .index_stride = WAVE_LANES};

    rig_set_sgpr64(rig, ADDRESS_SGPR, address + 4096);
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[ARRAY_SGPR]);
    buffer.swizzle = buffer.add_tid = true;
    buffer.format.data = gfx >= GFX8 ? DFMT_INVALID : DFMT_32;
    buffer_descriptor_pack(gfx, &buffer, &rig->sgpr[SCRATCH_SGPR]);
}

static void randomize(struct pair *pair, uint32_t side, struct random random)
{
    struct rig *rig = pair->rigs[side];
    const bool ordinary = one_in(&random, 3);

    memset(rig->vgpr, 0, sizeof rig->vgpr);
    for (uint32_t vgpr = 0; vgpr < RANDOM_VGPRS; vgpr++) {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            rig->vgpr[vgpr][lane] =
                ordinary ? ordinary_dword(&random, lane) : random_dword(&random);
    }
    for (uint32_t sgpr = 0; sgpr < SGPR_VCC + 2; sgpr++)
        rig->sgpr[sgpr] = ordinary ? ordinary_dword(&random, 0) : random_dword(&random);
    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        pair->buffers[side][i] = rig->lds[i] = (uint8_t)(i * 7 + i / 256);
    set_descriptors(rig, pair->address, &random);
    rig_set_sgpr64(rig, SGPR_EXEC, one_in(&random, 2) ? UINT64_MAX : random_lanes(&random));
    rig->sgpr[SGPR_M0] = one_in(&random, 4) ? 1000 : UINT32_MAX;
    rig->scc = one_in(&random, 2);
    rig->mode = mode_from_rsrc1(rig->shader.rsrc1);
    rig->gpu->counts = (struct gpu_counts){0};
}

/* NULL if there is none. */
static const char *first_difference(const struct pair *pair, bool ran, bool also_ran)
{
    const struct rig *a = pair->rigs[0], *b = pair->rigs[1];
    struct arena *arena = test_arena();

    if (!ran || !also_ran)
        return !ran && !also_ran && strcmp(a->error.message, b->error.message) == 0
                   ? NULL
                   : arena_printf(arena, "'%s', not '%s'", also_ran ? "" : b->error.message,
                                  ran ? "" : a->error.message);
    for (uint32_t n = 0; a->shader.use == CODE_DUMPED && n < sizeof a->vgpr / 4; n++) {
        const uint32_t vgpr = n / WAVE_LANES, lane = n % WAVE_LANES;
        if (a->vgpr[vgpr][lane] != b->vgpr[vgpr][lane])
            return arena_printf(arena, "0x%08x, not 0x%08x, in lane %u of v%u", b->vgpr[vgpr][lane],
                                a->vgpr[vgpr][lane], lane, vgpr);
    }
    for (uint32_t n = 0; a->shader.use == CODE_DUMPED && n < SGPR_HARDWARE_COUNT; n++) {
        if (a->sgpr[n] != b->sgpr[n])
            return arena_printf(arena, "0x%08x, not 0x%08x, in s%u", b->sgpr[n], a->sgpr[n], n);
    }
    if (a->mode != b->mode || (a->shader.use == CODE_DUMPED && a->scc != b->scc))
        return "another MODE or SCC";
    if (a->gpu->accurate && accurate_statistics(a->gpu)->cycles != accurate_statistics(b->gpu)->cycles)
        return "other cycles";
    if (memcmp(pair->buffers[0], pair->buffers[1], BUFFER_BYTES) != 0)
        return "other memory";
    if (memcmp(a->lds, b->lds, LDS_BYTES) != 0)
        return "other LDS";
    return memcmp(&a->gpu->counts, &b->gpu->counts, sizeof a->gpu->counts) ? "other counts" : NULL;
}

static void compare(struct pair *pair, struct random *random, const char *program)
{
    for (uint32_t run = 0; run < RUNS_PER_PROGRAM; run++) {
        const struct random inputs = {random_next(random)};
        bool ran[2];

        for (uint32_t side = 0; side < 2; side++) {
            randomize(pair, side, inputs);
            ran[side] = rig_try(pair->rigs[side], "%s", program);
        }
        const char *difference = first_difference(pair, ran[0], ran[1]);
        REQUIRE(!difference, "on %s, %s, with MODE 0x%x, the JIT gives %s after\n%s",
                pair->target->name, host_path_name(pair->rigs[1]->gpu->options.host_path),
                mode_from_rsrc1(pair->rigs[0]->shader.rsrc1), difference, program);
    }
}

/* As words, since assembly cannot spell every instruction. */
static void print_line(const struct target *target, const struct inst *inst, struct text *text)
{
    uint32_t words[MAX_INST_WORDS];
    const uint32_t count = isa_encode(target, inst, words, &(struct error){0});

    for (uint32_t i = 0; i < count; i++)
        text_printf(text, "%s0x%08x", i ? ", " : ".long ", words[i]);
    text_append(text, " // ");
    isa_print(target, inst, text);
    text_append(text, "\n");
}

static bool is_plain_valu(enum opcode opcode, const struct target *target)
{
    return format_is_valu(opcode_info(opcode)->format) && opcode_exists(opcode, target) &&
           !opcode_has(opcode, OPCODE_INTERP | OPCODE_INDEXED);
}

/* Copies its results to fresh VGPRs. Its destination gets a fresh input, unless later
 * instructions are to see where theirs came from. */
static void add_observed(struct text *text, const struct target *target, struct random *random,
                         enum opcode opcode, uint32_t *fresh)
{
    const struct inst inst = random_valid_inst(random, opcode, target);

    if (opcode_has(opcode, OPCODE_WRITES_EXEC))
        text_append(text, "s_mov_b64 s[40:41], exec\n");
    print_line(target, &inst, text);
    if (opcode_has(opcode, OPCODE_WRITES_EXEC))
        text_append(text, "s_xor_b64 s[42:43], s[42:43], exec; s_mov_b64 exec, s[40:41]\n");
    if (inst.sdst.kind)
        text_printf(text, "v_cndmask_b32 v%u, 1, 2, vcc\n", (*fresh)++);
    for (uint32_t i = 0; inst.dst.kind == OPERAND_VGPR && i < inst.dst.dwords; i++) {
        text_printf(text, "v_mov_b32 v%u, v%u\n", (*fresh)++, inst.dst.value + i);
        if (!one_in(random, 3))
            text_printf(text, "v_mov_b32 v%u, v%u\n", inst.dst.value + i,
                        RANDOM_VGPRS + random_below(random, RANDOM_VGPRS));
    }
}

static uint32_t start_observing(struct text *text)
{
    for (uint32_t n = 0; n < RANDOM_VGPRS; n++)
        text_printf(text, "v_mov_b32 v%u, v%u\n", RANDOM_VGPRS + n, n);
    return 2 * RANDOM_VGPRS;
}

/* Each round gives each opcode to one chip. */
TEST(every_valu_opcode)
{
    for (uint32_t seed = 0; seed < rounds() * COUNT_OF(chips); seed++) {
        struct pair pair = pair_create(seed);
        struct random random = {seed};

        for (enum opcode opcode = (seed + seed / COUNT_OF(chips)) % COUNT_OF(chips);
             opcode < OP_COUNT;) {
            struct text text = {.arena = test_arena()};
            uint32_t fresh = start_observing(&text);
            for (; opcode < OP_COUNT && fresh + 5 < VGPR_HARDWARE_COUNT;
                 opcode += COUNT_OF(chips)) {
                if (is_plain_valu(opcode, pair.target))
                    add_observed(&text, pair.target, &random, opcode, &fresh);
            }
            pair_set_mode(&pair, random_mode(&random), CODE_DUMPED);
            compare(&pair, &random, text_string(&text));
        }
        pair_destroy(&pair);
    }
}

/* LLVM would fold these as if the host kept denormals and rounded to nearest. */
TEST(arithmetic_obeys_mode_although_its_operands_are_known)
{
    static const char program[] =
        "v_mov_b32 v0, 1; v_cmp_eq_f32 s[0:1], 0, v0; v_floor_f32 v16, -v0; v_cvt_f64_f32 v[18:19], v0\n"
        "v_mov_b32 v1, 0x1000001; v_cvt_f32_i32 v20, v1; v_cvt_f32_u32 v21, v1\n"
        "v_cmp_lt_f32 vcc, v2, v3; v_cndmask_b32 v22, v3, v2, vcc; v_fract_f32 v23, v2\n"
        "v_cvt_f64_f32 v[24:25], v4; v_cvt_f32_f64 v26, v[24:25]; v_mul_f32 v27, 1.0, v4\n"
        "v_mul_f32 v28, s2, v0; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 6), 0x31\n"
        "v_mul_f32 v29, s2, v0; v_cvt_f32_i32 v30, v1; v_cmp_eq_f32 s[4:5], 0, v0";
    static const uint32_t modes[] = {0, 0xf0, 0x15, 0x2a};

    for (uint32_t seed = 0; seed < 2 * COUNT_OF(modes); seed++) {
        struct pair pair = pair_create(seed + 1);
        pair_set_mode(&pair, modes[seed % COUNT_OF(modes)], CODE_DUMPED);
        compare(&pair, &(struct random){seed}, program);
        pair_destroy(&pair);
    }
}

static struct operand random_scalar(struct random *random, enum operand_type type, bool is_source)
{
    static const uint32_t numbers[] = {0, 2, 4, 6, 8, 10, 12, 14, SGPR_VCC, SGPR_VCC, SGPR_EXEC};
    const uint32_t dwords = type ? type_dwords(type) : 0;
    const uint32_t number = numbers[random_below(random, COUNT_OF(numbers) - !is_source)];

    if (type && is_source && one_in(random, 5))
        return (struct operand){INLINE_ZERO + random_below(random, 81), OPERAND_INLINE, dwords};
    return type ? sgpr_operand(number + (dwords == 1 && one_in(random, 2)), dwords)
                : (struct operand){0};
}

static void add_salu(struct text *text, const struct target *target, struct random *random)
{
    const uint32_t special = OPCODE_ENDS_BLOCK | OPCODE_INDEXED | OPCODE_WRITES_MODE |
                             OPCODE_WRITES_M0 | OPCODE_WRITES_EXEC;
    struct error error;

    for (;;) {
        struct inst inst = {.opcode = random_below(random, OP_COUNT)};
        const struct opcode_info *info = opcode_info(inst.opcode);
        if (info->format >= FORMAT_SOPP || info->flags & special ||
            !opcode_exists(inst.opcode, target) || inst.opcode == OP_s_getreg_b32 ||
            inst.opcode == OP_s_getpc_b64)
            continue;
        inst.simm = info->format == FORMAT_SOPK ? (int16_t)random_dword(random) : 0;
        inst.dst = random_scalar(random, info->dst, false);
        for (uint32_t n = 0; n < 2; n++)
            inst.src[n] = random_scalar(random, info->src[n], true);
        if (info->flags & OPCODE_READS_DST)
            inst.src[0] = inst.dst;
        if (isa_validate(target, &inst, &error)) {
            print_line(target, &inst, text);
            return;
        }
    }
}

#define PICK(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[random_below(random, sizeof((const char *[]){__VA_ARGS__}) / \
                                                             sizeof(char *))]

/* Leaves byte offsets in v40: an array's, one place, scattered ones, or some far out of range. */
static void add_offsets(struct text *text, struct random *random)
{
    const uint32_t vgpr = random_below(random, RANDOM_VGPRS), kind = random_below(random, 8);

    if (kind < 4)
        text_printf(
            text,
            "v_mbcnt_lo_u32_b32 v40, -1, %u; v_mbcnt_hi_u32_b32 v40, -1, v40; v_lshlrev_b32 v40, %u, v40\n",
            random_below(random, 9), random_below(random, 5));
    else if (kind == 4)
        text_printf(text, "v_mov_b32 v40, %u\n", 16 * random_below(random, 8));
    else
        text_printf(text, "v_and_b32 v40, %s, v%u\n",
                    PICK(random, "0x70", "0x3f0", "0xfc", "0x1fff"), vgpr);
}

static void add_access(struct text *text, const struct target *target, struct random *random)
{
    const bool stores = one_in(random, 3);
    const uint32_t size = random_below(random, 6), first = random_below(random, RANDOM_VGPRS - 3);
    const uint32_t dwords = size < 3 ? 1 : size == 3 ? 2 : size == 4 && target->gfx > GFX6 ? 3 : 4;
    const char *data = arena_printf(text->arena, "v[%u:%u]", first, first + dwords - 1);
    const char *wide = (const char *[]){"dword", "dwordx2", "dwordx3", "dwordx4"}[dwords - 1];
    const char *sign = stores ? "" : PICK(random, "u", "s");
    const char *name = size < 2
                           ? arena_printf(text->arena, "%s_%s%s", stores ? "store" : "load", sign,
                                          size ? "short" : "byte")
                           : arena_printf(text->arena, "%s_%s", stores ? "store" : "load", wide);
    const uint32_t offset =
        one_in(random, 6) ? random_below(random, 99) : 16 * random_below(random, 9);
    const uint32_t family = random_below(random, 5);

    add_offsets(text, random);
    if (family < 2) {
        text_printf(text, "buffer_%s %s, v40, s[%u:%u], %s offen offset:%u\n", name, data,
                    ARRAY_SGPR + 4 * family, ARRAY_SGPR + 4 * family + 3, PICK(random, "0", "64"),
                    offset);
    } else if (family == 2 && target->gfx == GFX9) {
        text_printf(text, "global_%s %s, %s, s[%u:%u] offset:%d\n", name, stores ? "v40" : data,
                    stores ? data : "v40", ADDRESS_SGPR, ADDRESS_SGPR + 1, (int)offset - 64);
    } else if (family < 4 && target->gfx == GFX6) {
        text_printf(text,
                    "v_mov_b32 v41, 0; buffer_%s %s, v[40:41], s[%u:%u], 0 addr64 offset:%u\n",
                    name, data, ARRAY_SGPR, ARRAY_SGPR + 3, offset);
    } else if (family < 4) {
        text_printf(text, "v_or_b32 v40, s%u, v40; v_mov_b32 v41, s%u; flat_%s %s, %s\n",
                    ADDRESS_SGPR, ADDRESS_SGPR + 1, name, stores ? "v[40:41]" : data,
                    stores ? data : "v[40:41]");
    } else if (dwords == 2 && !stores && one_in(random, 2)) {
        text_printf(text, "ds_read2_b32 %s, v40 offset0:%u offset1:%u\n", data, offset, size);
    } else if (dwords < 3 || target->gfx > GFX6) {
        text_printf(text, "ds_%s_%s%u %s, %s offset:%u\n", stores ? "write" : "read",
                    size < 2 && !stores ? PICK(random, "u", "i") : "b",
                    size < 2 ? 8u << size : 32 * dwords, stores ? "v40" : data,
                    stores ? data : "v40", offset);
    }
}

static void add_piece(struct text *text, const struct target *target, struct random *random,
                      uint32_t depth);

static void add_pieces(struct text *text, const struct target *target, struct random *random,
                       uint32_t depth, uint32_t count)
{
    while (count--)
        add_piece(text, target, random, depth);
}

/* A label is named by its place in the text. */
static void add_control(struct text *text, const struct target *target, struct random *random,
                        uint32_t depth)
{
    const size_t label = text->length;
    const uint32_t kind = random_below(random, 4), saved = 44 + 2 * depth;

    if (kind == 0)
        text_printf(text, "s_mov_b32 s%u, 3\nl%zu:\n", COUNTER_SGPR + depth, label);
    else if (kind == 1)
        text_printf(text, "s_cbranch_%s l%zu\n",
                    PICK(random, "scc0", "scc1", "vccz", "vccnz", "execz"), label);
    else
        text_printf(
            text,
            "v_cmp_lt_i32 vcc, v%u, v%u; s_and_saveexec_b64 s[%u:%u], vcc; s_cbranch_execz l%zu\n",
            random_below(random, RANDOM_VGPRS), random_below(random, RANDOM_VGPRS), saved,
            saved + 1, label);
    add_pieces(text, target, random, depth + 1, 5);
    if (kind == 0)
        text_printf(text, "s_sub_u32 s%u, s%u, 1; s_cbranch_scc0 l%zu\n", COUNTER_SGPR + depth,
                    COUNTER_SGPR + depth, label);
    else if (kind == 1)
        text_printf(text, "l%zu:\n", label);
    else
        text_printf(text, "l%zu: s_or_b64 exec, exec, s[%u:%u]\n", label, saved, saved + 1);
}

static void add_piece(struct text *text, const struct target *target, struct random *random,
                      uint32_t depth)
{
    const uint32_t kind = random_below(random, 16);
    enum opcode opcode;

    if (kind < 6) {
        do
            opcode = random_below(random, OP_COUNT);
        while (!is_plain_valu(opcode, target) || opcode_has(opcode, OPCODE_WRITES_EXEC));
        const struct inst inst = random_valid_inst(random, opcode, target);
        print_line(target, &inst, text);
    } else if (kind < 9) {
        add_salu(text, target, random);
    } else if (kind < 12) {
        add_access(text, target, random);
    } else if (kind < 14 && depth < 3) {
        add_control(text, target, random, depth);
    } else {
        text_printf(
            text, "%s\n",
            PICK(
                random, "s_barrier", "s_waitcnt 0", "s_load_dwordx2 s[4:5], s[20:21], 8",
                "s_and_b32 s2, s2, 0x3fc; s_buffer_load_dwordx4 s[0:3], s[24:27], s2",
                "v_cmp_lt_u32 s[2:3], v1, v2; s_andn2_b64 vcc, vcc, s[2:3]; v_cndmask_b32 v3, v4, v5, vcc",
                "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3",
                "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s3",
                "s_setvskip s1, 0; v_cmp_eq_u32 vcc, v0, v0; s_mov_b32 s3, 5; s_setvskip 0, 0",
                "s_mov_b64 s[38:39], exec; s_not_b64 exec, exec; v_xor_b32 v6, v7, v6; s_mov_b64 exec, s[38:39]",
                "v_readfirstlane_b32 s6, v8", "v_readlane_b32 s7, v9, 37"));
    }
}

/* Where only what it stores is looked at, a program ends by storing some of its registers. */
TEST(random_programs)
{
    for (uint32_t seed = 0; seed < rounds() * 2 * COUNT_OF(chips); seed++) {
        struct pair pair = pair_create_on(seed % 4 == 3 ? RIG_ACCURATE : RIG_FAST, seed);
        struct random random = {seed};
        struct text text = {.arena = test_arena()};

        add_pieces(&text, pair.target, &random, 0, 30);
        text_append(
            &text,
            "s_mov_b64 exec, -1; s_mov_b32 m0, -1; v_xor_b32 v0, s2, v0; v_cndmask_b32 v1, v1, v2, vcc\n"
            "v_mbcnt_lo_u32_b32 v40, -1, 0; v_mbcnt_hi_u32_b32 v40, -1, v40; v_lshlrev_b32 v40, 2, v40\n");
        for (uint32_t n = 0; n < RANDOM_VGPRS; n += 1 + random_below(&random, 2))
            text_printf(&text, "ds_write_b32 v40, v%u offset:%u\n", n, n * VGPR_BYTES);
        pair_set_mode(&pair, random_mode(&random), seed % 2 ? CODE_LAUNCHED : CODE_DUMPED);
        compare(&pair, &random, text_string(&text));
        pair_destroy(&pair);
    }
}

/* The first slice meets the second load's fault before the last slice meets the first one's. */
TEST(a_wild_address_is_reported_with_its_pc_and_lane)
{
    struct pair pair = pair_create(2);
    struct rig *rig = pair.rigs[1];

    for (uint32_t n = 0; n < 4; n += 2) {
        rig_ramp(rig, n, (uint32_t)pair.address, 4);
        rig_ramp(rig, n + 1, (uint32_t)(pair.address >> 32), 0);
    }
    rig->vgpr[1][60] = rig->vgpr[3][1] = 77;
    CHECK(!rig_try(rig, "s_nop 0; flat_load_dword v4, v[0:1]; flat_load_dword v5, v[2:3]"),
          "no fault");
    CHECK_CONTAINS(rig->error.message, "at PC 0x4 (flat_load_dword v4, v[0:1]), wave 0, lane 60");
    pair_destroy(&pair);
}

TEST(an_endless_loop_is_reported_with_its_pc)
{
    struct pair pair = pair_create(2);

    CHECK(!rig_try(pair.rigs[1], "s_nop 0; again: v_add_f32 v0, 1.0, v0; s_branch again"),
          "it ended");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "the GPU hung");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "at PC 0x4 ");
    pair_destroy(&pair);
}
