#include "tools/info.h"

#include "driver/kernel/arguments.h"
#include "driver/kernel/launch.h"
#include "driver/llvm/arguments.h"
#include "isa/link.h"
#include "util/json_file.h"
#include "util/shell.h"

enum { INFO_VERSION = 1 };

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text ? json_text(text) : json_null());
}

static json_t *argument_json(const char *name, const char *type, uint32_t size, const char *spec)
{
    return json_pack("{soso sI so}", "name", json_text(name), "type", json_text(type), "size",
                     (json_int_t)size, "spec", json_text(spec));
}

static json_t *parameter_json(struct arena *arena, const struct llvm_parameter *parameter)
{
    const struct llvm_field *pointer = llvm_type_pointer(&parameter->type);
    const struct {
        const char *name;
        bool applies;
    } attributes[] = {
        {"inreg", parameter->is_inreg},
        {"zeroext", parameter->extension == EXTEND_ZERO},
        {"signext", parameter->extension == EXTEND_SIGN},
        {"sret", parameter->is_sret},
        {"copied", parameter->is_copied},
        {"noalias", parameter->is_noalias},
    };
    json_t *json = argument_json(parameter->name, parameter->type.name, parameter->type.size,
                                 llvm_suggest_argument(arena, parameter));
    json_t *list = json_array();

    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].applies)
            json_array_append_new(list, json_string(attributes[i].name));
    }
    json_object_set_new(json, "attributes", list);
    if (pointer)
        json_object_set_new(json, "address_space", json_integer(pointer->address_space));
    return json;
}

/* Null if nothing tells. */
static json_t *arguments_json(struct arena *arena, const struct kernel *kernel,
                              const struct llvm_entry *entry)
{
    const uint32_t count = entry    ? entry->parameters.count
                           : kernel ? kernel_parameter_count(kernel)
                                    : 0;
    json_t *list = entry || (kernel && kernel->args.count) ? json_array() : json_null();

    for (uint32_t i = 0; i < count; i++) {
        const struct kernel_arg *arg =
            kernel && i < kernel->args.count ? &kernel->args.items[i] : NULL;
        json_t *json = entry ? parameter_json(arena, &entry->parameters.items[i])
                             : argument_json(kernel_parameter_name(arena, kernel, i),
                                             kernel_parameter_type(arena, arg), arg->size,
                                             kernel_suggest_argument(arena, kernel, i));
        if (arg)
            json_object_set_new(json, "offset", json_integer(arg->offset));
        json_array_append_new(list, json);
    }
    return list;
}

static const char *kind_of(const struct kernel *kernel, const struct llvm_entry *entry)
{
    if (entry)
        return convention_is_kernel(entry->convention)     ? "kernel"
               : convention_is_function(entry->convention) ? "function"
                                                           : "shader";
    if (!kernel)
        return "function";
    return kernel->stage == STAGE_COMPUTE && kernel->args.count + (kernel->environment == ENV_HSA)
               ? "kernel"
               : "shader";
}

static json_t *entry_json(struct arena *arena, const char *name, const struct kernel *kernel,
                          const struct llvm_entry *entry)
{
    json_t *json = json_object();

    set_text(json, "name", name);
    set_text(json, "kind", kind_of(kernel, entry));
    set_text(json, "convention", entry ? convention_name(entry->convention) : NULL);
    json_object_set_new(json, "arguments", arguments_json(arena, kernel, entry));
    set_text(json, "returns", entry ? entry->result.type.name : NULL);
    set_text(json, "unsupported", entry ? entry->refusal : kernel ? kernel_refusal(kernel) : NULL);
    if (!kernel)
        return json;
    set_text(json, "stage", stage_name(kernel->stage));
    json_object_update_new(json, json_pack("{sisisisI}", "vgprs", kernel->vgprs, "sgprs",
                                           kernel->sgprs, "lds_bytes", kernel->lds_bytes,
                                           "scratch_bytes", (json_int_t)kernel->scratch_bytes));
    if (kernel->group_size[0])
        json_object_set_new(json, "group_size",
                            json_pack("[iii]", kernel->group_size[0], kernel->group_size[1],
                                      kernel->group_size[2]));
    return json;
}

