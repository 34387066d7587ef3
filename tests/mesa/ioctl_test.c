/* The render node, through libdrm_amdgpu alone. */
#include "tests/mesa/exec.h"
#include "util/array.h"

/* The names are libdrm's for each board. */
TEST(every_chip_is_a_known_board)
{
    static const char *const boards[][2] = {
        {"tahiti", "HD 7900 Series, 32 CUs"},  {"bonaire", "HD 7700 Series, 14 CUs"},
        {"hawaii", "R9 200 Series, 44 CUs"},   {"tonga", "R9 380 Series, 32 CUs"},
        {"fiji", "R9 Fury Series, 64 CUs"},    {"polaris10", "RX 480 Graphics, 36 CUs"},
        {"vega10", "RX Vega, 64 CUs"},         {"vega20", "VII, 60 CUs"},
        {"tahiti,cus=1", "Series, 1 CUs"},     {"fiji,cus=55,mhz=777", "55 CUs at 777 MHz"},
        {"vega10,cus=128", "RX Vega, 128 CUs"}};

    for (size_t i = 0; i < COUNT_OF(boards); i++)
        CHECK_CONTAINS(expect_client(STATUS_OK, "",
                                     arena_printf(test_arena(), "--gpu %s", boards[i][0]),
                                     "drm_client identity"),
                       boards[i][1]);
}

TEST(memory_and_waits)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        expect_client(STATUS_OK, "", arena_printf(test_arena(), "--gpu %s", generations[i]),
                      "drm_client mappings user-memory dma-buf waits threads fork reopen");
}

TEST(no_limit_on_file_sizes_applies)
{
    expect_client(STATUS_OK, "sh -c 'ulimit -f 8; \"$@\"' sh", "", "drm_client dma-buf");
}

TEST(sdma)
{
    expect_client(STATUS_OK, "", "--gpu vega10", "drm_client sdma");
}

TEST(a_fault_loses_every_context)
{
    CHECK_CONTAINS(expect_client(STATUS_FAULT, "", "", "drm_client fault"),
                   "submission 2: the WRITE_DATA packet");
}

TEST(an_unknown_request_is_named)
{
    const char *output = expect_client(STATUS_UNSUPPORTED, "", "", "drm_client unknown");

    CHECK_CONTAINS(output, "AMDGPU_INFO query 0x77 is not supported");
    CHECK_CONTAINS(output, "number 0x7f");
}

TEST(a_program_without_a_gpu_does_not_load_the_node)
{
    expect_output(STATUS_OK,
                  "gcnsim exec -- sh -c '! grep gcnsim-node /proc/$$/maps && cat /proc/$$/maps'",
                  "gcnsim-preload");
}

TEST(the_folder_may_have_any_name)
{
    expect_output(STATUS_OK,
                  "mkdir 'a b:c' && from=$(dirname \"$(command -v gcnsim)\") && "
                  "cp \"$from\"/gcnsim \"$from\"/libgcnsim-*.so 'a b:c' && "
                  "'a b:c'/gcnsim exec -- drm_client identity",
                  "identity passed");
}
