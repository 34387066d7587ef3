#include "viewer/model/inspection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "isa/block.h"
#include "isa/codec.h"
#include "isa/pm4/packets.h"
#include "isa/source.h"
#include "tools/capture/summary.h"
#include "tools/descriptors.h"

enum { MAX_BINDINGS = 256, RECENT_USES = 64, MAX_COPIED_BYTES = 1 << 30 };

enum descriptor_kind { BOUND_BUFFER, BOUND_TEXTURE, BOUND_STORED_IMAGE, BOUND_SAMPLER };

struct bound_descriptor {
    enum descriptor_kind kind;
    enum hardware_stage stage;
    uint32_t words[IMAGE_DESCRIPTOR_DWORDS];
    uint64_t pc; /* of its first use, as the listing has it */
    struct inst inst;
};

struct bindings {
    struct arena *arena;
    const struct version *version;
    ARRAY(struct bound_descriptor) descriptors;
    uint8_t recent[RECENT_USES]; /* by some bits of the PC: the one that it used last */
    ARRAY(uint64_t) starts;      /* of the code that has been listed */
    uint64_t last_start;
    struct text listings[HW_STAGE_COUNT];
};

struct bindings *bindings_create(struct arena *arena, const struct version *version)
{
    return arena_copy(arena, &(struct bindings){arena, version}, sizeof(struct bindings));
}

static void list_line(const struct program *program, uint64_t pc, struct text *text)
{
    const struct source_line *row = program_row_at(program, pc);

    if (row && row->offset == pc && source_line_path(program, row))
        text_printf(text, "  // %s:%u", basename(source_line_path(program, row)), row->line);
}

/* A capture's shaders have no names, so a checksum tells them apart. */
static void list_code(const struct version *version, const struct shader_state *shader,
                      const struct code *code, struct text *text)
{
    const struct version_shader *known = version_shader_at(version, code->start);
    const bool is_entry = code->start == shader->entry;

    text_printf(text, "# %s%s shader ", is_entry ? "" : "more of the ",
                hardware_stage_name(shader->stage));
    if (known)
        text_printf(text, "'%s'", basename(known->name));
    else
        text_printf(text, "%08lx", crc32_z(0, code->bytes, code->end - code->start));
    text_printf(text, " at 0x%" PRIx64 "\n", code->start);
    for (const struct op *op = code->ops; op < code->ops + code->op_count && op->valid; op++) {
        text_printf(text, "%04" PRIx64 "  ", op->address - code_origin(code, shader));
        isa_print(&code->target, &op->inst, text);
        list_line(known ? known->program : version->job->input.program, op_pc(op), text);
        text_append(text, "\n");
    }
    text_append(text, "\n");
}

/* A shader may jump to other code, such as a prolog or a fetch shader. */
static void note_code(struct bindings *bindings, const struct shader_state *shader,
                      const struct code *code)
{
    bindings->last_start = code->start;
    array_foreach (start, &bindings->starts) {
        if (*start == code->start)
            return;
    }
    if (!code->bytes || bindings->starts.count == MAX_BINDINGS)
        return;
    array_push(bindings->arena, &bindings->starts, code->start);
    bindings->listings[shader->stage].arena = bindings->arena;
    list_code(bindings->version, shader, code, &bindings->listings[shader->stage]);
}

static bool is_bound_as(const struct bindings *bindings, uint32_t index,
                        const struct bound_descriptor *wanted)
{
    return index < bindings->descriptors.count &&
           memcmp(&bindings->descriptors.items[index], wanted,
                  offsetof(struct bound_descriptor, pc)) == 0;
}

static void note_use(struct bindings *bindings, const struct wave *wave, const struct op *op,
                     enum descriptor_kind kind, struct operand sgprs)
{
    const struct shader_state *shader = wave->group->shader;
    struct bound_descriptor use = {kind, shader->stage};
    uint8_t *recent = &bindings->recent[(op->address / CODE_WORD_BYTES + kind) % RECENT_USES];
    uint32_t index = 0;

