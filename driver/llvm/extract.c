#include "driver/llvm/extract.h"

#include <string.h>

#include "driver/llvm/library.h"

const char *llvm_extract(struct arena *arena, const struct llc *llc, const char *text,
                         const char *name)
{
    struct llvm_ir ir;
    const struct llvm_api *api = &ir.api;
    struct error unreadable;

    if (!llvm_ir_parse(llc, name, text, &ir, &unreadable))
        return NULL;
    for (llvm_ref at = api->GetFirstFunction(ir.module), next; at; at = next) {
        next = api->GetNextFunction(at);
        if (!api->GetFirstUse(at) && strcmp(llvm_plain_name(arena, api, at), name) != 0)
            api->DeleteFunction(at);
    }
    char *printed = api->PrintModuleToString(ir.module);
    const char *extracted = arena_strdup(arena, printed);
    api->DisposeMessage(printed);
    llvm_ir_dispose(&ir);
    return extracted;
}
