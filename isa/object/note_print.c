/* A kernel's part of the note as YAML. What is zero or empty is left out. */
#include <inttypes.h>

#include "isa/object/note.h"
#include "isa/object/note_members.h"
#include "util/bits.h"

static bool is_zero(const struct member *member, const char *value)
{
    for (size_t i = 0; i < member->size * MAX(member->repeat, 1); i++)
        if (value[i])
            return false;
    return true;
}

static void print_string(const char *string, struct text *text)
{
    text_append(text, "\"");
    for (; string && *string; string++) {
        bool is_plain = (uint8_t)*string >= ' ' && !strchr("\"\\\x7f", *string);
        text_printf(text, is_plain ? "%c" : "\\x%02x", *string);
    }
    text_append(text, "\"");
}

static void print_value(const struct member *member, const char *value, struct text *text);

static void print_member(const struct member *member, const char *value, struct text *text)
{
    text_printf(text, "%s:%s", member->key, member->kind == LIST ? "" : " ");
    for (uint32_t i = 0; i < MAX(member->repeat, 1); i++) {
        text_append(text, !member->repeat ? "" : i ? ", " : "[");
        print_value(member, value + i * member->size, text);
    }
    text_append(text, member->repeat ? "]" : "");
}

static void print_record(const struct member *members, const char *record, struct text *text)
{
    const char *separator = "";
    text_append(text, "{");
    for (const struct member *member = members; member->key; member++) {
        if (is_zero(member, record + member->offset))
            continue;
        text_append(text, separator);
        print_member(member, record + member->offset, text);
        separator = ", ";
    }
    text_append(text, "}");
}

static void print_value(const struct member *member, const char *value, struct text *text)
{
    if (member->kind == RECORD) {
        print_record(member->parts, value, text);
        return;
    }
    union member_value copy = member_value(member, value);
    if (member->kind == NUMBER)
        text_printf(text, copy.number > UINT16_MAX ? "0x%" PRIx64 : "%" PRIu64, copy.number);
    else if (member->kind == STRING)
        print_string(copy.string, text);
    for (uint32_t i = 0; member->kind == LIST && i < copy.list.count; i++) {
        text_append(text, "\n  - ");
        print_value(member->parts, copy.list.items + i * member->parts->size, text);
    }
}

void note_print_kernel(const struct kernel *kernel, struct text *text)
{
    struct kernel placeless = *kernel;
    placeless.name = NULL;
    placeless.refusal = kernel_refusal(kernel);
    placeless.entry = placeless.code_size = 0;
    text_printf(text, "version: %d\n", NOTE_VERSION);
    for (const struct member *member = note_kernel_members; member->key; member++) {
        const char *value = (const char *)&placeless + member->offset;
        if (is_zero(member, value))
            continue;
        print_member(member, value, text);
        text_append(text, "\n");
    }
}
