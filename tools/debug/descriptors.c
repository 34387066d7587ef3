/* Shows the descriptors that SGPRs hold. */
#include "tools/descriptors.h"

#include "tools/debug/state.h"

static const uint32_t *find_sgprs(struct debugger *debugger, const char *name, uint32_t most,
                                  uint32_t *dwords, struct error *error)
{
    struct named_register named;

    if (!debug_find_register(debugger, name, &named, error))
        return NULL;
    *dwords = named.dwords;
    if (named.place < SGPR_HARDWARE_COUNT && (named.dwords == 4 || named.dwords == most))
        return &debugger->event->wave->sgpr[named.place];
    fail(error, STATUS_BAD_INPUT, "a buffer or sampler is 4 SGPRs such as s[4:7], and an image 8");
    return NULL;
}

bool debug_descriptor(struct debugger *debugger, const char *const *words, struct error *error)
{
    const struct gpu *gpu = debugger->run.device->gpu;
    uint32_t dwords = 0;
    const uint32_t *sgprs = find_sgprs(debugger, words[1], IMAGE_DESCRIPTOR_DWORDS, &dwords, error);

    if (!sgprs)
        return false;
    if (dwords == BUFFER_DESCRIPTOR_DWORDS)
        buffer_descriptor_print(gpu, sgprs, &debugger->output);
    else
        image_descriptor_print(gpu, sgprs, &debugger->output);
    return true;
}

bool debug_sampler(struct debugger *debugger, const char *const *words, struct error *error)
{
    uint32_t dwords = 0;
    const uint32_t *sgprs =
        find_sgprs(debugger, words[1], SAMPLER_DESCRIPTOR_DWORDS, &dwords, error);

    if (!sgprs)
        return false;
    sampler_descriptor_print(sgprs, &debugger->output);
    return true;
}
