/* Parses what print.c prints. It checks only what it must to build the IR; the validator does the
 * rest. Each instruction's line is its line in the text. */
#include <ctype.h>

#include "compiler/ir/builder.h"
#include "compiler/ir/scanner.h"
#include "compiler/ir/syntax.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"

enum { MAX_NAME = 1 << 23, MAX_FUNCTIONS = 4096, MAX_DEPTH = 4096, MAX_TYPE_DEPTH = 256 };
enum { MAX_BYTES = 1 << 20 };

/* A source that is defined further down. */
struct forward_use {
    struct ir_inst *user;
    uint32_t index, name;
};

struct names {
    void **items;
    uint32_t count, capacity;
};

struct parser {
    struct ir_scanner *s;
    struct arena *arena;
    struct ir_builder b;
    struct names values, variables;
    ARRAY(struct forward_use) forward_uses;
    uint32_t depth;
};

static void **entry_for(struct parser *p, struct names *names, uint32_t name)
{
    while (names->count <= name)
        array_push(p->arena, names, NULL);
    return &names->items[name];
}

static uint32_t parse_u32(struct parser *p)
{
    return (uint32_t)ir_scan_number(p->s, UINT32_MAX);
}

/* A number, and the comma or bracket after it. */
static uint32_t parse_item(struct parser *p, uint32_t limit, const char *after)
{
    uint32_t number = (uint32_t)ir_scan_number(p->s, limit);
    ir_scan_expect(p->s, after);
    return number;
}

/* `name=number`, if it is next. */
static uint32_t parse_setting(struct parser *p, const char *name, uint32_t limit,
                              uint32_t otherwise)
{
    if (!ir_scan_take(p->s, name))
        return otherwise;
    ir_scan_expect(p->s, "=");
    return (uint32_t)ir_scan_number(p->s, limit);
}

static uint32_t parse_bit_size(struct parser *p)
{
    uint32_t size = (uint32_t)ir_scan_number(p->s, 64);
    if (size != 1 && (size < 8 || !is_power_of_two(size)))
        ir_scan_fail(p->s, "a size is 1, 8, 16, 32 or 64");
    return size;
}

static uint32_t parse_optional_size(struct parser *p)
{
    return ir_scan_take(p->s, ":") ? parse_bit_size(p) : 32;
}

/* @NUMBER or @NUMBER.NAME */
static uint32_t parse_global(struct parser *p, uint32_t limit, const char **name)
{
    ir_scan_expect(p->s, "@");
    uint32_t number = (uint32_t)ir_scan_number(p->s, limit);
    const char *word = "";
    size_t length = ir_scan_take(p->s, ".") ? ir_scan_word(p->s, &word) : 0;
    *name = arena_strndup(p->arena, word, length);
    return number;
}

static const struct ir_type *parse_type(struct parser *p, uint32_t depth)
{
    if (depth > MAX_TYPE_DEPTH)
        ir_scan_fail(p->s, "the type is nested too deeply");
    enum ir_type_kind kind = ir_scan_choice(p->s, ir_type_words);
    ir_scan_expect(p->s, "(");
    const struct ir_type *type;
    if (kind == IR_TYPE_SCALAR) {
        type = ir_scalar_type(parse_bit_size(p));
    } else if (kind == IR_TYPE_STRUCT) {
        ARRAY(struct ir_member) members = {0};
        while (ir_scan_peek(p->s) != ')') {
            struct ir_member member = {.offset = parse_u32(p)};
            member.type = parse_type(p, depth + 1);
            array_push(p->arena, &members, member);
            ir_scan_take(p->s, ",");
        }
        type = ir_struct_type(p->arena, members.items, members.count);
    } else {
        uint32_t length = parse_item(p, UINT32_MAX, ","), stride = parse_item(p, UINT32_MAX, ",");
        type = ir_sequence_type(p->arena, kind, parse_type(p, depth + 1), length, stride);
    }
    ir_scan_expect(p->s, ")");
    return type;
}

