/* What the rows of the register and packet tables are written with. */
#ifndef ISA_PM4_TABLE_H
#define ISA_PM4_TABLE_H

#include "isa/target.h"

/* Sets of levels. */
#define ONLY(level) (1 << GFX##level)
#define UNTIL(level) (2 * ONLY(level) - 1)
#define ALL UNTIL(9)
#define FROM(level) (ALL & -ONLY(level))

#define BY_LEVEL(...) {__VA_ARGS__}
#define AT(address) {address, address, address, address}

#endif
