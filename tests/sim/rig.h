/* Runs assembly on one workgroup. The rig's registers and LDS go in before each run, and come back
 * from the first wave after it. JIT_TEST_EVERY=N has every Nth run of the fast engine translated.
 */
#ifndef TESTS_SIM_RIG_H
#define TESTS_SIM_RIG_H

#include "sim/core/code_cache.h"
#include "sim/core/workload.h"
#include "tests/support/test.h"

struct submitter;

enum rig_engine { RIG_FAST, RIG_ACCURATE };

struct rig {
    struct gpu *gpu;
    struct submitter *submitter;
    struct error error;
    /* At first: compute, 256 VGPRs, graphics' MODE, 4 KiB of LDS, CODE_DUMPED. Runs fill in the
     * entry. */
    struct shader_state shader;
    uint32_t waves;     /* 1 at first; every wave but the first has its index in s100 */
    uint32_t row_lanes; /* as in struct grid_shape */
    bool keeps_caches;  /* at first they are flushed after each run */
    uint32_t defined_sgprs, defined_vgprs; /* all at first; with fewer, LDS is undefined too */

    uint32_t sgpr[SGPR_HARDWARE_COUNT]; /* at first EXEC is full, M0 is -1 and the rest are 0 */
    uint32_t vgpr[VGPR_HARDWARE_COUNT][WAVE_LANES];
    bool scc;
    uint32_t mode;
    uint8_t lds[MAX_LDS_BYTES];
};

struct rig *rig_create(const char *chip, enum rig_engine engine);
struct rig *rig_create_with(const char *chip, struct gpu_options options);
void rig_destroy(struct rig *rig);

/* Instructions are separated by newlines or semicolons; s_endpgm is added. rig_try returns false
 * on a fault, with rig->error set; rig_run fails the test. */
bool rig_try(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);
void rig_run(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);

/* Assembles and loads code for the caller to launch, and returns its address. */
uint64_t rig_load(struct rig *rig, const char *source);

/* Allocates zeroed GPU memory, and returns the host's view of it. */
void *rig_memory(struct rig *rig, uint64_t size, uint64_t *address);

void rig_set_sgpr64(struct rig *rig, uint32_t sgpr, uint64_t value);

/* Lane n gets first + n * step. */
void rig_ramp(struct rig *rig, uint32_t vgpr, uint32_t first, uint32_t step);

#endif
