/* Breakpoints and watchpoints. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "isa/source.h"
#include "tools/debug/state.h"
#include "tools/report.h"
#include "util/number.h"

enum { ALL_STAGES = (1 << HW_STAGE_COUNT) - 1 };

static bool add(struct debugger *debugger, struct breakpoint point, const char *const *words)
{
    point.number = ++debugger->last_number;
    point.description =
        arena_printf(&debugger->arena, "%s %u, %s%s%s",
                     point.trigger >= ON_REGISTER ? "Watchpoint" : "Breakpoint", point.number,
                     words[1], words[2] ? " " : "", words[2] ? words[2] : "");
    array_push(&debugger->arena, &debugger->breakpoints, point);
    text_printf(&debugger->output, "%s\n", point.description);
    return true;
}

static bool limit_to_stage(const char *name, struct breakpoint *point, struct error *error)
{
    enum hardware_stage stage;

    if (!hardware_stage_parse(name, &stage, error))
        return false;
    point->stages = 1U << stage;
    return true;
}

static bool parse_finding_kind(const char *word, const char **name, struct error *error)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        *name = finding_info(kind)->name;
        if (strcmp(word, *name) == 0)
            return true;
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not a kind of finding, such as stale-read", word);
}

/* Whether the function starts at the PC or, if that is NULL, anywhere. */
static bool has_function(const struct program *program, const char *name, const uint64_t *pc)
{
    bool is_described = false;

    array_foreach (function, &program->functions) {
        if (strcmp(function->name, name) != 0)
            continue;
        if (!pc || function->entry == *pc)
            return true;
        is_described = true;
    }
    const struct symbol *symbol = is_described ? NULL : program_find_symbol(program, name);
    return symbol && (!pc || symbol->offset == *pc);
}

static bool break_at_function(struct debugger *debugger, const char *const *words,
                              struct error *error)
{
    const struct program *program = debugger->job->input.program;
    const struct breakpoint point = {.trigger = AT_FUNCTION,
                                     .stages = ALL_STAGES,
                                     .name = arena_strdup(&debugger->arena, words[1])};

    if (!program || !has_function(program, words[1], NULL))
        return fail(error, STATUS_BAD_INPUT, "'%s' is not a number, or a function of this code",
                    words[1]);
    return add(debugger, point, words);
}

static bool names_other_file(const struct job *job, const char *name, size_t length)
{
    array_foreach (path, &job->input.other_files) {
        const size_t whole = strlen(*path);
        if (whole >= length && length >= strlen(basename(*path)) &&
            memcmp(*path + whole - length, name, length) == 0)
            return true;
    }
    return false;
}

bool debug_break(struct debugger *debugger, const char *const *words, struct error *error)
{
    struct breakpoint point = {.stages = ALL_STAGES};
    const char *colon = strrchr(words[1], ':');

    if (strcmp(words[1], "finding") == 0) {
        point.trigger = AT_FINDING;
        return (!words[2] || parse_finding_kind(words[2], &point.name, error)) &&
               add(debugger, point, words);
    }
    if (!colon && (isalpha((unsigned char)*words[1]) || *words[1] == '_'))
        return break_at_function(debugger, words, error);
    point.trigger = *words[1] == '*' ? AT_PC : AT_LINE;
    const struct program *program = debugger->job->input.program;
    if (point.trigger == AT_LINE && program && !program->lines.count)
        return fail(error, STATUS_BAD_INPUT, "this code has no line table; compile it with -g");
    if (colon && ((program && program->functions.count) ||
                  names_other_file(debugger->job, words[1], colon - words[1])))
        point.name = arena_strndup(&debugger->arena, words[1], colon - words[1]);
    const char *number = point.trigger == AT_PC ? words[1] + 1 : colon ? colon + 1 : words[1];
    return number_parse_u64(number, point.trigger == AT_LINE, UINT32_MAX, &point.place, error) &&
           (!words[2] || limit_to_stage(words[2], &point, error)) && add(debugger, point, words);
}

