/* What `gcnsim exec` reports of a program's launches. The program here is this test's own. */
#include <stdlib.h>

#include "tests/opencl/host.h"

/* Does its work only as the child that launch_under_exec starts. */
static bool launch_if_child(const char *source)
{
    if (!getenv("GCNSIM_STATUS_FILE"))
        return false;
    struct host host = host_open(0);
    cl_mem buffer = host_buffer(&host, NULL, 100 * sizeof(cl_int));
    cl_kernel kernel = host_kernel(&host, source, buffer);
    const size_t items = 128;

    CHECK_CL(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    host_close(&host);
    return true;
}

static const char *launch_under_exec(const char *test, const char *options, enum status status)
{
    struct test_output output = test_shell("gcnsim exec %s -- opencl_tests exec %s", options, test);

    CHECK(output.status == (int)status, "status %d:\n%s", output.status, output.text);
    return output.text;
}

TEST(race)
{
    if (launch_if_child("kernel void test(global int *a) { local int shared[128];"
                        "shared[get_local_id(0)] = *a; a[1] = shared[127 - get_local_id(0)]; }"))
        return;
    const char *json = test_path("report.json");
    const char *text =
        launch_under_exec("race", arena_printf(test_arena(), "--json '%s'", json), STATUS_MISMATCH);
    CHECK_CONTAINS(text, "findings in kernel test:\nlds-race at PC");
    CHECK_CONTAINS(test_shell("cat '%s'", json).text, "\"kind\": \"lds-race\"");
    launch_under_exec("race", "--fast", STATUS_OK);
}

TEST(wild_store)
{
    if (!launch_if_child("kernel void test(global int *a) { a[1 << 28] = 1; }"))
        CHECK_CONTAINS(launch_under_exec("wild_store", "", STATUS_FAULT), "test: memory fault");
}

TEST(overrun_within_the_page)
{
    if (launch_if_child("kernel void test(global int *a) { a[get_global_id(0)] = 1; }"))
        return;
    const char *text = launch_under_exec("overrun_within_the_page", "--profile", STATUS_OK);
    CHECK_CONTAINS(text, "warning: kernel test stored past the end of a buffer of 400 bytes");
    CHECK_CONTAINS(text, "flat_store_dword");
}
