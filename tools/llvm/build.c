#include "tools/llvm/build.h"

#include "isa/assembler.h"
#include "isa/link.h"
#include "util/shell.h"

static bool link_stubs(const struct workshop *workshop, struct program *program,
                       struct error *error)
{
    struct arena *arena = workshop->arena;
    struct program stubs;
    struct text source = {.arena = arena};

    if (!program->imports.count)
        return true;
    text_append(&source, "s_waitcnt 0\n");
    for (uint32_t i = 0; i < STUB_RESULT_VGPRS; i++)
        text_printf(&source, "v_mov_b32 v%u, 0\n", i);
    text_append(&source, "s_nop 7\ns_setpc_b64 s[30:31]\n");
    if (!isa_assemble(arena, &program->target, "stubs", text_string(&source), &stubs, error))
        return false;
    array_foreach (global, &workshop->ir.globals) {
        if (global->is_function && !global->is_defined &&
            !program_find_symbol(program, global->name))
            array_push(arena, &stubs.symbols,
                       (struct symbol){global->name, 0, stubs.image_size, true});
    }
    stubs.abi = program->abi;
    return program_link(arena, program, &stubs, error);
}

bool build_adopt(const struct workshop *workshop, struct build *build, const struct input *input,
                 struct error *error)
{
    *build = (struct build){input->module->llc};
    if (!link_stubs(workshop, input->program, error))
        return false;
    build->input = *input;
    return true;
}

bool build_compile(const struct workshop *workshop, struct build *build, const struct llc *llc,
                   const struct llvm_source *source, struct error *error)
{
    struct arena *arena = workshop->arena;
    struct llvm_module *module = arena_copy(arena, workshop->input->module, sizeof *module);
    struct input input = {INPUT_PROGRAM, workshop->input->path,
                          .program = arena_new(arena, struct program), .module = module};

    *build = (struct build){*llc};
    module->llc = *llc;
    module->source = *source;
    return llvm_module_compile(arena, module, &workshop->settings.gpu.target, input.program,
                               error) &&
           input_link(arena, &input, &workshop->settings, error) &&
           build_adopt(workshop, build, &input, error);
}

bool build_select(const struct workshop *workshop, struct build *build,
                  const struct llvm_entry *entry, struct error *error)
{
    struct settings settings = workshop->settings;

    if (build->job && build->job->entry == entry)
        return true;
    if (!build->input.program || !program_find_symbol(build->input.program, entry->name))
        return fail(error, STATUS_UNSUPPORTED, "llc emits no code for it");
    build->job = job_create(workshop->arena, &build->input,
                            &(struct job_options){.call_name = entry->name}, &settings, error);
    return build->job &&
           (build->job->entry == entry || fail(error, STATUS_UNSUPPORTED, "it cannot be called"));
}

bool build_run(struct arena *arena, const struct workshop *workshop, struct build *build,
               const struct trial *trial, bool checks, const struct observer *observer,
               struct observed *observed, struct error *error)
{
    struct settings settings = workshop->settings;

    settings.gpu.fast = !observer && (settings.gpu.fast || !checks);
    settings.gpu.observer = observer;
    return build_select(workshop, build, trial->machine.entry, error) &&
           trial_run(arena, trial, build->job, &settings, observed, error);
}

const char *llc_command(struct arena *arena, const struct llc *llc)
{
    struct text text = {.arena = arena};

    array_foreach (word, &llc->words)
        shell_append_word(&text, *word);
    return text_string(&text) + 1;
}

bool llc_is_global(const struct llc *llc)
{
    const char *value = llc_flag(llc, "global-isel");
    return value && strcmp(value, "0") != 0 && strcasecmp(value, "false") != 0;
}

struct llc llc_without(struct arena *arena, const struct llc *llc, const char *start,
                       const char *const *flags)
{
    struct llc rest = {.version = llc->version};

    array_foreach (word, &llc->words) {
        if (**word != '-' || strncmp(*word + strspn(*word, "-"), start, strlen(start)) != 0)
            array_push(arena, &rest.words, *word);
    }
    return llc_with(arena, &rest, flags);
}
