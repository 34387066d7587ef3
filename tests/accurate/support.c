#include "tests/accurate/support.h"

#include "isa/descriptor.h"
#include "isa/fields.h"
#include "util/text.h"

uint32_t *bind_buffer(struct rig *rig, uint32_t sgpr, uint32_t bytes, struct memory_type type)
{
    struct buffer_descriptor buffer = {
        .num_records = bytes, .format = {DFMT_32, NFMT_UINT}, .mtype = type.mtype, .nv = type.nv};
    uint32_t *words = rig_memory(rig, bytes, &buffer.address);

    rig_set_sgpr64(rig, sgpr, buffer.address);
    buffer_descriptor_pack(rig->gpu->options.target.gfx, &buffer, &rig->sgpr[sgpr + 4]);
    return words;
}

void use_few_registers(struct rig *rig)
{
    rig->shader.rsrc1 = rsrc1_pack(24, 48, rig->mode);
    rig->shader.lds_bytes = 0;
}

const struct finding *finding_of(const struct rig *rig, enum finding_kind kind)
{
    for (uint32_t i = 0; i < gpu_finding_count(rig->gpu); i++)
        if (gpu_finding(rig->gpu, i)->kind == kind)
            return gpu_finding(rig->gpu, i);
    return NULL;
}

const char *repeated(const char *text, uint32_t count)
{
    struct text result = {.arena = test_arena()};
    while (count--)
        text_printf(&result, "%s\n", text);
    return text_string(&result);
}
