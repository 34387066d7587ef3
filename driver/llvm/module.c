/* Compiles a module, and completes its kernels from the IR. */
#include "driver/llvm/module.h"

#include <string.h>

#include "driver/kernel/launch.h"
#include "isa/elf.h"
#include "isa/fields.h"
#include "isa/object/hsa.h"
#include "isa/object/object.h"

/* Before this version, llc itself inferred the amdgpu-no-* attributes. */
enum { FIRST_WITH_FINAL_ATTRIBUTES = 19, FIRST_THAT_KEEPS_QUEUE_POINTER = 20 };

static struct kernel_arg describe_parameter(const struct llvm_parameter *parameter, uint32_t offset)
{
    const struct llvm_field *pointer = llvm_type_pointer(&parameter->type);
    struct kernel_arg arg = {parameter->name, parameter->type.name, "by_value", "",
                             offset,          parameter->type.size};

    if (pointer && pointer->address_space == ADDRESS_SPACE_LOCAL) {
        arg.kind = "dynamic_shared_pointer";
        arg.pointee_align = MAX(parameter->alignment, 16);
    } else if (pointer && pointer->bits == 64) {
        arg.kind = "global_buffer";
    }
    return arg;
}

/* The hidden arguments of HSA's metadata stay. */
static void describe_arguments(struct arena *arena, const struct llvm_entry *entry, enum abi abi,
                               struct kernel *kernel)
{
    const struct kernel old = *kernel;
    const uint32_t start = kernarg_start(abi);
    uint32_t end = 0;

    memset(&kernel->args, 0, sizeof kernel->args);
    array_foreach (parameter, &entry->parameters) {
        const bool has_alignment = parameter->is_copied && parameter->alignment;
        end = align_up(end, has_alignment ? parameter->alignment : parameter->type.alignment);
        array_push(arena, &kernel->args, describe_parameter(parameter, start + end));
        end += parameter->type.size;
    }
    for (uint32_t i = kernel_parameter_count(&old); i < old.args.count; i++)
        array_push(arena, &kernel->args, old.args.items[i]);
    kernel->kernarg_bytes = MAX(kernel->kernarg_bytes, start + end);
}

uint32_t llvm_implicit_inputs(const struct llvm_module *module, const struct llvm_entry *entry)
{
    const bool has_queue =
        !llvm_attribute(entry, "amdgpu-no-queue-ptr") &&
        (module->code_object_version < 5 || module->llc.version >= FIRST_THAT_KEEPS_QUEUE_POINTER);
    const bool has_arguments =
        (convention_is_kernel(entry->convention) && entry->parameters.count) ||
        !llvm_attribute(entry, "amdgpu-no-implicitarg-ptr");

    return (llvm_attribute(entry, "amdgpu-no-dispatch-ptr") ? 0 : PROPERTY_DISPATCH_POINTER) |
           (has_queue ? PROPERTY_QUEUE_POINTER : 0) |
           (has_arguments ? PROPERTY_KERNARG_POINTER : 0) |
           (llvm_attribute(entry, "amdgpu-no-dispatch-id") ? 0 : PROPERTY_DISPATCH_ID);
}

static bool names_feature(const char *features, const char *feature)
{
    return features && strstr(features, feature);
}

bool llvm_uses_flat_scratch(const struct llvm_module *module, const struct llvm_entry *entry,
                            enum gfx_level gfx)
{
    static const char feature[] = "+enable-flat-scratch";
    bool is_asked = names_feature(llvm_attribute(entry, "target-features"), feature) ||
                    llc_flag(&module->llc, "amdgpu-enable-flat-scratch");

    array_foreach (word, &module->llc.words)
        is_asked |= names_feature(*word, feature);
    return is_asked && gfx >= GFX9;
}

/* Keeps PAL's table, which goes over whatever else is in s0. */
static void replace_user_data(struct arena *arena, struct kernel *kernel, uint32_t properties)
{
    const struct kernel old = *kernel;

    memset(&kernel->user_data, 0, sizeof kernel->user_data);
    kernel_add_user_data(arena, kernel, properties);
    array_foreach (data, &old.user_data) {
        if (data->kind == USER_IMAGE_ADDRESS)
            array_push(arena, &kernel->user_data, *data);
    }
}

