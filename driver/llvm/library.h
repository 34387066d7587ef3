/* libLLVM, loaded on demand. One version cannot parse all of another's IR, so it is the library of
 * the llc in use, or failing that the newest that is installed. */
#ifndef DRIVER_LLVM_LIBRARY_H
#define DRIVER_LLVM_LIBRARY_H

#include "driver/llvm/llc.h"

typedef struct llvm_opaque *llvm_ref;

/* LLVMTypeKind */
enum {
    LLVM_TYPE_VOID = 0,
    LLVM_TYPE_HALF = 1,
    LLVM_TYPE_FLOAT = 2,
    LLVM_TYPE_DOUBLE = 3,
    LLVM_TYPE_FP128 = 5,
    LLVM_TYPE_INTEGER = 8,
    LLVM_TYPE_STRUCT = 10,
    LLVM_TYPE_ARRAY = 11,
    LLVM_TYPE_POINTER = 12,
    LLVM_TYPE_VECTOR = 13,
    LLVM_TYPE_BFLOAT = 18,
};

struct llvm_api {
    void *library; /* for dlsym; it is never unloaded */
#define API(result, name, parameters) result(*name) parameters; /* NOLINT: a declarator */
#include "driver/llvm/api.def"
#undef API
};

struct llvm_ir {
    struct llvm_api api;
    llvm_ref context, module;
    llvm_ref layout; /* AMDGPU's, whatever the text says */
};

/* llvm_ir_dispose follows a success. */
bool llvm_ir_parse(const struct llc *llc, const char *path, const char *text, struct llvm_ir *ir,
                   struct error *error);
void llvm_ir_dispose(struct llvm_ir *ir);

/* "" if it has none. The second drops the mark with which a name forbids mangling. */
const char *llvm_value_name(struct arena *arena, const struct llvm_api *api, llvm_ref value);
const char *llvm_plain_name(struct arena *arena, const struct llvm_api *api, llvm_ref value);

#endif
