/* How arguments go with the parameters of LLVM IR. */
#ifndef DRIVER_LLVM_ARGUMENTS_H
#define DRIVER_LLVM_ARGUMENTS_H

#include "driver/job.h"

/* An --arg for the user to complete. */
const char *llvm_suggest_argument(struct arena *arena, const struct llvm_parameter *parameter);

/* How many values of the parameter's type the argument holds, from 1 to `most`; otherwise 0. */
uint32_t llvm_count_values(struct arena *arena, const struct llvm_parameter *parameter,
                           const struct argument *argument, uint32_t most, struct error *error);

/* The pointer or the buffer descriptor by which a buffer that fits the parameter is passed. */
const struct argument *llvm_pass_buffer(const struct job_run *run,
                                        const struct llvm_parameter *parameter,
                                        const struct argument *buffer);

/* The signature that the arguments and options->result_types imply, for code with no IR. */
struct llvm_entry *llvm_entry_from_arguments(struct arena *arena, const char *name,
                                             const struct kernel *shader,
                                             const struct job_options *options,
                                             struct error *error);

#endif
