/* The platform, and how the loader finds it. */
#include "frontend/opencl/icd.h"

struct _cl_platform_id icd_platform = {{&icd_dispatch, OBJECT_PLATFORM}};

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? num_entries == 0 : !num_platforms)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = &icd_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                         size_t *size)
{
    static const struct {
        cl_platform_info name;
        const char *text;
    } texts[] = {
        {CL_PLATFORM_PROFILE, "FULL_PROFILE"},
        {CL_PLATFORM_VERSION, "OpenCL 1.2 gcnsim " GCNSIM_VERSION},
        {CL_PLATFORM_NAME, "gcnsim"},
        {CL_PLATFORM_VENDOR, "gcnsim"},
        {CL_PLATFORM_EXTENSIONS, "cl_khr_icd"},
        {CL_PLATFORM_ICD_SUFFIX_KHR, "GCNSIM"},
    };

    if (platform && platform != &icd_platform)
        return CL_INVALID_PLATFORM;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].name == name)
            return answer_string((struct query){room, value, size}, texts[i].text);
    }
    return CL_INVALID_VALUE;
}

/* The driver's only exported symbol. */
__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    if (name && strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)clGetPlatformIDs;
    return name && strcmp(name, "clGetPlatformInfo") == 0 ? (void *)clGetPlatformInfo : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return platform == &icd_platform ? clGetExtensionFunctionAddress(name) : NULL;
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &icd_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
