/* Parses a command's options. */
#include <getopt.h>
#include <string.h>

#include "frontend/cli/cli.h"
#include "util/number.h"
#include "util/text.h"

/* getopt_long returns an option's letter, or this plus its id if it has none. */
enum { LONG_ONLY = 256 };

static const struct option_info infos[OPTION_COUNT] = {
#define OPTION(id, role, ...) [OPTION_##id] = {ROLE_##role, __VA_ARGS__},
#include "frontend/cli/options.def"
#undef OPTION
};

const struct option_info *cli_option_info(enum option_id id)
{
    return &infos[id];
}

static int getopt_code(enum option_id id)
{
    return infos[id].letter ? infos[id].letter : LONG_ONLY + (int)id;
}

static enum option_id option_with_code(const struct command *command, int code)
{
    const enum option_id *id = command->options;
    while (*id && getopt_code(*id) != code)
        id++;
    return *id;
}

static void describe_for_getopt(const struct command *command, struct option *long_options,
                                struct text *letters)
{
    text_append(letters, command->runs_program ? "+:h" : ":h");
    *long_options++ = (struct option){"help", no_argument, NULL, 'h'};
    for (const enum option_id *id = command->options; *id; id++) {
        const struct option_info *info = &infos[*id];
        *long_options++ = (struct option){
            info->name, info->value_name ? required_argument : no_argument, NULL, getopt_code(*id)};
        if (info->letter)
            text_printf(letters, "%c%s", info->letter, info->value_name ? ":" : "");
    }
}

/* The word that getopt_long has just refused. It passes a word of letters only at its end. */
static const char *refused_word(char **argv)
{
    for (char **word = argv; optopt && *word; word++) {
        if ((*word)[0] == '-' && (*word)[1] == optopt)
            return *word;
    }
    return argv[optind - 1];
}

static bool refuse_option(const struct command *command, int code, char **argv, struct error *error)
{
    const struct option_info *known = &infos[option_with_code(command, optopt)];
    const char *word = argv[optind - 1];

    if (code == ':')
        return fail(error, STATUS_BAD_INPUT, "%s needs a value: %s", word, known->value_name);
    if (known->name)
        return fail(error, STATUS_BAD_INPUT, "--%s takes no value", known->name);
    return fail(error, STATUS_BAD_INPUT, "unknown option '%s'; see 'gcnsim %s --help'",
                refused_word(argv), command->name);
}

static bool add_option(struct invocation *invocation, enum option_id id, const char *value,
                       struct error *error)
{
    const struct option_info *info = &infos[id];

    if (value && !*value)
        return fail(error, STATUS_BAD_INPUT, "--%s needs a value: %s", info->name,
                    info->value_name);
    if (value && info->role == ROLE_OUTPUT && strcmp(value, "-") == 0)
        value = "/dev/fd/1";
    array_push(invocation->arena, &invocation->values[id], value ? value : "");
    return info->role != ROLE_SETTING ||
           settings_set(&invocation->settings, info->name, value, error);
}

static bool check_operands(const struct command *command, const struct invocation *invocation,
                           struct error *error)
{
    if (invocation->operand_count < command->min_operands)
        return fail(error, STATUS_BAD_INPUT, "missing operand; usage: gcnsim %s %s", command->name,
                    command->usage);
    if (invocation->operand_count > command->max_operands)
        return fail(error, STATUS_BAD_INPUT, "unexpected operand '%s'; usage: gcnsim %s %s",
                    invocation->operands[command->max_operands], command->name, command->usage);
    return true;
}

bool cli_parse(const struct command *command, int argc, char **argv, struct invocation *invocation,
               struct error *error)
{
    struct option long_options[OPTION_COUNT + 1] = {0};
    struct text letters = {.arena = invocation->arena};

    describe_for_getopt(command, long_options, &letters);
    for (int code; (code = getopt_long(argc, argv, letters.chars, long_options, NULL)) != -1;) {
        if (code == 'h') {
            invocation->wants_help = true;
            return true;
        }
        enum option_id id = option_with_code(command, code);
        if (!id)
            return refuse_option(command, code, argv, error);
        if (!add_option(invocation, id, infos[id].value_name ? optarg : NULL, error))
            return false;
    }
    invocation->operands = argv + optind;
    invocation->operand_count = (uint32_t)(argc - optind);
    return check_operands(command, invocation, error);
}

const char *cli_value(const struct invocation *invocation, enum option_id id)
{
    return invocation->values[id].count ? *array_last(&invocation->values[id]) : NULL;
}

bool cli_number(const struct invocation *invocation, enum option_id id, uint64_t low, uint64_t high,
                uint64_t *number, struct error *error)
{
    const char *value = cli_value(invocation, id);
    return !value || number_parse_u64(value, low, high, number, error) ||
           fail_in(error, "--%s", infos[id].name);
}

bool cli_check_recording(const struct invocation *invocation, struct error *error)
{
    static const enum option_id ids[] = {RECORD_OPTIONS};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (invocation->settings.gpu.fast && cli_value(invocation, ids[i]))
            return fail(error, STATUS_BAD_INPUT, "--%s needs the accurate engine, not --fast",
                        infos[ids[i]].name);
    }
    return true;
}
