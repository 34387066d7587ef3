/* The trace of --trace: gzipped text with a line for each executed instruction. docs/timing.md
 * gives its format. */
#ifndef TOOLS_RECORD_TRACE_H
#define TOOLS_RECORD_TRACE_H

#include "sim/engine/accurate/observer.h"

struct trace;

struct trace *trace_open(struct arena *arena, const char *path, struct error *error);
bool trace_close(struct trace *trace, struct error *error);

void trace_launch_start(struct trace *trace, const struct workload *workload, uint64_t cycle);
void trace_wave_start(struct trace *trace, const struct wave_event *event);
void trace_wave_end(struct trace *trace, const struct wave_event *event);
/* Before the op and after it. */
void trace_before_op(struct trace *trace, const struct wave_event *event);
void trace_after_op(struct trace *trace, const struct wave_event *event, const struct op *op);

#endif
