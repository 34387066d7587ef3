/* A command claims each file that it reads or writes, before it writes any. A claim is refused if
 * an output would then replace an input, another output or a golden image, by whatever path. */
#ifndef FRONTEND_CLI_CLAIMS_H
#define FRONTEND_CLI_CLAIMS_H

#include "frontend/cli/cli.h"

/* The operands, and the options whose role is a file. Makes the folders for outputs. */
bool cli_claim_command_line(const struct invocation *invocation, struct error *error);

/* The file need not exist. Standard input can be claimed once, and then read any number of times.
 */
bool cli_claim_input(const struct invocation *invocation, const char *path, struct error *error);
bool cli_claim_inputs(const struct invocation *invocation, const struct path_list *paths,
                      struct error *error);

/* Also refuses a file that cannot be written. Once standard output is claimed, what the command
 * prints goes to standard error. */
bool cli_claim_output(const struct invocation *invocation, const char *path, struct error *error);

/* For a picture or shader.bin that the user did not name: it replaces only what gcnsim made. */
bool cli_claim_default_output(const struct invocation *invocation, const char *path,
                              struct error *error);

/* An output of `test --update`, and otherwise an input. */
bool cli_claim_golden(const struct invocation *invocation, const char *path, struct error *error);

/* Whether a claim has been made on the file. Threads may call it at once. */
bool cli_is_claimed(const struct invocation *invocation, const char *path);

/* Copies what may be a pipe to a file in memory. Returns its descriptor, or -1. */
int cli_spool(const char *path, struct error *error);

/* The page that --html names, or NULL. */
const char *cli_html_path(const struct invocation *invocation);

#endif
