#include "driver/llvm/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "util/process.h"

/* From LLVM's TargetDataLayout.cpp, without what does not bear on sizes and alignments. */
#define AMDGPU_LAYOUT                                                                 \
    "e-p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-"     \
    "p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-" \
    "v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"

static void *open_library(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
}

static void *open_version(struct arena *arena, uint32_t version)
{
    void *library = open_library(arena_printf(arena, "libLLVM.so.%u.1", version));
    return library ? library : open_library(arena_printf(arena, "libLLVM-%u.so.1", version));
}

/* A build tree has it in lib/, beside the bin/ that holds llc. */
static void *open_beside(struct arena *arena, const struct llc *llc)
{
    const char *program = process_find_program(arena, llc->words.items[0]);
    char real[PATH_MAX];

    if (!program || !realpath(program, real))
        return NULL;
    return open_library(path_beside(arena, real, "../lib/libLLVM.so"));
}

static bool load(const struct llc *llc, struct llvm_api *api, struct error *error)
{
    struct arena arena = {0};

    api->library = open_beside(&arena, llc);
    if (!api->library)
        api->library = open_version(&arena, llc->version);
    for (uint32_t version = NEWEST_LLVM; !api->library && version >= OLDEST_LLVM; version--)
        api->library = open_version(&arena, version);
    arena_free(&arena);
    if (!api->library)
        return fail(error, STATUS_UNSUPPORTED, "reading LLVM IR needs libLLVM, which is not found");

    const struct {
        const char *name;
        void *pointer;
    } functions[] = {
#define API(result, name, parameters) {"LLVM" #name, (void *)&api->name},
#include "driver/llvm/api.def"
#undef API
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(api->library, functions[i].name);
        if (!address)
            return fail(error, STATUS_UNSUPPORTED, "libLLVM lacks %s", functions[i].name);
        memcpy(functions[i].pointer, (void *)&address, sizeof address);
    }
    return true;
}

/* LLVM's own handler prints, and exits at an error. */
static void ignore_diagnostic(llvm_ref diagnostic, void *context)
{
    (void)diagnostic, (void)context;
}

/* llc parses with the target's data layout, whatever the text says, and alignments that are left
 * out come from it. The lines keep their numbers. */
static llvm_ref buffer_with_layout(const struct llvm_api *api, const char *path, const char *text)
{
    static const char keyword[] = "target datalayout";
    struct arena arena = {0};
    char *whole = arena_printf(&arena, "%s = \"%s\" %s", keyword, AMDGPU_LAYOUT, text);

    for (char *line = whole + strlen(whole) - strlen(text); *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\n");
        if (!strncmp(line, keyword, strlen(keyword)))
            *line = ';';
    }
    llvm_ref buffer = api->CreateMemoryBufferWithMemoryRangeCopy(whole, strlen(whole), path);
    arena_free(&arena);
    return buffer;
}

bool llvm_ir_parse(const struct llc *llc, const char *path, const char *text, struct llvm_ir *ir,
                   struct error *error)
{
    const struct llvm_api *api = &ir->api;
    char *message = NULL;

    if (!load(llc, &ir->api, error))
        return false;
    ir->context = api->ContextCreate();
    ir->layout = api->CreateTargetData(AMDGPU_LAYOUT);
    api->ContextSetDiagnosticHandler(ir->context, ignore_diagnostic, NULL);
    if (!api->ParseIRInContext(ir->context, buffer_with_layout(api, path, text), &ir->module,
                               &message))
        return true;
    fail(error, STATUS_UNSUPPORTED, "the libLLVM that is installed cannot read what llc can: %.*s",
         (int)strcspn(message, "\n"), message);
    api->DisposeMessage(message);
    llvm_ir_dispose(ir);
    return false;
}

void llvm_ir_dispose(struct llvm_ir *ir)
{
    ir->api.DisposeTargetData(ir->layout);
    ir->api.ContextDispose(ir->context);
}

const char *llvm_value_name(struct arena *arena, const struct llvm_api *api, llvm_ref value)
{
    size_t length = 0;
    const char *name = api->GetValueName2(value, &length);

    return length ? arena_strndup(arena, name, length) : "";
}

const char *llvm_plain_name(struct arena *arena, const struct llvm_api *api, llvm_ref value)
{
    const char *name = llvm_value_name(arena, api, value);

    return name + (*name == '\1');
}
