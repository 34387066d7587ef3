/* What the commands that run jobs have in common. */
#ifndef FRONTEND_CLI_JOBS_H
#define FRONTEND_CLI_JOBS_H

#include "driver/job.h"
#include "frontend/cli/claims.h"

/* Reads --arg, and claims the files that it and the state name. */
bool cli_claim_buffers(struct invocation *invocation, struct error *error);

/* job_open, which also claims the files that the job reads, and prints its warnings. */
struct job *cli_open_job(const struct invocation *invocation, const char *path,
                         const struct job_options *options, struct settings *settings,
                         struct error *error);

/* Only claims those files, for a job that is opened elsewhere. One that does not open has none. */
bool cli_claim_files_of(const struct invocation *invocation, const char *path, struct error *error);

/* Reads JOB_OPTIONS and --dump-state. */
bool cli_job_options(const struct invocation *invocation, struct job_options *options,
                     struct error *error);

/* Writes the outputs for which an argument or a state gave a path. */
bool cli_save_outputs(const struct job_result *result, struct error *error);

/* A file in the current folder that is named after the input: "a/b.frag" gives "b.png". */
const char *cli_name_after(struct arena *arena, const char *input_path, const char *extension);

#endif
