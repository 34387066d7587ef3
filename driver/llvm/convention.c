#include "driver/llvm/convention.h"

#include "isa/fields.h"
#include "isa/object/hsa.h"
#include "util/half.h"

enum {
    FUNCTION_SGPRS = 30,
    FUNCTION_VGPRS = 32,
    SHADER_SGPRS = 44,
    SHADER_VGPRS = 136,
    GFX_FIRST_SGPR = 4,
    MERGED_WAVE_OFFSET_SGPR = 5,
    INTERPOLATED_INPUTS = 0x7f,
    PERSPECTIVE_INPUTS = 0xf,

    FIRST_WITH_INREG = 18, /* in the C convention */
    FIRST_WITH_PLAIN_BFLOAT = 18,
    FIRST_WITH_STRIPED_SGPRS = 21,
};

struct rules {
    struct arena *arena;
    const struct llvm_entry *entry;
    uint32_t version;
    bool has_16_bit_types, widens_halves;
    uint64_t taken_sgprs;
    uint32_t next_vgpr;
    struct call_layout *layout;
};

/* Whether a shader returns such a part in a VGPR. */
static bool is_float(const struct rules *rules, const struct llvm_field *field)
{
    if (field->kind == FIELD_BFLOAT)
        return !field->is_vector || !rules->has_16_bit_types;
    return field->kind == FIELD_FLOAT && field->bits <= 32;
}

static void split(const struct rules *rules, const struct llvm_field *field, struct value_part part,
                  struct part_list *parts)
{
    const bool is_packed = field->is_vector && field->bits == 16 && rules->has_16_bit_types;
    const uint32_t count = is_packed ? 1 : field->count;
    const uint32_t bits = is_packed ? field->bits * field->count : field->bits;

    if (field->kind == FIELD_FLOAT && field->bits == 16 && rules->widens_halves)
        part.form = HALF_AS_FLOAT;
    if (field->kind == FIELD_BFLOAT && !is_packed &&
        (rules->widens_halves || rules->version < FIRST_WITH_PLAIN_BFLOAT))
        part.form = IN_HIGH_HALF;
    for (uint32_t element = 0; element < count; element++) {
        for (uint32_t bit = 0; bit < bits; bit += 32) {
            part.bit_offset = 8 * field->offset + element * bits + bit;
            part.bits = MIN(bits - bit, 32);
            array_push(rules->arena, parts, part);
        }
    }
}

static bool take_sgpr(struct rules *rules, uint32_t limit, struct value_part *part)
{
    const uint32_t free = lowest_bit(~rules->taken_sgprs);

    if (free >= limit)
        return false;
    rules->taken_sgprs |= UINT64_C(1) << free;
    part->place = IN_SGPR;
    part->index = free;
    return true;
}

static bool take_vgpr(struct rules *rules, uint32_t limit, struct value_part *part)
{
    if (rules->next_vgpr >= limit)
        return false;
    part->place = IN_VGPR;
    part->index = rules->next_vgpr++;
    return true;
}

static bool take_stack(struct rules *rules, struct value_part *part)
{
    part->place = ON_STACK;
    part->index = rules->layout->stack_bytes;
    rules->layout->stack_bytes += sizeof(uint32_t);
    return true;
}

static bool assign(struct rules *rules, bool is_inreg, bool is_bool, struct value_part *part)
{
    if (convention_is_shader(rules->entry->convention))
        return is_inreg ? take_sgpr(rules, SHADER_SGPRS, part)
                        : take_vgpr(rules, SHADER_VGPRS, part);
    if (rules->entry->convention == CONVENTION_GFX)
        return (!is_bool && (is_inreg ? take_sgpr(rules, FUNCTION_SGPRS, part)
                                      : take_vgpr(rules, FUNCTION_VGPRS, part))) ||
               take_stack(rules, part);
    return (is_inreg && rules->version >= FIRST_WITH_INREG &&
            take_sgpr(rules, FUNCTION_SGPRS, part)) ||
           take_vgpr(rules, WORK_ITEM_ID_VGPR, part) || take_stack(rules, part);
}

