/* Endless loops on a full chip are reported soon, and long or waiting ones are not. */
#include "tests/support/command.h"
#include "util/array.h"

/* The step limit is low only to keep the tests quick: 2,560 waves would take billions of
 * instructions to reach it. */
static const char *run_kernel(enum status status, const char *body, uint32_t waves)
{
    test_file("k.cl", arena_printf(test_arena(),
                                   "kernel void k(global uint *a) {\n"
                                   "    volatile global uint *v = a;\n"
                                   "    uint id = get_global_id(0), n = 0;\n%s\n}\n",
                                   body));
    return expect_status(status, arena_printf(test_arena(),
                                              "gcnsim run k.cl --grid %u --group 256 --no-checkers "
                                              "--max-steps 1000000 --arg out=a.bin:1048576",
                                              64 * waves));
}

TEST(loops_that_use_memory)
{
    static const char *const bodies[] = {
        "while (!v[0]) n++; a[id] = n;",
        "while (atomic_cmpxchg(v, 1, 2) != 1) atomic_inc(v + 1);",
        "while (v[id] != 1) v[id] += 2;",
        "for (uint odd = a[0] | 1; n != odd; n += 2 + a[1 + n % 64]) v[id + 99] = n;",
    };

    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        CHECK_CONTAINS(run_kernel(STATUS_FAULT, bodies[i], 2560), "the GPU hung");
}

TEST(a_loop_that_samples)
{
    test_file("a.frag", "#version 450\nlayout(location = 0) out vec4 c;\n"
                        "layout(binding = 0) uniform sampler2D t;\n"
                        "void main() { c = vec4(0); while (c.x >= 0) c += texture(t, c.xy); }\n");
    expect_output(STATUS_FAULT, "gcnsim run a.frag --max-steps 2000000", "the GPU hung");
}

/* Over 4 million instructions pass before any wave ends, so the engine looks ahead. */
TEST(waves_that_wait_for_a_slow_one)
{
    run_kernel(STATUS_OK,
               "if (id == 4095) { while (n < 3000) v[1] += ++n; v[0] = 1; }\n"
               "barrier(CLK_GLOBAL_MEM_FENCE); while (!v[0]) __asm volatile(\".rept 200\\n"
               "s_nop 0\\n.endr\");",
               64);
    /* What the look ahead stored is undone: 3000 * 3001 / 2. */
    CHECK_CONTAINS(expect_status(STATUS_OK, "od -An -tu4 -j4 -N4 a.bin"), " 4501500\n");
}

TEST(a_long_loop_with_its_counter_in_memory)
{
    run_kernel(
        STATUS_OK,
        "while (v[id] < 1500) { v[id]++; __asm volatile(\".rept 200\\ns_nop 0\\n.endr\"); }\n"
        "atomic_add(a + 9999, v[id]);",
        16);
    CHECK_CONTAINS(expect_status(STATUS_OK, "od -An -tu4 -j39996 -N4 a.bin"), " 1536000\n");
}
