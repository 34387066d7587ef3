/* Contexts. All share the one device. */
#include "frontend/opencl/icd.h"

/* Also counts the list's entries, without its final zero. */
static cl_int check_properties(const cl_context_properties *properties, size_t *count)
{
    for (*count = 0; properties && properties[*count]; *count += 2) {
        cl_context_properties name = properties[*count], value = properties[*count + 1];
        if (name != CL_CONTEXT_PLATFORM && name != CL_CONTEXT_INTEROP_USER_SYNC)
            return CL_INVALID_PROPERTY;
        if (name == CL_CONTEXT_PLATFORM && value != (cl_context_properties)&icd_platform)
            return CL_INVALID_PLATFORM;
        for (size_t earlier = 0; earlier < *count; earlier += 2) {
            if (properties[earlier] == name)
                return CL_INVALID_PROPERTY;
        }
    }
    return CL_SUCCESS;
}

static cl_context create(const cl_context_properties *properties, cl_int device_code,
                         context_notify *notify, void *data, cl_int *code_out)
{
    size_t count = 0;
    cl_int code = check_properties(properties, &count);

    if (!code)
        code = data && !notify ? CL_INVALID_VALUE : device_code;
    if (code)
        return icd_result(NULL, code, code_out);
    cl_context context = object_create(OBJECT_CONTEXT, sizeof *context, NULL, NULL);
    context->notify = notify;
    context->notify_data = data;
    if (properties) {
        context->properties_size = (count + 1) * sizeof *properties;
        context->properties =
            arena_copy(&context->object.arena, properties, context->properties_size);
    }
    return icd_result(context, CL_SUCCESS, code_out);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices, context_notify *notify, void *data,
                           cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    return create(properties, count ? check_devices(count, devices) : CL_INVALID_VALUE, notify,
                  data, code_out);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   context_notify *notify, void *data, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    return create(properties, check_device_type(type), notify, data, code_out);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void *value,
                        size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return answer_uint(query, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return answer_uint(query, 1);
    case CL_CONTEXT_DEVICES:
        return answer_pointer(query, &icd_device);
    case CL_CONTEXT_PROPERTIES:
        return answer_bytes(query, context->properties, context->properties_size);
    default:
        return CL_INVALID_VALUE;
    }
}