/* Its bytes as they are in memory. */
static void split_memory(const struct rules *rules, uint32_t size, struct value_part part,
                         struct part_list *parts)
{
    for (uint32_t at = 0; at < size; at += sizeof(uint32_t)) {
        array_push(rules->arena, parts,
                   (struct value_part){part.parameter, 8 * at, MIN(8 * (size - at), 32), AS_IS,
                                       ON_STACK, part.index + at});
    }
}

static void copy_to_stack(struct rules *rules, uint32_t index)
{
    const struct llvm_parameter *parameter = &rules->entry->parameters.items[index];
    struct call_layout *layout = rules->layout;
    const uint32_t alignment =
        parameter->alignment ? parameter->alignment : parameter->type.alignment;
    const uint32_t start = align_up(layout->stack_bytes, MAX(alignment, sizeof(uint32_t)));

    split_memory(rules, parameter->type.size, (struct value_part){index, .index = start},
                 &layout->arguments);
    layout->stack_bytes = start + align_up(MAX(parameter->type.size, 1), sizeof(uint32_t));
}

/* Each value in VGPRs of a pixel shader is one of the hardware's inputs, up to the sixteenth, and
 * has no registers unless its bit is in SPI_PS_INPUT_ADDR. */
struct pixel_inputs {
    uint32_t address, next;
};

static bool lay_out_arguments(struct rules *rules, struct pixel_inputs pixel)
{
    struct part_list *parts = &rules->layout->arguments;

    for (uint32_t i = 0; i < rules->entry->parameters.count; i++) {
        const struct llvm_parameter *parameter = &rules->entry->parameters.items[i];
        if (parameter->is_copied) {
            copy_to_stack(rules, i);
            continue;
        }
        array_foreach (field, &parameter->type.fields) {
            const uint32_t first = parts->count;
            const bool is_input = !parameter->is_inreg && pixel.next < PIXEL_INPUT_COUNT;
            if (is_input && !get_bit(pixel.address, pixel.next++))
                continue;
            split(rules, field, (struct value_part){i}, parts);
            for (uint32_t n = first; n < parts->count; n++) {
                if (!assign(rules, parameter->is_inreg, field->bits == 1 && !field->is_vector,
                            &parts->items[n]))
                    return false;
            }
        }
    }
    return true;
}

static void lay_out_result(struct rules *rules)
{
    const enum convention convention = rules->entry->convention;
    const struct llvm_type *type = &rules->entry->result.type;
    struct part_list *parts = &rules->layout->results;
    uint32_t next[] = {[IN_SGPR] = 0, [IN_VGPR] = 0};

    array_foreach (field, &type->fields) {
        const uint32_t first = parts->count;
        const bool in_sgprs = convention_is_shader(convention) && !is_float(rules, field);
        split(rules, field, (struct value_part){.place = in_sgprs ? IN_SGPR : IN_VGPR}, parts);
        for (uint32_t n = first; n < parts->count; n++)
            parts->items[n].index = next[parts->items[n].place]++;
    }
    if (convention_is_shader(convention) ||
        parts->count <= MIN(convention == CONVENTION_GFX ? SHADER_VGPRS : FUNCTION_VGPRS,
                            llvm_attribute_number(rules->entry, "amdgpu-num-vgpr", SHADER_VGPRS)))
        return;
    parts->count = 0;
    split_memory(rules, type->size, (struct value_part){0}, parts);
    rules->layout->returns_in_memory = true;
    rules->next_vgpr = 1;
}

static bool lacks(const struct llvm_entry *entry, const char *input)
{
    array_foreach (attribute, &entry->attributes) {
        if (!strncmp(attribute->name, "amdgpu-no-", strlen("amdgpu-no-")) &&
            !strcmp(attribute->name + strlen("amdgpu-no-"), input))
            return true;
    }
    return false;
}

