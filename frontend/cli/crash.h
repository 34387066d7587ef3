/* Turns a crash in glslang or SPIRV-Tools into an error of one line. */
#ifndef FRONTEND_CLI_CRASH_H
#define FRONTEND_CLI_CRASH_H

/* Any other crash stays a crash. */
void explain_front_end_crashes(void);

#endif
