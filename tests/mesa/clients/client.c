#include "tests/mesa/clients/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void client_fail(const char *file, int line, const char *what, int64_t actual, int64_t wanted)
{
    printf("%s:%d: %s is %" PRId64 " (0x%" PRIx64 "), not %" PRId64 " (0x%" PRIx64 ")\n", file,
           line, what, actual, actual, wanted, wanted);
    exit(CLIENT_FAILED);
}

int client_main(char **argv, const struct client_case *cases, size_t count)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (char **name = argv + 1; *name; name++) {
        size_t i = 0;
        while (i < count && strcmp(cases[i].name, *name) != 0)
            i++;
        EXPECT(i < count);
        cases[i].run();
        printf("%s passed\n", *name);
    }
    return 0;
}