static struct ir_io parse_slot(struct parser *p)
{
    struct ir_io io;
    ir_scan_expect(p->s, "slot");
    ir_scan_expect(p->s, "(");
    io.slot.index = parse_item(p, IR_NO_SLOT, ",");
    io.slot.channel = parse_item(p, IR_CHANNELS - 1, ",");
    io.interpolation = ir_scan_choice(p->s, ir_interpolation_words);
    ir_scan_expect(p->s, ",");
    io.number = ir_scan_choice(p->s, ir_number_words);
    ir_scan_expect(p->s, ",");
    io.bit_size = parse_item(p, 64, ")");
    if (io.slot.index != IR_NO_SLOT && (io.slot.index >= IR_TARGET_COUNT || io.bit_size < 8 ||
                                        io.slot.channel + io.bit_size / 64 >= IR_CHANNELS))
        ir_scan_fail(p->s, "there is no such slot");
    return io;
}

static void check_attributes(struct parser *p, const struct ir_variable *input)
{
    uint64_t declared = 0;
    array_foreach (binding, &p->b.shader->kernel->bindings)
        declared |= UINT64_C(1) << binding->binding;
    for (uint32_t i = 0; i < input->type->scalars; i++)
        if (input->io[i].slot.index >= IR_MAX_LOCATIONS ||
            !get_bit(declared, input->io[i].slot.index))
            ir_scan_fail(p->s, "there is no attribute %u", input->io[i].slot.index);
}

static void parse_variable(struct parser *p)
{
    const char *name;
    void **entry = entry_for(p, &p->variables, parse_global(p, MAX_NAME, &name));
    enum ir_mode mode = ir_scan_choice(p->s, ir_mode_words);
    struct ir_variable *variable = *entry =
        ir_variable_create(p->b.shader, name, mode, parse_type(p, 0));
    variable->offset = parse_setting(p, "offset", UINT32_MAX, 0);
    variable->starts_as_zero = ir_scan_take(p->s, "zero");
    if (mode != IR_MODE_INPUT && mode != IR_MODE_OUTPUT)
        return;
    if (variable->type->scalars > IR_MAX_IO_SCALARS)
        ir_scan_fail(p->s, "an input or output has at most %d scalars", IR_MAX_IO_SCALARS);
    variable->io = arena_array(p->arena, struct ir_io, variable->type->scalars + 1);
    for (uint32_t i = 0; i < variable->type->scalars; i++)
        variable->io[i] = parse_slot(p);
    if (mode == IR_MODE_INPUT && p->b.shader->kernel->stage == STAGE_VERTEX)
        check_attributes(p, variable);
}

static struct ir_function *parse_function_name(struct parser *p)
{
    const char *name;
    uint32_t number = parse_global(p, MAX_FUNCTIONS, &name);
    while (p->b.shader->functions.count <= number)
        ir_function_create(p->b.shader, "");
    p->b.shader->functions.items[number]->name = name;
    return p->b.shader->functions.items[number];
}

static struct ir_inst *parse_constant(struct parser *p)
{
    bool negative = ir_scan_take(p->s, "-");
    uint64_t whole = ir_scan_number(p->s, UINT64_MAX);
    if (!ir_scan_take(p->s, "."))
        return ir_int(&p->b, parse_optional_size(p), negative ? -whole : whole);
    double digits = (double)whole, scale = 1;
    for (; isdigit((unsigned char)*p->s->next); scale *= 10)
        digits = digits * 10 + (*p->s->next++ - '0');
    uint32_t size = parse_optional_size(p);
    if (size < 16)
        ir_scan_fail(p->s, "a float has 16, 32 or 64 bits");
    return ir_float(&p->b, size, (negative ? -digits : digits) / scale);
}

/* A value by its name, or else a constant. `value` is NULL if there is no source here, and a
 * stand-in if the name is defined further down. */
struct source {
    struct ir_inst *value;
    uint32_t name;
    bool is_forward;
};

