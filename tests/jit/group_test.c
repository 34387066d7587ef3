/* A workgroup that runs at once leaves what its waves would have left one by one, even if they
 * race.
 */
#include "driver/submit.h"
#include "isa/fields.h"
#include "sim/engine/jit/jit.h"
#include "tests/jit/pair.h"
#include "tests/jit/random_program.h"
#include "tests/jit/rounds.h"
#include "util/text.h"

enum { USER_SGPRS = 8, MIDDLE = 1 << 12, ARRAY_BYTES = 20000 };

static const uint32_t shapes[][2] = {{256, 1}, {16, 16}, {8, 8}, {64, 2}, {32, 4}, {192, 1}};

/* The user SGPRs are the addresses of two arrays, the grid's width, and three bounds. */
static void add_coordinates(struct text *text, const uint32_t shape[2])
{
    text_printf(
        text,
        "s_mul_i32 s8, s8, %u; s_mul_i32 s9, s9, %u; v_add_u32 v0, s8, v0; v_add_u32 v1, s9, v1\n"
        "v_mad_u32_u24 v2, v1, s4, v0; v_mbcnt_hi_u32_b32 v4, -1, v2; s_load_dword s10, s[0:1], 8\n"
        "s_waitcnt 0; v_xor_b32 v5, s10, v5\n",
        shape[0], shape[1]);
}

static void add_condition(struct text *text, struct random *random)
{
    const char *const relation =
        PICK(random, "lt_i32", "le_u32", "gt_i32", "ge_u32", "ne_u32", "eq_u32");
    const char *const value = PICK(random, "v0", "v1", "v2", "v3");

    text_printf(text, "v_%s v3, v0, v1; v_cmp_%s vcc, s%u, %s\n",
                PICK(random, "min_i32", "max_i32", "min_u32", "max_u32"), relation,
                5 + random_below(random, 3), value);
    text_append(text, one_in(random, 2)
                          ? "v_cndmask_b32 v4, v5, v4, vcc\n"
                          : "s_and_saveexec_b64 s[12:13], vcc; s_cbranch_execz end\n");
}

static void add_access(struct text *text, struct random *random, uint32_t stride, bool stores)
{
    static const char *const loads[] = {"ubyte v6", "sshort v6", "dword v6", "dwordx2 v[6:7]"};
    static const char *const kept[] = {"byte v8, v4", "short v8, v4", "dword v8, v4",
                                       "dwordx2 v8, v[4:5]"};
    const uint32_t size = one_in(random, 4) ? random_below(random, 4) : highest_bit(stride);
    const int32_t offset =
        one_in(random, 2) ? 0 : (int32_t)(random_below(random, 9) * stride / 2) - (int32_t)stride;
    const char *const array = stores != one_in(random, 6) ? "s[2:3]" : "s[0:1]";

    text_printf(text, "v_mul_u32_u24 v8, %u, v2\n", one_in(random, 12) ? 0 : stride);
    if (stores)
        text_printf(text, "global_store_%s, %s offset:%d\n", kept[size], array, offset);
    else
        text_printf(
            text,
            "global_load_%s, v8, %s offset:%d; s_waitcnt 0; v_mad_u32_u24 v4, v4, 3, v6; v_xor_b32 v5, v5, v7\n",
            loads[size], array, offset);
}

static const char *random_kernel(struct random *random, const uint32_t shape[2])
{
    const uint32_t stride = (const uint32_t[]){1, 2, 3, 4, 4, 8}[random_below(random, 6)];
    struct text text = {.arena = test_arena()};

    add_coordinates(&text, shape);
    for (uint32_t n = random_below(random, 5); n; n--) {
        if (one_in(random, 3))
            add_condition(&text, random);
        add_access(&text, random, stride, one_in(random, 5));
    }
    add_access(&text, random, stride, true);
    text_append(&text, "end: s_endpgm");
    return text_string(&text);
}

static void launch(const struct pair *pair, uint32_t side, uint64_t code, const uint32_t shape[2],
                   struct random random)
{
    struct rig *rig = pair->rigs[side];
    const uint32_t width = 3 * shape[0] - one_in(&random, 4), height = 3 * shape[1];
    const uint64_t arrays[] = {
        pair->address + MIDDLE,
        pair->address + MIDDLE + (one_in(&random, 3) ? random_below(&random, 3) * 4 : ARRAY_BYTES)};
    struct dispatch_call dispatch = {rig->shader, {width, height, 1}, {shape[0], shape[1], 1}};
    uint32_t *const sgprs = dispatch.shader.user_sgprs;

