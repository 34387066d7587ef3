/* From an LLVM module to host code that runs at any address. */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_HOST_CODE_H
#define SIM_ENGINE_JIT_TRANSLATOR_HOST_CODE_H

#include <llvm-c/Types.h>

#include "util/file.h"

struct host_code {
    struct bytes bytes; /* as protocol.h describes */
    uint32_t function, group_function;
};

bool host_code_generate(struct arena *arena, LLVMModuleRef module, struct host_code *code,
                        struct error *error);

#endif