/* PAL's metadata has one compute stage, into which llc ORs the registers of every kernel. */
static struct kernel *remake_pal_kernel(struct arena *arena, const struct llvm_module *module,
                                        const struct llvm_entry *entry, const struct symbol *code,
                                        struct program *program)
{
    static const char *const no_group_id[] = {"amdgpu-no-workgroup-id-y",
                                              "amdgpu-no-workgroup-id-z"};
    static const char *const no_cluster_id[] = {"amdgpu-no-cluster-id-y", "amdgpu-no-cluster-id-z"};
    struct object object = {arena, program};
    struct kernel merged = {0}, *kernel = program_find_kernel(program, entry->name);
    uint32_t rsrc2 =
        RSRC2_GROUP_ID_X | field_put(2, RSRC2_LOCAL_IDS) |
        field_put(properties_user_sgprs(llvm_implicit_inputs(module, entry)), RSRC2_USER_SGPRS);

    array_foreach (other, &program->kernels)
        merged = other->stage == STAGE_COMPUTE && !merged.name ? *other : merged;
    for (uint32_t i = 0; i < COUNT_OF(no_group_id); i++) {
        if (!llvm_attribute(entry, no_group_id[i]) || (module->llc.version >= FIRST_WITH_CLUSTERS &&
                                                       !llvm_attribute(entry, no_cluster_id[i])))
            rsrc2 |= RSRC2_GROUP_ID_Y << i;
    }
    if (!kernel)
        kernel = object_add_kernel(&object, entry->name, code->offset, 0, 0);
    *kernel = (struct kernel){
        entry->name,
        .entry = code->offset,
        .code_size = code->size,
        .rsrc1 = rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, llvm_entry_mode(entry)),
        .rsrc2 = rsrc2 | (merged.rsrc2 & RSRC2_SCRATCH),
        .vgprs = VGPR_HARDWARE_COUNT,
        .sgprs = addressable_sgprs(program->target.gfx),
        .lds_bytes = MIN(merged.lds_bytes, target_lds_limit(&program->target)),
        .scratch_bytes = merged.scratch_bytes,
    };
    object_set_up_scratch(&object, kernel);
    if (module->llc.version < FIRST_WITH_FINAL_ATTRIBUTES)
        kernel->refusal = "PAL's metadata describes only one of the file's kernels";
    return kernel;
}

static uint32_t count_compute_entries(const struct llvm_module *module)
{
    uint32_t count = 0;

    array_foreach (entry, &module->entries)
        count += convention_is_kernel(entry->convention) || entry->convention == CONVENTION_CS ||
                 entry->convention == CONVENTION_GFX;
    return count;
}

static bool takes_private_pointer(const struct llvm_entry *entry)
{
    array_foreach (parameter, &entry->parameters) {
        const struct llvm_field *pointer = llvm_type_pointer(&parameter->type);
        if (pointer && pointer->address_space == ADDRESS_SPACE_PRIVATE)
            return true;
    }
    return false;
}

static void complete_kernel(struct arena *arena, const struct llvm_module *module,
                            const struct llvm_entry *entry, struct program *program)
{
    const struct symbol *code = program_find_symbol(program, entry->name);
    struct kernel *kernel = program_find_kernel(program, entry->name);

    if (code && program->abi == ABI_PAL && count_compute_entries(module) > 1)
        kernel = remake_pal_kernel(arena, module, entry, code, program);
    if (!kernel)
        return;
    describe_arguments(arena, entry, program->abi, kernel);
    if (takes_private_pointer(entry)) { /* LLVM asks for no scratch memory on that account */
        kernel->dynamic_stack = true;
        if (program->abi != ABI_PAL || kernel->scratch_patches.count)
            kernel->rsrc2 |= RSRC2_SCRATCH;
    }
    if (program->abi == ABI_HSA)
        return;
    memcpy(kernel->group_size, entry->group_size, sizeof kernel->group_size);
    kernel->max_group_size = entry->max_group_size;

    uint32_t properties = llvm_implicit_inputs(module, entry);
    if (program->abi == ABI_NONE && llvm_uses_flat_scratch(module, entry, program->target.gfx))
        properties |= PROPERTY_FLAT_SCRATCH_INIT;
    if (program->abi != ABI_MESA && module->llc.version >= FIRST_WITH_FINAL_ATTRIBUTES &&
        properties_user_sgprs(properties) <= field_get(kernel->rsrc2, RSRC2_USER_SGPRS))
        replace_user_data(arena, kernel, properties);
}

