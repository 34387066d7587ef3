/* The rules that an instruction must keep, besides fitting its layout. */
#ifndef ISA_CODEC_RULES_H
#define ISA_CODEC_RULES_H

#include "isa/codec/signature.h"

bool inst_check_rules(const struct target *target, const struct inst *inst,
                      const struct signature *signature, struct error *error);

#endif
