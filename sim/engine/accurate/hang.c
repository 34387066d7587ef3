/* With thousands of waves taking turns, an endless loop would take hours to reach the step limit.
 * So when no wave has ended for long, copies are run ahead, and a hang is reported if
 * - every wave is stuck: its control state repeats, and nobody writes what it polls; or
 * - one wave passes the step limit, and no other could have let it out. */
#include "sim/engine/accurate/control_slice.h"
#include "sim/engine/accurate/probe.h"

enum { STEPS_BETWEEN_CHECKS = 1 << 12, STEPS_PER_TURN = 1 << 10 };

struct resident_group {
    const struct group *group;
    const struct cu *cu;
};

struct inquiry {
    struct launch *launch;
    ARRAY(struct resident_group) groups;
    const struct wave *suspect;  /* the wave that is tried against the step limit */
    struct control_slice *slice; /* of the wave that was last traced */
    struct traced_op *trace;
    struct probe probe;
    struct arena arena;
};

/* How others can influence the value that an op gives. */
enum influence {
    INFLUENCE_NONE,
    INFLUENCE_GROUP, /* LDS, and loads through a CU's caches */
    INFLUENCE_CHIP,  /* coherent loads, atomics that return a value, and the clock */
};

/* What a copy has met on its way. */
struct journey {
    enum influence loaded, deciding;
    bool invalidates; /* so that any load may be coherent */
    bool strayed;     /* from the ops of the slice */
};

static bool reads_clock(const struct op *op)
{
    return op->inst.opcode == OP_s_memtime || op->inst.opcode == OP_s_memrealtime;
}

static void note_op(struct journey *journey, const struct control_slice *slice, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const struct sliced_op *sliced = control_slice_op(slice, op);

    journey->strayed |= !sliced;
    if (format_is_salu(info->format) || format_is_valu(info->format) ||
        info->format == FORMAT_EXP || info->flags & OPCODE_STORE)
        return;
    const bool is_lds = info->format == FORMAT_DS;
    if (!operand_is_register(op->inst.dst) && !op->inst.memory.lds) {
        journey->invalidates |= !is_lds && !(info->flags & OPCODE_ATOMIC);
        return;
    }
    const bool is_coherent = op->inst.memory.glc || journey->invalidates || reads_clock(op);
    const enum influence influence = is_coherent && !is_lds ? INFLUENCE_CHIP : INFLUENCE_GROUP;
    journey->loaded = MAX(journey->loaded, influence);
    if (sliced && sliced->decides)
        journey->deciding = MAX(journey->deciding, influence);
}

/* Outside the slice, anything that was loaded may decide. */
static enum influence influence_on(const struct journey *journey)
{
    return journey->strayed ? journey->loaded : journey->deciding;
}

/* Runs the copy on for a trace, passing any barriers, and slices that. */
static bool trace_wave(struct inquiry *inquiry, struct wave *wave)
{
    inquiry->probe.marks = 0;
    alu_enter(wave);
    for (uint32_t i = 0; i < TRACE_OPS; i++) {
        inquiry->trace[i] = (struct traced_op){wave->op, wave_exec(wave)};
        if (!probe_step(&inquiry->probe, wave))
            return false;
    }
    control_slice_find(inquiry->slice, inquiry->trace);
    return true;
}

static bool is_stuck(struct inquiry *inquiry, struct wave *copy, const struct wave *original)
{
    bool repeats = false;

    if (!trace_wave(inquiry, copy))
        return false;
    for (uint32_t i = 0; i < TRACE_OPS; i++) {
        const struct sliced_op *sliced = control_slice_op(inquiry->slice, copy->op);
        if (!sliced || (sliced->decides && reads_clock(copy->op)))
            return false;
        inquiry->probe.marks = sliced->decides ? MARK_POLLED : MARK_OVERWRITTEN;
        if (!probe_step(&inquiry->probe, copy))
            return false;
        repeats = repeats || (copy->op == original->op &&
                              control_slice_repeats(inquiry->slice, copy, original));
    }
    return repeats;
}

