/* The calls of other versions of OpenCL than 1.2. Programs make them without asking for the
 * version, and the loader would jump through an empty entry of the table, so each fails instead. */
#include "frontend/opencl/icd.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *description, void *host_ptr,
                                   cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_sampler clCreateSamplerWithProperties(cl_context context,
                                         const cl_sampler_properties *properties, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packets,
                    const cl_pipe_properties *properties, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t size, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, cl_uint wait_count,
                         const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                          size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                              const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers,
                        void (*notify)(cl_command_queue, cl_uint, void **, void *), void *data,
                        cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void *value)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t input_size, const void *input, size_t room, void *value,
                               size_t *size)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void *value, size_t *size)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    return CL_INVALID_OPERATION;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_time)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue queue)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetProgramReleaseCallback(cl_program program, void (*notify)(cl_program, void *),
                                   void *data)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                          const void *value)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetContextDestructorCallback(cl_context context, void (*notify)(cl_context, void *),
                                      void *data)
{
    return CL_INVALID_OPERATION;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old)
{
    return CL_INVALID_OPERATION;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
