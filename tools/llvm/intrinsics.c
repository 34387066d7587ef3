/* Intrinsics other than plain arithmetic, and inline assembly. What the interpreter does not model
 * gives an opaque result, which other compilations of the IR then have to agree on. */
#include <ctype.h>
#include <stdlib.h>

#include "isa/inst.h"
#include "sim/gpu.h"
#include "tools/llvm/machine.h"

enum { MAX_COPY_BYTES = 4096, SEGMENT_BYTES = 4096 };
enum segment { SEGMENT_ARGUMENTS, SEGMENT_HIDDEN, SEGMENT_PACKET };

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool give(struct machine *machine, const struct ll_inst *inst, uint64_t value)
{
    *machine_result(machine, inst) = (struct datum){value};
    return true;
}

static bool do_nothing(struct machine *machine, const struct ll_inst *inst)
{
    (void)machine, (void)inst;
    return true;
}

bool give_anything(struct machine *machine, const struct ll_inst *inst)
{
    for (uint32_t i = 0; i < inst->result.type->scalars.count; i++)
        machine_result(machine, inst)[i] = datum_open(0, inst->result.type->scalars.items[i].bits);
    return true;
}

static bool give_operand(struct machine *machine, const struct ll_inst *inst)
{
    memcpy(machine_result(machine, inst), machine_operand(machine, inst, 0),
           inst->result.type->scalars.count * sizeof(struct datum));
    return true;
}

/* What the operands have in common. */
static struct datum summarise(const struct machine *machine, const struct ll_inst *inst)
{
    struct datum summary = {0};

    /* A callee is an object, and no operand in this sense. */
    for (uint32_t k = 0; k < inst->operands.count - !inst->handler; k++) {
        for (uint32_t i = 0; i < inst->operands.items[k].type->scalars.count; i++) {
            const struct datum *datum = &machine_operand(machine, inst, k)[i];
            summary.open |= datum->open || datum->object;
            summary.sources |= datum->sources;
        }
    }
    return summary;
}

/* A signalling NaN may or may not be made quiet, and a denormal may or may not be flushed. */
static bool has_unsettled_float(const struct machine *machine, const struct ll_inst *inst)
{
    for (uint32_t k = 0; k < inst->operands.count; k++) {
        for (uint32_t i = 0; i < inst->operands.items[k].type->scalars.count; i++) {
            const struct ll_scalar scalar = inst->operands.items[k].type->scalars.items[i];
            if (scalar_is_real(scalar) &&
                real_is_unsettled(&machine_operand(machine, inst, k)[i], scalar.kind, inst->flags))
                return true;
        }
    }
    return false;
}

static bool give_opaque(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum summary = summarise(machine, inst);

    if (summary.open || inst->flags & LL_FAST || has_unsettled_float(machine, inst))
        return give_anything(machine, inst);
    for (uint32_t i = 0; i < inst->result.type->scalars.count; i++)
        machine_result(machine, inst)[i] =
            (struct datum){.sources = summary.sources, .is_opaque = true};
    return true;
}

static bool act_unknown(struct machine *machine, const struct ll_inst *inst)
{
    machine->may_fault = true;
    return give_opaque(machine, inst);
}

bool act_blindly(struct machine *machine, const struct ll_inst *inst)
{
    if (summarise(machine, inst).open)
        return machine_stop(machine, STOP_UNSUPPORTED, inst,
                            "an operand is undefined, or is the address of a variable");
    return machine_go_blind(machine, inst) && give_opaque(machine, inst);
}

static bool refuse(struct machine *machine, const struct ll_inst *inst)
{
    return machine_stop(machine, STOP_UNSUPPORTED, inst, "what it does is outside the IR");
}

static bool trap(struct machine *machine, const struct ll_inst *inst)
{
    return machine_stop(machine, STOP_UNDEFINED, inst, "it traps");
}

static bool assume(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum *condition = machine_operand(machine, inst, 0);
    return (datum_is_known(condition) && condition->bits) ||
           machine_stop(machine, STOP_UNDEFINED, inst, "an assumption fails");
}

static bool has_promised(const struct machine *machine, const char *attribute)
{
    const struct llvm_entry *function =
        llvm_find_entry(machine->source, array_last(&machine->item->frames)->function->name);

    return llvm_attribute(machine->entry, attribute) ||
           (function && llvm_attribute(function, attribute));
}

