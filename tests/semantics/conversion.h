/* The data and number formats of buffers (Vega manual 8.1.4, CLRX, and Vulkan's formulas). */
#ifndef TESTS_SEMANTICS_CONVERSION_H
#define TESTS_SEMANTICS_CONVERSION_H

#include "tests/semantics/trial.h"

enum { DATA_FORMATS = 15, NUMBER_FORMATS = 8 };
enum { UNORM, SNORM, USCALED, SSCALED, UINT, SINT, FLOAT = 7 };
enum { SELECT_0, SELECT_1, SELECT_R = 4 };

/* Sets the format, its size, and the identity selection. False if it does not exist, or if the
 * manuals do not settle what the trial's instruction does with it. */
bool conversion_set(struct trial *trial, uint32_t dfmt, uint32_t nfmt);

uint32_t conversion_channels(const struct conversion *conversion);

/* Keeps to values whose conversion is settled. */
void conversion_choose_operands(struct trial *trial, const struct step *step);

void conversion_apply(const struct trial *trial, const struct step *step);

#endif
