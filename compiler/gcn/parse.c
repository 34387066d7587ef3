/* Machine IR from text: see syntax.h. */
#include <stdlib.h>

#include "compiler/gcn/mir.h"
#include "compiler/gcn/syntax.h"
#include "isa/codec.h"
#include "isa/descriptor.h"

enum { MAX_BLOCKS = 1 << 16, MAX_REGISTER = 1 << 20 };

struct parser {
    struct mir *mir;
    struct error *error;
    char *rest; /* of the line */
    bool has_header;
    ARRAY(struct mir_block *) labels; /* by number, from their first mention */
    ARRAY(uint32_t) constants;
    struct mir_builder b;
};

static const char *next_word(struct parser *p)
{
    const char *word = strtok_r(NULL, " \t\r", &p->rest);
    return word ? word : "";
}

static bool complain(const struct parser *p, const char *wanted, const char *word)
{
    return fail(p->error, STATUS_BAD_INPUT, "expected %s, not '%s'", wanted, word);
}

static bool to_number(const char *digits, uint32_t highest, uint32_t *number)
{
    char *end = NULL;
    unsigned long value = strtoul(digits, &end, 0);
    *number = (uint32_t)value;
    return end != digits && !*end && value <= highest;
}

static bool parse_number(struct parser *p, uint32_t highest, uint32_t *number)
{
    const char *word = next_word(p);
    return to_number(word, highest, number) || complain(p, "a number in range", word);
}

static bool parse_bit(const struct parser *p, const char *const *names, const char *word,
                      uint32_t *bits)
{
    for (uint32_t i = 0; names[i]; i++) {
        if (!strcmp(names[i], word)) {
            *bits |= 1U << i;
            return true;
        }
    }
    return fail(p->error, STATUS_BAD_INPUT, "'%s' means nothing here", word);
}

static bool is_label(const char *text)
{
    return !strncmp(text, "block", strlen("block"));
}

static struct mir_block *block_named(struct parser *p, const char *word)
{
    uint32_t number = 0;
    if (!is_label(word) || !to_number(word + strlen("block"), MAX_BLOCKS, &number)) {
        complain(p, "a block", word);
        return NULL;
    }
    while (p->labels.count <= number)
        array_push(p->mir->arena, &p->labels, mir_new_block(p->mir));
    return p->labels.items[number];
}

/* Grows the register file to hold the operand, and joins the tuples that it touches. */
static bool declare(const struct parser *p, struct operand operand)
{
    if (!operand_is_virtual(operand))
        return true;
    if (operand.value > MAX_REGISTER)
        return fail(p->error, STATUS_BAD_INPUT, "register numbers end at %u", MAX_REGISTER);
    enum bank bank = bank_of(operand);
    while (p->mir->registers[bank].count < operand.value + operand.dwords)
        mir_new_register(p->mir, bank, 1);
    struct mir_register *registers = p->mir->registers[bank].items;
    const struct mir_register *last = &registers[operand.value + operand.dwords - 1];
    uint32_t first = registers[operand.value].first, end = last->first + last->dwords;
    if (end - first > MIR_MAX_TUPLE)
        return fail(p->error, STATUS_BAD_INPUT, "a tuple has at most %u registers", MIR_MAX_TUPLE);
    for (uint32_t reg = first; reg < end; reg++)
        registers[reg] = (struct mir_register){.first = first, .dwords = (uint8_t)(end - first)};
    return true;
}

static bool parse_counts(struct parser *p, uint32_t counts[BANK_COUNT])
{
    return parse_number(p, SGPR_VCC / 2, &counts[BANK_SGPR]) &&
           parse_number(p, VGPR_HARDWARE_COUNT - 1, &counts[BANK_VGPR]);
}

static bool parse_header_field(struct parser *p, const char *word, uint32_t fixed[BANK_COUNT])
{
    struct mir *mir = p->mir;
    if (!strcmp(word, "mode"))
        return parse_number(p, UINT32_MAX, &mir->mode);
    if (!strcmp(word, "inputs"))
        return parse_counts(p, mir->fixed);
    if (!strcmp(word, "fixed"))
        return parse_counts(p, fixed);
    if (!strcmp(word, "scratch"))
        return parse_number(p, INT32_MAX / WAVE_LANES, &mir->scratch_bytes);
    if (!strcmp(word, "no_scratch")) {
        mir->scratch_descriptor = NO_OPERAND;
        return true;
    }
    if (!strcmp(word, "live")) {
        mir->live_mask = sgpr_operand(0, 2);
        return parse_number(p, SGPR_VCC, &mir->live_mask.value);
    }
    if (!strcmp(word, "no_signed_zeros"))
        return mir->no_signed_zeros = true;
    return parse_bit(p, mir_property_names, word, &mir->properties);
}

static bool parse_header(struct parser *p)
{
    struct mir *mir = p->mir;
    uint32_t fixed[BANK_COUNT] = {0};
    const char *word = next_word(p);
    if (strcmp(word, "machine") != 0)
        return complain(p, "'machine'", word);
    mir->scratch_descriptor = sgpr_operand(0, BUFFER_DESCRIPTOR_DWORDS);
    while (*(word = next_word(p)))
        if (!parse_header_field(p, word, fixed))
            return false;
    if (mir->scratch_descriptor.kind ? mir->fixed[BANK_SGPR] < BUFFER_DESCRIPTOR_DWORDS
                                     : mir->scratch_bytes > 0)
        return fail(p->error, STATUS_BAD_INPUT, "the inputs must include the scratch descriptor");
    p->has_header = true;
    mir_end_inputs(mir);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++)
        while (mir->fixed[bank] < fixed[bank])
            mir_fix_register(mir, bank, 1, bank == BANK_VGPR);
    return true;
}

