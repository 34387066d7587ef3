/* Where a wave is, in the machine code and in the source. */
#include <inttypes.h>
#include <string.h>

#include "isa/source.h"
#include "sim/core/dispatch.h"
#include "sim/graphics/lane_pixel.h"
#include "tools/debug/state.h"
#include "tools/report.h"
#include "util/number.h"

enum { CONTEXT_LINES = 5 };

const struct program *debug_program(const struct debugger *debugger, const struct wave *wave)
{
    array_foreach (shader, &debugger->shaders) {
        if (shader->code == wave->op->code->base)
            return shader->program;
    }
    return debugger->job->input.program;
}

uint32_t debug_line_of(const struct debugger *debugger, const struct wave *wave,
                       const struct op *op)
{
    return program_line_at(debug_program(debugger, wave), op_pc(op));
}

static bool show_lines(struct debugger *debugger, uint32_t first, uint32_t last, uint32_t marked,
                       struct error *error)
{
    const struct program *program = debug_program(debugger, debugger->event->wave);
    if (!program || !program->source_path)
        return fail(error, STATUS_BAD_INPUT, "this code has no source; try 'disassemble'");
    const char *text = file_read_text(&debugger->scratch, program->source_path, error);
    if (!text)
        return false;

    for (uint32_t line = 1; *text && line <= last; line++) {
        int length = (int)strcspn(text, "\n");
        if (line >= first)
            text_printf(&debugger->output, "%s %-6u %.*s\n", line == marked ? "=>" : "  ", line,
                        length, text);
        text += length + (text[length] == '\n');
    }
    return true;
}

static void show_op(struct debugger *debugger, const struct op *op)
{
    const bool is_current = op == debugger->op;

    text_printf(&debugger->output, "%s 0x%04" PRIx64 " ", is_current ? "=>" : "  ", op_pc(op));
    report_op(op, &debugger->output);
    text_append(&debugger->output,
                is_current && debugger->op_has_run ? "  ; has just run\n" : "\n");
}

static void show_wave(struct debugger *debugger)
{
    const struct wave_event *event = debugger->event;
    struct text *output = &debugger->output;
    struct lane_pixel pixel;
    uint32_t id[3];

    text_printf(output, "[%s wave %" PRIu64 ", lane %u",
                hardware_stage_name(event->wave->group->shader->stage), event->wave->number,
                debugger->lane);
    if (draw_lane_pixel(event->wave, debugger->lane, &pixel))
        text_printf(output, " (%spixel %u %u)", pixel.helper ? "helper at " : "", pixel.x, pixel.y);
    else if (dispatch_lane_item(debugger->workload, event->wave, debugger->lane, id))
        text_printf(output, " (item %u %u %u)", id[0], id[1], id[2]);
    if (debugger->job->kind == JOB_CAPTURE)
        text_printf(output, ", launch %" PRIu64, launch_number(event->wave->group->gpu));
    text_printf(output, ", CU %u, SIMD %u, cycle %" PRIu64 "]\n", event->cu, event->simd,
                event->cycle);
}

void debug_show_position(struct debugger *debugger)
{
    const uint32_t line = debug_line_of(debugger, debugger->event->wave, debugger->op);
    struct error no_source;

    const struct program *program = debug_program(debugger, debugger->event->wave);
    const char *place =
        program ? program_place_at(&debugger->scratch, program, op_pc(debugger->op)) : NULL;
    const struct source_line *row = program_row_at(program, op_pc(debugger->op));

    show_wave(debugger);
    if (place)
        text_printf(&debugger->output, "%s\n", place);
    else if (row && row->path)
        text_printf(&debugger->output, "%s:%u\n", row->path, row->line);
    if (line)
        show_lines(debugger, line, line, 0, &no_source);
    show_op(debugger, debugger->op);
}

bool debug_where(struct debugger *debugger, const char *const *words, struct error *error)
{
    (void)words, (void)error;
    debug_show_position(debugger);
    return true;
}

bool debug_list(struct debugger *debugger, const char *const *words, struct error *error)
{
    const uint32_t current = debug_line_of(debugger, debugger->event->wave, debugger->op);
    uint32_t middle = current;

    return (!words[1] || number_parse_u32(words[1], 1, INT32_MAX, &middle, error)) &&
           show_lines(debugger, middle - MIN(middle, CONTEXT_LINES), middle + CONTEXT_LINES,
                      current, error);
}

bool debug_disassemble(struct debugger *debugger, const char *const *words, struct error *error)
{
    const struct code *code = debugger->op->code;
    const uint32_t here = (uint32_t)(debugger->op - code->ops);
    const uint32_t reach = words[1] ? code->op_count : CONTEXT_LINES;

    if (words[1] && strcmp(words[1], "all") != 0)
        return fail(error, STATUS_BAD_INPUT, "usage: disassemble [all]");
    for (uint32_t i = here - MIN(here, reach); i < MIN(here + reach + 1, code->op_count - 1); i++)
        show_op(debugger, &code->ops[i]);
    return true;
}
