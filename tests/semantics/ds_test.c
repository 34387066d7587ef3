/* LDS, GDS and global wave sync, from sections 10.3 and 12.13 of the Vega manual, and CLRX. */
#include "tests/semantics/snippet.h"
#include "tests/semantics/trial.h"

enum { GDS_BASE = 1024 };

/* The bytes that an instruction may reach. */
struct window {
    uint8_t *bytes;
    uint32_t size;
    bool gds;
};

/* Before gfx9 M0 limits LDS; gfx9 ignores it (Mesa, README-ISA.md). For GDS it is base and size. */
static struct window choose_window(struct trial *trial, uint32_t limit)
{
    uint32_t *m0 = &trial->chip->rig->sgpr[SGPR_M0];
    struct window lds = {(uint8_t *)trial->lds, TRIAL_LDS_BYTES};

    if (trial->round % 4 == 3) {
        *m0 = GDS_BASE << 16 | limit;
        return (struct window){(uint8_t *)trial->gds + GDS_BASE, limit, true};
    }
    if (trial->round % 4 == 2) {
        *m0 = limit;
        lds.size = trial->chip->gfx == GFX9 ? lds.size : limit;
    }
    return lds;
}

static struct step *add_lane(struct trial *trial, const struct window *window, uint32_t lane,
                             uint32_t address)
{
    struct step *step = trial_add(trial, address < window->size ? window->bytes + address : NULL);

    step->data = trial_vgprs(trial, DATA_VGPR, lane);
    if (opcode_info(trial->op)->dst)
        step->result = trial_vgprs(trial, RESULT_VGPR, lane);
    return step;
}

static bool check_ds(struct trial *trial, const struct window *window, const char *offsets)
{
    const struct opcode_info *info = opcode_info(trial->op);
    const enum operand_type types[] = {info->dst, info->src[0], info->src[1], info->src[2]};
    const uint32_t vgprs[] = {RESULT_VGPR, ADDRESS_VGPR, DATA_VGPR, DATA2_VGPR};
    const char *operands = "";

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i])
            operands = arena_printf(test_arena(), "%s%s%s", operands, *operands ? ", " : "",
                                    registers('v', vgprs[i], type_dwords(types[i])));
    }
    return trial_check(trial, "%s %s %s%s", trial->name, operands, offsets,
                       window->gds ? " gds" : "");
}

/* From gfx7 the sum may wrap, so that a negative base is fine (LLVM, isDSOffsetLegal).
 * gfx6 and gfx7 force alignment (CLRX). */
static bool one_address(struct trial *trial)
{
    uint32_t spacing = trial->bytes == 12 ? 16 : trial->bytes;
    uint32_t start =
        trial->round % 4 == 1 ? TRIAL_LDS_BYTES - 32 * spacing : 16 * trial_pick(trial, 64);
    uint32_t offset =
        trial_pick(trial, trial->chip->gfx > GFX6 && trial->round % 4 == 0 ? 65536 : start + 1);
    struct window window = choose_window(trial, align_up(start + 40 * spacing, 16));

    foreach_lane (lane, trial->exec) {
        uint32_t address = start + spacing * trial->slots[lane];
        uint32_t ignored = trial->chip->gfx <= GFX7 ? trial_pick(trial, MIN(spacing, 4)) : 0;

        trial->vgpr[ADDRESS_VGPR][lane] = address + ignored - offset;
        add_lane(trial, &window, lane, address)->data2 = trial_vgprs(trial, DATA2_VGPR, lane);
    }
    return check_ds(trial, &window, arena_printf(test_arena(), "offset:%u", offset));
}

static bool two_addresses(struct trial *trial)
{
    uint32_t unit = trial->bytes * (strstr(trial->name, "st64") ? 64 : 1);
    uint32_t apart = 2 * WAVE_LANES * trial->bytes / unit, low = trial_pick(trial, 4);
    bool swapped = trial_pick(trial, 2);
    const uint32_t offsets[] = {low + (swapped ? apart : 0), low + (swapped ? 0 : apart)};
    struct window window = choose_window(trial, TRIAL_LDS_BYTES / 2);

    foreach_lane (lane, trial->exec) {
        uint32_t base = trial->bytes * trial->slots[lane];

        trial->vgpr[ADDRESS_VGPR][lane] = base;
        for (uint32_t i = 0; i < 2; i++) {
            struct step *step = add_lane(trial, &window, lane, base + unit * offsets[i]);
            step->data = trial_vgprs(trial, i ? DATA2_VGPR : DATA_VGPR, lane);
            if (step->result.first)
                step->result = trial_vgprs(trial, RESULT_VGPR + i * trial->bytes / 4, lane);
        }
    }
    return check_ds(trial, &window,
                    arena_printf(test_arena(), "offset0:%u offset1:%u", offsets[0], offsets[1]));
}

