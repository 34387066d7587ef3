/* Running code with no loader, from a state that gives its registers and memory.
 * docs/commands.md describes the state's JSON file. */
#ifndef DRIVER_RAW_STATE_H
#define DRIVER_RAW_STATE_H

#include <jansson.h>

#include "driver/job.h"
#include "driver/raw/registers.h"

struct mapped_range {
    uint64_t address, size;
    struct bytes contents; /* of its start; zeros follow */
    const char *name;
    const char *save_path; /* or NULL */
};

struct raw_state {
    uint32_t version; /* of the file */
    enum stage stage;
    uint64_t entry; /* in the image */
    uint32_t rsrc1, rsrc2;
    uint32_t lds_bytes;
    struct bytes lds; /* the start of its contents */
    ARRAY(struct mapped_range) memory;
    struct registers registers;
    uint32_t ps_input_ena;
    struct tile_config tiling;
};

/* What one wave left. */
struct raw_result {
    struct registers registers; /* those that it wrote are present */
    struct registers initial;
    struct bytes lds;
    uint64_t exported; /* a bit for each target */
    struct export_slot exports[EXPORT_TARGET_COUNT];
};

/* Graphics' MODE, or HSA's if the settings say so; all registers and LDS; no memory. `kernel` may
 * be NULL, or else gives the stage, the entry point and the RSRC registers. */
struct raw_state *state_create(struct arena *arena, const struct settings *settings,
                               const struct kernel *kernel);

/* Changes what the file gives. */
bool state_read(struct arena *arena, const char *path, const struct target *target,
                struct raw_state *state, struct error *error);

/* Adds the files that the state maps, and those that it saves. */
void state_list_files(struct arena *arena, const char *path, struct path_list *inputs,
                      struct path_list *outputs);

/* Those that are present, as in the file. */
json_t *registers_dump(struct arena *arena, const struct registers *registers, enum gfx_level gfx);

/* The registers that the state gave or the wave wrote, as a file that state_read takes. */
json_t *state_dump(struct arena *arena, const struct raw_state *state,
                   const struct raw_result *result, enum gfx_level gfx);

/* Runs one wave of the job's program or, if the run has a grid, a whole dispatch whose user SGPRs
 * come from the state; `result` is then left alone. The mapped ranges become the run's outputs. */
bool state_run(struct job_run *run, const struct raw_state *state, struct raw_result *result,
               struct error *error);

/* One wave of code that is loaded. Of the state it takes only the registers and the LDS. */
bool state_run_wave(struct job_run *run, const struct shader_state *shader,
                    const struct raw_state *state, struct raw_result *result, struct error *error);

bool state_job_execute(struct job_run *run, struct error *error);

#endif
