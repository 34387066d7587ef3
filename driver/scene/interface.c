/* The interface of a shader that our compiler did not make. LLVM's objects record neither resources
 * nor varyings nor export formats, and bare assembly has not even its registers. */
#include "driver/scene/runner.h"
#include "driver/scene/texel_format.h"
#include "isa/fields.h"

/* The most that a launch loads, and the room that VCC, FLAT_SCRATCH and XNACK_MASK take. */
enum { LAUNCH_VGPRS = 3, LAUNCH_SGPRS = MAX_USER_SGPRS + 4, SPECIAL_SGPRS = 6 };

/* MRTZ's channels. */
enum { EXPORTS_DEPTH, EXPORTS_STENCIL, EXPORTS_SAMPLE_MASK };

static const enum binding_kind descriptor_kinds[] = {
    [USE_UNIFORM] = BINDING_UNIFORM_BUFFER,      [USE_STORAGE] = BINDING_STORAGE_BUFFER,
    [USE_UNIFORM_TEXELS] = BINDING_TEXEL_BUFFER, [USE_STORAGE_TEXELS] = BINDING_TEXEL_BUFFER,
    [USE_SAMPLED_IMAGE] = BINDING_SAMPLED_IMAGE, [USE_STORAGE_IMAGE] = BINDING_STORAGE_IMAGE,
    [USE_IMAGE_SAMPLER] = BINDING_IMAGE_SAMPLER, [USE_SAMPLER] = BINDING_SAMPLER,
};

static void count_registers(struct kernel *kernel, enum gfx_level gfx, const struct inst *inst)
{
    const struct operand operands[] = {inst->dst,    inst->sdst,   inst->src[0],
                                       inst->src[1], inst->src[2], inst->src[3]};

    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i].kind == OPERAND_SGPR && operands[i].value < addressable_sgprs(gfx))
            kernel->sgprs = MAX(kernel->sgprs, operands[i].value + operands[i].dwords);
        else if (operands[i].kind == OPERAND_VGPR)
            kernel->vgprs = MAX(kernel->vgprs, operands[i].value + operands[i].dwords);
    }
}

/* Bare code gets the registers that it names, graphics' MODE and its stage's usual inputs. */
static void describe_registers(struct kernel *kernel, const struct device *device,
                               const struct program *program)
{
    struct inst inst;

    kernel->vgprs = LAUNCH_VGPRS;
    kernel->sgprs = LAUNCH_SGPRS;
    for (uint64_t offset = 0; device_next_inst(device, program, &offset, &inst);)
        count_registers(kernel, program->target.gfx, &inst);
    kernel->sgprs =
        target_sgprs_to_allot(&device->gpu->options.target, kernel->sgprs + SPECIAL_SGPRS);
    kernel->rsrc1 = rsrc1_pack(kernel->vgprs, kernel->sgprs, MODE_GRAPHICS_DEFAULT);
    if (kernel->stage == STAGE_VERTEX)
        kernel->rsrc1 |= field_put(1, RSRC1_VS_VGPR_COUNT);
    if (kernel->stage == STAGE_COMPUTE)
        kernel->rsrc2 = RSRC2_GROUP_ID_X | RSRC2_GROUP_ID_Y | RSRC2_GROUP_ID_Z |
                        field_put(LAUNCH_VGPRS - 1, RSRC2_LOCAL_IDS);
    kernel->pixel.input_enable = kernel->pixel.input_address = 1U << PIXEL_PERSP_CENTER;
}

static void note_pixel_export(struct pixel_interface *pixel, const struct export_fields *export)
{
    if (export->target == EXPORT_MRTZ) {
        pixel->writes_depth |= get_bit(export->enable, EXPORTS_DEPTH);
        pixel->writes_stencil |= get_bit(export->enable, EXPORTS_STENCIL);
        pixel->writes_sample_mask |= get_bit(export->enable, EXPORTS_SAMPLE_MASK);
    } else if (export->target < MAX_COLOR_TARGETS) {
        enum export_format *format = &pixel->color_formats[export->target];
        if (*format == EXPORT_FORMAT_NONE || export_is_packed(*format) != export->compr)
            *format = export->compr ? EXPORT_FORMAT_FP16 : EXPORT_FORMAT_32_ABGR;
    }
}

/* Slot n is location n, and each export has the plainest format that fits it. */
static void describe_from_code(struct arena *arena, struct kernel *kernel,
                               const struct device *device, const struct program *program)
{
    /* Nothing says that it does neither, so depth is tested after the shader. */
    kernel->pixel.discards = kernel->pixel.has_side_effects = true;

    uint32_t slots = 0;
    struct inst decoded, *const inst = &decoded;
    for (uint64_t offset = kernel->entry; device_next_inst(device, program, &offset, inst) &&
                                          offset - kernel->entry <= kernel->code_size;) {
        if (opcode_info(inst->opcode)->format == FORMAT_VINTRP)
            slots = MAX(slots, inst->interp.attribute + 1U);
        else if (inst->opcode == OP_exp && inst->export.target >= EXPORT_PARAM0)
            slots = MAX(slots, inst->export.target - EXPORT_PARAM0 + 1U);
        else if (inst->opcode == OP_exp && kernel->stage == STAGE_FRAGMENT)
            note_pixel_export(&kernel->pixel, &inst->export);
    }
    if (kernel->varyings.count)
        return;
    memset(&kernel->varyings, 0, sizeof kernel->varyings);
    for (uint32_t slot = 0; slot < MIN(slots, MAX_PARAMETERS); slot++)
        array_push(arena, &kernel->varyings, (struct varying){slot});
}

