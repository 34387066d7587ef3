/* Ends a command that has run out of memory, on any thread, with a message and a status. */
#ifndef FRONTEND_CLI_CRASH_H
#define FRONTEND_CLI_CRASH_H

void exit_when_out_of_memory(int status);

#endif