/* A buffer's name is looked up at each store, for it has an address only while the job runs. */
bool debug_watch(struct debugger *debugger, const char *const *words, struct error *error)
{
    struct breakpoint point = {.trigger = *words[1] == '*' ? ON_ADDRESS : ON_REGISTER};

    if (point.trigger == ON_REGISTER) {
        if (!debug_find_register(debugger, words[1], &point.watched, error))
            return false;
        if (point.watched.dwords > MAX_WATCHED_DWORDS)
            return fail(error, STATUS_BAD_INPUT, "watch one register or a pair");
    } else if (debugger->event) {
        if (!debug_parse_address(debugger, words[1] + 1, &point.place, error))
            return false;
    } else {
        point.name = arena_strdup(&debugger->arena, words[1] + 1);
    }
    return add(debugger, point, words);
}

bool debug_delete(struct debugger *debugger, const char *const *words, struct error *error)
{
    const uint32_t count = debugger->breakpoints.count;
    uint32_t number = 0, kept = 0;

    if (words[1] && !number_parse_u32(words[1], 1, UINT32_MAX, &number, error))
        return false;
    array_foreach (point, &debugger->breakpoints) {
        if (number && point->number != number)
            debugger->breakpoints.items[kept++] = *point;
    }
    debugger->breakpoints.count = kept;
    return !number || kept < count ||
           fail(error, STATUS_BAD_INPUT, "there is no breakpoint %u", number);
}

bool debug_info_breakpoints(struct debugger *debugger, const char *const *words,
                            struct error *error)
{
    (void)words, (void)error;
    array_foreach (point, &debugger->breakpoints)
        text_printf(&debugger->output, "%s: hits %" PRIu64 "\n", point->description, point->hits);
    if (!debugger->breakpoints.count)
        text_append(&debugger->output, "No breakpoints.\n");
    return true;
}

/* Which lines have code is known only once a scene has compiled its shaders. */
void breakpoints_report_unreached(struct debugger *debugger)
{
    array_foreach (point, &debugger->breakpoints) {
        if (point->trigger <= AT_FUNCTION && !point->hits)
            text_printf(&debugger->output, "%s: never reached, or no instruction is there.\n",
                        point->description);
    }
}

static bool announce(struct debugger *debugger, struct breakpoint *point)
{
    point->hits++;
    text_printf(&debugger->output, "%s\n", point->description);
    return true;
}

static bool is_on_line(const struct program *program, const struct source_line *row,
                       const struct breakpoint *point)
{
    return row->line == point->place &&
           (point->name ? !strcmp(basename(source_line_path(program, row)), basename(point->name))
                        : !row->path);
}

/* The scheduler interleaves source lines, so a line's breakpoint is at its first instruction in
 * each copy of its function. */
static bool starts_line(const struct program *program, const struct breakpoint *point, uint64_t pc)
{
    const struct source_line *here = program_row_at(program, pc);

    if (!here || !is_on_line(program, here, point))
        return false;
    const struct source_function *function = program_function_at(program, pc);
    array_foreach (row, &program->lines) {
        const struct source_function *other =
            is_on_line(program, row, point) ? program_function_at(program, row->offset) : NULL;
        if (is_on_line(program, row, point) &&
            (!function || (other && other->entry == function->entry)))
            return row->offset == pc;
    }
    return false;
}

static bool is_at(const struct debugger *debugger, const struct breakpoint *point,
                  const struct wave *wave, const struct op *op)
{
    if (!get_bit(point->stages, wave->group->shader->stage))
        return false;
    if (point->trigger ==
        AT_PC) /* in a capture, `diff` and the viewer count from the entry point */
        return op_pc(op) == point->place ||
               (!op->code->base && op->address - wave->group->shader->entry == point->place);

    const struct program *program = debug_program(debugger, wave);
    const uint64_t pc = op_pc(op);
    if (program && point->trigger == AT_FUNCTION)
        return has_function(program, point->name, &pc);
    return program && point->trigger == AT_LINE && starts_line(program, point, pc);
}

