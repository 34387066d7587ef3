/* One launch in detail: its images, and its shaders, descriptors and registers as text. */
#ifndef VIEWER_MODEL_INSPECTION_H
#define VIEWER_MODEL_INSPECTION_H

#include "viewer/model/playback.h"
#include "viewer/model/resource.h"

enum page { PAGE_SHADERS, PAGE_DESCRIPTORS, PAGE_REGISTERS, PAGE_COUNT };

struct inspection {
    uint32_t launch;                          /* 0 for a frame, which has only its picture */
    ARRAY(struct image_resource *) resources; /* by slot */
    const char *pages[PAGE_COUNT];            /* NULL where only the accurate engine could tell */
    uint64_t bytes;                           /* of the resources' copies */
};

/* Descriptors lie wherever a shader's code finds them, so they are taken as its waves use them. */
struct bindings;

struct bindings *bindings_create(struct arena *arena, const struct version *version);
void bindings_note_op(struct bindings *bindings, const struct wave *wave, const struct op *op);

/* Just after the launch. Without `bindings`, only its targets and registers are seen. */
struct inspection inspect_launch(struct arena *arena, const struct version *version,
                                 const struct moment *moment, const struct bindings *bindings);
struct inspection inspect_frame(struct arena *arena, const struct gpu *gpu,
                                const struct target_image *frame);

/* The resource in that slot, or else the first, or NULL. */
const struct image_resource *inspection_resource(const struct inspection *inspection,
                                                 uint32_t slot);

#endif
