/* The shaders of PAL and Mesa objects, which are described by the values of hardware registers.
 * Neither says what a shader's user SGPRs hold or which attribute is which. */
#include "isa/fields.h"
#include "isa/object/hsa.h"
#include "isa/object/object.h"

/* Dword addresses. Each stage's RSRC2 follows its RSRC1. */
enum {
    COMPUTE_NUM_THREAD_X = 0x2e07,
    COMPUTE_TMPRING_SIZE = 0x2e18,
    SPI_PS_INPUT_ENA = 0xa1b3,
    SPI_PS_INPUT_ADDR = 0xa1b4,
    SPI_TMPRING_SIZE = 0xa1ba,
    SPI_SHADER_COL_FORMAT = 0xa1c5,
};

enum { TMPRING_WAVE_KIB = 0x1fff << 12 };

static const struct hardware_stage {
    const char *pal_name;
    uint32_t rsrc1;
    enum stage stage;
    const char *refusal;
} hardware_stages[] = {
    {".ps", 0x2c0a, STAGE_FRAGMENT},
    {".vs", 0x2c4a, STAGE_VERTEX},
    {".cs", 0x2e12, STAGE_COMPUTE},
    {".gs", 0x2c8a, STAGE_VERTEX, "geometry shaders are not supported"},
    {".es", 0x2cca, STAGE_VERTEX, "geometry shaders are not supported"},
    {".hs", 0x2d0a, STAGE_VERTEX, "tessellation shaders are not supported"},
    {".ls", 0x2d4a, STAGE_VERTEX, "tessellation shaders are not supported"},
};

struct registers {
    const struct register_value *values;
    uint32_t count;
};

static const struct register_value *find_register(struct registers registers, uint32_t address)
{
    for (uint32_t i = 0; i < registers.count; i++)
        if (registers.values[i].address == address)
            return &registers.values[i];
    return NULL;
}

static uint32_t register_value(struct registers registers, uint32_t address)
{
    const struct register_value *found = find_register(registers, address);
    return found ? found->value : 0;
}

static void read_pixel_interface(struct registers registers, struct pixel_interface *pixel)
{
    const struct register_value *formats = find_register(registers, SPI_SHADER_COL_FORMAT);
    pixel->input_enable = register_value(registers, SPI_PS_INPUT_ENA);
    pixel->input_address = register_value(registers, SPI_PS_INPUT_ADDR);
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        uint32_t format = formats ? get_bits(formats->value, 4 * i + 3, 4 * i) : UINT32_MAX;
        pixel->color_formats[i] = MIN(format, EXPORT_FORMAT_32_ABGR);
    }
}

static struct kernel *add_shader(struct object *object, const struct hardware_stage *stage,
                                 const struct symbol *code, struct registers registers,
                                 struct error *error)
{
    if (!code) {
        fail(error, STATUS_BAD_INPUT, "no function goes with the %s registers",
             stage->pal_name + 1);
        return NULL;
    }
    struct kernel *kernel =
        object_add_kernel(object, code->name, code->offset, register_value(registers, stage->rsrc1),
                          register_value(registers, stage->rsrc1 + 1));
    uint32_t ring = stage->stage == STAGE_COMPUTE ? COMPUTE_TMPRING_SIZE : SPI_TMPRING_SIZE;
    kernel->stage = stage->stage;
    kernel->refusal = stage->refusal;
    kernel->scratch_bytes =
        field_get(register_value(registers, ring), TMPRING_WAVE_KIB) * 1024 / WAVE_LANES;
    if (stage->stage == STAGE_FRAGMENT)
        read_pixel_interface(registers, &kernel->pixel);
    if (stage->stage == STAGE_COMPUTE) {
        kernel->lds_bytes =
            field_get(kernel->rsrc2, RSRC2_LDS_SIZE) * object->program->target.lds_granule;
        for (uint32_t axis = 0; axis < 3; axis++)
            kernel->group_size[axis] =
                (uint16_t)register_value(registers, COMPUTE_NUM_THREAD_X + axis);
        if (kernel->rsrc2 & RSRC2_GROUP_ID_X)
            kernel_assume_user_data(object->arena, kernel);
    }
    return kernel;
}