/* Arguments fill the places of the inputs that a function does without. */
static uint64_t implicit_sgprs(const struct llvm_module *module, const struct llvm_entry *entry)
{
    static const char *const groups[] = {"workgroup-id-x", "workgroup-id-y", "workgroup-id-z"};
    static const char *const clusters[] = {"cluster-id-x", "cluster-id-y", "cluster-id-z"};
    uint64_t taken = lacks(entry, "lds-kernel-id") ? 0 : 1 << LDS_KERNEL_ID_SGPR;
    const uint32_t inputs = module ? llvm_implicit_inputs(module, entry) : UINT32_MAX;

    for (uint32_t i = 0; i < 4; i++)
        taken |= inputs & PROPERTY_DISPATCH_POINTER << i ? 3 << (DISPATCH_POINTER_SGPR + 2 * i) : 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const bool has_cluster =
            module && module->llc.version >= FIRST_WITH_CLUSTERS && !lacks(entry, clusters[axis]);
        taken |= has_cluster || !lacks(entry, groups[axis]) ? 1 << (GROUP_ID_SGPR + axis) : 0;
    }
    return taken;
}

/* SPI_PS_INPUT_ADDR as the IR suggests it, before LLVM forces an input on. */
static uint32_t used_pixel_inputs(const struct llvm_entry *entry)
{
    uint32_t inputs = llvm_attribute_number(entry, "InitialPSInputAddr", 0), next = 0;

    array_foreach (parameter, &entry->parameters) {
        for (uint32_t i = 0;
             !parameter->is_inreg && i < parameter->type.fields.count && next < PIXEL_INPUT_COUNT;
             i++)
            inputs |= (uint32_t)parameter->is_used << next++;
    }
    return inputs;
}

static bool shares_pal_registers(const struct llvm_module *module, const struct program *program)
{
    uint32_t count = 0;

    for (uint32_t i = 0; module && program->abi == ABI_PAL && i < module->entries.count; i++)
        count += module->entries.items[i].convention == CONVENTION_PS;
    return count > 1;
}

/* The hardware needs an interpolated input, so if the shader has none, LLVM adds the first. */
static struct pixel_inputs find_pixel_inputs(struct rules *rules, const struct llvm_module *module,
                                             const struct program *program)
{
    const struct kernel *shader = program_find_kernel(program, rules->entry->name);
    uint32_t address = used_pixel_inputs(rules->entry);

    if (shader && !shares_pal_registers(module, program))
        address = shader->pixel.input_address & (address | ~1u);
    if (!(address & INTERPOLATED_INPUTS) ||
        (!(address & PERSPECTIVE_INPUTS) && get_bit(address, PIXEL_POSITION_W)))
        rules->next_vgpr = 2;
    return (struct pixel_inputs){address};
}

static bool has_inreg(const struct llvm_entry *entry)
{
    array_foreach (parameter, &entry->parameters) {
        if (parameter->is_inreg)
            return true;
    }
    return false;
}

bool convention_lay_out(struct arena *arena, const struct llvm_module *module,
                        const struct llvm_entry *entry, const struct program *program,
                        struct call_layout *layout, struct error *error)
{
    const enum convention convention = entry->convention;
    const enum gfx_level gfx = program->target.gfx;
    const char *global_isel = module ? llc_flag(&module->llc, "global-isel") : NULL;
    struct rules rules = {arena, entry, module ? module->llc.version : NEWEST_LLVM, gfx >= GFX8,
                          .layout = layout};
    struct pixel_inputs pixel = {.next = PIXEL_INPUT_COUNT};

