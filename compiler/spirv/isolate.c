/* Some shaders crash glslang or SPIRV-Tools, or keep them busy for ever, so both run in a fork. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/glsl/glsl.h"
#include "util/process.h"
#include "util/trap.h"

enum { WARM_UP_BYTES = 64 << 20 }; /* several times what glslang's tables take */

/* Both libraries have locks of their own, which a fork must not find held. */
pthread_mutex_t khronos_lock = PTHREAD_MUTEX_INITIALIZER;

/* It follows the words, so that a reply that was cut short has none. */
struct verdict {
    struct error error;
    uint64_t word_count;
};

/* std::locale::classic and std::locale::global, which returns its object through memory. */
struct cxx_locale {
    void *room[4];
};
const void *cxx_classic_locale(void) __asm__("_ZNSt6locale7classicEv");
struct cxx_locale cxx_set_global_locale(const void *locale) __asm__("_ZNSt6locale6globalERKS_");

static void translate_in_child(void *source)
{
    struct arena arena = {0};
    struct spirv_module module = {0};
    struct verdict verdict = {0};

    cxx_set_global_locale(cxx_classic_locale()); /* SPIRV-Tools reads numbers by it */
    process_limit_time(FRONT_END_SECONDS);
    if (spirv_translate(&arena, source, &module, &verdict.error))
        verdict.word_count = module.count;
    process_reply(module.words, verdict.word_count * sizeof *module.words);
    process_reply(&verdict, sizeof verdict);
}

/* glslang's tables of built-ins take longer to make than most shaders, so they are made here, for
 * every fork to inherit. Lack of memory in glslang would end this process. */
static void warm_up(const struct shader_source *source)
{
    void *volatile room = malloc(WARM_UP_BYTES);
    const bool fits = room;

    free(room);
    if (!fits)
        return;
    pthread_mutex_lock(&khronos_lock);
    glslang_make_built_ins(source);
    pthread_mutex_unlock(&khronos_lock);
}

static bool fail_for_death(const char *path, const struct process_result *child,
                           struct error *error)
{
    if (child->exit_status == ENOMEM || strstr((const char *)child->log.data, "bad_alloc")) {
        fail_out_of_memory(error);
        return fail_in(error, "%s", path);
    }
    if (child->signal == SIGPROF)
        return fail(error, STATUS_UNSUPPORTED,
                    "%s: glslang or SPIRV-Tools passed their time limit; do its macros expand "
                    "without end?",
                    path);
    return fail(error, STATUS_UNSUPPORTED,
                "%s: glslang or SPIRV-Tools crashed on this shader; limits.md in the manual lists "
                "the known causes",
                path);
}

static bool translate_in_fork(struct arena *arena, const struct shader_source *source,
                              struct spirv_module *module, struct error *error)
{
    const struct isolated_call call = {translate_in_child, (void *)source, &khronos_lock};
    struct process_result child;
    struct verdict verdict;

    if (!language_is_spirv(source->language))
        warm_up(source);
    if (!process_call(arena, &call, &child, error))
        return fail_in(error, "%s", source->path);
    if (child.output.size < sizeof verdict)
        return fail_for_death(source->path, &child, error);
    const size_t size = child.output.size - sizeof verdict;
    memcpy(&verdict, child.output.data + size, sizeof verdict);
    if (size != verdict.word_count * sizeof *module->words)
        return fail_for_death(source->path, &child, error);
    if (!size)
        *error = verdict.error;
    *module = (struct spirv_module){(const uint32_t *)child.output.data, verdict.word_count};
    return size;
}

bool spirv_from_source(struct arena *arena, const struct shader_source *source,
                       struct spirv_module *module, struct error *error)
{
    if (source->language != LANGUAGE_SPIRV)
        return translate_in_fork(arena, source, module, error);
    return spirv_from_binary(arena, source, module, error) &&
           (spirv_precheck(*module) || translate_in_fork(arena, source, module, error));
}
