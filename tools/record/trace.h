/* The trace of --trace: gzipped text with a line for each executed instruction. docs/timing.md
 * gives its format. */
#ifndef TOOLS_RECORD_TRACE_H
#define TOOLS_RECORD_TRACE_H

#include "sim/engine/accurate/observer.h"
#include "util/text.h"

#define TRACE_HEADER "gcnsim-trace 1\n"

/* Appends its lines to `lines`. `process` is 0 but for the later processes of a program. */
struct trace *trace_create(struct text *lines, uint32_t process);

void trace_launch_end(struct trace *trace);
void trace_launch_start(struct trace *trace, const struct workload *workload, uint64_t cycle);
void trace_wave_start(struct trace *trace, const struct wave_event *event);
void trace_wave_end(struct trace *trace, const struct wave_event *event);
/* Before the op and after it. */
void trace_before_op(struct trace *trace, const struct wave_event *event);
void trace_after_op(struct trace *trace, const struct wave_event *event, const struct op *op);

#endif
