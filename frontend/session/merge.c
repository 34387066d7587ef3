#include "frontend/session/merge.h"

#include <errno.h>
#include <stdio.h>

#include "driver/capture/file.h"
#include "sim/engine/accurate/profile.h"
#include "tools/record/profile.h"
#include "tools/report.h"

struct process {
    struct text message;            /* that is arriving */
    ARRAY(struct finding) findings; /* by its own index; those from before a fork have no count */
    ARRAY(struct profile) profiles;
    FILE *trace; /* a temporary file for all but the first process, so that traces do not mix */
    bool is_uncaptured;
};

struct merge {
    struct arena *arena;
    struct report_requests requests;
    struct settings settings;
    ARRAY(struct process) processes;
    enum status status;
    struct totals_message totals;
    uint64_t longest_launch;
    struct record_file *files[RECORD_KINDS];
    int trace_errno;              /* not 0 if some of the trace was lost */
    struct capture_file *capture; /* or NULL */
    ptrdiff_t captured_process;   /* counts from 1 */
};

struct merge *merge_open(struct arena *arena, const struct report_requests *requests,
                         const struct settings *settings, struct error *error)
{
    struct merge *merge = arena_new(arena, struct merge);

    *merge = (struct merge){arena, *requests, *settings};
    if (requests->capture_path)
        merge->capture = capture_file_create(arena, requests->capture_path);
    return record_files_open(arena, requests->record_paths, merge->files, error) ? merge : NULL;
}

/* A script may change the settings for its programs. Reports name those of the first process. */
static void take_settings(struct merge *merge, const char *line)
{
    struct settings settings = {0};
    struct error ignored;

    if (settings_read_line(merge->arena, &settings, line, &ignored))
        merge->settings = settings;
}

static void add_finding(struct merge *merge, struct process *process)
{
    const char *disassembly = process->message.chars + sizeof(struct finding_message);
    struct finding_message head;

    memcpy(&head, process->message.chars, sizeof head);
    while (process->findings.count <= head.index)
        array_push(merge->arena, &process->findings, (struct finding){0});
    struct finding *finding = &process->findings.items[head.index];
    head.finding.disassembly = disassembly;
    head.finding.message = disassembly + strlen(disassembly) + 1;
    if (finding->count)
        finding->count += head.finding.count;
    else
        *finding = finding_copy(merge->arena, &head.finding);
    merge->status = MAX(merge->status, STATUS_MISMATCH);
}

static void add_totals(struct merge *merge, const struct text *message)
{
    struct totals_message added;

    memcpy(&added, message->chars, sizeof added);
    totals_add(&merge->totals, &added, 1);
    if (added.statistics.cycles > merge->longest_launch) {
        merge->longest_launch = added.statistics.cycles;
        merge->totals.statistics.occupancy = added.statistics.occupancy;
    }
}

static void add_profile(struct merge *merge, struct process *process)
{
    const struct text *message = &process->message;
    struct profile_message head;
    struct op_profile op;

    memcpy(&head, message->chars, sizeof head);
    while (process->profiles.count <= head.index)
        array_push(merge->arena, &process->profiles, (struct profile){0});
    struct profile *profile = &process->profiles.items[head.index];
    profile->base = head.base;
    profile->stage = head.stage;
    for (size_t at = sizeof head; at + sizeof op <= message->length; at += sizeof op) {
        memcpy(&op, message->chars + at, sizeof op);
        profile_add(merge->arena, profile, &op);
    }
}

static void add_trace(struct merge *merge, struct process *process)
{
    const struct text *lines = &process->message;

    if (process == merge->processes.items) {
        record_file_write(merge->files[RECORD_TRACE], lines->chars, lines->length);
        return;
    }
    if (!process->trace)
        process->trace = tmpfile();
    if (!process->trace || fwrite(lines->chars, 1, lines->length, process->trace) != lines->length)
        merge->trace_errno = errno;
}