static json_t *entries_json(struct arena *arena, const struct program *program,
                            const struct llvm_module *module)
{
    json_t *list = json_array();

    for (uint32_t i = 0; module && i < module->entries.count; i++) {
        const struct llvm_entry *entry = &module->entries.items[i];
        json_array_append_new(
            list, entry_json(arena, entry->name, program_find_kernel(program, entry->name), entry));
    }
    array_foreach (kernel, &program->kernels) {
        if (!module || !llvm_find_entry(module, kernel->name))
            json_array_append_new(list, entry_json(arena, kernel->name, kernel, NULL));
    }
    array_foreach (symbol, &program->symbols) {
        if (symbol->is_function && !program_find_kernel(program, symbol->name) &&
            (!module || !llvm_find_entry(module, symbol->name)))
            json_array_append_new(list, entry_json(arena, symbol->name, NULL, NULL));
    }
    return list;
}

static json_t *variables_json(const struct program *program)
{
    json_t *list = json_array();

    array_foreach (symbol, &program->symbols) {
        const char *suffix = strrchr(symbol->name, '.');
        if (!symbol->is_function && symbol->size && (!suffix || strcmp(suffix, ".kd") != 0))
            json_array_append_new(list, json_pack("{sosI}", "name", json_text(symbol->name), "size",
                                                  (json_int_t)symbol->size));
    }
    return list;
}

static json_t *undefined_json(const struct program *program)
{
    json_t *list = json_array();

    array_foreach (import, &program->imports) {
        if (program_first_import(program, import->name) == import)
            json_array_append_new(list, json_text(import->name));
    }
    return list;
}

json_t *info_json(struct arena *arena, const struct program *program,
                  const struct llvm_module *module)
{
    return json_pack("{siss ss sososo}", "version", INFO_VERSION, "gpu", program->target.name,
                     "processor", program->target.gfx_name, "entry_points",
                     entries_json(arena, program, module), "variables", variables_json(program),
                     "undefined", undefined_json(program));
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_int_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void print_entry(const json_t *entry, struct text *text)
{
    const char *convention = text_of(entry, "convention"), *returns = text_of(entry, "returns");
    const json_t *argument, *attribute;
    size_t index, inner;

    text_printf(text, "%s %s", text_of(entry, "kind"), text_of(entry, "name"));
    if (convention || text_of(entry, "stage"))
        text_printf(text, " (%s)", convention ? convention : text_of(entry, "stage"));
    if (returns && strcmp(returns, "void") != 0)
        text_printf(text, " returns %s", returns);
    if (text_of(entry, "stage"))
        text_printf(text, ": %lld VGPRs, %lld SGPRs, %lld bytes of LDS, %lld of scratch",
                    number_of(entry, "vgprs"), number_of(entry, "sgprs"),
                    number_of(entry, "lds_bytes"), number_of(entry, "scratch_bytes"));
    text_append(text, "\n");
    json_array_foreach (json_object_get(entry, "arguments"), index, argument) {
        text_printf(text, "  %s: %s", text_of(argument, "name"), text_of(argument, "type"));
        json_array_foreach (json_object_get(argument, "attributes"), inner, attribute)
            text_printf(text, " %s", json_string_value(attribute));
        text_append(text, "    --arg");
        shell_append_word(text, text_of(argument, "spec"));
        text_append(text, "\n");
    }
    if (text_of(entry, "unsupported"))
        text_printf(text, "  unsupported: %s\n", text_of(entry, "unsupported"));
}

void info_print(const json_t *info, struct text *text)
{
    const json_t *item;
    size_t index;

    text_printf(text, "code for %s (%s)\n", text_of(info, "gpu"), text_of(info, "processor"));
    json_array_foreach (json_object_get(info, "entry_points"), index, item)
        print_entry(item, text);
    json_array_foreach (json_object_get(info, "variables"), index, item)
        text_printf(text, "variable %s: %lld bytes\n", text_of(item, "name"),
                    number_of(item, "size"));
    json_array_foreach (json_object_get(info, "undefined"), index, item)
        text_printf(text, "undefined %s\n", json_string_value(item));
}
