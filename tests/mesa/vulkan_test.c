/* RADV on the simulated card. */
#include "tests/mesa/exec.h"
#include "util/array.h"

TEST(queues_and_a_draw)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        expect_rendered("", generations[i], "vulkan_client compute timeline events draw");
}

TEST(the_other_chips)
{
    static const char *const chips[] = {"bonaire", "tonga", "fiji", "vega20"};

    for (size_t i = 0; i < COUNT_OF(chips); i++)
        expect_rendered("", chips[i], "vulkan_client compute draw");
}

TEST(the_users_switches_reach_the_driver)
{
    CHECK_CONTAINS(
        expect_client(STATUS_OK, "RADV_DEBUG=llvm", "--fast", "vulkan_client compute draw"),
        "(LLVM");
}

TEST(a_fault_or_hang_loses_the_device)
{
    CHECK_CONTAINS(expect_client(STATUS_FAULT, "", "", "vulkan_client fault"), "memory fault");
    CHECK_CONTAINS(expect_client(STATUS_FAULT, "", "--max-steps 10000", "vulkan_client hang"),
                   "submission 1: dispatch 1");
}

TEST(a_finding_has_its_place)
{
    const char *output = expect_client(STATUS_MISMATCH, "", "--json r.json", "vulkan_client race");

    CHECK_CONTAINS(output, "in the compute shader of dispatch 2 of submission 1");
    CHECK_CONTAINS(output, "lds-race");
    expect_output(STATUS_OK, "cat r.json", "\"launch\": 2");
}

/* queues_and_a_draw runs the same with their barriers. */
TEST(a_missing_barrier_is_a_finding)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        const char *output = expect_client(STATUS_MISMATCH, "",
                                           arena_printf(test_arena(), "--gpu %s", generations[i]),
                                           "vulkan_client unordered-compute unordered-draw");
        CHECK_CONTAINS(output, "the compute shader wrote in dispatch 1, without a wait");
        CHECK_CONTAINS(output, "without a flush of the colour caches");
    }
}

TEST(reports)
{
    CHECK_CONTAINS(expect_client(STATUS_OK, "", "--profile --trace trace --timeline timeline",
                                 "vulkan_client compute"),
                   "s_endpgm");
    expect_output(STATUS_OK, "zcat <trace | grep -c s_endpgm",
                  "12"); /* three steps of four waves */
    expect_output(STATUS_OK, "cat timeline", "traceEvents");
}

TEST(a_software_driver_is_turned_away)
{
    test_file("icd.json", "{\"ICD\": {\"library_path\": \"libvulkan_lvp.so\"}}");
    const char *output =
        expect_client(STATUS_OK, "VK_ICD_FILENAMES=icd.json", "", "vulkan_client compute");

    CHECK_CONTAINS(output, "ignoring VK_ICD_FILENAMES=icd.json");
    CHECK_CONTAINS(output, "RADV FIJI");
}