/* As "amdgpu-no-queue-ptr" promises not to use "amdgcn.queue.ptr". */
static bool breaks_promise(const struct machine *machine, const struct ll_inst *inst)
{
    char *attribute = arena_printf(machine->arena, "amdgpu-no-%s", inst->name + strlen("amdgcn."));

    for (char *dot; (dot = strchr(attribute, '.'));)
        *dot = '-';
    return has_promised(machine, attribute);
}

bool machine_need_flat_scratch(struct machine *machine, const struct ll_inst *inst)
{
    return !has_promised(machine, "amdgpu-no-flat-scratch-init") ||
           machine_stop(machine, STOP_UNDEFINED, inst, "an attribute rules out flat scratch");
}

bool machine_need_apertures(struct machine *machine, const struct ll_inst *inst)
{
    const char *attribute = machine->source->code_object_version >= 5 ? "amdgpu-no-implicitarg-ptr"
                                                                      : "amdgpu-no-queue-ptr";

    return machine->target->gfx == GFX9 || !has_promised(machine, attribute) ||
           machine_stop(machine, STOP_UNDEFINED, inst, "an attribute rules out the apertures");
}

static bool test_aperture(struct machine *machine, const struct ll_inst *inst)
{
    return machine_need_apertures(machine, inst) && give_opaque(machine, inst);
}

static bool give_id(struct machine *machine, const struct ll_inst *inst)
{
    const uint32_t axis = inst->name[strlen(inst->name) - 1] - 'x';

    if (breaks_promise(machine, inst) || convention_is_shader(machine->entry->convention) ||
        machine->entry->convention == CONVENTION_GFX)
        return give_anything(machine, inst);
    if (strstr(inst->name, "workgroup")) {
        machine->asks_for_group[axis % 3] = true;
        return give(machine, inst, machine->group_id[axis % 3]);
    }
    machine->asks_for_id[axis % 3] = true;
    if (inst->range.low != inst->range.high && machine->item->id[axis % 3] >= inst->range.high)
        return machine_stop(machine, STOP_NEEDS_ORDER, inst, "an id is out of its range");
    return give(machine, inst, machine->item->id[axis % 3]);
}

static bool count_lanes_below(struct machine *machine, const struct ll_inst *inst)
{
    const uint64_t below =
        low_mask(machine->item->lane % WAVE_LANES) >> (strstr(inst->name, ".hi") ? 32 : 0);
    const struct datum *mask = machine_operand(machine, inst, 0),
                       *start = machine_operand(machine, inst, 1);

    machine->asks_for_id[0] = true;
    if (!datum_is_known(mask) || !datum_is_known(start))
        return give_opaque(machine, inst);
    return give(machine, inst, (uint32_t)(count_bits(below & (uint32_t)mask->bits) + start->bits));
}

static bool give_wave_size(struct machine *machine, const struct ll_inst *inst)
{
    return give(machine, inst, WAVE_LANES);
}

static bool wait_at_barrier(struct machine *machine, const struct ll_inst *inst)
{
    (void)inst;
    machine->has_barrier = true;
    return machine->item->is_at_barrier = true;
}

static bool kill_item(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum *lives = machine_operand(machine, inst, 0);

    if (!datum_is_known(lives))
        return machine_stop(machine, STOP_UNDEFINED, inst, "a kill on an unknown condition");
    machine->has_kill = true;
    machine->may_fault |= machine->entry->convention == CONVENTION_GS; /* it sends GS_DONE */
    if (!lives->bits)
        machine_end_item(machine);
    return true;
}

static bool export(struct machine *machine, const struct ll_inst *inst)
{
    const uint32_t target = machine_operand(machine, inst, 0)->bits % EXPORT_TARGET_COUNT,
                   enable = machine_operand(machine, inst, 1)->bits;
    const bool is_packed = strstr(inst->name, "compr");

    machine->exported |= (uint64_t)(enable && !machine->kernel)
                         << target; /* a kernel's go nowhere */
    for (uint32_t i = 0; i < 4; i++) {
        const uint64_t key = key_make(IN_EXPORT, target,
                                      sizeof(float[4]) * machine->item->number + sizeof(float) * i);
        const struct datum unwritten = datum_open(0, 32);
        const bool is_written =
            is_packed ? i < 2 && (enable >> 2 * i & 3) == 3 : get_bit(enable, i);
        if (!memory_put_at(machine, inst, key,
                           is_written ? inst->operands.items[2 + i].type : LL_INTEGER_TYPE(32),
                           is_written ? machine_operand(machine, inst, 2 + i) : &unwritten))
            return false;
    }
    return true;
}

