#include "tests/support/test.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "util/array.h"
#include "util/file.h"
#include "util/text.h"

struct test {
    const char *suite, *name;
    void (*body)(void);
};

static struct arena lasting, scratch;
static ARRAY(struct test) tests;
static char *folder;

void test_register(const char *file, const char *name, void (*body)(void))
{
    const char *base = strrchr(file, '/') + 1;
    const char *suite = arena_strndup(&lasting, base, strlen(base) - strlen("_test.c"));
    array_push(&lasting, &tests, (struct test){suite, name, body});
}

bool test_check(bool passed, bool fatal, const char *file, uint32_t line, const char *format, ...)
{
    struct text reason = {.arena = &scratch};
    if (!passed) {
        va_list args;
        va_start(args, format);
        text_vprintf(&reason, format, args);
        va_end(args);
    }
    return CU_assertImplementation(passed, line, text_string(&reason), file, "", fatal);
}

bool test_equal(uint64_t actual, uint64_t wanted, const char *what, const char *file, uint32_t line)
{
    return test_check(actual == wanted, false, file, line, "%s is 0x%" PRIx64 ", not 0x%" PRIx64,
                      what, actual, wanted);
}

bool test_string(const char *actual, const char *wanted, bool whole, const char *file,
                 uint32_t line)
{
    bool passed = actual && (whole ? strcmp(actual, wanted) == 0 : strstr(actual, wanted) != NULL);
    return test_check(passed, false, file, line, "wanted \"%s\", got \"%s\"", wanted,
                      actual ? actual : "(null)");
}

struct arena *test_arena(void)
{
    return &scratch;
}

const char *test_path(const char *name)
{
    if (!folder)
        folder = mkdtemp(arena_strdup(&scratch, P_tmpdir "/gcnsim-test-XXXXXX"));
    REQUIRE(folder, "cannot make a temporary folder");
    return arena_printf(&scratch, "%s/%s", folder, name);
}

const char *test_file(const char *name, const char *text)
{
    struct error error;
    const char *path = test_path(name);
    REQUIRE(file_write(path, text, strlen(text), &error), "%s", error.message);
    return path;
}

struct test_output test_shell(const char *format, ...)
{
    struct text command = {.arena = &scratch}, output = {.arena = &scratch};
    text_append(&command, "exec 2>&1; ");
    va_list args;
    va_start(args, format);
    text_vprintf(&command, format, args);
    va_end(args);

    FILE *stream = popen(text_string(&command), "r");
    REQUIRE(stream, "cannot start a shell");
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;)
        text_append_bytes(&output, block, size);
    int status = pclose(stream);
    return (struct test_output){WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_string(&output)};
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void clean_up(void)
{
    if (folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
    arena_free(&scratch);
}

static void put_build_folder_in_path(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    setenv("PATH", arena_printf(&lasting, "%s:%s", dirname(program), getenv("PATH")), true);
    free(program);
}

int main(int argc, char **argv)
{
    put_build_folder_in_path();
    CU_initialize_registry();
    array_foreach (test, &tests) {
        if ((argc > 1 && strcmp(argv[1], test->suite) != 0) ||
            (argc > 2 && strcmp(argv[2], test->name) != 0))
            continue;
        CU_pSuite suite = CU_get_suite(test->suite);
        if (!suite)
            suite = CU_add_suite_with_setup_and_teardown(test->suite, NULL, NULL, NULL, clean_up);
        CU_add_test(suite, test->name, test->body);
    }
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
