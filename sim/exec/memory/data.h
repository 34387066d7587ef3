/* The data side of a buffer, flat or DS instruction: which VGPRs give and take it, with sign
 * extension and D16 halves. The families differ only in their address functions. */
#ifndef SIM_EXEC_MEMORY_DATA_H
#define SIM_EXEC_MEMORY_DATA_H

#include "isa/fields.h"
#include "sim/exec/memory/mover.h"

/* One execution of a memory instruction. */
struct memory_op {
    struct wave *wave;
    const struct op *op;
    const struct opcode_info *info;
    struct access access;
    /* For data that cannot go straight to or from its registers. */
    _Alignas(64) uint32_t staging[MAX_ACCESS_DWORDS][WAVE_LANES];
};

/* Each family's one handler is compiled for each of these, so that the commonest cost least. A
 * plain access moves whole registers, as they are. */
enum data_form { DATA_ANY, DATA_PLAIN_LOAD, DATA_PLAIN_STORE, DATA_FORM_COUNT };

enum data_form HOST(data_form_of)(const struct inst *inst);

/* Defines `name`, an array of handlers by form, from an INLINE function that is false on a fault.
 * Its locals have ended when the handler goes on, so that the compiler can make that a jump.
 * A plain form may leave what takes several moves to execute_any, which this defines too. */
#define MEMORY_HANDLER(name, execution)                                  \
    static const struct op *name(struct wave *wave, const struct op *op) \
    {                                                                    \
        return (execution) ? op_continue(wave, op) : NULL;               \
    }
#define MEMORY_HANDLERS(name, execute)                                                          \
    __attribute__((noinline)) static bool execute##_any(struct wave *wave, const struct op *op) \
    {                                                                                           \
        return execute(wave, op, DATA_ANY);                                                     \
    }                                                                                           \
    MEMORY_HANDLER(name##_any, execute##_any(wave, op))                                         \
    MEMORY_HANDLER(name##_load, execute(wave, op, DATA_PLAIN_LOAD))                             \
    MEMORY_HANDLER(name##_store, execute(wave, op, DATA_PLAIN_STORE))                           \
    static op_handler *const name[DATA_FORM_COUNT] = {name##_any, name##_load, name##_store};

/* The parts of memory_op_begin and memory_op_end for staged data. */
void HOST(memory_op_stage)(struct memory_op *memory);
void HOST(memory_op_deliver)(struct memory_op *memory);

/* Readies memory->access, but for its policy. False if the instruction does nothing, under VSKIP
 * or with no active lane. */
INLINE bool memory_op_begin(struct memory_op *memory, struct wave *wave, const struct op *op,
                            enum access_path path, enum data_form form)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const uint64_t exec = wave_exec(wave);
    const enum access_kind kind = form == DATA_PLAIN_LOAD    ? ACCESS_LOAD
                                  : form == DATA_PLAIN_STORE ? ACCESS_STORE
                                                             : access_kind_of(info);
    if (!exec || wave->mode & MODE_VSKIP)
        return false;
    memory->wave = wave;
    memory->op = op;
    memory->info = info;
    access_prepare(&memory->access, kind, path, info->bytes, exec);
    if (form == DATA_ANY)
        HOST(memory_op_stage)(memory);
    else
        memory->access.data =
            &wave->vgpr[kind == ACCESS_LOAD ? op->inst.dst.value : op->inst.src[1].value];
    return true;
}

INLINE void memory_op_end(struct memory_op *memory)
{
    if (memory->access.data == memory->staging && memory->access.kind != ACCESS_STORE)
        HOST(memory_op_deliver)(memory);
}

/* Gives the addresses of the `bytes` that lie `skip` bytes into each lane's data. */
typedef struct addresses address_function(const struct memory_op *memory, uint32_t skip,
                                          uint32_t bytes, struct address_rows *rows);

/* Performs the access in GPU memory a piece at a time: as dwords or as bytes. It must be of
 * DATA_ANY, so that no piece overwrites an address register. False on a fault. */
bool HOST(memory_op_move_pieces)(struct memory_op *memory, uint32_t piece_bytes,
                                 address_function *addresses_of);

/* Writes the low halves of `values` to one half of a register. */
INLINE void row_merge_half(uint32_t *row, const uint32_t *values, bool high, uint64_t lanes)
{
    foreach_active_vector (first, lanes) {
        vu32 old = row_load(row, first), half = row_load(values, first);
        row_merge(row, first,
                  high ? (old & 0xffff) | half << 16 : (old & 0xffff0000) | (half & 0xffff), lanes);
    }
}

#endif
