#include "tools/llvm/mir_text.h"

#include <ctype.h>
#include <string.h>

#include "util/array.h"
#include "util/random.h"
#include "util/text.h"

/* An instruction, from the start of its line. Implicit operands and memory operands are left off.
 */
struct line {
    const char *start, *opcode, *end;
};

static bool begins(const char *text, const char *start)
{
    return !strncasecmp(text, start, strlen(start));
}

static bool has_mnemonic(const char *opcode, const char *mnemonic)
{
    static const char *const kept[] = {"V_",      "S_",    "DS_",    "BUFFER_", "TBUFFER_",
                                       "GLOBAL_", "FLAT_", "IMAGE_", "EXP",     "G_"};
    static const char *const dropped[] = {"V_MOV_",    "S_MOV_",   "S_WAIT",  "S_NOP",
                                          "S_CBRANCH", "S_BRANCH", "S_SETPC", "S_ENDPGM"};

    if (mnemonic)
        return begins(opcode, mnemonic) && !isalnum((unsigned char)opcode[strlen(mnemonic)]);
    for (size_t i = 0; i < COUNT_OF(dropped); i++) {
        if (begins(opcode, dropped[i]))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (begins(opcode, kept[i]))
            return true;
    }
    return false;
}

/* The opcode is the first word in capitals. Moves `*rest` past the line. */
static bool next_line(const char **rest, const char *mnemonic, struct line *line)
{
    while (**rest) {
        const char *start = *rest, *end = strchrnul(start, '\n'), *opcode = start;
        *rest = end + (*end != 0);
        while (opcode < end && !(opcode[0] == ' ' && isupper((unsigned char)opcode[1])))
            opcode++;
        if (opcode == end || !has_mnemonic(opcode + 1, mnemonic))
            continue;
        opcode++;
        *line = (struct line){start, opcode, opcode};
        while (line->end < end && !begins(line->end, ", implicit") && !begins(line->end, " ::") &&
               !begins(line->end, ", debug-"))
            line->end++;
        return true;
    }
    return false;
}

/* The opcode, and then each operand. Returns its length, or 0 at the end. */
static size_t next_operand(const struct line *line, const char **at, size_t length)
{
    const bool is_opcode = *at == line->opcode && !length;

    for (*at += length; *at < line->end && strchr(", ", **at);)
        ++*at;
    for (length = 0; *at + length < line->end && (*at)[length] != (is_opcode ? ' ' : ',');)
        length++;
    return length;
}

static bool is_immediate(const char *operand)
{
    return isdigit((unsigned char)operand[*operand == '-']);
}

uint64_t mir_fingerprint(const char *mir, const char *mnemonic, bool with_registers)
{
    uint64_t sum = 0;

    for (struct line line; next_line(&mir, mnemonic, &line);) {
        struct random hash = {0};
        const char *at = line.opcode;
        for (size_t length = 0; (length = next_operand(&line, &at, length));) {
            const char *name = at + strcspn(at, "%$\n"); /* after flags such as "killed" */
            const char *from = at == line.opcode || is_immediate(at)  ? at
                               : with_registers && name < at + length ? name
                                                                      : at + length;
            for (; from < at + length; from++)
                hash.state = random_next(&hash) + *from;
            hash.state++;
        }
        sum += random_next(&hash);
    }
    return sum;
}

/* Up to the end of the new line's explicit operands. */
static bool append_with_old_immediates(struct text *text, const struct line *old,
                                       const struct line *new)
{
    const char *at[] = {old->opcode, new->opcode}, *copied = new->start;
    size_t lengths[] = {0, 0};

    for (;;) {
        lengths[0] = next_operand(old, &at[0], lengths[0]);
        lengths[1] = next_operand(new, &at[1], lengths[1]);
        if (!lengths[0] || !lengths[1])
            break;
        if (is_immediate(at[0]) && is_immediate(at[1])) {
            text_append_bytes(text, copied, at[1] - copied);
            text_append_bytes(text, at[0], lengths[0]);
            copied = at[1] + lengths[1];
        }
    }
    text_append_bytes(text, copied, new->end - copied);
    return !lengths[0] && !lengths[1];
}

/* The line that defines the same register, for a pass that changed the opcode. */
static bool find_definition(const char *mir, const struct line *new, struct line *old)
{
    const char *name = new->start + strcspn(new->start, "%\n");
    const size_t length = strcspn(name, ":. ") + 1;

    while (name < new->opcode && next_line(&mir, NULL, old)) {
        if (memmem(old->start, old->opcode - old->start, name, length))
            return true;
    }
    return false;
}

const char *mir_undo(struct arena *arena, const char *before, const char *after,
                     const char *mnemonic, bool whole)
{
    struct text text = {.arena = arena};
    const char *copied = after, *rest[] = {before, after};

    for (struct line old, new; next_line(&rest[1], mnemonic, &new); copied = new.end) {
        if (!find_definition(before, &new, &old) && !next_line(&rest[0], mnemonic, &old))
            return NULL;
        text_append_bytes(&text, copied, new.start - copied);
        if (whole)
            text_append_bytes(&text, old.start, old.end - old.start);
        else if (!append_with_old_immediates(&text, &old, &new))
            return NULL;
    }
    text_append(&text, copied);
    return strcmp(text_string(&text), after) ? text_string(&text) : NULL;
}
