/* Reads a SPIR-V module: its declarations, and then each function that the entry point calls. */
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/glsl/glsl.h"
#include "compiler/spirv/reader.h"

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

struct spirv_inst spirv_decode(const uint32_t *words)
{
    struct spirv_inst inst = {.op = spirv_opcode(words), .args = words + 1, .words = words};
    bool has_result, has_type;
    SpvHasResultAndType(inst.op, &has_result, &has_type);
    if (has_type)
        inst.type = *inst.args++;
    if (has_result)
        inst.result = *inst.args++;
    inst.count = (uint32_t)(spirv_next(words) - inst.args);
    return inst;
}

static _Noreturn void give_up(struct reader *r, enum status status, const char *cause)
{
    const struct source_line row = compilation_line(r->compilation, r->b->line);
    const char *line = row.line ? arena_printf(r->arena, ":%u", row.line) : "";
    fail(r->compilation->error, status, "%s%s: %s", row.path ? row.path : r->source->path, line,
         cause);
    longjmp(r->on_error, 1);
}

void spirv_refuse(struct reader *r, const char *format, ...)
{
    struct text cause = {.arena = r->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&cause, format, args);
    va_end(args);
    text_append(&cause, " is not supported");
    give_up(r, STATUS_UNSUPPORTED, text_string(&cause));
}

void spirv_reject(struct reader *r, const char *cause)
{
    give_up(r, STATUS_BAD_INPUT, cause);
}

void spirv_refuse_instruction(struct reader *r, const uint32_t *words)
{
    spirv_refuse(r, "'%s'", spirv_describe(r->arena, words));
}

static void read_import(struct reader *r, const struct spirv_inst *inst)
{
    const char *name = (const char *)inst->args;
    struct spirv_id *set = &r->ids[inst->result];
    set->is_glsl_set = !strcmp(name, "GLSL.std.450");
    bool is_ignored =
        !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) || strstr(name, "DebugInfo") != NULL;
    if (!set->is_glsl_set && !is_ignored)
        spirv_refuse(r, "the instruction set %s", name);
}

/* glslang names the shader's own file first, and then each that a #line names. */
static void read_file_name(struct reader *r, const struct spirv_inst *inst)
{
    struct compilation *c = r->compilation;

    if (language_is_spirv(r->source->language) || c->files.count > MAX_INCLUDED_FILES)
        return;
    r->ids[inst->result].file = c->files.count;
    array_push(c->arena, &c->files,
               c->files.count ? arena_strdup(c->output, (const char *)inst->args) : NULL);
}

static uint32_t read_line(const struct reader *r, const struct spirv_inst *inst)
{
    const uint32_t file = r->ids[inst->args[0]].file;
    const uint32_t line = inst->args[1] + (file ? 0 : r->source->line_offset);

    return line >> LINE_BITS ? 0 : file << LINE_BITS | line;
}

static void read_global(struct reader *r, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpCapability:
        spirv_check_capability(r, inst);
        break;
    case SpvOpExtInstImport:
        read_import(r, inst);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (inst->args[0] == r->entry_point)
            spirv_read_execution_mode(r, inst);
        break;
    case SpvOpString:
        read_file_name(r, inst);
        break;
    case SpvOpName:
        r->ids[inst->args[0]].name = glsl_original_name((const char *)&inst->args[1]);
        break;
    case SpvOpMemberName:
        array_push(r->arena, &r->ids[inst->args[0]].member_names, inst->args + 1);
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
        spirv_read_decoration(r, inst);
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        spirv_read_group_decoration(r, inst);
        break;
    case SpvOpVariable:
        spirv_declare_variable(r, inst);
        array_push(r->arena, &r->globals, *inst);
        break;
    default: /* whatever is neither of these only informs tools */
        if (!spirv_read_type(r, inst))
            spirv_read_constant(r, inst);
    }
}

void spirv_read_instruction(struct reader *r, const struct spirv_inst *inst)
{
    bool is_precise = spirv_decoration(r, inst->result, WHOLE_ID, SpvDecorationNoContraction);
    r->b->flags = is_precise ? IR_EXACT : r->forbids_fast_math ? 0 : IR_NSZ;

    switch (inst->op) {
    case SpvOpLine:
        if (!language_is_spirv(r->source->language))
            r->b->line = read_line(r, inst);
        return;
    case SpvOpNoLine:
    case SpvOpNop:
    case SpvOpAssumeTrueKHR:
        return;
    case SpvOpExtInst:
        if (r->ids[inst->args[0]].is_glsl_set)
            spirv_read_glsl_std(r, inst);
        return;
    case SpvOpExpectKHR:
        r->ids[inst->result].value = spirv_value(r, inst->args[0]);
        return;
    case SpvOpVariable:
        spirv_declare_variable(r, inst);
        spirv_initialize_variable(r, inst);
        return;
    default:
        spirv_check_operands(r, inst);
        if (!spirv_read_memory(r, inst) && !spirv_read_arithmetic(r, inst) &&
            !spirv_read_composite(r, inst) && !spirv_read_matrix(r, inst) &&
            !spirv_read_call(r, inst) && !spirv_read_image(r, inst) &&
            !spirv_read_atomic(r, inst) && !spirv_read_subgroup(r, inst) &&
            !spirv_read_constant(r, inst))
            spirv_refuse_instruction(r, inst->words);
    }
}

static void read_declarations(struct reader *r, const uint32_t *words)
{
    bool in_functions = false;
    for (; words < r->end; words = spirv_next(words)) {
        if (spirv_opcode(words) == SpvOpFunction) {
            struct spirv_function *function = arena_new(r->arena, struct spirv_function);
            function->words = words;
            r->ids[words[2]].function = function;
            in_functions = true;
        } else if (!in_functions) {
            struct spirv_inst inst = spirv_decode(words);
            read_global(r, &inst);
        }
    }
}

static void read_module(struct reader *r, const uint32_t *words)
{
    spirv_read_entry_point(r, words);
    read_declarations(r, words);
    spirv_check_specializations(r);
    if (r->kernel->stage == STAGE_COMPUTE)
        spirv_read_group_size(r, words);

    struct spirv_function *entry = r->ids[r->entry_point].function;
    entry->ir = ir_function_create(r->shader, "main");
    r->b->block = &entry->ir->body;
    array_foreach (variable, &r->globals)
        spirv_initialize_variable(r, variable);

    array_push(r->arena, &r->called, entry);
    for (uint32_t i = 0; i < r->called.count; i++)
        spirv_read_function(r, r->called.items[i]);
    r->b->line = 0;
    spirv_assign_interface(r);
    spirv_lay_out_resources(r);
}

bool spirv_read(struct compilation *compilation, const struct shader_source *source,
                struct spirv_module module)
{
    compilation->shader = ir_shader_create(compilation->arena, compilation->kernel);
    compilation->shader->float_mode.approximation = compilation->options->approximation;
    struct ir_builder builder = {.shader = compilation->shader};
    struct reader reader = {
        .compilation = compilation,
        .source = source,
        .arena = compilation->scratch,
        .shader = compilation->shader,
        .kernel = compilation->kernel,
        .b = &builder,
        .end = module.words + module.count,
        .ids = arena_array(compilation->scratch, struct spirv_id, module.words[SPIRV_BOUND_WORD]),
    };
    if (setjmp(reader.on_error))
        return false;
    read_module(&reader, module.words + SPIRV_HEADER_WORDS);
    return true;
}
