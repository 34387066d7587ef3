/* The device, and what it says of itself. */
#include "driver/kernel/printf.h"
#include "frontend/opencl/icd.h"

enum {
    AMD_VENDOR_ID = 0x1002,
    VECTOR_L1_BYTES = 16 * 1024,
    IEEE_ROUNDING = CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF |
                    CL_FP_INF_NAN | CL_FP_FMA,
};

struct _cl_device_id icd_device = {{&icd_dispatch, OBJECT_DEVICE}};

static const struct {
    cl_device_info name;
    const char *text;
} texts[] = {
    {CL_DEVICE_VENDOR, "gcnsim"},
    {CL_DRIVER_VERSION, GCNSIM_VERSION},
    {CL_DEVICE_PROFILE, "FULL_PROFILE"},
    {CL_DEVICE_VERSION, "OpenCL 1.2 gcnsim"},
    {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 "},
    {CL_DEVICE_BUILT_IN_KERNELS, ""},
    {CL_DEVICE_EXTENSIONS,
     "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics "
     "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
     "cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
     "cl_amd_media_ops cl_amd_media_ops2"},
};

#define UINT sizeof(cl_uint)
#define ULONG sizeof(cl_ulong)
#define SIZE sizeof(size_t)

struct number {
    cl_device_info name;
    size_t size;
    cl_ulong value;
};

static const struct number fixed_numbers[] = {
    {CL_DEVICE_TYPE, ULONG, CL_DEVICE_TYPE_GPU},
    {CL_DEVICE_VENDOR_ID, UINT, AMD_VENDOR_ID},
    {CL_DEVICE_AVAILABLE, UINT, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, UINT, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, UINT, CL_TRUE},
    {CL_DEVICE_REFERENCE_COUNT, UINT, 1},
    {CL_DEVICE_EXECUTION_CAPABILITIES, ULONG, CL_EXEC_KERNEL},
    {CL_DEVICE_QUEUE_PROPERTIES, ULONG,
     CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, SIZE, 1},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, UINT, CL_TRUE},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE, PRINTF_BUFFER_BYTES},

    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT, 3},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE, DEVICE_GROUP_LIMIT},
    {CL_DEVICE_MAX_PARAMETER_SIZE, SIZE, 4096},
    {CL_DEVICE_MAX_CONSTANT_ARGS, UINT, 64},

    {CL_DEVICE_ADDRESS_BITS, UINT, 64},
    {CL_DEVICE_ENDIAN_LITTLE, UINT, CL_TRUE},
    {CL_DEVICE_GLOBAL_MEM_SIZE, ULONG, 2 * MAX_BUFFER_BYTES},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, ULONG, MAX_BUFFER_BYTES},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG, MAX_BUFFER_BYTES},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT, BUFFER_ALIGNMENT * 8},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT, sizeof(cl_long16)},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT, CL_READ_WRITE_CACHE},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, UINT, CACHE_LINE_BYTES},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, ULONG, VECTOR_L1_BYTES},
    {CL_DEVICE_LOCAL_MEM_TYPE, UINT, CL_LOCAL},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, UINT, CL_FALSE},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, UINT, CL_FALSE},

    {CL_DEVICE_DOUBLE_FP_CONFIG, ULONG, IEEE_ROUNDING | CL_FP_DENORM},
    {CL_DEVICE_HALF_FP_CONFIG, ULONG, IEEE_ROUNDING | CL_FP_DENORM},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT, 4},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT, 2},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT, 1},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, UINT, 4},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, UINT, 2},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, UINT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, UINT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, UINT, 1},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, UINT, 1},

    {CL_DEVICE_IMAGE_SUPPORT, UINT, CL_FALSE},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT, 0},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT, 0},
    {CL_DEVICE_MAX_SAMPLERS, UINT, 0},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE, 0},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE, 0},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE, 0},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE, 0},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE, 0},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE, 0},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE, 0},

    {CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), 0},
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, UINT, 0},
    {CL_DEVICE_PARTITION_PROPERTIES, sizeof(cl_device_partition_property), 0},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ULONG, 0},
    {CL_DEVICE_PARTITION_TYPE, sizeof(cl_device_partition_property), 0},
};

static const struct number *find_number(const struct number *numbers, size_t count,
                                        cl_device_info name)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i].name == name)
            return &numbers[i];
    }
    return NULL;
}

static cl_int answer_number(struct query query, cl_device_info name)
{
    const struct target *target = icd_target();
    /* clang flushes f32 denormals before gfx9, where they are slow. */
    const cl_ulong denormals = target->gfx >= GFX9 ? CL_FP_DENORM : 0;
    const struct number chip_numbers[] = {
        {CL_DEVICE_MAX_COMPUTE_UNITS, UINT, target->cus},
        {CL_DEVICE_MAX_CLOCK_FREQUENCY, UINT, target->mhz},
        {CL_DEVICE_LOCAL_MEM_SIZE, ULONG, target_lds_limit(target)},
        {CL_DEVICE_SINGLE_FP_CONFIG, ULONG,
         IEEE_ROUNDING | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | denormals},
    };

    const struct number *number = find_number(chip_numbers, COUNT_OF(chip_numbers), name);
    if (!number)
        number = find_number(fixed_numbers, COUNT_OF(fixed_numbers), name);
    return number ? answer_bytes(query, &number->value, number->size) : CL_INVALID_VALUE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *size)
{
    static const size_t item_sizes[] = {DEVICE_GROUP_LIMIT, DEVICE_GROUP_LIMIT, DEVICE_GROUP_LIMIT};
    struct query query = {room, value, size};

    if (device != &icd_device)
        return CL_INVALID_DEVICE;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].name == name)
            return answer_string(query, texts[i].text);
    }
    switch (name) {
    case CL_DEVICE_NAME:
        return answer_string(query, icd_target()->gfx_name);
    case CL_DEVICE_PLATFORM:
        return answer_pointer(query, &icd_platform);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_bytes(query, item_sizes, sizeof item_sizes);
    default:
        return answer_number(query, name);
    }
}

cl_int check_device_type(cl_device_type type)
{
    const cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    const cl_device_type others =
        CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;

    if (type != CL_DEVICE_TYPE_ALL && (type == 0 || type & ~(ours | others)))
        return CL_INVALID_DEVICE_TYPE;
    return type & ours && icd_start_gpu() ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    ENTER_DRIVER;
    if (platform && platform != &icd_platform)
        return CL_INVALID_PLATFORM;
    if (devices ? num_entries == 0 : !num_devices)
        return CL_INVALID_VALUE;
    cl_int code = check_device_type(type);
    if (num_devices)
        *num_devices = code == CL_SUCCESS;
    if (devices && code == CL_SUCCESS)
        *devices = &icd_device;
    return code;
}

cl_int check_devices(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (devices[i] != &icd_device)
            return CL_INVALID_DEVICE;
    }
    return CL_SUCCESS;
}

/* A root device has no reference count. */
cl_int clRetainDevice(cl_device_id device)
{
    return check_devices(1, &device);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return check_devices(1, &device);
}