static struct source parse_source(struct parser *p)
{
    char first = ir_scan_peek(p->s);
    if (ir_scan_take(p->s, "%")) {
        uint32_t name = (uint32_t)ir_scan_number(p->s, MAX_NAME);
        struct ir_inst *value = *entry_for(p, &p->values, name);
        return (struct source){value ? value : ir_undef(&p->b, 32), name, !value};
    }
    if (ir_scan_take(p->s, "undef"))
        return (struct source){ir_undef(&p->b, parse_optional_size(p))};
    if (ir_scan_take(p->s, "true") || ir_scan_take(p->s, "false"))
        return (struct source){ir_bool(&p->b, first == 't')};
    return (struct source){first == '-' || isdigit((unsigned char)first) ? parse_constant(p)
                                                                         : NULL};
}

static struct ir_inst *parse_sources(struct parser *p, enum ir_op op, uint32_t bit_size)
{
    ARRAY(struct source) sources = {0};
    for (struct source source; (source = parse_source(p)).value; ir_scan_take(p->s, ","))
        array_push(p->arena, &sources, source);
    if (ir_ops[op].src_count >= 0 && sources.count != (uint32_t)ir_ops[op].src_count)
        ir_scan_fail(p->s, "'%s' takes %d sources", ir_ops[op].name, ir_ops[op].src_count);

    struct ir_inst *inst = ir_inst_create(p->b.shader, op, bit_size, sources.count);
    for (uint32_t i = 0; i < sources.count; i++) {
        ir_set_src(inst, i, sources.items[i].value);
        if (sources.items[i].is_forward)
            array_push(p->arena, &p->forward_uses,
                       (struct forward_use){inst, i, sources.items[i].name});
    }
    inst->line = p->s->line;
    ir_insert(p->b.block, NULL, inst);
    return inst;
}

static void parse_deref(struct parser *p, struct ir_inst *inst)
{
    struct ir_deref *deref = &inst->deref;
    const char *name;
    inst->bit_size = 64;
    if (inst->op == IR_DEREF_VAR) {
        struct ir_variable *variable =
            *entry_for(p, &p->variables, parse_global(p, MAX_NAME, &name));
        if (!variable)
            ir_scan_fail(p->s, "there is no such variable");
        *deref = (struct ir_deref){variable->type, variable, variable->mode};
    } else if (inst->op == IR_DEREF_CAST) {
        deref->mode = ir_scan_choice(p->s, ir_mode_words);
        deref->type = parse_type(p, 0);
    } else {
        const struct ir_inst *parent = ir_src(inst, 0);
        if (!ir_is_deref(parent) || parent == inst)
            ir_scan_fail(p->s, "the first source must be a deref");
        const struct ir_type *type = parent->deref.type;
        *deref = (struct ir_deref){type, NULL, parent->deref.mode,
                                   parse_setting(p, "index", UINT32_MAX, 0)};
        if (inst->op == IR_DEREF_STEP)
            return;
        if (inst->op == IR_DEREF_MEMBER ? !type->members || deref->index >= type->length
                                        : !type->element)
            ir_scan_fail(p->s, "the type has no such part");
        deref->type = ir_type_child(type, deref->index);
    }
}

static enum ir_op parse_op(struct parser *p)
{
    const char *word;
    size_t length = ir_scan_word(p->s, &word);
    enum ir_op op = ir_find_op(word, length);
    if (op == IR_OP_COUNT || op == IR_CONST || op == IR_UNDEF)
        ir_scan_fail(p->s, "'%.*s' is no instruction", (int)MAX(length, 1), word);
    return op;
}

static uint32_t parse_field(struct parser *p, const struct ir_field_syntax *field)
{
    ir_scan_expect(p->s, "=");
    if (field->kind == IR_FIELD_NUMBER)
        return parse_u32(p);
    if (field->kind != IR_FIELD_SET)
        return field->kind == IR_FIELD_OP ? parse_op(p) : ir_scan_choice(p->s, field->words);
    uint32_t set = 0;
    do
        set |= 1u << ir_scan_choice(p->s, field->words);
    while (ir_scan_take(p->s, "|"));
    return set;
}

