/* The kernels of HSA code objects: how to launch them from the descriptors, and their arguments
 * from the metadata, which hand-written code may lack. */
#include "isa/object/hsa.h"

#include <ctype.h>
#include <stdlib.h>

#include "isa/fields.h"
#include "isa/object/object.h"
#include "util/text.h"

/* By property bit. */
static const struct user_data enabled_data[] = {
    {USER_SCRATCH_DESCRIPTOR, .dwords = 4},
    {USER_DISPATCH_POINTER, .dwords = 2},
    {USER_QUEUE_POINTER, .dwords = 2},
    {USER_KERNARG_POINTER, .dwords = 2},
    {USER_DISPATCH_ID, .dwords = 2},
    {USER_FLAT_SCRATCH_INIT, .dwords = 2},
    {USER_PRIVATE_SIZE, .dwords = 1},
    {USER_GROUP_COUNT, .dwords = 1, .index = 0},
    {USER_GROUP_COUNT, .dwords = 1, .index = 1},
    {USER_GROUP_COUNT, .dwords = 1, .index = 2},
};

uint32_t properties_user_sgprs(uint32_t properties)
{
    uint32_t count = 0;
    foreach_bit (bit, properties & low_mask(COUNT_OF(enabled_data)))
        count += enabled_data[bit].dwords;
    return count;
}

/* Each also claims the room of those below it. */
uint32_t reserved_sgpr_count(uint32_t reserved, enum gfx_level gfx)
{
    if (reserved & RESERVE_FLAT_SCRATCH)
        return gfx >= GFX8 ? 6 : 4;
    if (reserved & RESERVE_XNACK && gfx >= GFX8)
        return 4;
    return reserved & RESERVE_VCC ? 2 : 0;
}

void kernel_add_user_data(struct arena *arena, struct kernel *kernel, uint32_t properties)
{
    foreach_bit (bit, properties & low_mask(COUNT_OF(enabled_data))) {
        struct user_data data = enabled_data[bit];
        data.sgpr = properties_user_sgprs(properties & low_mask(bit));
        array_push(arena, &kernel->user_data, data);
    }
}

/* LLVM leaves out those that attributes say are unused, and which they were is lost. But outside
 * HSA only the arguments' pointer is of use to the code, so every pair that may be it gets it. */
void kernel_assume_user_data(struct arena *arena, struct kernel *kernel)
{
    const uint32_t all = PROPERTY_DISPATCH_POINTER | PROPERTY_QUEUE_POINTER |
                         PROPERTY_KERNARG_POINTER | PROPERTY_DISPATCH_ID;
    const uint32_t count = MIN(field_get(kernel->rsrc2, RSRC2_USER_SGPRS), MAX_USER_SGPRS);

    if (count >= properties_user_sgprs(all | PROPERTY_FLAT_SCRATCH_INIT))
        kernel_add_user_data(arena, kernel, all | PROPERTY_FLAT_SCRATCH_INIT);
    else if (count >= properties_user_sgprs(all))
        kernel_add_user_data(arena, kernel, all);
    else
        for (uint32_t sgpr = 0; sgpr + 2 <= count; sgpr += 2)
            array_push(arena, &kernel->user_data,
                       (struct user_data){USER_KERNARG_POINTER, sgpr, 2});
}

/* A key under its name since v3, or its name in v2. */
static const msgpack_object *get(const msgpack_object *map, const char *key, const char *v2_key)
{
    const msgpack_object *node = metadata_get(map, key);
    return node ? node : metadata_get(map, v2_key);
}

static uint32_t get_number(const msgpack_object *map, const char *key, const char *v2_key)
{
    return (uint32_t)MIN(metadata_number(get(map, key, v2_key)), UINT32_MAX);
}

