/* What a command is, and what it is given. To add one, write NAME.c and a row in commands.def; to
 * add an option, a row in options.def. */
#ifndef FRONTEND_CLI_CLI_H
#define FRONTEND_CLI_CLI_H

#include <jansson.h>

#include "driver/argument.h"
#include "driver/settings.h"

enum option_id {
    OPTION_NONE,
#define OPTION(id, ...) OPTION_##id,
#include "frontend/cli/options.def"
#undef OPTION
    OPTION_COUNT
};

/* Options that belong together, for the lists of commands. */
#define CHIP_OPTIONS OPTION_GPU, OPTION_ENV
#define COMPILER_OPTIONS \
    OPTION_OPTIMIZE, OPTION_DISABLE, OPTION_MAX_VGPRS, OPTION_INJECT, OPTION_VALIDATE
#define SOURCE_OPTIONS \
    OPTION_DEFINE, OPTION_INCLUDE, OPTION_SPEC, OPTION_UNIFORM, OPTION_STAGE, OPTION_COMMON
#define CHANNEL_OPTIONS OPTION_CHANNEL, OPTION_FRAME_COUNT
#define MODEL_OPTIONS OPTION_APPROX, OPTION_NO_CHECKER, OPTION_MAX_STEPS, OPTION_JIT
#define ENGINE_OPTIONS OPTION_FAST, OPTION_THREADS, OPTION_NO_CHECKERS, MODEL_OPTIONS, OPTION_HOST
#define RECORD_OPTIONS OPTION_PROFILE, OPTION_TRACE, OPTION_TIMELINE
#define JOB_OPTIONS                                                                               \
    OPTION_SIZE, OPTION_TIME, OPTION_KERNEL, OPTION_GRID, OPTION_GROUP, OPTION_ARG, OPTION_STATE, \
        OPTION_CALL, OPTION_RETURNS, OPTION_LDS, OPTION_LLC, OPTION_LINK, SOURCE_OPTIONS,         \
        CHANNEL_OPTIONS

enum option_role {
    ROLE_PLAIN,   /* only the command looks at it */
    ROLE_SETTING, /* goes to settings_set */
    ROLE_INPUT,   /* a file to read; this and the next are claimed before the command runs */
    ROLE_OUTPUT,  /* a file to write */
    ROLE_OUTPUT_FOLDER,
};

struct option_info {
    enum option_role role;
    const char *name;
    char letter;
    const char *value_name, *help;
};

struct invocation {
    struct arena *arena; /* lasts as long as the command */
    const struct command *command;
    struct settings settings;
    char **operands; /* ends with NULL */
    uint32_t operand_count;
    ARRAY(const char *) values[OPTION_COUNT]; /* each use, in order; "" for a switch */
    const struct argument *arguments;         /* of --arg, with their files read; variables last */
    json_t *claims;                           /* see claims.h */
    bool wants_help;
};

enum { ANY_NUMBER = INT32_MAX };

struct command {
    const char *name;
    const char *usage;   /* what follows the name */
    const char *summary; /* one line */
    const char *details; /* whole lines; may be NULL */
    const char *examples;
    enum option_id options[OPTION_COUNT];
    uint32_t min_operands, max_operands;
    bool saves_buffers; /* to the files that --arg and a state name */
    bool delegates;     /* to another program, which claims the files */
    bool runs_program;  /* options end at the first operand */

    /* An error's message is printed unless it is empty, and its status is the exit status. */
    bool (*run)(struct invocation *invocation, struct error *error);
};

#define COMMAND(name) extern const struct command name##_command;
#include "frontend/cli/commands.def"
#undef COMMAND

/* Parses, checks and runs a command, and returns the exit status. `argv` starts at its name. */
int cli_execute(const struct command *command, int argc, char **argv);

/* The exit status, after printing the error's line. Output that was lost is an error too. */
int cli_exit_status(const struct error *error);

const struct option_info *cli_option_info(enum option_id id);

bool cli_parse(const struct command *command, int argc, char **argv, struct invocation *invocation,
               struct error *error);

void cli_print_help(const struct command *command);

/* The option's last value, or NULL if it was not given. */
const char *cli_value(const struct invocation *invocation, enum option_id id);

/* Leaves `number` alone if the option was not given. */
bool cli_number(const struct invocation *invocation, enum option_id id, uint64_t low, uint64_t high,
                uint64_t *number, struct error *error);

/* `relative`, as seen from the folder that holds this program. */
const char *cli_beside_program(struct arena *arena, const char *relative, struct error *error);

/* Refuses RECORD_OPTIONS with the fast engine. */
bool cli_check_recording(const struct invocation *invocation, struct error *error);

#endif