/* A wave that is not stuck, or NULL. Those at a barrier stay there if another never comes. */
static const struct wave *find_moving_wave(struct inquiry *inquiry, struct resident_group resident)
{
    static const enum wave_state order[] = {WAVE_RUNNING, WAVE_AT_BARRIER};
    const struct wave *waves = resident.group->waves;
    struct group *copy = probe_copy_group(&inquiry->probe, resident.group);
    bool barrier_is_shut = false;

    for (uint32_t turn = 0; turn < COUNT_OF(order) && !barrier_is_shut; turn++) {
        for (uint32_t i = 0; i < copy->wave_count; i++) {
            if (waves[i].state != order[turn])
                continue;
            inquiry->probe.cu = resident.cu;
            if (!is_stuck(inquiry, &copy->waves[i], &waves[i]))
                return &waves[i];
            barrier_is_shut |= !inquiry->slice->has_barrier;
        }
    }
    return NULL;
}

static bool all_are_stuck(struct inquiry *inquiry)
{
    const struct wave *moving = NULL;

    probe_open(&inquiry->probe, inquiry->launch);
    for (uint32_t i = 0; i < inquiry->groups.count && !moving; i++)
        moving = find_moving_wave(inquiry, inquiry->groups.items[i]);
    const struct polled_summary polled = probe_summarize(&inquiry->probe);
    probe_close(&inquiry->probe);
    if (moving)
        inquiry->suspect = moving;
    return !moving && !polled.any_overwritten && !polled.any_changed;
}

/* Whether all other waves keep to the suspect's loop, and leave alone what it polls. */
static bool others_keep_away(struct inquiry *inquiry)
{
    inquiry->probe.marks = MARK_OVERWRITTEN;
    array_foreach (resident, &inquiry->groups) {
        struct group *copy = probe_copy_group(&inquiry->probe, resident->group);
        for (uint32_t i = 0; i < copy->wave_count; i++) {
            struct wave *wave = &copy->waves[i];
            if (wave->state == WAVE_ENDED || &resident->group->waves[i] == inquiry->suspect)
                continue;
            alu_enter(wave);
            for (uint32_t step = 0; step < TRACE_OPS; step++) {
                if (!control_slice_op(inquiry->slice, wave->op) ||
                    !probe_step(&inquiry->probe, wave))
                    return false;
            }
        }
    }
    return !probe_summarize(&inquiry->probe).any_overwritten;
}

static enum prognosis prognosis_of_stop(const struct wave *wave)
{
    return wave->state == WAVE_ENDED ? PROGNOSIS_ENDS : PROGNOSIS_UNKNOWN;
}

/* A loop on coherent memory waits for another wave, unless it keeps changing those bytes itself. */
static bool needs_company(const struct inquiry *inquiry, const struct journey *journey)
{
    const enum influence influence = influence_on(journey);

    return (influence && (journey->strayed || inquiry->slice->has_barrier)) ||
           (influence == INFLUENCE_CHIP && !probe_summarize(&inquiry->probe).all_lines_changed);
}

static struct wave *copy_suspect(struct inquiry *inquiry)
{
    const struct group *group = inquiry->suspect->group;
    return &probe_copy_group(&inquiry->probe, group)->waves[inquiry->suspect - group->waves];
}

static enum prognosis run_suspect_alone(struct inquiry *inquiry)
{
    struct wave *wave = copy_suspect(inquiry);
    struct journey journey = {0};

    if (!trace_wave(inquiry, wave))
        return prognosis_of_stop(wave);
    for (uint32_t i = 0; i < TRACE_OPS; i++)
        note_op(&journey, inquiry->slice, inquiry->trace[i].op);
    for (uint64_t step = 1;; step++) {
        const struct sliced_op *sliced = control_slice_op(inquiry->slice, wave->op);
        const bool decides = sliced && sliced->decides;
        if (decides && reads_clock(wave->op))
            return PROGNOSIS_UNKNOWN;
        note_op(&journey, inquiry->slice, wave->op);
        inquiry->probe.marks = decides && step <= TRACE_OPS ? MARK_POLLED : 0;
        if (!probe_step(&inquiry->probe, wave))
            return prognosis_of_stop(wave);
        if (step % STEPS_BETWEEN_CHECKS)
            continue;
        if ((step == STEPS_BETWEEN_CHECKS || journey.strayed) && needs_company(inquiry, &journey))
            return PROGNOSIS_UNKNOWN;
        if (wave_must_stop(wave))
            return !influence_on(&journey) || others_keep_away(inquiry) ? PROGNOSIS_HANGS
                                                                        : PROGNOSIS_UNKNOWN;
    }
}