bool breakpoints_check_before(struct debugger *debugger, const struct wave *wave,
                              const struct op *op)
{
    bool fired = false;
    array_foreach (point, &debugger->breakpoints) {
        if (is_at(debugger, point, wave, op))
            fired = announce(debugger, point);
    }
    return fired;
}

static bool may_store(const struct op *op)
{
    return op->valid && opcode_has(op->inst.opcode, OPCODE_STORE | OPCODE_ATOMIC);
}

static uint32_t watched_dword(const struct debugger *debugger, const struct breakpoint *point)
{
    uint64_t address = point->place;
    struct error unknown;

    if (point->name && !debug_parse_address(debugger, point->name, &address, &unknown))
        return 0;
    return debug_newest_dword(debugger->run.device->gpu, address);
}

static uint64_t count_findings_at(const struct gpu *gpu, const struct op *op)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        count += gpu_finding(gpu, i)->address == op->address ? gpu_finding(gpu, i)->count : 0;
    return count;
}

void breakpoints_remember(struct debugger *debugger, const struct wave *wave, const struct op *op)
{
    array_foreach (point, &debugger->breakpoints) {
        if (point->trigger == AT_FINDING)
            point->findings = count_findings_at(wave->group->gpu, op);
        if (point->trigger == ON_ADDRESS && may_store(op))
            point->before[0][0] = watched_dword(debugger, point);
        for (uint32_t i = 0; point->trigger == ON_REGISTER && i < point->watched.dwords; i++) {
            for (uint32_t lane = 0; lane < place_lanes(point->watched.place); lane++)
                point->before[i][lane] = register_read(wave, point->watched.place + i, lane);
        }
    }
}

static bool announce_change(struct debugger *debugger, struct breakpoint *point, uint32_t old,
                            uint32_t now)
{
    if (old == now)
        return false;
    announce(debugger, point);
    text_printf(&debugger->output, "  0x%08x (%g) became 0x%08x (%g)\n", old,
                (double)f32_from_bits(old), now, (double)f32_from_bits(now));
    return true;
}

/* With a pixel or a work-item in focus, only its own lane counts. */
static bool register_changed(struct debugger *debugger, struct breakpoint *point,
                             const struct wave *wave)
{
    const bool is_vector = place_lanes(point->watched.place) > 1;
    const bool one_lane = focus_is_one_lane(&debugger->focus);
    const uint64_t lanes = !is_vector ? 1 : one_lane ? UINT64_C(1) << debugger->lane : UINT64_MAX;

    foreach_lane (lane, lanes) {
        for (uint32_t i = 0; i < point->watched.dwords; i++) {
            if (announce_change(debugger, point, point->before[i][lane],
                                register_read(wave, point->watched.place + i, lane))) {
                debugger->lane = is_vector ? (uint32_t)lane : debugger->lane;
                return true;
            }
        }
    }
    return false;
}

/* Repeats are folded into one finding, so it counts as new whenever its count rises. */
static bool finding_appeared(struct debugger *debugger, struct breakpoint *point,
                             const struct op *op)
{
    const struct gpu *gpu = debugger->run.device->gpu;

    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++) {
        const struct finding *finding = gpu_finding(gpu, i);
        if (finding->address != op->address ||
            (point->name && point->name != finding_info(finding->kind)->name))
            continue;
        announce(debugger, point);
        report_finding(finding, &debugger->output);
        if (finding->lane != NO_LANE && debugger->focus.kind == FOCUS_ALL)
            debugger->lane = (uint32_t)finding->lane;
        return true;
    }
    return false;
}

bool breakpoints_check_after(struct debugger *debugger, const struct wave *wave,
                             const struct op *op)
{
    bool fired = false;

    array_foreach (point, &debugger->breakpoints) {
        if (point->trigger == ON_REGISTER)
            fired |= register_changed(debugger, point, wave);
        else if (point->trigger == ON_ADDRESS && may_store(op))
            fired |= announce_change(debugger, point, point->before[0][0],
                                     watched_dword(debugger, point));
        else if (point->trigger == AT_FINDING &&
                 count_findings_at(wave->group->gpu, op) > point->findings)
            fired |= finding_appeared(debugger, point, op);
    }
    return fired;
}
