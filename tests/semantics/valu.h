/* One vector ALU instruction in any of its forms: spells it, runs it, and compares every lane and
 * every register around it with the model. */
#ifndef TESTS_SEMANTICS_VALU_H
#define TESTS_SEMANTICS_VALU_H

#include "tests/semantics/chips.h"
#include "tests/semantics/model.h"

enum source_kind { IN_VGPR, IN_SGPR, AS_CONSTANT };

struct source {
    enum source_kind kind;
    uint64_t value;    /* unless in a VGPR */
    char spelling[24]; /* of a constant */
    bool neg, abs, sext;
    enum part part;
    bool op_sel, op_sel_hi, neg_hi;
};

struct dpp {
    char control[32];
    int32_t lanes[WAVE_LANES]; /* which lane each reads, or one of the two below */
    uint32_t row_mask, bank_mask;
    bool bound_ctrl;
};

enum { LANE_MISSING = -1, LANE_OPEN = -2 };

struct valu {
    struct chip *chip;
    enum opcode op;
    const struct opcode_info *info;
    const struct model *model;
    bool is_float;
    uint32_t source_count; /* without a lane mask */

    enum form form;
    uint32_t mode;
    struct source sources[3];
    bool in_place; /* the destination is the first source's register */
    bool clamp, dst_high;
    uint32_t omod;
    enum part dst_part;
    enum unused_bits dst_unused;
    struct dpp dpp;
};

/* The plainest form of the opcode. False if it has no model. */
bool valu_init(struct valu *valu, struct chip *chip, enum opcode op);

/* Whether the instruction is in one of the 64-bit VOP3 encodings. */
bool valu_is_long(const struct valu *valu);

enum operand_type valu_source_type(const struct valu *valu, uint32_t source);

/* Puts a value where the source will find it in this lane, among random bits. */
void valu_set_source(const struct valu *valu, uint32_t source, uint32_t lane, uint64_t value);

/* Sets every source of every lane. */
void valu_fill(const struct valu *valu, uint64_t (*value)(struct random *, enum operand_type));

bool valu_check(const struct valu *valu);

#endif
