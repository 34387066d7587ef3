/* The members of struct program that the note holds, as data.
 *
 * A reader skips keys that it does not know and takes missing ones as zero, so a new member needs
 * only a new row. The version rises only if an old reader would misread a new file. */
#ifndef ISA_OBJECT_NOTE_MEMBERS_H
#define ISA_OBJECT_NOTE_MEMBERS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { NOTE_VERSION = 1 };

enum member_kind { NUMBER, STRING, RECORD, LIST };

struct member {
    const char *key; /* NULL ends a record */
    size_t offset, size;
    enum member_kind kind;
    uint32_t largest;           /* of an enum or bool; 0 if any number will do */
    uint32_t repeat;            /* the length of a fixed array, whose elements have `size` */
    const struct member *parts; /* a RECORD's members, or the one that is a LIST's element */
};

/* What every ARRAY() looks like. */
struct list {
    char *items;
    uint32_t count, capacity;
};

union member_value {
    uint64_t number;
    const char *string;
    struct list list;
};

/* What a member other than a RECORD holds at this place. */
static inline union member_value member_value(const struct member *member, const char *place)
{
    union member_value value = {0};
    memcpy(&value, place, member->size);
    return value;
}

extern const struct member note_program_members[], note_kernel_members[];

#endif
