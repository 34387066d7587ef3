/* Makes the instruction that an operation stands for, and a wave just large enough to run it. */
#include "sim/graphics/image_operation.h"

#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/core/wave.h"

enum {
    DATA_VGPR = MAX_IMAGE_ADDRESS_DWORDS,
    VGPR_COUNT = DATA_VGPR + 4,
    SAMPLER_SGPR = IMAGE_DESCRIPTOR_DWORDS,
};

static bool opcode_matches(const struct opcode_info *info, const struct image_operation *operation)
{
    static const struct {
        uint32_t kind, access;
    } actions[] = {
        [IMAGE_ACTION_LOAD] = {OPCODE_LOAD},
        [IMAGE_ACTION_STORE] = {OPCODE_STORE},
        [IMAGE_ACTION_ATOMIC] = {OPCODE_ATOMIC},
        [IMAGE_ACTION_SAMPLE] = {OPCODE_LOAD, ACCESS_SAMPLER},
        [IMAGE_ACTION_GATHER] = {OPCODE_LOAD, ACCESS_SAMPLER | ACCESS_GATHER},
        [IMAGE_ACTION_LOD] = {0, ACCESS_SAMPLER},
        [IMAGE_ACTION_SIZE] = {0},
    };
    bool is_atomic = operation->action == IMAGE_ACTION_ATOMIC;

    if ((info->flags & (OPCODE_LOAD | OPCODE_STORE | OPCODE_ATOMIC)) !=
            actions[operation->action].kind ||
        (is_atomic && info->atomic != operation->atomic))
        return false;
    if (operation->buffer)
        return info->format == FORMAT_MUBUF && info->access == (is_atomic ? 0 : ACCESS_FORMAT) &&
               info->bytes == 4 * count_bits(operation->mask);
    return info->format == FORMAT_MIMG &&
           info->access == (actions[operation->action].access | operation->flags);
}

static struct inst make_inst(enum opcode opcode, const struct image_operation *operation)
{
    const struct opcode_info *info = opcode_info(opcode);
    uint32_t dwords = operation->action == IMAGE_ACTION_GATHER ? 4 : count_bits(operation->mask);
    bool compares = info->atomic == ATOMIC_CMPSWAP || info->atomic == ATOMIC_FCMPSWAP;
    struct inst inst = {
        .opcode = opcode,
        .src[0] = vgpr_operand(0, operation->buffer ? 1 : MAX_IMAGE_ADDRESS_DWORDS),
        .src[2] = sgpr_operand(0, operation->buffer ? 4 : IMAGE_DESCRIPTOR_DWORDS),
        .src[3] = sgpr_operand(SAMPLER_SGPR, operation->buffer ? 1 : SAMPLER_DESCRIPTOR_DWORDS),
        .memory = {.dmask = compares ? low_mask(2 * dwords) : operation->mask,
                   .da = operation->array,
                   .idxen = operation->buffer,
                   .glc = info->flags & OPCODE_ATOMIC},
    };

    if (info->flags & (OPCODE_STORE | OPCODE_ATOMIC))
        inst.src[1] = vgpr_operand(DATA_VGPR, compares ? 2 * dwords : dwords);
    if (!(info->flags & OPCODE_STORE))
        inst.dst = vgpr_operand(DATA_VGPR, dwords);
    return inst;
}

static bool run_op(struct gpu *gpu, const struct op *op, struct image_operation *operation,
                   struct error *error)
{
    uint32_t sgprs[SGPR_HARDWARE_COUNT] = {0};
    struct shader_state shader = {0};
    struct group group = {.gpu = gpu, .shader = &shader, .code = op->code, .error = error};
    struct wave wave = {
        .vgpr = operation->vgprs, .sgpr = sgprs, .group = &group, .mode = MODE_GRAPHICS_DEFAULT};

    memcpy(sgprs, operation->descriptor, op->inst.src[2].dwords * sizeof *sgprs);
    if (operation->sampler && !operation->buffer)
        memcpy(&sgprs[SAMPLER_SGPR], operation->sampler, SAMPLER_DESCRIPTOR_DWORDS * sizeof *sgprs);
    wave_set_sgpr64(&wave, SGPR_EXEC, operation->lanes);

    uint64_t host_state = alu_save_host_state();
    alu_enter(&wave);
    bool done = op->run(&wave, op);
    alu_restore_host_state(host_state);
    return done;
}

bool gpu_image_operation(struct gpu *gpu, struct image_operation *operation, struct error *error)
{
    const enum opcode first_row = operation->buffer ? OP_buffer_load_format_x : OP_image_load;

    for (enum opcode opcode = first_row; opcode < OP_COUNT; opcode++) {
        if (!format_is_vmem(opcode_info(opcode)->format) ||
            !opcode_matches(opcode_info(opcode), operation))
            continue;
        struct code code = {.target = gpu->options.target, .vgpr_count = VGPR_COUNT};
        struct op op = {.code = &code, .inst = make_inst(opcode, operation), .valid = true};
        if (host_bind(gpu->options.host_path, &op, &gpu->options.target))
            return run_op(gpu, &op, operation, error);
    }
    return fail(error, STATUS_UNSUPPORTED, "no image instruction has that combination of operands");
}