static bool parse_label(struct parser *p)
{
    struct mir_block *block = block_named(p, strtok_r(NULL, ":", &p->rest));
    if (!block)
        return false;
    if (p->labels.items[MIN(p->mir->blocks.count, p->labels.count - 1)] != block ||
        block == p->b.block)
        return fail(p->error, STATUS_BAD_INPUT, "blocks must be numbered in order");
    mir_append_block(p->mir, block);
    p->b.block = block;
    for (const char *word = next_word(p); *word; word = next_word(p)) {
        if (!strcmp(word, "all_lanes")) {
            block->all_lanes = true;
        } else if (!strcmp(word, "depth")) {
            if (!parse_number(p, MAX_BLOCKS, &block->loop_depth))
                return false;
        } else if (strcmp(word, "from") != 0) {
            struct mir_block *pred = block_named(p, word);
            if (!pred)
                return false;
            array_push(p->mir->arena, &block->preds[BANK_VGPR], pred);
        }
    }
    return true;
}

/* The assembler reads it, as a source of an instruction that takes anything of that size. */
static bool parse_operand(struct parser *p, bool pair, struct operand *operand)
{
    const char *text = strtok_r(NULL, ",", &p->rest);
    const char *carrier = pair ? "v_rcp_f64 v[0:1]" : "v_mov_b32 v0";
    struct inst hw;
    if (!isa_parse(p->mir->target, arena_printf(p->mir->arena, "%s, %s", carrier, text ? text : ""),
                   &hw, p->error))
        return false;
    *operand = hw.src[0];
    return declare(p, *operand);
}

static bool parse_phi(struct parser *p)
{
    struct mir_phi phi = {0};
    bool pair = memchr(p->rest, ':', strcspn(p->rest, ","));
    if (!parse_operand(p, pair, &phi.dst))
        return false;
    if (!operand_is_virtual(phi.dst))
        return fail(p->error, STATUS_BAD_INPUT, "a phi's result must be a virtual register");
    for (const char *word = next_word(p); *word; word = next_word(p)) {
        struct mir_phi_source source = {block_named(p, word)};
        if (!source.from || !parse_operand(p, pair, &source.value))
            return false;
        array_push(p->mir->arena, &phi.sources, source);
    }
    array_push(p->mir->arena, &p->b.block->phis, phi);
    return true;
}

static bool parse_operation(struct parser *p, char *text, struct mir_inst *inst)
{
    char *tied = strstr(text, " tied ");
    if (tied)
        *tied = '\0';
    if (!isa_parse(p->mir->target, text, &inst->hw, p->error))
        return false;
    if (!tied)
        return true;
    struct operand *source = mir_tied_source(inst);
    p->rest = tied + strlen(" tied ");
    return source ? parse_operand(p, source->dwords == 2, source) : complain(p, "the end", "tied");
}

static bool parse_instruction(struct parser *p)
{
    char *text = strsep(&p->rest, "!");
    char *flags = p->rest ? p->rest : text + strlen(text), *label = strstr(text, " block");
    struct mir_inst *inst = mir_emit(&p->b, (struct inst){0});
    if (label) {
        p->rest = label + 1;
        inst->target = block_named(p, next_word(p));
        if (!inst->target)
            return false;
        memcpy(label, " 0", sizeof " 0");
    }
    if (!parse_operation(p, text, inst))
        return false;
    p->rest = flags;
    for (const char *word = next_word(p); *word; word = next_word(p))
        if (!parse_bit(p, mir_flag_names, word, &inst->flags))
            return false;
    if (inst->hw.form == FORM_VOP3 && !(p->mir->properties & MIR_OPERANDS_LEGAL))
        inst->hw.form = FORM_NATIVE; /* for legalize-operands to choose */
    mir_foreach_src (src, inst)
        if (!declare(p, *src))
            return false;
    return declare(p, inst->hw.dst) && declare(p, inst->hw.sdst);
}

static bool parse_constants(struct parser *p)
{
    next_word(p);
    for (const char *word = next_word(p); *word; word = next_word(p)) {
        uint32_t value;
        if (!to_number(word, UINT32_MAX, &value))
            return complain(p, "a dword", word);
        array_push(p->mir->arena, &p->constants, value);
    }
    p->mir->constant_data =
        (struct bytes){(const uint8_t *)p->constants.items, sizeof(uint32_t) * p->constants.count};
    return true;
}

static bool parse_line(struct parser *p, char *line)
{
    line[strcspn(line, ";")] = '\0';
    p->rest = line + strspn(line, " \t\r");
    if (!*p->rest)
        return true;
    if (!p->has_header)
        return parse_header(p);
    if (is_label(p->rest))
        return parse_label(p);
    if (!strncmp(p->rest, "constants ", strlen("constants ")))
        return parse_constants(p);
    if (!p->b.block)
        return complain(p, "a label", next_word(p));
    if (strncmp(p->rest, "phi ", strlen("phi ")) != 0)
        return parse_instruction(p);
    next_word(p);
    return parse_phi(p);
}

bool mir_parse(struct mir *mir, const char *path, const char *source, struct error *error)
{
    struct parser p = {.mir = mir, .error = error, .b.mir = mir};
    char *lines = arena_strdup(mir->arena, source);
    while (lines) {
        p.b.line++;
        if (!parse_line(&p, strsep(&lines, "\n")))
            return fail_in(error, "%s:%u", path, p.b.line);
    }
    if (p.labels.count != mir->blocks.count || !mir->blocks.count)
        return fail(error, STATUS_BAD_INPUT, "%s: block%u is missing", path, mir->blocks.count);
    mir_link_blocks(mir);
    return true;
}
