/* What `gcnsim exec` reports of a program's launches. The program here is this test's own. */
#include <fenv.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/opencl/host.h"
#include "tests/support/locale.h"

/* Does its work only as the child that launch_under_exec starts. */
static bool launch_if_child(const char *source)
{
    if (!getenv("GCNSIM_SESSION"))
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

static const char racing[] =
    "kernel void test(global int *a) { local int shared[128];"
    "shared[get_local_id(0)] = *a; a[1] = shared[127 - get_local_id(0)]; }";

TEST(race)
{
    if (launch_if_child(racing))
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
    if (launch_if_child("kernel void test(global int *a) { a[get_global_id(0)] = 0; }"))
        return;
    const char *clue = "byte 400 of a buffer that ends after 400 bytes";
    const char *text = launch_under_exec("overrun_within_the_page", "--profile", STATUS_MISMATCH);
    CHECK_CONTAINS(text, clue);
    CHECK_CONTAINS(text, "mostly on");
    CHECK_CONTAINS(launch_under_exec("overrun_within_the_page", "--fast", STATUS_MISMATCH), clue);
}

TEST(overrun_of_a_sub_buffer)
{
    if (!getenv("GCNSIM_SESSION")) {
        CHECK_CONTAINS(launch_under_exec("overrun_of_a_sub_buffer", "--fast", STATUS_MISMATCH),
                       "byte 136 of a buffer that ends after 136 bytes");
        return;
    }
    struct host host = host_open(0);
    cl_mem parent = host_buffer(&host, NULL, 1024);
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){128, 8}, NULL);
    cl_kernel kernel = host_kernel(&host, "kernel void test(global int *a) { a[2] = 0; }", part);

    CHECK_CL(clEnqueueTask(host.queue, kernel, 0, NULL, NULL));
    clReleaseKernel(kernel);
    clReleaseMemObject(part);
    clReleaseMemObject(parent);
    host_close(&host);
}

static const char *shell_text(const char *command, const char *name)
{
    return test_shell("%s '%s'", command, test_path(name)).text;
}

/* The parent launches before and after its child does, and is then killed. Each launch has two
 * waves. */
TEST(reports_cover_every_process)
{
    if (launch_if_child("kernel void test(global int *a) { *a = 1; }")) {
        if (fork() == 0)
            _exit(!launch_if_child(racing));
        wait(NULL);
        launch_if_child("kernel void test(global int *a) { *a = 2; }");
        raise(SIGKILL);
    }
    const struct test_output output = test_shell(
        "gcnsim exec --json '%s' --trace '%s' --timeline '%s' --profile -- sh -c "
        "'opencl_tests exec reports_cover_every_process; (sleep 0.2; opencl_tests exec race) &'",
        test_path("report"), test_path("trace"), test_path("timeline"));

    CHECK(output.status == STATUS_MISMATCH, "status %d:\n%s", output.status, output.text);
    CHECK_CONTAINS(output.text, "process 3, compute code");
    CHECK_CONTAINS(output.text, " in 8 waves");
    json_t *report = json_load_file(test_path("report"), 0, NULL);
    json_t *timeline = json_load_file(test_path("timeline"), 0, NULL);
    const size_t findings = json_array_size(json_object_get(report, "findings"));
    CHECK_EQUAL(json_integer_value(json_object_get(report, "waves")), 8);
    CHECK(findings >= 2 && findings % 2 == 0, "%zu findings", findings);
    CHECK(timeline, "the timeline is not JSON");
    CHECK_STRING(shell_text("grep -c '\"wave\":'", "timeline"), "8\n");
    CHECK_STRING(shell_text("zgrep -c ' end$'", "trace"), "8\n");
    json_decref(report);
    json_decref(timeline);
}

TEST(a_program_that_runs_nothing_has_a_report)
{
    CHECK_EQUAL(test_shell("gcnsim exec --json '%s' true", test_file("report", "old")).status, 0);
    CHECK_CONTAINS(shell_text("cat", "report"), "\"waves\": 0");
}

TEST(printf_ignores_the_programs_locale_and_rounding)
{
    if (!getenv("GCNSIM_SESSION")) {
        CHECK_CONTAINS(launch_under_exec("printf_ignores_the_programs_locale_and_rounding", "", 0),
                       "<0.3>");
        return;
    }
    test_use_decimal_comma();
    fesetround(FE_DOWNWARD);
    launch_if_child("kernel void test(global int *a) { printf(\"<%.1f>\", 0.29f); }");
    CHECK_EQUAL(fegetround(), FE_DOWNWARD);
}