static bool is_for_hsa(const struct llvm_module *module)
{
    return strstr(module->source.triple ? module->source.triple : module->ir, "amdhsa");
}

static void put_number(struct machine *machine, uint64_t key, uint32_t bits, uint64_t value)
{
    memory_put_at(machine, NULL, key, LL_INTEGER_TYPE(bits), &(struct datum){value});
}

/* The layouts are those of AMDGPUUsage, and of the HSA kernel dispatch packet. */
static void fill_segment(struct machine *machine, enum segment segment, uint64_t key)
{
    const struct inputs *inputs = machine->inputs;
    const bool is_hsa = is_for_hsa(machine->source);

    for (uint32_t i = 0;
         segment == SEGMENT_ARGUMENTS && machine->kernel && i < machine->entry->parameters.count;
         i++) {
        for (uint32_t byte = 0; byte < inputs->values[i].size; byte++)
            memory_put_at(machine, NULL, key + machine->kernel->args.items[i].offset + byte,
                          LL_INTEGER_TYPE(8),
                          &(struct datum){inputs->values[i].data[byte],
                                          .sources = UINT64_C(1) << parameter_source(i)});
    }
    for (uint64_t axis = 0; axis < 3; axis++) {
        if (segment == SEGMENT_PACKET) {
            put_number(machine, key + 4 + 2 * axis, 16, inputs->group[axis]);
            put_number(machine, key + 12 + 4 * axis, 32, inputs->grid[axis]);
        } else if (segment == SEGMENT_HIDDEN && is_hsa &&
                   machine->source->code_object_version >= 5) {
            put_number(machine, key + 4 * axis, 32, inputs->grid[axis] / inputs->group[axis]);
            put_number(machine, key + 12 + 2 * axis, 16, inputs->group[axis]);
            put_number(machine, key + 18 + 2 * axis, 16, inputs->grid[axis] % inputs->group[axis]);
            put_number(machine, key + 40 + 8 * axis, 64, 0);
        } else if (segment == SEGMENT_HIDDEN && is_hsa) {
            put_number(machine, key + 8 * axis, 64, 0);
        }
    }
}

static bool point_to_segment(struct machine *machine, const struct ll_inst *inst)
{
    const enum segment segment = strstr(inst->name, "kernarg")    ? SEGMENT_ARGUMENTS
                                 : strstr(inst->name, "implicit") ? SEGMENT_HIDDEN
                                                                  : SEGMENT_PACKET;

    if (segment == SEGMENT_ARGUMENTS ? !machine->kernel || machine->item->frames.count > 1
                                     : breaks_promise(machine, inst))
        return give_anything(machine, inst);
    if (!machine->segments[segment]) {
        const uint32_t journal = machine->shadow.journal.count;
        machine->segments[segment] =
            memory_add_temporary(machine,
                                 segment == SEGMENT_ARGUMENTS
                                     ? align_up(machine->kernel->kernarg_bytes, sizeof(uint32_t))
                                     : SEGMENT_BYTES)
                .object;
        fill_segment(machine, segment, array_last(&machine->objects)->key);
        machine->shadow.journal.count = journal;
    }
    *machine_result(machine, inst) =
        (struct datum){OBJECT_BASE, .object = machine->segments[segment]};
    return true;
}

static bool point_to_undefined(struct machine *machine, const struct ll_inst *inst)
{
    machine->may_fault = true;
    *machine_result(machine, inst) = memory_add_temporary(machine, SEGMENT_BYTES);
    return !breaks_promise(machine, inst) || give_anything(machine, inst);
}

/* SelectionDAG refuses it for HSA, and GlobalISel reads a register that holds something else. */
static bool point_to_implicit_buffer(struct machine *machine, const struct ll_inst *inst)
{
    return is_for_hsa(machine->source) ? give_anything(machine, inst)
                                       : point_to_undefined(machine, inst);
}

static struct ll_access byte_access(const struct machine *machine, const struct ll_inst *inst,
                                    uint32_t operand, const struct ll_type *type)
{
    return (struct ll_access){inst, machine_operand(machine, inst, operand),
                              inst->operands.items[operand].type->scalars.items->space,
                              .type = type};
}

