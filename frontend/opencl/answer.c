/* How calls hand back their results. */
#include "frontend/opencl/icd.h"

void *icd_result(void *object, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    return object;
}

cl_int answer_bytes(struct query query, const void *bytes, size_t size)
{
    if (query.value && query.room < size)
        return CL_INVALID_VALUE;
    if (query.value && size)
        memcpy(query.value, bytes, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int answer_string(struct query query, const char *string)
{
    return string ? answer_bytes(query, string, strlen(string) + 1) : answer_bytes(query, "", 1);
}

cl_int answer_uint(struct query query, cl_uint value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_ulong(struct query query, cl_ulong value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_size(struct query query, size_t value)
{
    return answer_bytes(query, &value, sizeof value);
}

cl_int answer_pointer(struct query query, const void *pointer)
{
    return answer_bytes(query, &pointer, sizeof pointer);
}
