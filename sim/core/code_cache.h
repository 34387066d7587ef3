/* The code cache: machine code is decoded when a wave first comes to its address, and checked
 * against memory once in each later launch, so the host may rewrite it without telling. */
#ifndef SIM_CORE_CODE_CACHE_H
#define SIM_CORE_CODE_CACHE_H

#include "sim/core/code.h"
#include "util/file.h"

/* In ops. Between launches the cache shrinks to the first, and no launch may need more than the
 * second. */
enum { CODE_CACHE_OPS = 1 << 18, LAUNCH_CODE_OPS = 1 << 21 };

struct code_cache *code_cache_create(struct gpu *gpu);
void code_cache_destroy(struct code_cache *cache);

/* For drivers. What they say holds until the memory is unmapped. */

/* Says that a program's image is loaded at `base`, so that reports count PCs from there, and a wave
 * faults as it runs off the end of a section. The PC of other code is its address. */
void code_describe_image(struct gpu *gpu, uint64_t base, const struct program *program);

/* Installs instructions that have no encoding yet, and returns their address, or 0. Instruction n
 * is 4n bytes on, and the data follows the last. */
uint64_t code_install_listing(struct gpu *gpu, const struct inst *insts, uint32_t count,
                              struct bytes data, uint32_t rules, struct error *error);

/* For launches. Ops last until the next launch begins or their memory is unmapped. */

/* Returns the code that starts at the shader's entry point, or NULL. */
const struct code *code_begin_launch(struct gpu *gpu, const struct shader_state *shader,
                                     struct error *error);

/* The op at any address, or NULL. Threads may call it at once. */
const struct op *code_fetch(struct gpu *gpu, uint64_t address, struct error *error);

/* Recent targets of this launch's jumps, by a hash of their addresses, which spare the lock. */
enum { JUMP_CACHE_SLOTS = 64 };
struct jump_cache {
    const struct op *_Atomic targets[JUMP_CACHE_SLOTS];
};

struct jump_cache *code_jump_cache(const struct gpu *gpu);

/* As program_place_at, for reports. */
const char *code_source_at(struct arena *arena, const struct gpu *gpu, uint64_t address);

/* For s_icache_inv: marks as outdated whatever code of this launch has been rewritten. */
void code_revalidate(struct gpu *gpu);

/* The code that this launch has used, in order: the one after `code`, or the first if that is NULL.
 */
struct code *code_next_in_launch(const struct gpu *gpu, const struct code *code);

/* Whether the range overlaps code that this launch has used. */
bool code_is_in_use(const struct gpu *gpu, uint64_t address, uint64_t size);

/* Whether memory now holds another instruction than the op. */
bool op_is_rewritten(const struct gpu *gpu, const struct op *op);

/* Before memory is unmapped. */
void code_forget(struct gpu *gpu, uint64_t address, uint64_t size);

/* How many ops' worth of host memory the cache holds. */
uint64_t code_cache_weight(const struct gpu *gpu);

#endif
