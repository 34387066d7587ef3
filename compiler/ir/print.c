/* Prints the IR. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "compiler/ir/evaluate.h"
#include "compiler/ir/syntax.h"
#include "compiler/ir/text.h"
#include "util/dwords.h"

enum { INDENT = 4, MAX_INDENT = 128 };

static void print_type(const struct ir_type *type, struct text *text)
{
    text_printf(text, "%s(", ir_type_words[type->kind]);
    if (type->kind == IR_TYPE_SCALAR) {
        text_printf(text, "%u", type->bit_size);
    } else if (type->kind == IR_TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->length; i++) {
            text_printf(text, "%s%u ", i ? ", " : "", type->members[i].offset);
            print_type(type->members[i].type, text);
        }
    } else {
        text_printf(text, "%u, %u, ", type->length, type->stride);
        print_type(type->element, text);
    }
    text_append(text, ")");
}

/* A name is only a comment on the number, so it is cut where it stops being a word. */
static void print_name(uint32_t index, const char *name, struct text *text)
{
    int length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    text_printf(text, "@%u", index);
    if (length && !isdigit((unsigned char)*name))
        text_printf(text, ".%.*s", length, name);
}

static void print_function_name(const struct ir_shader *shader, const struct ir_function *function,
                                struct text *text)
{
    uint32_t index = 0;
    while (shader->functions.items[index] != function)
        index++;
    print_name(index, function->name, text);
}

/* With the fewest decimals that give the same bits back. Returns false if few will not do. */
static bool print_decimal(const struct ir_inst *constant, struct text *text)
{
    enum { MAX_DECIMALS = 9, MAX_WHOLE = 1000000 };
    double value = ir_float_value(constant->bit_size, constant->bits);
    uint64_t scale = 10;
    for (int decimals = 1; decimals <= MAX_DECIMALS && fabs(value) < MAX_WHOLE;
         decimals++, scale *= 10) {
        uint64_t digits = (uint64_t)llround(fabs(value) * (double)scale);
        double printed = copysign((double)digits / (double)scale, value);
        if (ir_float_bits(constant->bit_size, printed) == constant->bits) {
            text_printf(text, "%s%" PRIu64 ".%0*" PRIu64, signbit(value) ? "-" : "", digits / scale,
                        decimals, digits % scale);
            return true;
        }
    }
    return false;
}

static void print_constant(const struct ir_inst *constant, bool is_float, struct text *text)
{
    int64_t value = sign_extend(constant->bits, constant->bit_size);
    if (is_float && print_decimal(constant, text))
        return;
    if (value > -UINT16_MAX && value <= UINT16_MAX && !is_float)
        text_printf(text, "%" PRId64, value);
    else
        text_printf(text, "0x%" PRIx64, constant->bits);
}

static void print_size(const struct ir_inst *value, struct text *text)
{
    if (value->bit_size != 32 || value->components > 1)
        text_printf(text, ":%u", value->bit_size);
    if (value->components > 1)
        text_printf(text, "x%u", value->components);
}

static void print_source(const struct ir_inst *inst, uint32_t index, struct text *text)
{
    const struct ir_inst *src = ir_src(inst, index);
    if (!src) {
        text_append(text, "missing");
    } else if (ir_is_const(src) && src->bit_size == 1) {
        text_append(text, src->bits ? "true" : "false");
    } else if (ir_is_const(src)) {
        bool is_count = index == 1 && ir_takes_count(inst->op);
        print_constant(src, ir_has(inst, IR_READS_FLOAT) && !is_count && src->bit_size > 8, text);
        print_size(src, text);
    } else if (src->op == IR_UNDEF) {
        text_append(text, "undef");
        print_size(src, text);
    } else {
        text_printf(text, "%%%u", src->id);
    }
}

static void print_field(const struct ir_field_syntax *field, uint32_t value, struct text *text)
{
    text_printf(text, " %s=", field->name);
    if (field->kind == IR_FIELD_NUMBER) {
        text_printf(text, "%u", value);
    } else if (field->kind == IR_FIELD_SET) {
        foreach_bit (bit, value)
            text_printf(text, "%s%s", bit == lowest_bit(value) ? "" : "|", field->words[bit]);
    } else {
        text_append(text, field->kind == IR_FIELD_OP ? ir_ops[value].name : field->words[value]);
    }
}

/* Zero is worth naming when it is the first attribute's choice. */
static void print_attributes(const struct ir_inst *inst, struct text *text)
{
    const struct ir_field_syntax *fields = ir_field_syntax[ir_attributes_of(inst)];
    for (uint32_t i = 0; i < IR_ATTRIBUTE_WORDS && fields[i].name; i++) {
        if (inst->words[i] ||
            (i == 0 && fields[i].kind != IR_FIELD_SET && !ir_has(inst, IR_IS_HIGH)))
            print_field(&fields[i], inst->words[i], text);
    }
    foreach_bit (bit, inst->flags)
        text_printf(text, " %s", ir_flag_words[bit]);
}

