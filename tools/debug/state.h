/* What the debugger's parts share. */
#ifndef TOOLS_DEBUG_STATE_H
#define TOOLS_DEBUG_STATE_H

#include "driver/raw/registers.h"
#include "sim/engine/accurate/accurate.h"
#include "tools/debug/debugger.h"
#include "util/text.h"

enum { MAX_WATCHED_DWORDS = 2 };

enum trigger { AT_PC, AT_LINE, AT_FUNCTION, AT_FINDING, ON_REGISTER, ON_ADDRESS };

struct breakpoint {
    uint32_t number;
    enum trigger trigger;
    const char *description;
    uint64_t place;   /* the PC, line or address */
    uint32_t stages;  /* a bit for each enum hardware_stage */
    const char *name; /* the finding's kind or NULL for any; else a function, register or address */
    struct named_register watched;
    /* What was watched, just before the instruction; an address has only the first dword. */
    uint32_t before[MAX_WATCHED_DWORDS][WAVE_LANES];
    uint64_t findings; /* at the instruction, just before it */
    uint64_t hits;
};

/* The waves in which breakpoints fire. */
struct focus {
    enum focus_kind { FOCUS_ALL, FOCUS_PIXEL, FOCUS_ITEM, FOCUS_WAVE } kind;
    uint32_t id[3];
    uint32_t launch;     /* the only one that counts, from 1; or 0 */
    uint32_t serial;     /* rises whenever the focus moves */
    bool stops_at_start; /* until the first such wave has been met */
};

static inline bool focus_is_one_lane(const struct focus *focus)
{
    return focus->kind == FOCUS_PIXEL || focus->kind == FOCUS_ITEM;
}

static inline bool focus_is_everywhere(const struct focus *focus)
{
    return focus->kind == FOCUS_ALL && !focus->launch;
}

/* Of the one that is running, as `run` and `info` list them. */
static inline uint64_t launch_number(const struct gpu *gpu)
{
    return gpu->counts.draws + gpu->counts.dispatches;
}

struct wave_note {
    uint32_t focus_serial;
    int32_t lane; /* the first in that focus, or WAVE_LANES */
};

struct debugger {
    const struct job *job;
    struct job_options options;
    struct settings settings;
    const struct console *console;
    struct arena arena, scratch; /* the second lasts for one command */
    struct text output;
    const char *repeated; /* what an empty line does */

    ARRAY(struct breakpoint) breakpoints;
    uint32_t last_number;
    struct focus focus;
    bool resumes, restarts, quits;

    /* While the job runs. */
    struct job_run run;
    atomic_bool cancel;
    ARRAY(struct loaded_shader) shaders;
    const struct workload *workload;
    const struct wave_event *latest; /* of the last instruction to start */
    struct wave_note *notes;         /* by wave slot */
    uint64_t steps_left; /* instructions, or source lines, before the next stop; 0 to run on */
    bool steps_lines;
    const struct wave *stepped; /* NULL for whichever wave is next */
    uint32_t stepped_line;

    /* While it is stopped; `event` is NULL otherwise. */
    const struct wave_event *event;
    const struct op *op;
    bool op_has_run;
    uint32_t lane;
};

typedef bool debug_handler(struct debugger *debugger, const char *const *words,
                           struct error *error);

/* commands.c */
void debug_prompt(struct debugger *debugger); /* returns once a command resumes or quits */

/* control.c */
debug_handler debug_run, debug_start, debug_continue, debug_step_instruction, debug_step_line,
    debug_quit;

/* focus.c */
debug_handler debug_launch, debug_pixel, debug_item, debug_wave, debug_lane;
/* The wave's first lane that is in the focus, or NO_LANE. */
int32_t debug_focus_lane(struct debugger *debugger, const struct wave *wave);

/* breakpoints.c. The two checks describe what fired, and return whether anything did. */
debug_handler debug_break, debug_watch, debug_delete, debug_info_breakpoints;
bool breakpoints_check_before(struct debugger *debugger, const struct wave *wave,
                              const struct op *op);
bool breakpoints_check_after(struct debugger *debugger, const struct wave *wave,
                             const struct op *op);
void breakpoints_report_unreached(struct debugger *debugger);
void breakpoints_remember(struct debugger *debugger, const struct wave *wave, const struct op *op);

/* source.c */
const struct program *debug_program(const struct debugger *debugger, const struct wave *wave);
debug_handler debug_where, debug_list, debug_disassemble;
uint32_t debug_line_of(const struct debugger *debugger, const struct wave *wave,
                       const struct op *op);
void debug_show_position(struct debugger *debugger);

/* values.c */
debug_handler debug_print, debug_info_registers;
bool debug_find_register(const struct debugger *debugger, const char *name,
                         struct named_register *named, struct error *error);

/* variables.c. The second returns false if no variable of that name is in scope. */
debug_handler debug_info_locals;
bool debug_show_variable(struct debugger *debugger, const char *name);

/* descriptors.c */
debug_handler debug_descriptor, debug_sampler;

/* memory.c */
debug_handler debug_examine, debug_info_buffers;
bool debug_parse_address(const struct debugger *debugger, const char *text, uint64_t *address,
                         struct error *error);
/* The dword as L2 or else memory holds it; 0 if it is not mapped. */
uint32_t debug_newest_dword(const struct gpu *gpu, uint64_t address);

#endif
