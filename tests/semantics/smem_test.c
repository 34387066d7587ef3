/* Scalar memory, from chapter 7 of the manuals. */
#include "tests/semantics/snippet.h"
#include "tests/semantics/trial.h"

enum { BASE = 1024, OFFSET_SGPR = 4, DATA_SGPR = 16 };

/* Spells an offset in one of the chip's ways, and says how many bytes it is. */
static const char *choose_offset(struct trial *trial, int32_t *bytes)
{
    enum gfx_level gfx = trial->chip->gfx;
    uint32_t scale = strstr(trial->name, "scratch") ? 64 : 1;
    int32_t immediate = 8 * (int32_t)trial_pick(trial, gfx == GFX6 ? 128 : 1024);
    uint32_t value = 8 * trial_pick(trial, 32);
    bool by_m0 = trial->effect != LOADS; /* a store has no other choice */

    /* The two low bits of a byte offset are ignored. */
    *(by_m0 ? &trial->chip->rig->sgpr[SGPR_M0] : &trial->sgpr[OFFSET_SGPR]) =
        value + (scale == 1 ? trial_pick(trial, 4) : 0);
    if (trial->round % 4 == 1) {
        *bytes = value * scale;
        return by_m0 ? "m0" : "s4";
    }
    if (trial->round % 4 == 3 && gfx == GFX9) {
        *bytes = value * scale + immediate;
        return arena_printf(test_arena(), "%s offset:%d", by_m0 ? "m0" : "s4", immediate);
    }
    if (trial->round % 4 == 2 && gfx == GFX9 && scale == 1 && !strstr(trial->name, "buffer"))
        immediate = -immediate % BASE; /* LLVM; the Vega manual calls the field unsigned */
    *bytes = immediate;
    return arena_printf(test_arena(), "%d", gfx < GFX8 ? immediate / 4 : immediate);
}

/* num_records counts bytes, or strides if there is one (Mesa, si_state.c). */
static uint32_t choose_size(struct trial *trial, uint32_t offset)
{
    uint32_t stride = trial->chip->gfx >= GFX8 && trial->round >= 4 ? 8 : 0;
    uint32_t unit = stride || trial->effect == UPDATES ? 8 : 4;
    uint32_t size = offset + unit * trial_pick(trial, 2 * trial->bytes / unit + 2);

    trial->sgpr[1] |= stride << 16;
    trial->sgpr[2] = size / MAX(stride, 1);
    trial->sgpr[3] = 0x27fac; /* floats, in their own order */
    return size;
}

static bool scalar_access(struct trial *trial)
{
    bool is_buffer = strstr(trial->name, "buffer");
    bool glc = trial->chip->gfx >= GFX8 && trial_pick(trial, 2);
    uint64_t base = trial->address + BASE;
    int32_t offset;
    const char *spelled = choose_offset(trial, &offset);
    struct step *step = trial_add(trial, &trial->memory[BASE + offset]);
    struct dwords data = {&trial->sgpr[DATA_SGPR], 1};

    memcpy(trial->sgpr, &base, sizeof base);
    uint32_t size = is_buffer ? choose_size(trial, offset) : 0;
    for (uint32_t i = 0; is_buffer && i < trial->bytes; i++) {
        if (offset + i >= size)
            step->places[i] = NULL;
    }
    trial_set_operands(trial, step, data,
                       trial->effect == UPDATES && !glc ? (struct dwords){0} : data);
    return trial_check(trial, "%s %s, %s, %s%s%s", trial->name,
                       registers('s', DATA_SGPR, trial_data_dwords(trial)),
                       is_buffer ? "s[0:3]" : "s[0:1]", spelled, glc ? " glc" : "",
                       trial->effect == LOADS ? "" : "; s_dcache_wb");
}

TEST(loads_stores_and_atomics)
{
    run_trials("s_*load_dword*|s_*store_dword*|s_*atomic_*", 16, scalar_access);
}

#define TIME_PASSES(clock)                                                                    \
    clock " s[2:3]; s_waitcnt 0; wait: s_sleep 2; s_add_u32 s6, s6, 1; s_cmp_lt_u32 s6, 999;" \
          "s_cbranch_scc1 wait;" clock " s[4:5]; s_waitcnt 0;"                                \
          "s_cmp_gt_u32 s4, s2; s_cselect_b32 s0, 1, 0"

TEST(clocks_advance)
{
    static const struct snippet snippets[] = {{TIME_PASSES("s_memtime"), 1},
                                              {TIME_PASSES("s_memrealtime"), 1, 0, GFX8}};
    check_snippets(snippets, COUNT_OF(snippets));
}
