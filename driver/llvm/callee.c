/* Readies code to be called: gives it somewhere to return to. */
#include "driver/llvm/arguments.h"
#include "driver/llvm/call.h"
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/fields.h"
#include "isa/object/hsa.h"
#include "isa/object/object.h"
#include "sim/core/code.h"

/* What a function's own frames may take, for each lane. Untouched pages cost nothing. */
enum { FRAME_BYTES = 32 * 1024 };

/* The last instruction of the code, and whether any of it is a call. */
struct code_survey {
    enum opcode last;
    bool calls, branches_to_end;
};

static struct code_survey survey(const struct program *program, uint64_t start, uint64_t size)
{
    const uint64_t end = start + MIN(size, program->image_size - start);
    struct code_survey found = {OP_s_endpgm};
    struct inst inst;

    for (uint64_t at = start; at < end; at += inst.size) {
        if (!isa_decode(&program->target, program->image + at, end - at, &inst))
            return (struct code_survey){OP_s_endpgm};
        found.last = inst.opcode;
        found.calls |= inst.opcode == OP_s_swappc_b64;
        found.branches_to_end |= inst.opcode == OP_s_branch &&
                                 at + inst.size + (int64_t)inst.simm * CODE_WORD_BYTES == end;
    }
    return found;
}

/* Hand-written code may lack a size and still have instructions. */
static bool is_empty(const struct program *program, const struct symbol *code)
{
    const struct symbol *next = code + 1, *end = program->symbols.items + program->symbols.count;

    return !code->size && (!program_code_size_at(program, code->offset) ||
                           (next < end && next->is_function && next->offset == code->offset));
}

bool kernel_returns(const struct program *program, const struct kernel *kernel)
{
    const struct symbol *code = program_find_symbol(program, kernel->name);

    if (program->abi == ABI_HSA || !code ||
        (kernel->stage == STAGE_COMPUTE && kernel->rsrc2 & RSRC2_GROUP_ID_X))
        return false;
    const struct code_survey found = survey(program, code->offset, code->size);
    return is_empty(program, code) || found.branches_to_end ||
           (found.last != OP_s_endpgm && found.last != OP_s_branch && found.last != OP_s_setpc_b64);
}

/* It reads each result, so that the checkers see one that has not been waited for. */
static const char *epilog_source(struct arena *arena, const struct call_layout *layout)
{
    struct text source = {.arena = arena};

    array_foreach (part, &layout->results) {
        if (part->place != ON_STACK)
            text_printf(&source,
                        part->place == IN_SGPR ? "s_mov_b32 s%1$u, s%1$u\n"
                                               : "v_mov_b32 v%1$u, v%1$u\n",
                        part->index);
    }
    text_printf(&source, "s_mov_b32 vcc_lo, %d\ns_endpgm", RETURN_MARK);
    return source.chars;
}

/* A branch cannot leave its section, so all from the shader to the epilog becomes one. */
static void join_sections(struct program *program, uint64_t shader)
{
    struct section joined = {".text", shader, 0, true};
    uint32_t kept = 0;

    array_foreach (section, &program->sections) {
        if (section->offset + section->size < shader)
            program->sections.items[kept++] = *section;
        else
            joined.offset = MIN(joined.offset, section->offset);
    }
    joined.size = program->image_size - joined.offset;
    program->sections.items[kept] = joined;
    program->sections.count = kept + 1;
}

/* Whether the word after the shader starts data, or a function that it may call. */
static bool uses_what_follows(const struct program *program, const struct symbol *shader)
{
    array_foreach (next, &program->symbols) {
        if (shader->size && next->offset == shader->offset + shader->size && next->size &&
            (!next->is_function || (!program_find_kernel(program, next->name) &&
                                    survey(program, shader->offset, shader->size).calls)))
            return true;
    }
    return false;
}

/* A shader runs off its end into the next part of the pipeline, so the word there becomes a jump to
 * the epilog. */
static bool end_shader(struct arena *arena, struct program *program, const struct symbol *shader,
                       struct callee *callee, struct error *error)
{
    const uint64_t end = shader->offset + shader->size;
    const uint64_t jump = (callee->epilog - end) / CODE_WORD_BYTES - 1;
    struct bytes word;