static void add_binding(struct arena *arena, struct kernel *kernel, enum binding_kind kind,
                        uint32_t set, uint32_t number, uint32_t count)
{
    const struct binding *last = kernel->bindings.count ? array_last(&kernel->bindings) : NULL;
    uint32_t offset =
        last ? last->table_offset + last->count * binding_element_bytes(last->kind) : 0;
    array_push(arena, &kernel->bindings, (struct binding){"", kind, set, number, count, offset});
}

/* The table has the pipeline's descriptors in the order of their BINDs, then its vertex inputs. */
static void describe_table(struct arena *arena, const struct pipeline *pipeline,
                           struct kernel *kernel)
{
    memset(&kernel->bindings, 0, sizeof kernel->bindings);
    array_foreach (bound, &pipeline->bindings) {
        add_binding(arena, kernel, descriptor_kinds[bound->use], bound->set, bound->binding,
                    bound->elements.count);
    }
    for (uint32_t location = 0; location < MAX_VERTEX_INPUTS; location++) {
        if (kernel->stage == STAGE_VERTEX && (location == 0 || pipeline->inputs[location].buffer))
            add_binding(arena, kernel, BINDING_VERTEX_INPUT, 0, location, 1);
    }
}

/* Turns a descriptor's set and binding into its place in the table. */
static bool locate_descriptor(const struct kernel *kernel, const struct sgpr_source *source,
                              struct user_data *data)
{
    array_foreach (binding, &kernel->bindings) {
        if (binding->set != source->set || binding->binding != source->data.index ||
            (binding->kind == BINDING_VERTEX_INPUT) != (source->from == SGPR_VERTEX_DATA))
            continue;
        data->kind = USER_DESCRIPTOR;
        data->index = binding->table_offset;
        data->dwords = MIN(binding_element_bytes(binding->kind) / 4, IMAGE_DESCRIPTOR_DWORDS);
        if (source->from == SGPR_SAMPLER && binding->kind == BINDING_IMAGE_SAMPLER) {
            data->index += 4 * IMAGE_DESCRIPTOR_DWORDS;
            data->dwords = SAMPLER_DESCRIPTOR_DWORDS;
        }
        return true;
    }
    return false;
}

static bool describe_user_sgprs(struct arena *arena, const struct machine_interface *interface,
                                struct kernel *kernel, struct error *error)
{
    uint32_t count = 0;
    memset(&kernel->user_data, 0, sizeof kernel->user_data);
    array_foreach (source, &interface->sgprs) {
        struct user_data data = source->data;
        if (source->from > SGPR_VALUE && !locate_descriptor(kernel, source, &data))
            return fail(error, STATUS_BAD_INPUT, "USER_SGPR %u names something that is not bound",
                        data.sgpr);
        if (data.sgpr + data.dwords > MAX_USER_SGPRS)
            return fail(error, STATUS_BAD_INPUT,
                        "USER_SGPR %u takes %u registers, and there are %d", data.sgpr, data.dwords,
                        MAX_USER_SGPRS);
        if (data.kind == USER_PUSH_CONSTANT)
            kernel->push_constant_bytes = MAX(kernel->push_constant_bytes, 4 * (data.index + 1));
        array_push(arena, &kernel->user_data, data);
        count = MAX(count, data.sgpr + data.dwords);
    }
    kernel->rsrc2 = (kernel->rsrc2 & ~RSRC2_USER_SGPRS) | field_put(count, RSRC2_USER_SGPRS);
    return true;
}

bool runner_complete_interface(struct arena *arena, const struct device *device,
                               const struct program *program, const struct pipeline *pipeline,
                               struct prepared_stage *stage, struct error *error)
{
    struct kernel *kernel = &stage->kernel;
    const struct machine_interface *interface = stage->interface;
    if (!kernel->rsrc1)
        describe_registers(kernel, device, program);
    if (interface->group_size[0])
        memcpy(kernel->group_size, interface->group_size, sizeof kernel->group_size);
    if (interface->varyings.count) {
        kernel->varyings.items = interface->varyings.items;
        kernel->varyings.count = interface->varyings.count;
    }
    describe_from_code(arena, kernel, device, program);
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (interface->color_formats[i])
            kernel->pixel.color_formats[i] = interface->color_formats[i];
    }
    if (!interface->sgprs.count)
        return true;
    describe_table(arena, pipeline, kernel);
    return describe_user_sgprs(arena, interface, kernel, error);
}