/* memcpy, memmove and memset. The alignments are attributes, which the text has. */
static bool copy_memory(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum *size = machine_operand(machine, inst, 2);
    const struct ll_type *byte = LL_INTEGER_TYPE(8);
    const bool is_fill = starts_with(inst->name, "memset");
    struct ll_access to = byte_access(machine, inst, 0, byte),
                     from = byte_access(machine, inst, !is_fill, byte);

    if (!datum_is_known(size) ||
        size->bits > MAX_COPY_BYTES * (inst->operands.items[2].constant ? 16 : 1))
        return machine_stop_and_tame(machine, inst, size->sources, "too long a copy");
    const uint64_t sources = to.pointer->sources | from.pointer->sources;
    for (const char *at = inst->text; (at = strstr(at, " align ")); at++) {
        if (!machine_need_alignment(machine, sources, strtoul(at + strlen(" align "), NULL, 10)) ||
            !machine_assign(machine, sources, ROLE_OFFSET))
            return false;
    }
    struct datum *bytes = arena_array(machine->arena, struct datum, size->bits + 1);
    for (; from.offset < size->bits; from.offset++) {
        if (is_fill)
            bytes[from.offset] = *machine_operand(machine, inst, 1);
        else if (!memory_get(machine, &from, &bytes[from.offset]))
            return false;
    }
    const int128 distance = (int128)to.pointer->bits - (int128)from.pointer->bits;
    if (starts_with(inst->name, "memcpy") && to.pointer->object == from.pointer->object &&
        to.space == from.space && distance && MAX(distance, -distance) < (int128)size->bits)
        return machine_stop(machine, STOP_UNDEFINED, inst, "a copy that overlaps");
    for (; to.offset < size->bits; to.offset++) {
        if (!memory_put(machine, &to, &bytes[to.offset]))
            return false;
    }
    return true;
}

static bool reduce_vector(struct machine *machine, const struct ll_inst *inst)
{
    const struct ll_scalar scalar = inst->result.type->scalars.items[0];
    const uint32_t last = inst->operands.count - 1;
    struct operation o = {
        {*machine_operand(machine, inst, 0)}, scalar, scalar, .flags = inst->flags};

    for (uint32_t i = !last; i < inst->operands.items[last].type->scalars.count; i++) {
        o.in[1] = machine_operand(machine, inst, last)[i];
        o.in[0] = operation_apply(inst->function, &o);
    }
    *machine_result(machine, inst) = o.in[0];
    return true;
}

static enum image_type image_type_of(const char *name)
{
    return strstr(name, "1darray")   ? IMAGE_1D_ARRAY
           : strstr(name, "2darray") ? IMAGE_2D_ARRAY
           : strstr(name, ".1d")     ? IMAGE_1D
           : strstr(name, ".3d")     ? IMAGE_3D
           : strstr(name, "cube")    ? IMAGE_CUBE
                                     : IMAGE_2D;
}

/* Descriptors are the first vectors of integers, or wide pointers, from the end. */
static bool assign_resource_roles(struct machine *machine, const struct ll_inst *inst,
                                  bool *is_defined)
{
    const bool is_image = strstr(inst->name, "image"), has_sampler = strstr(inst->name, "sample") ||
                                                                     strstr(inst->name, "gather") ||
                                                                     strstr(inst->name, "getlod");
    const bool has_data = strstr(inst->name, "store") || strstr(inst->name, "atomic");
    uint32_t descriptors = 1 + has_sampler;
    bool is_new = false;

    for (uint32_t k = inst->operands.count; k-- > (uint32_t)has_data;) {
        const struct ll_type *type = inst->operands.items[k].type;
        const bool is_descriptor = descriptors && type->size >= sizeof(uint128);
        const enum role role = !is_descriptor       ? (is_image ? ROLE_TINY : ROLE_OFFSET)
                               : descriptors-- == 2 ? ROLE_SAMPLER
                               : is_image           ? ROLE_IMAGE
                                                    : ROLE_BUFFER;
        for (uint32_t i = 0; i < type->scalars.count; i++) {
            const struct datum *datum = &machine_operand(machine, inst, k)[i];
            *is_defined &= !datum->open && !datum->object;
            is_new |= machine->maker && !scalar_is_real(type->scalars.items[i]) &&
                      maker_assign(machine->maker, datum->sources, role);
        }
    }
    if (is_image && machine->maker && is_new) {
        machine->maker->image_type = image_type_of(inst->name);
        if (strstr(inst->name, "atomic"))
            machine->maker->atomic_bits = 8 * inst->operands.items->type->size;
    }
    return !is_new || machine_stop(machine, STOP_NEW_ROLE, inst, "no descriptor was found");
}

