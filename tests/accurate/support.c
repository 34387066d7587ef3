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

enum { GROUP_SGPR = 99, WAVE_SGPR = 100, SHARED_VGPRS = 2 };

static bool start_group(void *context, struct stream *stream, struct group *group)
{
    const struct rig *rig = context;
    if (stream->groups_started)
        return false;

    group_start(group, rig->waves, stream->index * rig->waves);
    for (struct wave *wave = group->waves; wave < group->waves + rig->waves; wave++) {
        memcpy(wave->sgpr, rig->sgpr, sizeof rig->sgpr);
        memcpy(wave->vgpr, rig->vgpr, SHARED_VGPRS * sizeof *rig->vgpr);
        wave->sgpr[GROUP_SGPR] = (uint32_t)stream->index;
        wave->sgpr[WAVE_SGPR] = wave->index;
    }
    return true;
}

static void retire_group(void *context, struct group *group)
{
    struct rig *rig = context;
    if (group->waves->number == 0)
        memcpy(rig->vgpr, group->waves->vgpr, SHARED_VGPRS * sizeof *rig->vgpr);
}

bool try_groups(struct rig *rig, uint32_t groups, const char *source)
{
    const uint64_t code = rig_load(rig, arena_printf(test_arena(), "%s\ns_endpgm", source));
    struct workload workload = {&rig->shader,
                                rig->waves,
                                groups,
                                .context = rig,
                                .next_group = start_group,
                                .retire_group = retire_group};

    rig->shader.entry = code;
    bool finished = gpu_run(rig->gpu, &workload, &rig->error);
    if (!rig->keeps_caches)
        gpu_cache_action(rig->gpu, CACHES_FLUSH_ALL);
    memory_release(&rig->gpu->memory, code);
    return finished;
}

void run_groups(struct rig *rig, uint32_t groups, const char *format, ...)
{
    struct text source = {.arena = test_arena()};
    va_list args;
    va_start(args, format);
    text_vprintf(&source, format, args);
    va_end(args);
    CHECK(try_groups(rig, groups, text_string(&source)), "%s", rig->error.message);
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
