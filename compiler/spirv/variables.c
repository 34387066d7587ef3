/* Declares variables, and gives them their first values. */
#include "compiler/spirv/reader.h"

/* A block without an instance name goes by the name of its type. */
static const char *variable_name(const struct reader *r, const struct spirv_inst *inst)
{
    const char *name = r->ids[inst->result].name;
    if (!name || !*name)
        name = r->ids[spirv_without_arrays(spirv_type(r, inst->type)->element)->id].name;
    return name ? name : "";
}

void spirv_declare_variable(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_type *pointer = spirv_type(r, inst->type);
    const struct ir_type *type = spirv_pointee_type(r, pointer);
    uint32_t access = spirv_decorated_access(r, inst->result, WHOLE_ID);
    enum ir_mode mode = spirv_mode(r, pointer->storage);

    if (ir_is_resource(mode) && !spirv_is_storage(r, pointer)) {
        access = IR_ACCESS_READ_ONLY;
    } else if (mode == IR_MODE_PUSH) {
        uint64_t bytes = MIN(align_up(ir_type_extent(type), 4), UINT32_MAX);
        r->kernel->push_constant_bytes = MAX(r->kernel->push_constant_bytes, (uint32_t)bytes);
    } else if (mode == IR_MODE_INPUT && spirv_is_computed_builtin(r, inst->result)) {
        mode = IR_MODE_PRIVATE;
    }
    struct spirv_id *id = &r->ids[inst->result];
    id->variable = ir_variable_create(r->shader, variable_name(r, inst), mode, type);
    id->variable->starts_as_zero = true;
    id->value = (struct spirv_value){.type = pointer, .access = access};
}

void spirv_initialize_variable(struct reader *r, const struct spirv_inst *inst)
{
    const struct spirv_id *id = &r->ids[inst->result];
    if (inst->args[0] == SpvStorageClassInput && id->variable->mode == IR_MODE_PRIVATE) {
        if (id->in_interface)
            spirv_compute_builtin(r, inst->result);
    } else if (inst->count > 1 && id->variable->mode == IR_MODE_SHARED) {
        r->shader->zero_shared = true;
    } else if (inst->count > 1 && (id->variable->mode != IR_MODE_OUTPUT || id->in_interface)) {
        spirv_store(r, spirv_scalar(r, inst->result), spirv_value(r, inst->args[1]));
    }
}
