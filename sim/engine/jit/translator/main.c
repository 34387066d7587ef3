/* gcnsim-jit: reads a request from standard input and writes the reply (protocol.h). It is a
 * program of its own so that no run that needs no translation, or finds one on disk, loads LLVM,
 * and so that this LLVM never meets the one that Mesa has loaded. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "sim/engine/jit/translator/emitter.h"
#include "sim/engine/jit/translator/host_code.h"

/* The translator's tables have room only for the hardware's registers, and keep SCC among them. */
static bool is_translatable(const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct operand operands[] = {inst->dst,    inst->sdst,   inst->src[0],
                                       inst->src[1], inst->src[2], inst->src[3]};

    for (size_t i = 0; op->valid && i < COUNT_OF(operands); i++) {
        if (operands_overlap(operands[i], SCC_OPERAND) ||
            operands_overlap(operands[i], sgpr_operand(SGPR_HARDWARE_COUNT, 1)))
            return false;
    }
    return op->vgpr_end <= VGPR_HARDWARE_COUNT;
}

static const struct code *decode(struct gpu *gpu, const struct jit_request *request,
                                 struct bytes bytes, struct error *error)
{
    gpu->options.host_path = request->host_path;
    gpu->options.approximation = request->approximation;
    const uint64_t address = memory_upload(&gpu->memory, bytes.data, bytes.size, "code", error);
    if (!address || !target_parse(request->target, &gpu->options.target, error))
        return NULL;

    const struct code *code = code_decode(gpu, NULL, address, request->use);
    bool translatable = code && code->op_count == request->op_count && code->ops->valid;
    for (uint32_t i = 0; translatable && i < code->op_count; i++)
        translatable = is_translatable(&code->ops[i]);
    if (!translatable)
        fail(error, STATUS_UNSUPPORTED, "the code is not well formed");
    return translatable ? code : NULL;
}

static bool reply(const struct emitter *e, const struct host_code *host, struct error *error)
{
    const struct jit_reply header = {(uint32_t)host->bytes.size, host->function,
                                     host->group_function, flow_live_vgprs(e->facts),
                                     e->has_guards};

    fwrite(&header, sizeof header, 1, stdout);
    fwrite(e->is_way_in, 1, e->code->op_count, stdout);
    fwrite(host->bytes.data, 1, host->bytes.size, stdout);
    return fflush(stdout) == 0 || fail(error, STATUS_BAD_INPUT, "cannot write the reply");
}

static bool translate(struct arena *arena, struct error *error)
{
    struct emitter *e = arena_new(arena, struct emitter);
    struct host_code host;
    struct bytes input;

    if (!file_read(arena, "-", &input, error))
        return false;
    e->request = (const struct jit_request *)input.data;
    if (input.size <= sizeof *e->request || e->request->wave_bytes != sizeof(struct wave) ||
        e->request->op_bytes != sizeof(struct op) || !library_open(e))
        return fail(error, STATUS_BAD_INPUT, "this is a part of gcnsim, which runs it as needed");
    const size_t head = sizeof *e->request + (e->request->has_stretches ? e->request->op_count : 0);
    e->stretches = e->request->has_stretches ? input.data + sizeof *e->request : NULL;
    e->code = decode(arena_new(arena, struct gpu), e->request,
                     (struct bytes){input.data + head, input.size - MIN(head, input.size)}, error);
    if (!e->code)
        return false;
    e->facts = flow_analyse(arena, e->code, e->request);
    e->arena = arena;
    emit_function(e);
    emit_group_function(e);
    return (library_link(e) || fail(error, STATUS_UNSUPPORTED, "cannot link the steps")) &&
           host_code_generate(arena, e->module, &host, error) && reply(e, &host, error);
}

/* Taking LLVM down would cost time, and nothing needs it. */
int main(void)
{
    struct arena arena = {0};
    struct error error = {0};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!translate(&arena, &error))
        fprintf(stderr, "gcnsim-jit: %s\n", error.message);
    _exit((int)error.status);
}
