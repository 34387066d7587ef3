/* Single passes on IR or machine IR that is read back from text. A pass relies on what the required
 * ones before it have done, so that is checked first. */
#include "compiler/replay.h"

#include "compiler/gcn/mir.h"
#include "compiler/ir/text.h"

static bool is_machine_ir(const char *text)
{
    for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\n");
    return !strncmp(text, "machine", strlen("machine"));
}

static bool load_machine_ir(struct compilation *c, const char *text, struct error *error)
{
    struct mir *mir = mir_create(c);
    if (!mir_parse(mir, c->path, text, error))
        return false;
    c->kernel = arena_new(c->arena, struct kernel);
    if (mir_validate(mir, error))
        return true;
    error->status = STATUS_BAD_INPUT;
    return fail_in(error, "%s", c->path);
}

struct compilation *replay_load(struct arena *arena, const char *path, const char *text,
                                const struct compile_options *options, struct error *error)
{
    if (!compile_check_options(options, error))
        return NULL;
    struct compilation *c = arena_new(arena, struct compilation);
    *c = (struct compilation){
        .arena = arena,
        .scratch = arena,
        .output = arena,
        .options = options,
        .path = path,
        .bug = options->injected_bug ? bug_find(options->injected_bug) : BUG_NONE,
    };
    if (is_machine_ir(text))
        return load_machine_ir(c, text, error) ? c : NULL;
    c->shader = ir_parse(arena, path, text, error);
    if (!c->shader)
        return NULL;
    c->shader->float_mode.approximation = options->approximation;
    c->kernel = c->shader->kernel;
    ir_renumber(c->shader);
    return c;
}

static bool has_any(const struct compilation *c, bool (*test)(const struct ir_inst *inst))
{
    ir_foreach_node (inst, ir_entry_block(c->shader))
        if (test(inst))
            return true;
    return false;
}

static bool is_call(const struct ir_inst *inst)
{
    return inst->op == IR_CALL;
}

static bool is_interface(const struct ir_inst *inst)
{
    return ir_is_deref(inst) &&
           (inst->deref.mode == IR_MODE_INPUT || inst->deref.mode == IR_MODE_OUTPUT);
}

static bool is_narrow(const struct ir_inst *inst)
{
    return inst->bit_size == 8 || inst->bit_size == 16;
}

static bool is_integer_division(const struct ir_inst *inst)
{
    return inst->op >= IR_UDIV && inst->op <= IR_IREM;
}

static bool has_virtual_sgprs(const struct mir *mir)
{
    mir_foreach_block (block, mir)
        mir_foreach_inst (inst, block)
            mir_foreach_def (def, inst)
                if (is_sgpr(*def) && operand_is_virtual(*def))
                    return true;
    return false;
}

/* The property that a machine pass establishes, or 0. */
static uint32_t property_of(const struct pass *pass)
{
    static const struct {
        bool (*run)(struct compilation *compilation);
        enum mir_property property;
    } rows[] = {
        {gcn_legalize_memory, MIR_MEMORY_LEGAL}, {gcn_legalize_operands, MIR_OPERANDS_LEGAL},
        {gcn_insert_wqm, MIR_QUADS_WHOLE},       {gcn_leave_ssa, MIR_OUT_OF_SSA},
        {gcn_allocate_vgprs, MIR_ALLOCATED},     {gcn_insert_waits, MIR_WAITS},
        {gcn_insert_nops, MIR_WAIT_STATES},
    };
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].run == pass->run)
            return rows[i].property;
    return 0;
}

/* Whether later passes would meet something that this one removes. */
static bool is_due(const struct compilation *c, const struct pass *pass)
{
    if (c->machine.code)
        return pass->run == gcn_allocate_sgprs ? has_virtual_sgprs(mir_of(c))
                                               : property_of(pass) & ~mir_of(c)->properties;
    return (pass->run == pass_inline && has_any(c, is_call)) ||
           (pass->run == pass_lower_io && has_any(c, is_interface)) ||
           (pass->run == pass_lower_vars_to_explicit_types && !c->shader->laid_out &&
            has_any(c, ir_is_deref)) ||
           (pass->run == pass_lower_explicit_io && has_any(c, ir_is_deref)) ||
           (pass->run == pass_lower_narrow && has_any(c, is_narrow)) ||
           (pass->run == pass_lower_division && has_any(c, is_integer_division)) ||
           (pass->run == pass_analyze_divergence && !c->shader->lowered) || pass->run == gcn_select;
}

static bool is_done(const struct compilation *c, const struct pass *pass)
{
    if (c->machine.code)
        return pass->run == gcn_select || property_of(pass) & mir_of(c)->properties;
    return pass->run == pass_lower_vars_to_explicit_types && c->shader->laid_out;
}

/* The optimising passes of the IR also clean up after lowerings, so they are never too late. */
static bool check_order(const struct compilation *c, const struct pass *pass, struct error *error)
{
    bool is_before = true;
    for (uint32_t i = 0; pass_at(i); i++) {
        const struct pass *other = pass_at(i);
        is_before &= other != pass;
        if (is_before && is_due(c, other))
            return fail(error, STATUS_BAD_INPUT, "%s: %s needs %s to have run", c->path, pass->name,
                        other->name);
        if (!is_before && (c->machine.code || other == pass) && is_done(c, other))
            return fail(error, STATUS_BAD_INPUT, "%s: %s cannot run once %s has", c->path,
                        pass->name, other->name);
    }
    return true;
}

bool replay_pass(struct compilation *c, const char *name, struct error *error)
{
    const struct pass *pass = pass_find(name);
    if (!pass)
        return fail(error, STATUS_BAD_INPUT, "there is no pass '%s'; see 'gcnsim list passes'",
                    name);
    if (pass->run == gcn_emit)
        return fail(error, STATUS_BAD_INPUT, "emit makes a program, not IR; use 'gcnsim compile'");
    if (!check_order(c, pass, error))
        return false;
    if (c->shader && pass->run != gcn_select)
        c->shader->lowered = false; /* until analyze-divergence has looked again */
    *error = (struct error){0};
    c->error = error;
    pass->run(c);
    return !error->status &&
           (compilation_validate(c, error) || fail_in(error, "%s: after %s", c->path, name));
}