/* They come in the order that they are printed in. */
static void parse_attributes(struct parser *p, struct ir_inst *inst)
{
    const struct ir_field_syntax *fields = ir_field_syntax[ir_attributes_of(inst)];
    for (uint32_t i = 0; i < IR_ATTRIBUTE_WORDS && fields[i].name; i++) {
        if (ir_scan_take(p->s, fields[i].name))
            inst->words[i] = parse_field(p, &fields[i]);
    }
    for (uint32_t i = 0; ir_flag_words[i]; i++)
        inst->flags |= ir_scan_take(p->s, ir_flag_words[i]) << i;
    inst->divergent = ir_scan_take(p->s, "divergent");
}

static void add_break(struct parser *p, struct ir_inst *inst)
{
    struct ir_inst *loop = inst->construct = ir_enclosing_loop(inst->block);
    if (!loop)
        ir_scan_fail(p->s, "a break must be in a loop");
    inst->break_index = parse_setting(p, "index", UINT16_MAX, loop->loop.breaks.count);
    while (loop->loop.breaks.count <= inst->break_index)
        array_push(p->arena, &loop->loop.breaks, NULL);
    loop->loop.breaks.items[inst->break_index] = inst;
}

/* All zero for an instruction that has none. */
struct result {
    uint32_t name, bit_size, components;
};

/* `%NAME =`, with a size and a number of components if they are not 32 and 1. */
static struct result parse_result(struct parser *p)
{
    if (!ir_scan_take(p->s, "%"))
        return (struct result){0};
    struct result result = {.name = (uint32_t)ir_scan_number(p->s, MAX_NAME), .components = 1};
    result.bit_size = parse_optional_size(p);
    if (*p->s->next == 'x') {
        p->s->next++;
        result.components = (uint32_t)ir_scan_number(p->s, IR_MAX_COMPONENTS);
    }
    ir_scan_expect(p->s, "=");
    if (*entry_for(p, &p->values, result.name) || !result.components)
        ir_scan_fail(p->s, "%%%u is defined twice, or is empty", result.name);
    return result;
}

/* The validator sees to it that this is an `if` or a loop. */
static struct ir_inst *construct_of(const struct ir_inst *phi)
{
    if (!phi->prev)
        return phi->block->parent;
    return phi->prev->op == IR_PHI ? phi->prev->construct : phi->prev;
}

static void parse_block(struct parser *p, struct ir_block *block);

static void parse_instruction(struct parser *p)
{
    struct result result = parse_result(p);
    enum ir_op op = parse_op(p);
    struct ir_function *callee = op == IR_CALL ? parse_function_name(p) : NULL;
    struct ir_inst *inst = parse_sources(p, op, result.bit_size);
    inst->components = result.components;
    if (result.bit_size)
        *entry_for(p, &p->values, result.name) = inst;

    if (op == IR_CALL)
        inst->callee = callee;
    else if (op == IR_BREAK)
        add_break(p, inst);
    else if (op == IR_PHI)
        inst->construct = construct_of(inst);
    else if (ir_is_deref(inst))
        parse_deref(p, inst);
    parse_attributes(p, inst);
    if (ir_child_count(inst))
        parse_block(p, ir_child(inst, 0));
    if (op == IR_IF && ir_scan_take(p->s, "else"))
        parse_block(p, inst->arms[1]);
}

static void parse_block(struct parser *p, struct ir_block *block)
{
    if (++p->depth > MAX_DEPTH)
        ir_scan_fail(p->s, "blocks are nested over %d deep", MAX_DEPTH);
    ir_scan_expect(p->s, "{");
    for (ir_scan_end_line(p->s); !ir_scan_take(p->s, "}"); ir_scan_end_line(p->s)) {
        p->b.block = block;
        if (!ir_scan_peek(p->s))
            ir_scan_expect(p->s, "}");
        parse_instruction(p);
    }
    p->depth--;
}