static void print_deref(const struct ir_inst *inst, struct text *text)
{
    const struct ir_deref *deref = &inst->deref;
    if (inst->op == IR_DEREF_VAR) {
        text_append(text, " ");
        print_name(deref->variable->index, deref->variable->name, text);
    } else if (inst->op == IR_DEREF_CAST) {
        text_printf(text, " %s ", ir_mode_words[deref->mode]);
        print_type(deref->type, text);
    } else if (inst->op != IR_DEREF_ELEMENT) {
        text_printf(text, " index=%u", deref->index);
    }
}

void ir_print_inst(const struct ir_shader *shader, const struct ir_inst *inst, struct text *text)
{
    if (inst->bit_size) {
        text_printf(text, "%%%u", inst->id);
        if (!ir_is_deref(inst))
            print_size(inst, text);
        text_append(text, " = ");
    }
    text_append(text, ir_ops[inst->op].name);
    if (inst->op == IR_CALL) {
        text_append(text, " ");
        print_function_name(shader, inst->callee, text);
    }
    for (uint32_t i = 0; i < inst->src_count; i++) {
        text_append(text, i ? ", " : " ");
        print_source(inst, i, text);
    }
    if (ir_is_deref(inst))
        print_deref(inst, text);
    if (inst->op == IR_BREAK)
        text_printf(text, " index=%u", inst->break_index);
    print_attributes(inst, text);
    if (shader->lowered && inst->divergent)
        text_append(text, " divergent");
}

static void print_block(const struct ir_shader *shader, const struct ir_block *block, int indent,
                        struct text *text)
{
    int inner = MIN(indent + INDENT, MAX_INDENT);
    text_append(text, " {\n");
    ir_foreach_inst (inst, block) {
        text_printf(text, "%*s", inner, "");
        ir_print_inst(shader, inst, text);
        if (ir_child_count(inst))
            print_block(shader, ir_child(inst, 0), inner, text);
        if (inst->op == IR_IF && inst->arms[1]->first) {
            text_append(text, " else");
            print_block(shader, inst->arms[1], inner, text);
        }
        text_append(text, "\n");
    }
    text_printf(text, "%*s}", indent, "");
}

static void print_variable(const struct ir_variable *variable, struct text *text)
{
    text_append(text, "variable ");
    print_name(variable->index, variable->name, text);
    text_printf(text, " %s ", ir_mode_words[variable->mode]);
    print_type(variable->type, text);
    if (variable->offset)
        text_printf(text, " offset=%u", variable->offset);
    if (variable->starts_as_zero && variable->mode == IR_MODE_PRIVATE)
        text_append(text, " zero");
    for (uint32_t i = 0; variable->io && i < variable->type->scalars; i++) {
        const struct ir_io *io = &variable->io[i];
        text_printf(text, " slot(%u, %u, %s, %s, %u)", io->slot.index, io->slot.channel,
                    ir_interpolation_words[io->interpolation], ir_number_words[io->number],
                    io->bit_size);
    }
    text_append(text, "\n");
}

static void print_used_variables(const struct ir_shader *shader, struct text *text)
{
    bool *is_used = arena_array(text->arena, bool, shader->variables.count + 1);
    array_foreach (function, &shader->functions) {
        ir_foreach_node (inst, &(*function)->body) {
            if (inst->op == IR_DEREF_VAR)
                is_used[inst->deref.variable->index] = true;
        }
    }
    array_foreach (variable, &shader->variables) {
        if (is_used[(*variable)->index] || (*variable)->mode == IR_MODE_OUTPUT)
            print_variable(*variable, text);
    }
}

void ir_print(const struct ir_shader *shader, struct text *text)
{
    const struct kernel *kernel = shader->kernel;
    text_printf(text, "shader %s", ir_stage_words[kernel->stage]);
    if (kernel->stage == STAGE_COMPUTE)
        text_printf(text, " group(%u, %u, %u)", kernel->group_size[0], kernel->group_size[1],
                    kernel->group_size[2]);
    if (kernel->lds_bytes)
        text_printf(text, " lds=%u", kernel->lds_bytes);
    if (kernel->scratch_bytes)
        text_printf(text, " scratch=%u", kernel->scratch_bytes);
    for (const struct ir_switch_syntax *s = ir_switch_syntax; s->name; s++) {
        if (*(const bool *)((const char *)shader + s->offset))
            text_printf(text, " %s", s->name);
    }
    text_append(text, "\n");
    text_print_dwords(text, "constants ", " ", ir_constant_data(shader));
    array_foreach (binding, &kernel->bindings)
        if (binding->kind == BINDING_VERTEX_INPUT)
            text_printf(text, "attribute %u offset=%u\n", binding->binding, binding->table_offset);
    print_used_variables(shader, text);
    array_foreach (function, &shader->functions) {
        text_append(text, "function ");
        print_function_name(shader, *function, text);
        print_block(shader, &(*function)->body, 0, text);
        text_append(text, "\n");
    }
}
