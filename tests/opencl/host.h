/* A context and a queue on our driver, reached through the system's OpenCL loader. */
#ifndef TESTS_OPENCL_HOST_H
#define TESTS_OPENCL_HOST_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "tests/support/test.h"

struct host {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

#define CHECK_CODE(call, wanted) CHECK_EQUAL((int64_t)(call), (int64_t)(wanted))
#define CHECK_CL(call) CHECK_CODE(call, CL_SUCCESS)

struct host host_open(cl_command_queue_properties properties);

/* Also checks that no object still refers to the context. */
void host_close(struct host *host);

/* `contents` may be NULL. */
cl_mem host_buffer(const struct host *host, const void *contents, size_t size);
void host_read(const struct host *host, cl_mem buffer, void *bytes, size_t size);

cl_program host_program(const struct host *host, const char *source);
const char *host_build_log(const struct host *host, cl_program program);

/* The kernel named "test" of a built program, with the buffer as its first argument. The kernel
 * takes over the reference to the program. */
cl_kernel host_kernel_of(cl_program program, cl_mem buffer);
cl_kernel host_kernel(const struct host *host, const char *source, cl_mem buffer);

#endif
