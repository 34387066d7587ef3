/* The optional parts of OpenCL that the device lacks: partitions, built-in and native kernels,
 * images and samplers. Each call gives the error that the specification has for such a device. */
#include "frontend/opencl/icd.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint room, cl_image_format *formats, cl_uint *count)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (count)
        *count = 0;
    return formats && !room ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    return CL_INVALID_VALUE;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_VALUE, code_out);
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint wait_count, const cl_event *waits,
                             cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords,
                           cl_addressing_mode addressing_mode, cl_filter_mode filter_mode,
                           cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return CL_INVALID_OPERATION;
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch, cl_uint wait_count,
                        const cl_event *waits, cl_event *event, cl_int *code_out)
{
    return icd_result(NULL, CL_INVALID_OPERATION, code_out);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void *value, size_t *size)
{
    return CL_INVALID_MEM_OBJECT;
}

cl_int clRetainSampler(cl_sampler sampler)
{
    return CL_INVALID_SAMPLER;
}

cl_int clReleaseSampler(cl_sampler sampler)
{
    return CL_INVALID_SAMPLER;
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void *value,
                        size_t *size)
{
    return CL_INVALID_SAMPLER;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