/* False if the wave can be followed no further. */
static bool take_turn(struct inquiry *inquiry, struct wave *wave, struct journey *journey)
{
    alu_enter(wave);
    for (uint32_t step = 0; step < STEPS_PER_TURN && wave->state == WAVE_RUNNING; step++) {
        note_op(journey, inquiry->slice, wave->op);
        if (!probe_step(&inquiry->probe, wave))
            return false;
    }
    return influence_on(journey) < INFLUENCE_CHIP;
}

/* Without coherent loads, only the waves of its own group can let the suspect out. */
static enum prognosis run_suspects_group(struct inquiry *inquiry)
{
    struct group *group = copy_suspect(inquiry)->group;
    struct wave *const end = group->waves + group->wave_count;
    struct journey journey = {0};

    for (;;) {
        bool any_running = false;
        for (struct wave *wave = group->waves; wave < end; wave++) {
            if (wave->state != WAVE_RUNNING)
                continue;
            if (!take_turn(inquiry, wave, &journey))
                return prognosis_of_stop(wave);
            if (wave_must_stop(wave))
                return PROGNOSIS_HANGS;
            any_running |= wave->state == WAVE_RUNNING;
        }
        for (struct wave *wave = group->waves; wave < end && !any_running; wave++) {
            if (wave->state == WAVE_AT_BARRIER)
                wave->state = WAVE_RUNNING;
        }
    }
}

static enum prognosis try_suspect(struct inquiry *inquiry,
                                  enum prognosis (*run)(struct inquiry *inquiry))
{
    probe_open(&inquiry->probe, inquiry->launch);
    const enum prognosis prognosis = run(inquiry);
    if (prognosis == PROGNOSIS_HANGS)
        *inquiry->launch->error = inquiry->probe.error;
    probe_close(&inquiry->probe);
    return prognosis;
}

/* Each group is listed for its first wave that has not ended. False if a wave is about to leave. */
static bool list_groups(struct inquiry *inquiry, const struct cu *cu, const struct simd *simd)
{
    for (uint32_t i = 0; i < simd->count; i++) {
        const struct wave *wave = simd->residents[i].timed->wave, *first = wave->group->waves;
        if (wave->state == WAVE_ENDED)
            return false;
        while (first->state == WAVE_ENDED)
            first++;
        if (first == wave)
            array_push(&inquiry->arena, &inquiry->groups, (struct resident_group){wave->group, cu});
    }
    return true;
}

static enum prognosis inquire(struct inquiry *inquiry, struct wave *wave)
{
    const struct launch *launch = inquiry->launch;

    for (uint32_t cu = 0; cu < launch->gpu->options.target.cus; cu++) {
        for (uint32_t simd = 0; simd < SIMDS_PER_CU; simd++) {
            if (!list_groups(inquiry, &launch->cus[cu], &launch->cus[cu].simds[simd]))
                return PROGNOSIS_ENDS;
        }
    }
    if (all_are_stuck(inquiry)) {
        wave_fault(wave, wave->op, STATUS_FAULT, NO_LANE,
                   "the GPU hung: every wave is in a loop that nothing can end, whatever the step "
                   "limit,");
        return PROGNOSIS_HANGS;
    }
    const enum prognosis alone = try_suspect(inquiry, run_suspect_alone);
    return alone == PROGNOSIS_UNKNOWN ? try_suspect(inquiry, run_suspects_group) : alone;
}

enum prognosis launch_prognosis(struct launch *launch, struct wave *wave)
{
    struct inquiry inquiry = {.launch = launch, .suspect = wave};

    inquiry.slice = arena_new(&inquiry.arena, struct control_slice);
    inquiry.trace = arena_array(&inquiry.arena, struct traced_op, TRACE_OPS);
    const enum prognosis prognosis = inquire(&inquiry, wave);
    arena_free(&inquiry.arena);
    return prognosis;
}