static void parse_header(struct parser *p)
{
    struct kernel *kernel = p->b.shader->kernel;
    ir_scan_expect(p->s, "shader");
    kernel->stage = ir_scan_choice(p->s, ir_stage_words);
    if (kernel->stage == STAGE_COMPUTE) {
        ir_scan_expect(p->s, "group");
        ir_scan_expect(p->s, "(");
        kernel->max_group_size = 1;
        for (uint32_t i = 0; i < 3; i++) {
            kernel->group_size[i] = parse_item(p, MAX_GROUP_SIZE, i < 2 ? "," : ")");
            kernel->max_group_size *= kernel->group_size[i];
        }
        if (!kernel->max_group_size || kernel->max_group_size > MAX_GROUP_SIZE)
            ir_scan_fail(p->s, "a group has 1 to %d invocations", MAX_GROUP_SIZE);
    }
    kernel->lds_bytes = parse_setting(p, "lds", MAX_BYTES, 0);
    kernel->scratch_bytes = parse_setting(p, "scratch", MAX_BYTES, 0);
    for (const struct ir_switch_syntax *s = ir_switch_syntax; s->name; s++)
        *(bool *)((char *)p->b.shader + s->offset) = ir_scan_take(p->s, s->name);
}

static void parse_constant_data(struct parser *p)
{
    while (isdigit((unsigned char)ir_scan_peek(p->s))) {
        if (p->b.shader->constant_data.count == IR_MAX_CONSTANT_DWORDS)
            ir_scan_fail(p->s, "there are at most %d constants", IR_MAX_CONSTANT_DWORDS);
        uint32_t word = parse_u32(p);
        array_push(p->arena, &p->b.shader->constant_data, word);
    }
}

/* A vertex input's location, and its place in the resource table. */
static void parse_attribute(struct parser *p)
{
    struct binding binding = {"", BINDING_VERTEX_INPUT, .count = 1};
    binding.binding = (uint32_t)ir_scan_number(p->s, IR_MAX_LOCATIONS - 1);
    binding.table_offset = parse_setting(p, "offset", UINT32_MAX, 0);
    array_push(p->arena, &p->b.shader->kernel->bindings, binding);
}

static void resolve_forward_uses(struct parser *p)
{
    array_foreach (use, &p->forward_uses) {
        struct ir_inst *value = *entry_for(p, &p->values, use->name);
        p->s->line = use->user->line;
        if (!value)
            ir_scan_fail(p->s, "%%%u is not defined", use->name);
        ir_set_src(use->user, use->index, value);
    }
}

static void parse_shader(struct parser *p)
{
    while (ir_scan_take(p->s, "\n"))
        p->s->line++;
    parse_header(p);
    for (ir_scan_end_line(p->s); ir_scan_take(p->s, "constants"); ir_scan_end_line(p->s))
        parse_constant_data(p);
    for (; ir_scan_take(p->s, "attribute"); ir_scan_end_line(p->s))
        parse_attribute(p);
    for (; ir_scan_take(p->s, "variable"); ir_scan_end_line(p->s))
        parse_variable(p);
    do {
        ir_scan_expect(p->s, "function");
        parse_block(p, &parse_function_name(p)->body);
        ir_scan_end_line(p->s);
    } while (ir_scan_peek(p->s));

    resolve_forward_uses(p);
    struct ir_flaw flaw = ir_find_flaw(p->b.shader);
    p->s->line = flaw.inst ? flaw.inst->line : 0;
    if (flaw.inst)
        ir_scan_fail(p->s, "%s", flaw.rule);
}

struct ir_shader *ir_parse(struct arena *arena, const char *path, const char *text,
                           struct error *error)
{
    struct ir_scanner scanner = {path, text, 1, error};
    struct parser parser = {
        &scanner, arena, {ir_shader_create(arena, arena_new(arena, struct kernel))}};
    if (setjmp(scanner.on_error))
        return NULL;
    parse_shader(&parser);
    return parser.b.shader;
}
