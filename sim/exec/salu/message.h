#ifndef SIM_EXEC_SALU_MESSAGE_H
#define SIM_EXEC_SALU_MESSAGE_H

#include "sim/core/wave.h"

const struct op *run_sendmsg(struct wave *wave, const struct op *op);

#endif