/* The data is a signed number of dwords away: in the offset, or in the top of the address. */
static bool data_from_lds(struct trial *trial)
{
    const struct window window = {(uint8_t *)trial->lds, TRIAL_LDS_BYTES};
    int32_t distance = (trial->round % 2 ? -2 : 2) * (int32_t)(256 + trial_pick(trial, 64));
    bool in_address = trial->round >= 2;

    foreach_lane (lane, trial->exec) {
        uint32_t address = TRIAL_LDS_BYTES / 2 + trial->bytes * trial->slots[lane];

        trial->vgpr[ADDRESS_VGPR][lane] = address | (in_address ? (uint32_t)distance << 17 : 0);
        add_lane(trial, &window, lane, address)->data =
            (struct dwords){&trial->lds[address / 4 + distance], 1};
    }
    return check_ds(
        trial, &window,
        arena_printf(test_arena(), "offset:%u", in_address ? 0x8000 : distance & 0x7fff));
}

static bool by_lane(struct trial *trial)
{
    const struct window window = {(uint8_t *)trial->lds, TRIAL_LDS_BYTES};
    uint32_t base = 4 * trial_pick(trial, 256), offset = 4 * trial_pick(trial, 256);

    trial->chip->rig->sgpr[SGPR_M0] = 0x50000 | base;
    foreach_lane (lane, trial->exec)
        add_lane(trial, &window, lane, base + offset + 4 * lane);
    return check_ds(trial, &window, arena_printf(test_arena(), "offset:%u", offset));
}

static bool any_access(struct trial *trial)
{
    if (name_matches(trial->name, "*permute*|*swizzle*"))
        return false;
    if (strstr(trial->name, "_src2_"))
        return data_from_lds(trial);
    if (strstr(trial->name, "_addtid_"))
        return by_lane(trial);
    return name_matches(trial->name, "ds_read2*|ds_write2*|ds_wrxchg2*") ? two_addresses(trial)
                                                                         : one_address(trial);
}

TEST(loads_stores_and_atomics)
{
    run_trials("ds_*_[biuf][0-9]*", 8, any_access);
}

static uint32_t swizzle_source(uint32_t pattern, uint32_t lane)
{
    uint32_t mask = get_bits(pattern, 4, 0), half = lane & 32;
    uint32_t rotation = get_bit(pattern, 10) ? -get_bits(pattern, 9, 5) : get_bits(pattern, 9, 5);

    if (pattern >= 0xe000)
        return half | (uint32_t)bits_reversed(lane, 5) >> count_bits(mask) | (lane & mask);
    if (pattern >= 0xc000)
        return half | (lane & mask) | ((lane + rotation) & ~mask & 31);
    if (pattern >= 0x8000)
        return (lane & ~3u) | (pattern >> 2 * (lane % 4) & 3);
    return half | (((lane & mask) | get_bits(pattern, 9, 5)) ^ get_bits(pattern, 14, 10));
}

/* Of several lanes that send to one, the highest wins. An idle lane gives 0. */
static void check_exchange(struct chip *chip, enum opcode op)
{
    struct rig *rig = chip->rig;
    uint32_t wanted[3][WAVE_LANES];
    bool agrees = true;

    for (uint32_t round = 0; round < 64 && agrees; round++) {
        uint64_t exec = choose_exec(chip, round);
        uint32_t offset = random_below(&chip->random, chip->gfx >= GFX8 ? 0x10000 : 0xc000);
        uint32_t received[WAVE_LANES] = {0};

        scramble_vgprs(chip, COUNT_OF(wanted));
        memcpy(wanted, rig->vgpr, sizeof wanted);
        foreach_lane (lane, exec) {
            uint32_t other = op == OP_ds_swizzle_b32 ? swizzle_source(offset, lane)
                                                     : (wanted[1][lane] + offset) / 4 % WAVE_LANES;
            if (op == OP_ds_permute_b32)
                received[other] = wanted[2][lane];
            else if (get_bit(exec, other))
                received[lane] = wanted[2][other];
        }
        foreach_lane (lane, exec)
            wanted[2 * (round % 4 / 2)][lane] = received[lane];

        const char *code =
            arena_printf(test_arena(), "%s v%u, %s offset:%u", opcode_info(op)->name,
                         2 * (round % 4 / 2), op == OP_ds_swizzle_b32 ? "v2" : "v1, v2", offset);
        rig_run(rig, "%s; s_waitcnt 0", code);
        agrees = check_vgprs(chip, code, wanted, COUNT_OF(wanted));
    }
}