    if (sgprs.kind != OPERAND_SGPR || sgprs.dwords < BUFFER_DESCRIPTOR_DWORDS)
        return;
    memcpy(use.words, &wave->sgpr[sgprs.value],
           MIN(sgprs.dwords * sizeof *use.words, sizeof use.words));
    if (is_bound_as(bindings, *recent, &use))
        return;
    while (index < bindings->descriptors.count && !is_bound_as(bindings, index, &use))
        index++;
    *recent = index;
    use.pc = op->address - code_origin(op->code, shader);
    use.inst = op->inst;
    if (index == bindings->descriptors.count && index < MAX_BINDINGS)
        array_push(bindings->arena, &bindings->descriptors, use);
}

void bindings_note_op(struct bindings *bindings, const struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const enum format format = opcode_info(inst->opcode)->format;

    if (op->code->start != bindings->last_start)
        note_code(bindings, wave->group->shader, op->code);
    if (format == FORMAT_SMEM) {
        note_use(bindings, wave, op, BOUND_BUFFER, inst->src[0]);
    } else if (format == FORMAT_MUBUF || format == FORMAT_MTBUF) {
        note_use(bindings, wave, op, BOUND_BUFFER, inst->src[2]);
    } else if (format == FORMAT_MIMG) {
        note_use(bindings, wave, op,
                 opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC) ? BOUND_STORED_IMAGE
                                                                        : BOUND_TEXTURE,
                 inst->src[2]);
        note_use(bindings, wave, op, BOUND_SAMPLER, inst->src[3]);
    }
}

static struct image_resource *add_resource(struct arena *arena, struct inspection *inspection,
                                           const struct gpu *gpu, const struct target_image *image,
                                           uint32_t levels)
{
    struct image_resource *resource =
        inspection->bytes < MAX_COPIED_BYTES ? resource_read(arena, gpu, image, levels) : NULL;

    if (resource) {
        inspection->bytes += resource->layout.size;
        array_push(arena, &inspection->resources, resource);
    }
    return resource;
}

static void add_targets(struct arena *arena, struct inspection *inspection,
                        const struct moment *moment)
{
    const struct ring_launch *launch = moment->launch;
    struct draw_targets targets = {0};
    struct error told_by_the_draw;

    if (launch->is_draw)
        draw_find_targets(moment->gpu, launch->registers, &launch->draw, &targets,
                          &told_by_the_draw);
    for (uint32_t i = 0; i < targets.count; i++) {
        struct image_resource *resource =
            add_resource(arena, inspection, moment->gpu, &targets.items[i], 1);
        if (!resource)
            continue;
        resource->slot = targets.items[i].number;
        resource->name = target_name(resource->slot);
    }
}

/* Returns its name, or NULL if it cannot be shown. */
static const char *add_image(struct arena *arena, struct inspection *inspection,
                             const struct gpu *gpu, const struct bound_descriptor *bound,
                             uint32_t ordinal)
{
    const enum gfx_level gfx = gpu->options.target.gfx;
    const struct image_descriptor view = image_descriptor_unpack(gfx, bound->words);
    const bool is_stored = bound->kind == BOUND_STORED_IMAGE;

    if (view.type < IMAGE_1D || ordinal >= MAX_SLOTS_OF_A_KIND ||
        (!format_is_supported(view.format) && !block_is_supported(view.format)))
        return NULL;
    const struct target_image image = descriptor_image(gfx, &view);
    const uint32_t first = image.surface.view_level;
    const uint32_t last = CLAMP(view.last_level, first, image.surface.last_level);
    struct image_resource *resource =
        add_resource(arena, inspection, gpu, &image, last - first + 1);
    if (!resource)
        return NULL;
    resource->slot = (is_stored ? FIRST_STORED_SLOT : FIRST_TEXTURE_SLOT) + ordinal;
    return resource->name = arena_printf(arena, "%s %u", is_stored ? "image" : "texture", ordinal);
}

