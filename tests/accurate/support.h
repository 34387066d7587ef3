/* What the accurate engine's suites share. */
#ifndef TESTS_ACCURATE_SUPPORT_H
#define TESTS_ACCURATE_SUPPORT_H

#include "sim/check/check.h"
#include "sim/engine/accurate/accurate.h"
#include "tests/sim/rig.h"

struct memory_type {
    uint8_t mtype;
    bool nv;
};

/* Allocates a buffer, and puts its address at `sgpr` and its V# at `sgpr` + 4. */
uint32_t *bind_buffer(struct rig *rig, uint32_t sgpr, uint32_t bytes, struct memory_type type);

/* As rig_try and rig_run, for several workgroups with zeroed LDS. Each wave has its group's index
 * in s99 and its own in s100; only v0 and v1 go in, and come back from the very first. */
bool try_groups(struct rig *rig, uint32_t groups, const char *source);
void run_groups(struct rig *rig, uint32_t groups, const char *format, ...) PRINTF_LIKE(3);

/* Asks for few enough registers that every wave slot can be used. */
void use_few_registers(struct rig *rig);

/* The first finding of that kind, or NULL. */
const struct finding *finding_of(const struct rig *rig, enum finding_kind kind);

/* The text, that many times over. */
const char *repeated(const char *text, uint32_t count);

#endif
