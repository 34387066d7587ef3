/* One run of a memory instruction. A test works out from the manuals where each lane's bytes are;
 * the trial then does to its own copy of the machine what the mnemonic says, runs the instruction,
 * and compares registers, memory, LDS and GDS. */
#ifndef TESTS_SEMANTICS_TRIAL_H
#define TESTS_SEMANTICS_TRIAL_H

#include "tests/semantics/chips.h"
#include "tests/semantics/number.h"

enum { TRIAL_BYTES = 32768, TRIAL_LDS_BYTES = 8192, TRIAL_SGPRS = 32, TRIAL_VGPRS = 16 };
enum { ADDRESS_VGPR = 0, DATA_VGPR = 4, DATA2_VGPR = 8, RESULT_VGPR = 12 };

enum effect { LOADS, STORES, UPDATES };

/* The dwords of an operand, in the trial's copy. */
struct dwords {
    uint32_t *first; /* NULL if there is no such operand */
    uint32_t stride;
};

/* What one lane does at one address. */
struct step {
    uint8_t *places[64]; /* of each byte; NULL if it is out of range */
    struct dwords data, data2, result;
};

/* How the format instructions convert, in the descriptor's codes. */
struct conversion {
    uint32_t dfmt, nfmt, dst_sel[4];
    uint32_t components; /* of the instruction; 0 if it does not convert */
};

struct trial {
    struct chip *chip;
    enum opcode op;
    const char *name;
    uint32_t round;

    /* From the mnemonic. */
    enum effect effect;
    uint32_t bytes;
    bool is_signed, d16, high;
    struct conversion conversion;

    uint64_t exec;
    uint32_t slots[WAVE_LANES]; /* below 2 * WAVE_LANES; they differ unless the lanes only load */

    uint64_t address; /* of `memory`, which is also the start of the scratch ring */
    uint8_t memory[TRIAL_BYTES];
    uint32_t lds[TRIAL_LDS_BYTES / 4], gds[TRIAL_LDS_BYTES / 4];
    uint32_t sgpr[TRIAL_SGPRS], vgpr[TRIAL_VGPRS][WAVE_LANES];

    struct step steps[2 * WAVE_LANES];
    uint32_t step_count;
};

/* Adds steps and calls trial_check, unless the round does not apply. Returns whether to go on. */
typedef bool arrangement(struct trial *trial);

/* On every chip, in both engines. Registers and memory start each round full of random bits. */
void run_trials(const char *patterns, uint32_t rounds, arrangement *arrange);

uint32_t trial_pick(struct trial *trial, uint32_t count);
struct dwords trial_vgprs(struct trial *trial, uint32_t first, uint32_t lane);
void trial_set_vgpr64(struct trial *trial, uint32_t first, uint32_t lane, uint64_t value);

/* A step whose bytes follow each other from `place`, or are all out of range if that is NULL. */
struct step *trial_add(struct trial *trial, uint8_t *place);

/* A step's operands as MUBUF, FLAT and SMEM have them, where a comparand follows the data. */
void trial_set_operands(const struct trial *trial, struct step *step, struct dwords data,
                        struct dwords result);

/* How many registers hold the data in those formats, and such a range as text. */
uint32_t trial_data_dwords(const struct trial *trial);
const char *registers(char file, uint32_t first, uint32_t count);

bool trial_check(struct trial *trial, const char *format, ...) PRINTF_LIKE(2);

#endif
