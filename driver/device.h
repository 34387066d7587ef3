/* A GPU with programs loaded, and the register state with which a driver starts their kernels. */
#ifndef DRIVER_DEVICE_H
#define DRIVER_DEVICE_H

#include "driver/settings.h"
#include "driver/submit.h"
#include "sim/core/code_cache.h"

/* Where the code at an address came from: a program with only its source_path and lines. */
struct device_source {
    uint64_t base;
    struct program program;
};

struct device {
    struct gpu *gpu;
    struct settings settings;
    struct submitter *submitter;
    uint64_t scratch_address, scratch_size; /* of the ring, which only grows */
    ARRAY(struct device_source) sources;    /* kept only for a profile, and beyond unloading */
    struct arena arena;
};

/* What a kernel's user SGPRs may ask for (enum user_data_kind). Leave the rest zero. */
struct user_values {
    uint64_t resource_table, push_constants; /* addresses, also read for inline copies */
    uint64_t dispatch_packet, queue, kernargs, dispatch_id;
    uint32_t group_count[3];
    uint32_t base_vertex, base_instance;
};

struct device *device_create(const struct settings *settings, struct error *error);
void device_destroy(struct device *device);

/* Copies the program's image into GPU memory and relocates it. Returns its address, or 0. It lasts
 * until it is unloaded or the device is destroyed. The byte at `entry` gets the alignment that the
 * chip needs of an entry point. */
uint64_t device_load(struct device *device, const struct program *program, uint64_t entry,
                     struct error *error);
void device_unload(struct device *device, uint64_t code);

/* Decodes the program's next instruction at or after `*offset`, and moves that past it. Returns
 * false when its sections have no more. */
bool device_next_inst(const struct device *device, const struct program *program, uint64_t *offset,
                      struct inst *inst);

/* Where the kernel runs: as the settings say, or else as it was built. */
enum environment device_environment(const struct device *device, const struct kernel *kernel);

/* The MTYPE for descriptors and for SH_MEM_CONFIG: 0 in graphics, a volatile type under HSA. */
uint32_t device_mtype(const struct device *device, enum environment environment);

/* The private memory that each lane of the kernel is given. */
uint32_t device_scratch_bytes(const struct kernel *kernel);

/* Makes sure of the kernel's scratch memory, which may move it. device_bind does this too, so only
 * a launch with several stages needs it: for each of them, before it binds the first. */
bool device_reserve_scratch(struct device *device, const struct kernel *kernel,
                            struct error *error);

/* Sets up a stage. The entry point is kernel->entry bytes after the address `code`. */
bool device_bind(struct device *device, uint64_t code, const struct kernel *kernel,
                 const struct user_values *values, struct shader_state *state, struct error *error);

#endif