/* v2 writes GlobalBuffer for global_buffer. */
static const char *snake_case(struct arena *arena, const char *name)
{
    struct text text = {.arena = arena};
    for (const char *at = name; *at; at++) {
        unsigned char letter = (unsigned char)*at;
        text_printf(&text, "%s%c", isupper(letter) && at > name ? "_" : "", tolower(letter));
    }
    return text_string(&text);
}

/* v2 gives alignments instead of offsets; `end` is where the previous argument ended. */
static struct kernel_arg read_arg(struct arena *arena, const msgpack_object *node, uint32_t end)
{
    uint64_t alignment = metadata_number(metadata_get(node, "Align"));
    return (struct kernel_arg){
        .name = metadata_string(get(node, ".name", "Name")),
        .type_name = metadata_string(get(node, ".type_name", "TypeName")),
        .kind = snake_case(arena, metadata_string(get(node, ".value_kind", "ValueKind"))),
        .address_space =
            snake_case(arena, metadata_string(get(node, ".address_space", "AddrSpaceQual"))),
        .offset = alignment ? align_up(end, alignment) : get_number(node, ".offset", "Offset"),
        .size = get_number(node, ".size", "Size"),
        .pointee_align = get_number(node, ".pointee_align", "PointeeAlign"),
        .is_const = get_number(node, ".is_const", "IsConst"),
        .is_restrict = get_number(node, ".is_restrict", "IsRestrict"),
        .is_volatile = get_number(node, ".is_volatile", "IsVolatile"),
    };
}

/* The kernels' metadata, sorted by symbol. */
struct kernel_index {
    struct indexed_kernel {
        const char *symbol;
        const msgpack_object *node;
    } *items;
    uint32_t count;
};

static int compare_indexed(const void *left, const void *right)
{
    const struct indexed_kernel *a = left, *b = right;
    return strcmp(a->symbol, b->symbol);
}

static struct kernel_index index_kernels(const struct object *object)
{
    const msgpack_object *kernels = get(object->metadata, "amdhsa.kernels", "Kernels");
    const uint32_t count = metadata_count(kernels);
    struct indexed_kernel *items = arena_array(object->arena, struct indexed_kernel, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object *node = metadata_item(kernels, i);
        items[i] = (struct indexed_kernel){metadata_string(get(node, ".symbol", "Name")), node};
    }
    qsort(items, count, sizeof *items, compare_indexed);
    return (struct kernel_index){items, count};
}

static const msgpack_object *kernel_metadata(struct kernel_index index, const char *symbol)
{
    const struct indexed_kernel *found = bsearch(&(struct indexed_kernel){symbol}, index.items,
                                                 index.count, sizeof *found, compare_indexed);
    return found ? found->node : NULL;
}

static void read_metadata(struct arena *arena, const msgpack_object *node, struct kernel *kernel)
{
    const msgpack_object *args = get(node, ".args", "Args");
    for (uint32_t i = 0, end = 0; i < metadata_count(args); i++) {
        struct kernel_arg arg = read_arg(arena, metadata_item(args, i), end);
        array_push(arena, &kernel->args, arg);
        end = arg.offset + arg.size;
        kernel->kernarg_bytes = MAX(kernel->kernarg_bytes, end);
    }
    uint32_t declared = get_number(node, ".kernarg_segment_size", "KernargSegmentSize");
    kernel->kernarg_bytes = MAX(kernel->kernarg_bytes, declared);

    const msgpack_object *v2_attributes = metadata_get(node, "Attrs");
    const msgpack_object *required =
        get(v2_attributes ? v2_attributes : node, ".reqd_workgroup_size", "ReqdWorkGroupSize");
    for (uint32_t axis = 0; axis < 3; axis++)
        kernel->group_size[axis] = (uint32_t)metadata_number(metadata_item(required, axis));

    const msgpack_object *v2_properties = metadata_get(node, "CodeProps");
    uint32_t largest = get_number(v2_properties ? v2_properties : node, ".max_flat_workgroup_size",
                                  "MaxFlatWorkGroupSize");
    if (largest)
        kernel->max_group_size = MIN(largest, kernel->max_group_size);
}

