#include "sim/exec/salu/control.h"

#include "isa/fields.h"
#include "sim/core/code_cache.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/salu/hwreg.h"
#include "sim/exec/salu/message.h"
#include "sim/exec/salu/operand.h"
#include "util/array.h"

static uint64_t next_address(const struct op *op)
{
    return op->address + op->inst.size;
}

static uint64_t branch_address(const struct op *op)
{
    return next_address(op) + 4 * (int64_t)op->inst.simm;
}

static const struct op *s_branch(struct wave *wave, const struct op *op)
{
    return op->branch_target ? op->branch_target : wave_jump(wave, op, branch_address(op));
}

static const struct op *s_cbranch_scc0(struct wave *wave, const struct op *op)
{
    return !wave->scc ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_cbranch_scc1(struct wave *wave, const struct op *op)
{
    return wave->scc ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_cbranch_vccz(struct wave *wave, const struct op *op)
{
    return !wave_sgpr64(wave, SGPR_VCC) ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_cbranch_vccnz(struct wave *wave, const struct op *op)
{
    return wave_sgpr64(wave, SGPR_VCC) ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_cbranch_execz(struct wave *wave, const struct op *op)
{
    return !wave_exec(wave) ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_cbranch_execnz(struct wave *wave, const struct op *op)
{
    return wave_exec(wave) ? s_branch(wave, op) : op_continue(wave, op);
}

static const struct op *s_getpc_b64(struct wave *wave, const struct op *op)
{
    wave_set_sgpr64(wave, op->inst.dst.value, next_address(op));
    return op + 1;
}

static const struct op *s_setpc_b64(struct wave *wave, const struct op *op)
{
    return wave_jump(wave, op, salu_source(wave, op, 0));
}

static const struct op *s_swappc_b64(struct wave *wave, const struct op *op)
{
    uint64_t target = salu_source(wave, op, 0);
    s_getpc_b64(wave, op);
    return wave_jump(wave, op, target);
}

static const struct op *s_call_b64(struct wave *wave, const struct op *op)
{
    s_getpc_b64(wave, op);
    return s_branch(wave, op);
}

/* The branch stack lies in s0 and up: each entry is a lane mask and then an address. */
enum { STACK_ENTRY_SGPRS = 4 };
#define STACK_STEP (UINT32_C(1) << MODE_CSP_SHIFT)

static uint32_t stack_top(const struct wave *wave)
{
    return (wave->mode >> MODE_CSP_SHIFT) * STACK_ENTRY_SGPRS;
}

/* Runs the side with fewer lanes first, and leaves the other on the stack. */
static const struct op *fork_to(struct wave *wave, const struct op *op, uint64_t target)
{
    uint64_t pass = salu_source(wave, op, 0) & wave_exec(wave), fail = wave_exec(wave) & ~pass;

    if (!fail)
        return wave_jump(wave, op, target);
    if (!pass)
        return op + 1;

    bool fail_first = count_bits(fail) < count_bits(pass);
    wave_set_sgpr64(wave, SGPR_EXEC, fail_first ? fail : pass);
    wave_set_sgpr64(wave, stack_top(wave), fail_first ? pass : fail);
    wave_set_sgpr64(wave, stack_top(wave) + 2, fail_first ? target : next_address(op));
    wave->mode += STACK_STEP;
    return fail_first ? op + 1 : wave_jump(wave, op, target);
}

static const struct op *s_cbranch_i_fork(struct wave *wave, const struct op *op)
{
    return fork_to(wave, op, branch_address(op));
}

static const struct op *s_cbranch_g_fork(struct wave *wave, const struct op *op)
{
    return fork_to(wave, op, salu_source(wave, op, 1));
}

static const struct op *s_cbranch_join(struct wave *wave, const struct op *op)
{
    if (wave->mode >> MODE_CSP_SHIFT == salu_source(wave, op, 0))
        return op + 1;
    wave->mode -= STACK_STEP;
    wave_set_sgpr64(wave, SGPR_EXEC, wave_sgpr64(wave, stack_top(wave)));
    return wave_jump(wave, op, wave_sgpr64(wave, stack_top(wave) + 2));
}

/* Waiting is the engine's business. */
static const struct op *s_nop(struct wave *wave, const struct op *op)
{
    return op_continue(wave, op);
}

static const struct op *s_endpgm(struct wave *wave, const struct op *op)
{
    return wave_stop(wave, op, WAVE_ENDED);
}

static const struct op *s_barrier(struct wave *wave, const struct op *op)
{
    return wave_stop(wave, op, WAVE_AT_BARRIER);
}

static const struct op *s_setprio(struct wave *wave, const struct op *op)
{
    wave->priority = get_bits((uint32_t)op->inst.simm, 1, 0);
    return op + 1;
}

static const struct op *s_icache_inv(struct wave *wave, const struct op *op)
{
    wave_cache_command(wave, CACHE_INVALIDATE_INSTRUCTIONS);
    code_revalidate(wave->group->gpu);
    return wave_jump(wave, op, next_address(op));
}

static const struct op *s_trap(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_FAULT, NO_LANE, "the program raised trap %u",
                      get_bits((uint32_t)op->inst.simm, 7, 0));
}

static const struct op *refuse(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_UNSUPPORTED, NO_LANE,
                      "%s is for trap handlers and debuggers, which are not simulated",
                      opcode_info(op->inst.opcode)->name);
}

static op_handler *const handlers[] = {
    [OP_s_branch] = s_branch,
    [OP_s_cbranch_scc0] = s_cbranch_scc0,
    [OP_s_cbranch_scc1] = s_cbranch_scc1,
    [OP_s_cbranch_vccz] = s_cbranch_vccz,
    [OP_s_cbranch_vccnz] = s_cbranch_vccnz,
    [OP_s_cbranch_execz] = s_cbranch_execz,
    [OP_s_cbranch_execnz] = s_cbranch_execnz,
    [OP_s_getpc_b64] = s_getpc_b64,
    [OP_s_setpc_b64] = s_setpc_b64,
    [OP_s_swappc_b64] = s_swappc_b64,
    [OP_s_call_b64] = s_call_b64,
    [OP_s_cbranch_i_fork] = s_cbranch_i_fork,
    [OP_s_cbranch_g_fork] = s_cbranch_g_fork,
    [OP_s_cbranch_join] = s_cbranch_join,
    [OP_s_endpgm] = s_endpgm,
    [OP_s_endpgm_ordered_ps_done] = s_endpgm,
    [OP_s_barrier] = s_barrier,
    [OP_s_setprio] = s_setprio,
    [OP_s_icache_inv] = s_icache_inv,
    [OP_s_sendmsg] = run_sendmsg,
    [OP_s_trap] = s_trap,

    [OP_s_nop] = s_nop,
    [OP_s_waitcnt] = s_nop,
    [OP_s_sleep] = s_nop,
    [OP_s_wakeup] = s_nop,
    [OP_s_incperflevel] = s_nop,
    [OP_s_decperflevel] = s_nop,
    [OP_s_ttracedata] = s_nop,
    /* No debugger is attached, so these are never taken. */
    [OP_s_cbranch_cdbgsys] = s_nop,
    [OP_s_cbranch_cdbguser] = s_nop,
    [OP_s_cbranch_cdbgsys_or_user] = s_nop,
    [OP_s_cbranch_cdbgsys_and_user] = s_nop,

    [OP_s_rfe_b64] = refuse,
    [OP_s_rfe_restore_b64] = refuse,
    [OP_s_setkill] = refuse,
    [OP_s_sethalt] = refuse,
    [OP_s_sendmsghalt] = refuse,
    [OP_s_endpgm_saved] = refuse,
};

op_handler *control_handler(enum opcode opcode)
{
    return opcode < COUNT_OF(handlers) && handlers[opcode] ? handlers[opcode]
                                                           : hwreg_handler(opcode);
}