    /* Before gfx8, the two instruction selectors disagree on this. */
    rules.widens_halves =
        gfx < GFX8 && (!global_isel || strchr("0fF", *global_isel ? *global_isel : '1'));
    *layout = (struct call_layout){.has_flat_scratch =
                                       module && llvm_uses_flat_scratch(module, entry, gfx)};
    if (convention == CONVENTION_GFX) {
        rules.taken_sgprs = low_mask(GFX_FIRST_SGPR);
    } else if (convention_is_function(convention)) {
        if (rules.version == FIRST_WITH_INREG && has_inreg(entry))
            return fail(
                error, STATUS_UNSUPPORTED,
                "%s: where LLVM 18 takes inreg arguments depends on attributes that it infers",
                entry->name);
        rules.taken_sgprs = implicit_sgprs(module, entry) |
                            (layout->has_flat_scratch ? 0 : low_mask(DISPATCH_POINTER_SGPR));
    } else {
        layout->flat_scratch_sgpr = program->abi == ABI_MESA ? 2 : 0; /* after Mesa's table */
        layout->first_sgpr = layout->flat_scratch_sgpr +
                             (layout->has_flat_scratch && program->abi != ABI_PAL ? 2 : 0);
        rules.taken_sgprs = low_mask(layout->first_sgpr);
    }
    if (convention == CONVENTION_PS)
        pixel = find_pixel_inputs(&rules, module, program);
    lay_out_result(&rules);
    if (!lay_out_arguments(&rules, pixel))
        return fail(error, STATUS_UNSUPPORTED,
                    "%s has more parameters than a shader has registers for", entry->name);
    const bool is_merged =
        gfx >= GFX9 && (convention == CONVENTION_HS || convention == CONVENTION_GS);
    layout->wave_offset_sgpr = is_merged ? MERGED_WAVE_OFFSET_SGPR : lowest_bit(~rules.taken_sgprs);
    array_foreach (part, &layout->results) {
        if (part->place != ON_STACK &&
            part->index >= (part->place == IN_SGPR ? SHADER_SGPRS : SHADER_VGPRS))
            return fail(error, STATUS_UNSUPPORTED,
                        "%s returns more than a shader has registers for", entry->name);
    }
    return true;
}

/* Exact, and a signalling NaN stays one. */
static uint32_t widen_half(uint32_t half)
{
    return f32_bits(half_to_float((uint16_t)half));
}

uint32_t part_encode(const struct value_part *part, enum extension extension, const uint8_t *value,
                     uint32_t filler)
{
    const uint32_t bits =
        scalar_load(&(struct scalar){SCALAR_UINT, part->bit_offset, part->bits}, value);

    if (part->form != AS_IS)
        return part->form == HALF_AS_FLOAT ? widen_half(bits) : bits << 16;
    if (extension == EXTEND_SIGN)
        return (uint32_t)sign_extend(bits, part->bits);
    return bits | (extension == EXTEND_ANY ? filler & ~(uint32_t)low_mask(part->bits) : 0);
}

void part_decode(const struct value_part *part, uint32_t dword, uint8_t *value)
{
    if (part->form == HALF_AS_FLOAT)
        dword = half_from_double(f32_from_bits(dword), ROUND_NEAREST_EVEN);
    else if (part->form == IN_HIGH_HALF)
        dword >>= 16;
    scalar_store(&(struct scalar){SCALAR_UINT, part->bit_offset, part->bits}, value, dword);
}

/* From 40 on, registers are kept and free in runs of eight. */
enum { FIRST_STRIPE = 40, STRIPE = 8, GFX_SECOND_SAVED_SGPR = 64 };

bool convention_saves_sgpr(const struct llvm_module *module, enum convention convention,
                           uint32_t sgpr)
{
    if (sgpr == STACK_POINTER_SGPR || sgpr == FRAME_POINTER_SGPR)
        return true;
    if (convention == CONVENTION_GFX)
        return (sgpr >= GFX_FIRST_SGPR && sgpr < RETURN_ADDRESS_SGPR) ||
               sgpr >= GFX_SECOND_SAVED_SGPR;
    const bool is_striped = !module || module->llc.version >= FIRST_WITH_STRIPED_SGPRS;
    return sgpr > FRAME_POINTER_SGPR && (!is_striped || sgpr / STRIPE % 2 == 0);
}

bool convention_saves_vgpr(uint32_t vgpr)
{
    return vgpr >= FIRST_STRIPE && vgpr / STRIPE % 2;
}