static bool read_record(const struct program *program, const struct symbol *symbol, void *record,
                        size_t size, struct error *error)
{
    if (symbol->offset > program->image_size || size > program->image_size - symbol->offset)
        return fail(error, STATUS_BAD_INPUT, "the kernel descriptor %s is cut short", symbol->name);
    memcpy(record, program->image + symbol->offset, size);
    return true;
}

static bool add_from_descriptor(struct object *object, struct kernel_index index,
                                const struct symbol *symbol, size_t name_length,
                                struct error *error)
{
    struct kernel_descriptor record = {0};
    if (!read_record(object->program, symbol, &record, sizeof record, error))
        return false;
    struct kernel *kernel =
        object_add_kernel(object, arena_strndup(object->arena, symbol->name, name_length),
                          symbol->offset + record.entry_offset, record.rsrc1, record.rsrc2);
    object->program->abi = ABI_HSA;
    kernel->environment = ENV_HSA;
    kernel->lds_bytes = record.lds_bytes;
    kernel->scratch_bytes = record.scratch_bytes;
    kernel->kernarg_bytes = record.kernarg_bytes;
    kernel->dynamic_stack = record.properties & PROPERTY_DYNAMIC_STACK;
    kernel_add_user_data(object->arena, kernel, record.properties & (HEADER_GROUP_COUNT_X - 1));
    read_metadata(object->arena, kernel_metadata(index, symbol->name), kernel);
    return true;
}

static bool add_from_header(struct object *object, struct kernel_index index,
                            const struct symbol *symbol, struct symbol *code, struct error *error)
{
    struct kernel_code_header record = {0};
    if (!read_record(object->program, symbol, &record, sizeof record, error))
        return false;
    struct kernel *kernel = object_add_kernel(
        object, symbol->name, symbol->offset + record.entry_offset, record.rsrc1, record.rsrc2);
    *code = (struct symbol){symbol->name, kernel->entry, 0, true};
    if (symbol->size > record.entry_offset)
        kernel->code_size = code->size = symbol->size - record.entry_offset;
    kernel->environment = ENV_HSA;
    kernel->lds_bytes = record.lds_bytes;
    kernel->scratch_bytes = record.scratch_bytes;
    kernel->scratch_element_bytes = 2 << field_get(record.properties, HEADER_ELEMENT_SIZE);
    kernel->kernarg_bytes = (uint32_t)MIN(record.kernarg_bytes, UINT32_MAX);
    kernel->dynamic_stack = record.properties & HEADER_DYNAMIC_STACK;
    kernel_add_user_data(object->arena, kernel, record.properties);
    read_metadata(object->arena, kernel_metadata(index, symbol->name), kernel);
    return true;
}

bool object_add_hsa_kernels(struct object *object, struct error *error)
{
    struct program *program = object->program;
    const struct kernel_index index = index_kernels(object);
    array_foreach (symbol, &program->symbols) {
        const char *suffix = strrchr(symbol->name, '.');
        if (suffix && !strcmp(suffix, ".kd") &&
            !add_from_descriptor(object, index, symbol, suffix - symbol->name, error))
            return false;
    }
    /* The symbols must stay sorted until every kernel has its size. */
    const uint32_t headers = object->code_headers.count;
    struct symbol *code = arena_array(object->arena, struct symbol, headers);
    for (uint32_t i = 0; i < headers; i++)
        if (!add_from_header(object, index, &object->code_headers.items[i], &code[i], error))
            return false;
    for (uint32_t i = 0; i < headers; i++)
        array_push(object->arena, &program->symbols, code[i]);

    const msgpack_object *formats = get(object->metadata, "amdhsa.printf", "Printf");
    for (uint32_t i = 0; i < metadata_count(formats); i++)
        array_push(object->arena, &program->printf_formats,
                   metadata_string(metadata_item(formats, i)));
    return true;
}