    dispatch.shader.entry = code;
    dispatch.shader.use = CODE_LAUNCHED;
    dispatch.shader.scratch = (struct scratch_ring){0};
    dispatch.shader.rsrc2 = field_put(USER_SGPRS, RSRC2_USER_SGPRS) | RSRC2_GROUP_ID_X |
                            RSRC2_GROUP_ID_X << 1 | field_put(1, RSRC2_LOCAL_IDS);
    memcpy(sgprs, arrays, sizeof arrays);
    sgprs[4] = width;
    for (uint32_t n = 5; n < USER_SGPRS; n++)
        sgprs[n] = (const uint32_t[]){0, width - 1, height, UINT32_MAX,
                                      random_below(&random, width)}[random_below(&random, 5)];
    for (uint32_t i = 0; i < PAIR_BUFFER_BYTES; i++)
        pair->buffers[side][i] = (uint8_t)(i * 7 + i / 256);
    REQUIRE(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
}

TEST(random_streams_and_stencils)
{
    enum { KERNELS = 12, LAUNCHES = 12 };
    uint32_t at_once = 0;

    for (uint32_t n = 0; n < test_rounds() * KERNELS; n++) {
        struct pair pair = pair_create(VEGA10_SEED + PAIR_CHIPS * (n / COUNT_OF(shapes)));
        struct random random = {n};
        const uint32_t *shape = shapes[n % COUNT_OF(shapes)];
        const char *kernel = random_kernel(&random, shape);
        const uint64_t codes[] = {rig_load(pair.rigs[0], kernel), rig_load(pair.rigs[1], kernel)};

        for (uint32_t run = 0; run < LAUNCHES; run++) {
            const struct random inputs = {random_next(&random)};
            for (uint32_t side = 0; side < 2; side++)
                launch(&pair, side, codes[side], shape, inputs);
            REQUIRE(memcmp(pair.buffers[0], pair.buffers[1], PAIR_BUFFER_BYTES) == 0 &&
                        memcmp(&pair.rigs[0]->gpu->counts, &pair.rigs[1]->gpu->counts,
                               sizeof(struct gpu_counts)) == 0,
                    "kernel %u differs in run %u:\n%s", n, run, kernel);
        }
        at_once += !pair.rigs[1]->gpu->jit || jit_counts(pair.rigs[1]->gpu->jit).groups_at_once;
        pair_destroy(&pair);
    }
    CHECK(at_once >= test_rounds() * KERNELS / 3, "only %u kernels had a group run at once",
          at_once);
}

/* Only the first group's store is wild. The grid would take hours. */
TEST(groups_that_run_at_once_stop_after_a_fault)
{
    struct rig *rig = rig_create_with(
        "vega10", (struct gpu_options){.fast = true, .threads = 2, .jit = JIT_ALWAYS});
    struct dispatch_call dispatch = {rig->shader, {WAVE_LANES / 2, 1, 1}, {WAVE_LANES, 1, 1}};
    uint64_t address;

    setenv("GCNSIM_CACHE", "", true);
    rig_memory(rig, WAVE_LANES * 2, &address);
    dispatch.shader.entry =
        rig_load(rig, "s_or_b32 s3, s3, s4; s_cselect_b32 s1, s1, s2; v_lshlrev_b32 v0, 2, v0\n"
                      "global_store_dword v0, v0, s[0:1]; s_endpgm");
    dispatch.shader.use = CODE_LAUNCHED;
    dispatch.shader.rsrc2 =
        field_put(3, RSRC2_USER_SGPRS) | RSRC2_GROUP_ID_X | RSRC2_GROUP_ID_X << 1;
    memcpy(dispatch.shader.user_sgprs, &address, sizeof address);
    dispatch.shader.user_sgprs[2] = dispatch.shader.user_sgprs[1];
    REQUIRE(submit_dispatch(rig->submitter, &dispatch, &rig->error), "%s", rig->error.message);
    CHECK(!rig->gpu->jit || jit_counts(rig->gpu->jit).ready == 2, "no general translation");

    rig_memory(rig, VGPR_BYTES, &address);
    memcpy(dispatch.shader.user_sgprs, &address, sizeof address);
    dispatch.shader.user_sgprs[2] = 77;
    dispatch.grid[0] = 1 << 30;
    dispatch.grid[1] = 1 << 15;
    CHECK(!submit_dispatch(rig->submitter, &dispatch, &rig->error), "no fault");
    CHECK_CONTAINS(rig->error.message, "memory fault");
    rig_destroy(rig);
}
