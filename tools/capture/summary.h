/* What is in a capture. Launches may take their sizes from earlier ones, so it is replayed. */
#ifndef TOOLS_CAPTURE_SUMMARY_H
#define TOOLS_CAPTURE_SUMMARY_H

#include "driver/capture/replay.h"
#include "sim/check/check.h"
#include "tools/launches.h"

/* What the list does not say of a launch. */
struct launch_detail {
    const char *name;       /* of its submission */
    uint32_t frames_before; /* in the capture */
    uint32_t targets;       /* a bit for each, by number */
    uint32_t width, height; /* of the first */
    bool only_moves_data;   /* a dispatch that fills or copies, as drivers do */
};

/* Of OpenCL, whose submissions are named after their kernels. */
static inline bool launch_is_kernel(const struct launch_detail *detail)
{
    return strncmp(detail->name, "kernel ", strlen("kernel ")) == 0;
}

struct capture_summary {
    const struct capture *capture;
    const struct launch_list *launches;
    ARRAY(struct launch_detail) details; /* of each */
    uint64_t first_frame;
    uint32_t frames;
    const char *fault; /* or whatever else the GPU stopped at; NULL if nothing */
    enum status fault_status;
    ARRAY(struct finding) findings;
    struct host_writes host_writes;
};

/* Fails only if the capture is damaged. */
bool capture_summarize(struct arena *arena, const struct capture *capture,
                       struct gpu_options options, struct capture_summary *summary,
                       struct error *error);

void capture_summary_print(const struct capture_summary *summary, struct text *text);
void capture_launch_print(const struct capture_summary *summary, uint32_t index, struct text *text);
json_t *capture_summary_json(const struct capture_summary *summary);

/* "colour 0", "depth" or "stencil". */
const char *target_name(uint32_t number);

#endif
