#include "frontend/cli/crash.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "compiler/compiler.h"

enum { HANDLER_STACK_BYTES = 1 << 16 };

static struct sigaction earlier_actions[NSIG];

static void explain_crash(int signal_number)
{
    static const char line[] = "gcnsim: glslang or SPIRV-Tools crashed on this shader; "
                               "limits.md in the manual lists the known causes\n";
    char thread[THREAD_NAME_BYTES];

    prctl(PR_GET_NAME, thread);
    if (strcmp(thread, FRONT_END_THREAD_NAME) == 0 && write(STDERR_FILENO, line, strlen(line)) > 0)
        _exit(STATUS_UNSUPPORTED);
    sigaction(signal_number, &earlier_actions[signal_number], NULL);
    raise(signal_number);
}

void explain_front_end_crashes(void)
{
    static char stack[HANDLER_STACK_BYTES]; /* for the thread's own may have overflowed */
    const struct sigaction action = {.sa_handler = explain_crash, .sa_flags = SA_ONSTACK};

    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &action, &earlier_actions[SIGSEGV]);
    sigaction(SIGABRT, &action, &earlier_actions[SIGABRT]);
}