static bool access_resource(struct machine *machine, const struct ll_inst *inst)
{
    const bool writes = strstr(inst->name, "store") || strstr(inst->name, "atomic");
    bool is_defined = true;

    machine->has_opaque_access = true;
    if (!assign_resource_roles(machine, inst, &is_defined))
        return false;
    if (!is_defined)
        return machine_stop(machine, STOP_UNDEFINED, inst, "an undefined descriptor or address");
    if (writes && inputs_item_count(machine->inputs) > 1 && machine->maker)
        return machine_stop(machine, STOP_NEEDS_ORDER, inst, "a race cannot be ruled out");
    if (strstr(inst->name, ".lds"))
        return machine_go_blind(machine, inst);
    if (writes && !machine->maker && !machine_go_blind(machine, inst))
        return false;
    if (writes)
        machine->resources = MAX(machine->resources,
                                 summarise(machine, inst).open || has_unsettled_float(machine, inst)
                                     ? RESOURCES_OPEN
                                     : RESOURCES_OPAQUE);
    if (machine->resources == RESOURCES_OPEN || strstr(inst->name, "getlod"))
        return give_anything(machine, inst);
    give_opaque(machine, inst);
    /* A vector has no more defined elements than the mask has bits. */
    const bool has_mask = strstr(inst->name, "image") && !writes && !strstr(inst->name, "gather");
    for (uint32_t i = has_mask ? count_bits(machine_operand(machine, inst, 0)->bits) : UINT32_MAX;
         i < inst->result.type->scalars.count; i++)
        machine_result(machine, inst)[i] = datum_open(0, inst->result.type->scalars.items[i].bits);
    return true;
}

/* Most tests of LLVM have only comments, to define and to use registers. */
static bool run_assembly(struct machine *machine, const struct ll_inst *inst)
{
    const char *text = strchr(strstr(inst->text, " asm "), '"') + 1, *end = strchr(text, '"');
    bool has_code = false;

    machine->has_assembly = true;
    for (const char *line = text; line && line < end; line = strstr(line, "\\0A")) {
        line += starts_with(line, "\\0A") ? strlen("\\0A") : 0;
        line += strspn(line, " ");
        has_code |= !strchr(";#\"\\", *line) && !starts_with(line, "//") &&
                    !starts_with(line, "s_nop") && !starts_with(line, "v_nop");
        line += line == text;
    }
    if (has_code && (strstr(end, "~{memory}") || strstr(text, "store") || strstr(text, "write") ||
                     strstr(text, "exec") || strstr(text, "branch") || strstr(text, "_set")))
        return refuse(machine, inst);
    const bool is_tied = !has_code && inst->operands.count == 1 &&
                         inst->operands.items->type == inst->result.type && strstr(end, ",0");
    machine->has_opaque_access |= has_code;
    return is_tied ? give_operand(machine, inst) : give_anything(machine, inst);
}

