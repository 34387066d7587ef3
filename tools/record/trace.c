/* A line shows what its instruction wrote. To keep it short and still let diff find any change, a
 * VGPR is shown as its first active lane and, if the others differ from it, their CRC. */
#include "tools/record/trace.h"

#include <inttypes.h>
#include <zlib.h>

#include "isa/program.h"
#include "tools/report.h"

struct trace {
    struct text *lines;
    uint64_t exec; /* as it was before the op */

    /* Of the launch that is running. */
    const struct code *code;
    const char **listing; /* as code->ops; filled in on demand */
    struct arena launch_arena;
};

struct trace *trace_create(struct text *lines, uint32_t process)
{
    struct trace *trace = arena_new(lines->arena, struct trace);

    trace->lines = lines;
    if (process)
        text_printf(lines, "0 process %u\n", process + 1);
    return trace;
}

void trace_launch_end(struct trace *trace)
{
    arena_free(&trace->launch_arena);
}

void trace_launch_start(struct trace *trace, const struct workload *workload, uint64_t cycle)
{
    const struct shader_state *shader = workload->shader;

    trace->code = workload->code;
    trace->listing = arena_array(&trace->launch_arena, const char *, workload->code->op_count);
    text_printf(trace->lines, "%" PRIu64 " launch %s on %s, code at 0x%" PRIx64 "\n", cycle,
                hardware_stage_name(shader->stage), workload->code->target.name,
                workload->code->base ? workload->code->base : workload->code->start);
}

void trace_wave_start(struct trace *trace, const struct wave_event *event)
{
    const uint32_t *id = event->wave->group->id;
    text_printf(trace->lines, "%" PRIu64 " w%" PRIu64 " start group %u,%u,%u on cu %u simd %u\n",
                event->cycle, event->wave->number, id[0], id[1], id[2], event->cu, event->simd);
}

void trace_wave_end(struct trace *trace, const struct wave_event *event)
{
    text_printf(trace->lines, "%" PRIu64 " w%" PRIu64 " end\n", event->cycle, event->wave->number);
}

void trace_before_op(struct trace *trace, const struct wave_event *event)
{
    trace->exec = wave_exec(event->wave);
}

static void print_op(struct trace *trace, const struct op *op)
{
    if (op->code != trace->code) {
        report_op(op, trace->lines);
        return;
    }
    const char **listing = &trace->listing[op - trace->code->ops];
    if (!*listing) {
        struct text text = {.arena = &trace->launch_arena};
        report_op(op, &text);
        *listing = text_string(&text);
    }
    text_append(trace->lines, *listing);
}

static void print_lanes(struct trace *trace, const uint32_t *lanes)
{
    uint32_t active[WAVE_LANES], count = 0;
    bool uniform = true;

    foreach_lane (lane, trace->exec) {
        active[count++] = lanes[lane];
        uniform &= lanes[lane] == active[0];
    }
    if (count)
        text_printf(trace->lines, " %08x", active[0]);
    if (!uniform)
        text_printf(trace->lines, "~%08lx",
                    crc32(0, (const Bytef *)active, count * sizeof *active));
}

static void print_written(struct trace *trace, const struct wave *wave, struct operand operand)
{
    for (uint32_t number = operand.value; number < operand.value + operand.dwords; number++) {
        if (operand.kind == OPERAND_VGPR)
            print_lanes(trace, wave->vgpr[number]);
        else if (operand.kind == OPERAND_SGPR)
            text_printf(trace->lines, " %08x", wave->sgpr[number]);
    }
}

void trace_after_op(struct trace *trace, const struct wave_event *event, const struct op *op)
{
    struct text *line = trace->lines;

    text_printf(line, "%" PRIu64 " w%" PRIu64 " 0x%" PRIx64 " %016" PRIx64 " ", event->cycle,
                event->wave->number, op_pc(op), trace->exec);
    print_op(trace, op);
    if (op->inst.dst.kind != OPERAND_NONE || op->inst.sdst.kind != OPERAND_NONE)
        text_append(line, " =");
    print_written(trace, event->wave, op->inst.dst);
    print_written(trace, event->wave, op->inst.sdst);
    text_append(line, "\n");
}