static void print_descriptor(const struct gpu *gpu, const struct bound_descriptor *bound,
                             const char *name, struct text *text)
{
    static const char *const kinds[] = {"buffer", "texture", "image", "sampler"};
    const bool is_image = bound->kind == BOUND_TEXTURE || bound->kind == BOUND_STORED_IMAGE;

    text_printf(text, "# %s of the %s shader\n%04" PRIx64 "  ", name ? name : kinds[bound->kind],
                hardware_stage_name(bound->stage), bound->pc);
    isa_print(&gpu->options.target, &bound->inst, text);
    for (uint32_t i = 0; i < (is_image ? IMAGE_DESCRIPTOR_DWORDS : BUFFER_DESCRIPTOR_DWORDS); i++)
        text_printf(text, "%s0x%08x", i ? " " : "\n", bound->words[i]);
    text_append(text, "\n");
    if (is_image)
        image_descriptor_print(gpu, bound->words, text);
    else if (bound->kind == BOUND_BUFFER)
        buffer_descriptor_print(gpu, bound->words, text);
    else
        sampler_descriptor_print(bound->words, text);
    text_append(text, "\n");
}

static void add_bindings(struct arena *arena, struct inspection *inspection, const struct gpu *gpu,
                         const struct bindings *bindings)
{
    static const enum hardware_stage order[] = {HW_PS, HW_CS, HW_VS, HW_GS, HW_ES, HW_HS, HW_LS};
    struct text shaders = {.arena = arena}, descriptors = {.arena = arena};
    uint32_t counts[BOUND_SAMPLER + 1] = {0};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        text_append(&shaders, text_string(&bindings->listings[order[i]]));
        array_foreach (bound, &bindings->descriptors) {
            if (bound->stage != order[i])
                continue;
            const bool is_image = bound->kind == BOUND_TEXTURE || bound->kind == BOUND_STORED_IMAGE;
            print_descriptor(
                gpu, bound,
                is_image ? add_image(arena, inspection, gpu, bound, counts[bound->kind]++) : NULL,
                &descriptors);
        }
    }
    inspection->pages[PAGE_SHADERS] = shaders.length ? shaders.chars : "# No wave ran.";
    inspection->pages[PAGE_DESCRIPTORS] =
        descriptors.length ? descriptors.chars : "# Its shaders use no descriptor.";
}

static const char *list_registers(struct arena *arena, enum gfx_level gfx,
                                  const struct ring_launch *launch)
{
    struct text text = {.arena = arena};

    text_append(&text, "# The registers that are not zero\n");
    for (enum register_id id = REG_NONE + 1; id < REGISTER_COUNT; id++) {
        if (!launch->registers->values[id])
            continue;
        const char *name = register_info(register_row(id))->name;
        if (launch->is_draw == (strncmp(name, "COMPUTE_", strlen("COMPUTE_")) == 0) &&
            strncmp(name, "SH_", strlen("SH_")) != 0)
            continue;
        register_print(gfx, id, launch->registers->values[id], &text);
        text_append(&text, "\n");
    }
    return text.chars;
}

static int by_slot(const void *a, const void *b)
{
    return (int)(*(struct image_resource *const *)a)->slot -
           (int)(*(struct image_resource *const *)b)->slot;
}

struct inspection inspect_launch(struct arena *arena, const struct version *version,
                                 const struct moment *moment, const struct bindings *bindings)
{
    const struct gpu *gpu = moment->gpu;
    struct inspection inspection = {moment->launches};

    add_targets(arena, &inspection, moment);
    if (bindings)
        add_bindings(arena, &inspection, gpu, bindings);
    if (inspection.resources.count)
        qsort((void *)inspection.resources.items, inspection.resources.count,
              sizeof(struct image_resource *), by_slot);
    array_foreach (resource, &inspection.resources) {
        if (version->job->scene) /* its allocations have the names of its buffers */
            (*resource)->name =
                arena_printf(arena, "%s: %s", (*resource)->name,
                             memory_nearest(&gpu->memory, (*resource)->layout.address)->name);
    }
    inspection.pages[PAGE_REGISTERS] =
        list_registers(arena, gpu->options.target.gfx, moment->launch);
    return inspection;
}

struct inspection inspect_frame(struct arena *arena, const struct gpu *gpu,
                                const struct target_image *frame)
{
    struct inspection inspection = {0};
    struct image_resource *resource =
        frame ? add_resource(arena, &inspection, gpu, frame, 1) : NULL;

    if (resource)
        resource->name = "frame";
    return inspection;
}

const struct image_resource *inspection_resource(const struct inspection *inspection, uint32_t slot)
{
    array_foreach (resource, &inspection->resources) {
        if ((*resource)->slot == slot)
            return *resource;
    }
    return inspection->resources.count ? *inspection->resources.items : NULL;
}
