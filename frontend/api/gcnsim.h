/* gcnsim as a library: a simulated GCN GPU, with its compiler and assembler.
 *
 * A function that can fail takes a gcnsim_error, which may be NULL, and returns NULL or false after
 * filling it in. The library never prints or exits. One thread at a time may use a GPU and what was
 * made from it; different GPUs are independent. Destroy waves before their program, and programs
 * before their GPU. Each destroy function takes NULL too. */
#ifndef GCNSIM_H
#define GCNSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct gcnsim_gpu gcnsim_gpu;
typedef struct gcnsim_program gcnsim_program;
typedef struct gcnsim_wave gcnsim_wave;

/* The command line's exit statuses. */
typedef enum gcnsim_status {
    GCNSIM_BAD_INPUT = 2,
    GCNSIM_UNSUPPORTED = 3,
    GCNSIM_FAULT = 4,
} gcnsim_status;

typedef struct gcnsim_error {
    gcnsim_status status;
    char message[2048];
} gcnsim_error;

const char *gcnsim_version(void);

/* `options` are the command line's, such as "--gpu hawaii --fast -O0", or NULL for the defaults. */
gcnsim_gpu *gcnsim_gpu_create(const char *options, gcnsim_error *error);
void gcnsim_gpu_destroy(gcnsim_gpu *gpu);

/* Puts `size` zero bytes at an address of the GPU, for as long as it lasts, and returns the host's
 * view of them. Map before loading programs, which take addresses from 4 GiB up. */
void *gcnsim_gpu_map(gcnsim_gpu *gpu, uint64_t address, uint64_t size, gcnsim_error *error);

typedef enum gcnsim_counter {
    GCNSIM_INSTRUCTIONS,
    GCNSIM_WAVES,
    GCNSIM_FINDINGS,
    GCNSIM_CYCLES, /* with --fast, this and those below stay 0 */
    GCNSIM_L1_HITS,
    GCNSIM_L1_MISSES,
    GCNSIM_L2_HITS,
    GCNSIM_L2_MISSES,
} gcnsim_counter;

/* A total over every launch and draw so far. */
uint64_t gcnsim_gpu_count(const gcnsim_gpu *gpu, gcnsim_counter counter);

/* A mistake that the checkers saw. The strings last as long as the GPU. */
typedef struct gcnsim_finding {
    const char *kind, *message, *instruction;
    uint64_t pc, wave;
    int32_t lane; /* -1 if it concerns the whole wave */
} gcnsim_finding;

/* False if there are not that many. */
bool gcnsim_gpu_finding(const gcnsim_gpu *gpu, uint32_t index, gcnsim_finding *finding);

/* Loads an ELF or raw words, or compiles or assembles source, as `gcnsim run` would. */
gcnsim_program *gcnsim_program_load(gcnsim_gpu *gpu, const char *path, gcnsim_error *error);

/* The same from memory. The name is for messages, and its extension tells the kind of source. */
gcnsim_program *gcnsim_program_create(gcnsim_gpu *gpu, const char *name, const void *data,
                                      size_t size, gcnsim_error *error);
void gcnsim_program_destroy(gcnsim_program *program);

/* A listing in LLVM's syntax, which lasts as long as the program. NULL if memory ran out. */
const char *gcnsim_program_disassemble(gcnsim_program *program);

typedef enum gcnsim_argument_kind {
    GCNSIM_VALUE,  /* a kernel's scalar, vector or struct, or a shader's push constant */
    GCNSIM_BUFFER, /* copied to the GPU, and afterwards back */
    GCNSIM_LOCAL,  /* `size` bytes of LDS */
} gcnsim_argument_kind;

typedef struct gcnsim_argument {
    gcnsim_argument_kind kind;
    void *data;
    size_t size;
} gcnsim_argument;

/* Runs a kernel or compute shader over a grid of work-items. `kernel` and `group` may be NULL if
 * the program settles them. Arguments are in parameter order, or for a shader in binding order. */
bool gcnsim_launch(gcnsim_program *program, const char *kernel, const uint32_t grid[3],
                   const uint32_t group[3], const gcnsim_argument *arguments, uint32_t count,
                   gcnsim_error *error);

/* For the programs that are loaded from now on: the command that compiles .ll and .mir, or NULL for
 * the default, and the files that define their undefined symbols. As --llc and --link. */
bool gcnsim_gpu_set_tools(gcnsim_gpu *gpu, const char *llc, const char *const *linked_files,
                          uint32_t count, gcnsim_error *error);

/* What `gcnsim info --json` writes. It lasts as long as the program. NULL if memory ran out. */
const char *gcnsim_program_info(gcnsim_program *program);

/* Runs any entry point on arguments that are written as for --arg, such as "data:f32=1,2". `grid`
 * may be NULL for a function or a shader, and `group` always. Returns what `gcnsim run --print`
 * prints of the buffers and the result, which lasts until the program's next run. No file is
 * written. */
const char *gcnsim_run(gcnsim_program *program, const char *entry_point, const uint32_t grid[3],
                       const uint32_t group[3], uint32_t lds_bytes, const char *const *arguments,
                       uint32_t count, gcnsim_error *error);

/* Calls a function or a shader of LLVM IR in 1 to 64 lanes. A value may hold one for each lane.
 * `returned` gets each lane's result as it would be in memory, and must have just that size. */
bool gcnsim_call(gcnsim_program *program, const char *entry_point, uint32_t lanes,
                 const gcnsim_argument *arguments, uint32_t count, void *returned,
                 size_t returned_size, gcnsim_error *error);

/* Draws one frame of a fragment shader into width * height * 4 bytes, top row first. */
bool gcnsim_draw(gcnsim_program *program, uint32_t width, uint32_t height, float time,
                 uint8_t *rgba, gcnsim_error *error);

/* One wave to step by hand, from the first kernel's entry point or else the start of the code. It
 * has full EXEC, other registers and its LDS at zero, and the GPU's memory without caches. */
gcnsim_wave *gcnsim_wave_create(gcnsim_program *program, gcnsim_error *error);
void gcnsim_wave_destroy(gcnsim_wave *wave);

/* Runs one instruction, unless the wave has ended. False on a fault. */
bool gcnsim_wave_step(gcnsim_wave *wave, gcnsim_error *error);
bool gcnsim_wave_ended(const gcnsim_wave *wave);
uint64_t gcnsim_wave_pc(const gcnsim_wave *wave);

/* Registers are numbered as in the hardware's operand fields. */
enum {
    GCNSIM_S0 = 0,
    GCNSIM_VCC_LO = 106,
    GCNSIM_VCC_HI = 107,
    GCNSIM_M0 = 124,
    GCNSIM_EXEC_LO = 126,
    GCNSIM_EXEC_HI = 127,
    GCNSIM_SCC = 253,
    GCNSIM_V0 = 256,
    GCNSIM_MODE = 512,
};

/* A scalar register ignores the lane. Any other register or lane reads as 0 and cannot be set. */
uint32_t gcnsim_wave_get(const gcnsim_wave *wave, uint32_t reg, uint32_t lane);
bool gcnsim_wave_set(gcnsim_wave *wave, uint32_t reg, uint32_t lane, uint32_t value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