/* Each process has a GPU of its own, and a capture is of one: the first that has work. */
static void add_capture(struct merge *merge, struct process *process)
{
    const ptrdiff_t number = process - merge->processes.items + 1;
    const struct text *records = &process->message;

    if (!merge->captured_process)
        merge->captured_process = number;
    if (number == merge->captured_process) {
        capture_file_append(merge->capture,
                            (struct bytes){(const uint8_t *)records->chars, records->length});
    } else if (!process->is_uncaptured) {
        fprintf(stderr, "gcnsim: warning: a later process uses the GPU too, and is not in %s\n",
                merge->requests.capture_path);
        process->is_uncaptured = true;
    }
}

static void take_message(struct merge *merge, struct process *process, enum message_kind kind)
{
    const struct text *message = &process->message;
    enum status status;

    if (kind == MESSAGE_SETTINGS && process == merge->processes.items) {
        take_settings(merge, text_string(message));
    } else if (kind == MESSAGE_STATUS) {
        memcpy(&status, message->chars, sizeof status);
        merge->status = MAX(merge->status, status);
    } else if (kind == MESSAGE_FINDING) {
        add_finding(merge, process);
    } else if (kind == MESSAGE_TOTALS) {
        add_totals(merge, message);
    } else if (kind == MESSAGE_PROFILE) {
        add_profile(merge, process);
    } else if (kind == MESSAGE_TRACE) {
        add_trace(merge, process);
    } else if (kind == MESSAGE_CAPTURE && merge->capture) {
        add_capture(merge, process);
    } else if (kind == MESSAGE_TIMELINE) {
        record_file_write(merge->files[RECORD_TIMELINE], message->chars, message->length);
    }
}

void merge_frame(struct merge *merge, const struct frame_header *header, const char *payload)
{
    while (merge->processes.count <= header->process)
        array_push(merge->arena, &merge->processes,
                   (struct process){.message.arena = merge->arena});
    struct process *process = &merge->processes.items[header->process];

    text_append_bytes(&process->message, payload, header->length);
    if (header->is_last) {
        take_message(merge, process, header->kind);
        text_clear(&process->message);
    }
}

enum status merge_status(const struct merge *merge)
{
    return merge->status;
}

static void append_trace(struct merge *merge, FILE *trace)
{
    char block[1 << 16];
    const bool rewound = fseek(trace, 0, SEEK_SET) == 0;

    while (rewound && !feof(trace) && !ferror(trace))
        record_file_write(merge->files[RECORD_TRACE], block, fread(block, 1, sizeof block, trace));
    if (!rewound || ferror(trace))
        merge->trace_errno = errno;
    fclose(trace);
}

static void print_profile(const struct merge *merge, const struct totals *totals)
{
    struct text text = {.arena = merge->arena};

    array_foreach (process, &merge->processes) {
        array_foreach (profile, &process->profiles) {
            if (!profile->ops.count)
                continue;
            text_append(&text, text.length ? "\n" : "");
            if (merge->processes.count > 1)
                text_printf(&text, "process %td, ", process - merge->processes.items + 1);
            profile_print_code(totals->target, profile, NULL, &text);
        }
    }
    report_totals(totals, &text);
    fputs(text.chars, stderr);
}

static bool write_json(const struct merge *merge, const struct totals *totals, struct error *error)
{
    json_t *findings = json_array();

    array_foreach (process, &merge->processes) {
        array_foreach (finding, &process->findings) {
            if (finding->count)
                json_array_append_new(findings, report_finding_json(finding));
        }
    }
    return json_file_write(report_totals_json(totals, findings), merge->requests.json_path, error);
}

bool merge_close(struct merge *merge, struct error *error)
{
    struct statistics *statistics = &merge->totals.statistics;
    const struct totals totals = {settings_target(&merge->settings), merge->totals.counts,
                                  merge->settings.gpu.fast ? NULL : statistics};

    statistics->seconds = (double)statistics->cycles / (totals.target->mhz * 1e6);
    if (merge->requests.profile)
        print_profile(merge, &totals);
    const bool written = !merge->requests.json_path || write_json(merge, &totals, error);
    array_foreach (process, &merge->processes) {
        if (process->trace)
            append_trace(merge, process->trace);
    }
    const bool captured = !merge->capture || capture_file_close(merge->capture, error);
    errno = merge->trace_errno;
    return record_files_close(merge->files, !merge->trace_errno, error) && written && captured;
}
