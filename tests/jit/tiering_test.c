/* When code is translated, and what becomes of translations on disk. */
#include <stdlib.h>

#include "sim/engine/jit/jit.h"
#include "tests/sim/rig.h"
#include "tests/support/command.h"

#define LOOP \
    "s_mov_b32 s0, %u; again: v_add_u32 v0, 1, v0; s_sub_u32 s0, s0, 1; s_cbranch_scc0 again"

enum { SHORT_LOOP = 100, WARM_LOOP = 50000 };

/* Returns how many translations the GPU has after the loop has run twice. */
static uint32_t translations_after(enum jit_use use, uint32_t turns)
{
    struct rig *rig =
        rig_create_with("vega10", (struct gpu_options){.fast = true, .threads = 1, .jit = use});

    rig_run(rig, LOOP, turns);
    rig_run(rig, LOOP, turns);
    CHECK_EQUAL(rig->vgpr[0][63], 2 * (turns + 1));
    const uint32_t ready = jit_counts(rig->gpu->jit).ready;
    rig_destroy(rig);
    return ready;
}

static void use_own_cache(void)
{
    setenv("GCNSIM_CACHE", test_path("cache"), true);
}

TEST(only_warm_code_is_looked_for_on_disk)
{
    use_own_cache();
    CHECK_EQUAL(translations_after(JIT_AUTO, WARM_LOOP), 0);
    CHECK_EQUAL(translations_after(JIT_ALWAYS, WARM_LOOP), 1);
    CHECK_EQUAL(translations_after(JIT_ALWAYS, SHORT_LOOP), 1);
    CHECK_EQUAL(translations_after(JIT_AUTO, WARM_LOOP), 1);
    CHECK_EQUAL(translations_after(JIT_AUTO, WARM_LOOP + 1), 0);
    CHECK_EQUAL(translations_after(JIT_AUTO, SHORT_LOOP), 0);
    CHECK_EQUAL(translations_after(JIT_NEVER, WARM_LOOP), 0);
}

TEST(a_damaged_translation_is_made_again)
{
    use_own_cache();
    CHECK_EQUAL(translations_after(JIT_ALWAYS, WARM_LOOP), 1);
    expect_status(STATUS_OK, "for f in cache/*; do printf damage | dd of=$f bs=1 conv=notrunc "
                             "seek=$(($(stat -c %s $f) - 60)) 2>log; done");
    CHECK_EQUAL(translations_after(JIT_AUTO, WARM_LOOP), 0);
    CHECK_EQUAL(translations_after(JIT_ALWAYS, WARM_LOOP), 1);
}

/* Only root can give a file away. */
TEST(a_translation_that_another_user_owns_is_not_run)
{
    use_own_cache();
    CHECK_EQUAL(translations_after(JIT_ALWAYS, WARM_LOOP), 1);
    const bool is_given = test_shell("chown 54321 %s/*", test_path("cache")).status == 0;
    CHECK_EQUAL(translations_after(JIT_AUTO, WARM_LOOP), !is_given);
}

/* The translator takes a few hundredths of a second, and the launch would take a minute. */
TEST(a_long_launch_is_translated_as_it_runs)
{
    test_file("spin.comp",
              "#version 450\nlayout(local_size_x = 64) in;\nshared uint sum;\n"
              "void main() { uint x = gl_GlobalInvocationID.x;\n"
              "for (uint i = 0; i < 9999u + x % 2u; i++) x = x * x + i; sum = x; barrier();\n"
              "for (uint i = 0; i < sum % 4u; i++) barrier(); }\n");
    expect_status(
        STATUS_OK,
        "{ GCNSIM_CACHE=cache gcnsim run spin.comp --fast --threads 1 --grid 64000000 & } && "
        "until [ -n \"$(ls cache 2>log)\" ]; do kill -0 $! || exit 1; sleep 0.05; done; kill $!");
}

TEST(without_the_translator_code_is_interpreted)
{
    test_file(
        "red.frag",
        "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1, 0, 0, 1); }\n");
    expect_status(STATUS_OK,
                  "cp \"$(command -v gcnsim)\" . && export GCNSIM_CACHE=cache && "
                  "./gcnsim run red.frag --fast --jit always -o alone.png && [ ! -e cache ] && "
                  "gcnsim run red.frag --fast --jit always -o both.png && [ -e cache ] && "
                  "cmp alone.png both.png");
}