    if (uses_what_follows(program, shader))
        return fail(error, STATUS_UNSUPPORTED,
                    "%s returns into what follows it, which it may use: define it last",
                    shader->name);
    callee->marks_return &= jump <= INT16_MAX;
    if (!isa_assemble_words(
            arena, &program->target,
            callee->marks_return ? arena_printf(arena, "s_branch %u", (uint32_t)jump) : "s_endpgm",
            &word, error))
        return false;
    memcpy(program->image + end, word.data, word.size);
    join_sections(program, shader->offset);
    return true;
}

static bool add_epilog(struct arena *arena, struct program *program, const struct symbol *code,
                       bool is_shader, struct callee *callee, struct error *error)
{
    struct bytes words;

    if (!isa_assemble_words(arena, &program->target,
                            callee->marks_return ? epilog_source(arena, &callee->layout)
                                                 : "s_endpgm",
                            &words, error))
        return false;
    if (is_shader)
        program_add_section(arena, program, (struct section){".gap", 0, CODE_WORD_BYTES},
                            CODE_WORD_BYTES);
    callee->epilog = program_add_section(
        arena, program, (struct section){".text.epilog", 0, words.size, true}, CODE_WORD_BYTES);
    memcpy(program->image + callee->epilog, words.data, words.size);
    return !is_shader || end_shader(arena, program, code, callee, error);
}

static struct kernel launching_kernel(struct arena *arena, const struct program *program,
                                      const struct symbol *code, const struct llvm_entry *entry,
                                      const struct kernel *shader)
{
    struct kernel kernel = {
        code->name,
        .environment = convention_is_shader(entry->convention) && program->abi != ABI_NONE
                           ? ENV_GRAPHICS
                           : ENV_HSA,
        .entry = code->offset,
        .code_size = code->size,
        .rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, llvm_entry_mode(entry)),
        .rsrc2 = RSRC2_SCRATCH,
        .vgprs = VGPR_HARDWARE_COUNT,
        .lds_bytes = target_lds_limit(&program->target),
        .scratch_bytes = FRAME_BYTES + (shader ? shader->scratch_bytes : 0),
        .dynamic_stack = true,
    };

    kernel_add_user_data(arena, &kernel, PROPERTY_PRIVATE_SIZE - 1);
    if (shader)
        kernel.scratch_patches = shader->scratch_patches;
    return kernel;
}

bool callee_open(struct arena *arena, struct job *job, const char *name,
                 const struct job_options *options, bool for_state, struct error *error)
{
    const struct llvm_module *module = job->input.module;
    struct program *program = arena_copy(arena, job->input.program, sizeof *program);
    const struct symbol *code = program_find_symbol(program, name);
    struct callee *callee = arena_new(arena, struct callee);
    const bool has_signature = job->entry;

    if (!code || code->size > program->image_size - code->offset)
        return fail(error, STATUS_UNSUPPORTED, "the object has no symbol for %s", name);
    if (module && module->unreadable && !for_state)
        return fail(error, STATUS_UNSUPPORTED, "%s", module->unreadable);
    if (has_signature && options->result_types)
        return fail(error, STATUS_BAD_INPUT, "--returns is for code with no IR; %s returns %s",
                    name, job->entry->result.type.name);
    if (!has_signature &&
        !(job->entry = llvm_entry_from_arguments(arena, name, job->kernel, options, error)))
        return false;
    const bool is_shader = convention_is_shader(job->entry->convention);
    const bool runs_off = is_shader && (has_signature ? job->entry->result.type.size
                                                      : kernel_returns(program, job->kernel));
    if (!for_state &&
        !convention_lay_out(arena, module, job->entry, program, &callee->layout, error))
        return false;
    callee->is_shader_part = runs_off;
    callee->marks_return = !for_state;
    callee->kernel = launching_kernel(arena, program, code, job->entry, job->kernel);
    callee->has_table = is_shader && program->abi != ABI_NONE;
    callee->must_save_registers =
        !is_shader && !code->is_local && !(module && module->source.is_mir);
    if (!add_epilog(arena, program, code, runs_off, callee, error))
        return false;
    job->input.program = program;
    job->callee = callee;
    if (for_state)
        return true;
    job->kind = JOB_CALL;
    job->kernel = &callee->kernel;
    if (!has_signature && !options->result_types) {
        const char *warning = arena_printf(
            arena,
            "%s has no signature, so its result is taken as %s; --returns gives another type", name,
            job->entry->result.type.name);
        job->warnings = arena_copy(arena, (const void *)&warning, sizeof warning);
        job->warning_count = 1;
    }
    return true;
}