bool llvm_module_load(struct arena *arena, const struct llvm_module *module, struct bytes object,
                      struct program *program, struct error *error)
{
    if (!program_read_elf(arena, object, program, error))
        return fail_in(error, "%s: the output of %s", module->source.path,
                       module->llc.words.items[0]);
    array_foreach (entry, &module->entries) {
        if (convention_is_kernel(entry->convention) && !entry->refusal)
            complete_kernel(arena, module, entry, program);
    }
    return true;
}

bool llvm_module_compile(struct arena *arena, const struct llvm_module *module,
                         const struct target *target, struct program *program, struct error *error)
{
    struct bytes object;

    return llc_run(arena, &module->llc, &module->source, target, &object, NULL, error) &&
           llvm_module_load(arena, module, object, program, error);
}

const char *llvm_ir_of_mir(struct arena *arena, const char *text)
{
    struct text ir = {.arena = arena};
    bool is_inside = false;

    for (const char *line = text; *line;) {
        const size_t length = strcspn(line, "\n");
        if (is_inside && (!strncmp(line, "...", 3) || !strncmp(line, "---", 3)))
            return text_string(&ir);
        text_printf(&ir, "%.*s\n", is_inside ? (int)length : 0, line);
        is_inside |= !strncmp(line, "--- |", strlen("--- |"));
        line += length + (line[length] == '\n');
    }
    return is_inside ? text_string(&ir) : "";
}

/* Whether a line starts with `start`, after any spaces, and has `part` in it. */
static bool has_line(const char *text, const char *start, const char *part)
{
    for (const char *line = text; *line;) {
        line += strspn(line, " \t\n");
        const size_t length = strcspn(line, "\n");
        if (!strncmp(line, start, strlen(start)) && memmem(line, length, part, strlen(part)))
            return true;
        line += length;
    }
    return false;
}

/* HSA has no shaders, and none of the older intrinsics. */
static bool compile_first(struct arena *arena, struct llvm_module *module,
                          const struct target *target, struct bytes *object, struct error *error)
{
    struct llvm_source *source = &module->source;
    struct error later;

    source->triple = llc_flag(&module->llc, "mtriple");
    if (source->triple || llc_flag(&module->llc, "march") ||
        has_line(module->ir, "target triple", "\"amdgcn"))
        return llc_run(arena, &module->llc, source, target, object, NULL, error);
    const bool has_shader = has_line(module->ir, "define", "amdgpu_ps ");
    source->triple = "amdgcn-amd-amdhsa";
    if (!has_shader && llc_run(arena, &module->llc, source, target, object, NULL, error))
        return true;
    source->triple = "amdgcn-mesa-mesa3d";
    const bool tells_more = has_shader || strstr(error->message, "with HSA");
    return llc_run(arena, &module->llc, source, target, object, NULL, tells_more ? error : &later);
}

bool llvm_module_open(struct arena *arena, struct llvm_module *module, const struct target *target,
                      struct program *program, struct error *error)
{
    struct bytes object;
    struct error problem = {0};

    module->ir =
        module->source.is_mir ? llvm_ir_of_mir(arena, module->source.text) : module->source.text;
    if (!compile_first(arena, module, target, &object, &problem)) {
        *error = problem;
        return false;
    }
    if (!llvm_read_signatures(arena, module, &problem))
        module->unreadable = arena_strdup(arena, problem.message);
    return llvm_module_load(arena, module, object, program, error);
}