/* By the start of the name; the first that matches. */
static const struct {
    const char *start;
    intrinsic_handler *handler;
} handlers[] = {
    {"amdgcn.workitem.id.", give_id},
    {"amdgcn.workgroup.id.", give_id},
    {"amdgcn.mbcnt.", count_lanes_below},
    {"amdgcn.wavefrontsize", give_wave_size},
    {"amdgcn.kernarg.segment.ptr", point_to_segment},
    {"amdgcn.implicitarg.ptr", point_to_segment},
    {"amdgcn.dispatch.ptr", point_to_segment},
    {"amdgcn.queue.ptr", point_to_undefined},
    {"amdgcn.implicit.buffer.ptr", point_to_implicit_buffer},
    {"amdgcn.s.barrier", wait_at_barrier},
    {"amdgcn.kill", kill_item},
    {"amdgcn.wqm.demote", kill_item},
    {"amdgcn.exp", export},
    {"amdgcn.make.buffer.rsrc", act_blindly},
    {"amdgcn.buffer.wbinvl1", do_nothing},
    {"amdgcn.image.", access_resource},
    {"amdgcn.raw.", access_resource},
    {"amdgcn.struct.", access_resource},
    {"amdgcn.buffer.", access_resource},
    {"amdgcn.tbuffer.", access_resource},
    {"amdgcn.s.buffer.", access_resource},
    {"amdgcn.wqm.vote", give_anything},
    {"amdgcn.wqm", give_operand},
    {"amdgcn.softwqm", give_operand},
    {"amdgcn.wwm", give_operand},
    {"amdgcn.strict.", give_operand},
    {"amdgcn.set.inactive", give_operand},
    {"amdgcn.ds.gws.", refuse},
    {"amdgcn.ds.ordered.", refuse},
    {"amdgcn.s.setreg", refuse},
    {"amdgcn.s.sethalt", refuse},
    {"amdgcn.init.exec", refuse},
    {"amdgcn.endpgm", refuse},
    {"amdgcn.s.get", give_anything},
    {"amdgcn.s.mem", give_anything},
    {"amdgcn.groupstaticsize", give_anything},
    {"amdgcn.lds.kernel.id", give_anything},
    {"amdgcn.dispatch.id", give_anything},
    {"amdgcn.reloc.constant", give_anything},
    {"amdgcn.dead", give_anything},
    {"amdgcn.ps.live", give_anything},
    {"amdgcn.live.mask", give_anything},
    {"amdgcn.is.", test_aperture},
    {"amdgcn.unreachable", trap},
    {"trap", trap},
    {"ubsantrap", trap},
    {"debugtrap", trap},
    {"assume", assume},
    {"memcpy", copy_memory},
    {"memmove", copy_memory},
    {"memset", copy_memory},
    {"expect", give_operand},
    {"launder.", give_operand},
    {"strip.", give_operand},
    {"arithmetic.fence", give_operand},
    {"threadlocal.", give_operand},
    {"lifetime.", do_nothing},
    {"prefetch", do_nothing},
    {"dbg.", do_nothing},
    {"invariant.", give_anything},
    {"stack", give_anything},
    {"pow", give_anything},
    {"read", give_anything},
    {"returnaddress", give_anything},
    {"frameaddress", give_anything},
    {"is.constant", give_anything},
    {"objectsize", give_anything},
    {"get.fp", give_anything},
    {"set.", refuse},
    {"reset.", refuse},
    {"write_register", refuse},
    {"va_", refuse},
    {"r600.", give_anything},
};

static scalar_function *arithmetic_named(const char *name)
{
    scalar_function *function = real_function(strcmp(name, "trunc") ? name : "llvm.trunc");
    return function ? function : integer_function(name);
}

/* Takes types such as ".v2f16" off the end until the name is one that we know. */
static scalar_function *find_arithmetic(char *name)
{
    for (char *dot; !arithmetic_named(name); *dot = 0) {
        dot = strrchr(name, '.');
        if (!dot || !isdigit((unsigned char)dot[1 + strspn(dot + 1, "vifbp")]))
            return NULL;
    }
    return arithmetic_named(name);
}

static bool has_pointer_operand(const struct ll_inst *inst)
{
    array_foreach (operand, &inst->operands) {
        if (operand->type->scalars.count && operand->type->scalars.items->kind == LL_POINTER)
            return true;
    }
    return false;
}

void ll_bind_intrinsic(struct arena *arena, struct ll_inst *inst)
{
    static const char constrained[] = "experimental.constrained.", reduction[] = "vector.reduce.";

    if (!starts_with(inst->name, "llvm.")) {
        inst->handler = run_assembly;
        return;
    }
    char *name = arena_strdup(arena, inst->name + strlen("llvm."));
    const bool reduces = starts_with(name, reduction);
    name += reduces ? strlen(reduction) : starts_with(name, constrained) ? strlen(constrained) : 0;
    if (reduces && (starts_with(name, "fmin.") || starts_with(name, "fmax.")))
        name = arena_printf(arena, "%.3snum", name + 1);
    inst->name = arena_strdup(arena, name);
    inst->function = find_arithmetic(name);
    if (inst->function) {
        inst->name = name;
        inst->handler = reduces ? reduce_vector : NULL;
        return;
    }
    inst->handler = lanes_handler(inst->name);
    for (size_t i = 0; i < COUNT_OF(handlers) && !inst->handler; i++)
        inst->handler = starts_with(inst->name, handlers[i].start) ? handlers[i].handler : NULL;
    if (!inst->handler)
        inst->handler = has_pointer_operand(inst) ? act_blindly : act_unknown;
}