/* The first function after `previous`, which may be NULL. An alias is no other function. */
static const struct symbol *next_function(const struct program *program,
                                          const struct symbol *previous)
{
    uint32_t i = previous ? previous - program->symbols.items + 1 : 0;
    if (previous && previous->size)
        i = program_first_symbol_from(program, previous->offset + 1);
    for (; i < program->symbols.count; i++)
        if (program->symbols.items[i].is_function)
            return &program->symbols.items[i];
    return NULL;
}

/* LLVM 22 has a fixed name in .entry_point, and the old form of the metadata has none. */
static const struct symbol *pal_entry_point(const struct program *program,
                                            const msgpack_object *stage)
{
    const msgpack_object *name = metadata_get(stage, ".entry_point_symbol");
    name = name ? name : metadata_get(stage, ".entry_point");
    return name ? program_find_symbol(program, metadata_string(name))
                : next_function(program, NULL);
}

static bool add_pal_shaders(struct object *object, struct error *error)
{
    const msgpack_object *pipeline =
        metadata_item(metadata_get(object->metadata, "amdpal.pipelines"), 0);
    const msgpack_object *map = metadata_get(pipeline, ".registers");
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        struct register_value value = {metadata_number(&pair->key), metadata_number(&pair->val)};
        array_push(object->arena, &object->pal_registers, value);
    }
    struct registers registers = {object->pal_registers.items, object->pal_registers.count};
    for (size_t i = 0; i < COUNT_OF(hardware_stages); i++) {
        const struct hardware_stage *stage = &hardware_stages[i];
        if (!find_register(registers, stage->rsrc1))
            continue;
        const msgpack_object *node =
            metadata_get(metadata_get(pipeline, ".hardware_stages"), stage->pal_name);
        if (!node && metadata_get(pipeline, ".shader_functions"))
            continue; /* amdgpu_gfx functions set the compute registers */
        struct kernel *kernel =
            add_shader(object, stage, pal_entry_point(object->program, node), registers, error);
        if (!kernel)
            return false;
        kernel->scratch_bytes = metadata_number(metadata_get(node, ".scratch_memory_size"));
        object->program->abi = ABI_PAL;
        object_set_up_scratch(object, kernel);
    }
    return true;
}

static const struct hardware_stage *stage_of_rsrc1(uint32_t address)
{
    for (size_t i = 0; i < COUNT_OF(hardware_stages); i++)
        if (hardware_stages[i].rsrc1 == address)
            return &hardware_stages[i];
    return NULL;
}

/* One that is called has the compute registers too, but as zeros or without RSRC2. */
static bool describes_function(const struct hardware_stage *stage, struct registers registers)
{
    const struct register_value *rsrc2 = find_register(registers, stage->rsrc1 + 1);
    return stage->stage == STAGE_COMPUTE && (!rsrc2 || !(rsrc2->value | registers.values->value));
}

static bool has_code_header(const struct object *object, const struct symbol *code)
{
    return object->code_headers.count && program_find_kernel(object->program, code->name);
}

/* The section lists byte addresses and values for each function in turn, starting with RSRC1. */
static bool add_mesa_shaders(struct object *object, struct error *error)
{
    uint32_t count = object->mesa_config.size / sizeof(struct register_value);
    struct register_value *values =
        arena_copy(object->arena, object->mesa_config.data, count * sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i].address /= 4;
    if (object->program->abi != ABI_MESA)
        object->program->abi = ABI_NONE;
    const struct symbol *code = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const struct hardware_stage *stage = stage_of_rsrc1(values[i].address);
        if (!stage)
            continue;
        struct registers registers = {&values[i], 1};
        while (i + registers.count < count && !stage_of_rsrc1(values[i + registers.count].address))
            registers.count++;
        code = next_function(object->program, code);
        if (code && (describes_function(stage, registers) || has_code_header(object, code)))
            continue;
        struct kernel *kernel = add_shader(object, stage, code, registers, error);
        if (!kernel)
            return false;
        if (kernel->stage != STAGE_COMPUTE) /* LLVM leaves the mode to the driver */
            kernel->rsrc1 |= rsrc1_pack(0, 0, MODE_GRAPHICS_DEFAULT);
        else if (kernel->rsrc2 & RSRC2_GROUP_ID_X)
            kernel->environment = ENV_HSA; /* it acquires with buffer_wbinvl1_vol */
        object_set_up_scratch(object, kernel);
    }
    return true;
}

bool object_add_graphics_kernels(struct object *object, struct error *error)
{
    return object->mesa_config.size ? add_mesa_shaders(object, error)
                                    : add_pal_shaders(object, error);
}
