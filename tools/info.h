/* What a file offers to run: its entry points with their arguments, and its variables. */
#ifndef TOOLS_INFO_H
#define TOOLS_INFO_H

#include <jansson.h>

#include "driver/job.h"

/* docs/llvm.md lists the keys. `module` may be NULL. */
json_t *info_json(struct arena *arena, const struct program *program,
                  const struct llvm_module *module);
void info_print(const json_t *info, struct text *text);

#endif