TEST(exchanges_between_lanes)
{
    on_every_opcode("ds_swizzle_b32|ds_*permute_b32", check_exchange);
}

#define READ_RESULTS "; s_waitcnt 0; v_readfirstlane_b32 s0, v2; v_readfirstlane_b32 s1, v3"

TEST(counters_and_collisions)
{
    static const struct snippet snippets[] = {
        /* LLVM puts the counter's address in M0. */
        {"v_mov_b32 v4, 100; ds_write_b32 v1, v4 offset:20; s_mov_b32 m0, 16; s_mov_b64 exec, 0x70;"
         "ds_append v2 offset:4; s_mov_b32 m0, -1; ds_read_b32 v3, v1 offset:20" READ_RESULTS,
         100, 103},
        {"s_mov_b32 m0, 0x400100; v_mov_b32 v4, 100; ds_write_b32 v1, v4 offset:8 gds;"
         "ds_consume v2 offset:8 gds; ds_read_b32 v3, v1 offset:8 gds" READ_RESULTS,
         100, 36},
        /* In whatever order the lanes add 1, they get back 0 to 63, whose sum is 2016. */
        {"v_mov_b32 v4, 1; ds_add_rtn_u32 v5, v1, v4; s_waitcnt 0; ds_add_u32 v1, v5 offset:4;"
         "ds_read2_b32 v[2:3], v1 offset1:1" READ_RESULTS,
         64, 2016},
        /* LDS_DIRECT: M0 has the address and, above it, the type. */
        {"v_mov_b32 v4, 0x1234f6f8; ds_write_b32 v1, v4 offset:8; s_waitcnt 0;"
         "s_mov_b32 m0, 0x20008; s_nop 0; v_mov_b32 v2, lds_direct;"
         "s_mov_b32 m0, 0x50008; s_nop 0; v_mov_b32 v3, lds_direct" READ_RESULTS,
         0x1234f6f8, 0xfffff6f8},
        {"v_mov_b32 v4, 0x1234f6f8; ds_write_b32 v1, v4 offset:8; s_waitcnt 0;"
         "s_mov_b32 m0, 0x00008; s_nop 0; v_mov_b32 v2, lds_direct;"
         "s_mov_b32 m0, 0x40008; s_nop 0; v_mov_b32 v3, lds_direct" READ_RESULTS,
         0xf8, 0xfffffff8},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

/* Wave 1 is slow to write 7 to LDS, and wave 0 reads it only because it waits. */
#define HANDOVER(count, wait, signal)                                                 \
    "s_mov_b32 m0, 0; v_mov_b32 v4, " count "; s_nop 0; ds_gws_init v4 offset:3 gds;" \
    "s_waitcnt 0; s_barrier; s_cmp_eq_u32 s100, 0; s_cbranch_scc1 reader;"            \
    "s_sleep 7; s_sleep 7; s_sleep 7; s_sleep 7;"                                     \
    "s_mov_b32 m0, -1; v_mov_b32 v2, 7; ds_write_b32 v1, v2; s_waitcnt 0;"            \
    "s_mov_b32 m0, 0; v_mov_b32 v5, 2;" signal " offset:3 gds; s_endpgm;"             \
    "reader:" wait " offset:3 gds; s_waitcnt 0; s_mov_b32 m0, -1; ds_read_b32 v2, v1" READ_RESULTS

TEST(global_wave_sync)
{
    static const struct snippet snippets[] = {
        {HANDOVER("0", "ds_gws_sema_p", "ds_gws_sema_v"), 7, .waves = 2},
        {HANDOVER("1", "ds_gws_sema_p offset:3 gds; ds_gws_sema_p", "ds_gws_sema_v"), 7,
         .waves = 2},
        {HANDOVER("0", "ds_gws_sema_p offset:3 gds; ds_gws_sema_p", "ds_gws_sema_br v5"), 7,
         .waves = 2},
        {HANDOVER("0", "ds_gws_sema_p", "ds_gws_sema_release_all"), 7, 0, GFX7, .waves = 2},
        {HANDOVER("1", "ds_gws_barrier v4", "ds_gws_barrier v4"), 7, .waves = 2},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}
