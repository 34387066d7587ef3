/* Command queues, and their markers and barriers. */
#include "frontend/opencl/icd.h"

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties properties, cl_int *code_out)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    if (device != &icd_device)
        return icd_result(NULL, CL_INVALID_DEVICE, code_out);
    if (properties & ~(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE))
        return icd_result(NULL, CL_INVALID_VALUE, code_out);
    cl_command_queue queue = object_create(OBJECT_QUEUE, sizeof *queue, context, NULL);
    queue->properties = properties;
    return icd_result(queue, CL_SUCCESS, code_out);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    return create(context, device, properties, code_out);
}

/* This is OpenCL 2.0's, but many programs call it without asking for the version. */
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *list,
                                                    cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    bool empty = !list || !list[0];

    if (!empty && (list[0] != CL_QUEUE_PROPERTIES || list[2]))
        return icd_result(NULL, CL_INVALID_VALUE, code_out);
    return create(context, device, empty ? 0 : list[1], code_out);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *value, size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return answer_pointer(query, queue->object.context);
    case CL_QUEUE_DEVICE:
        return answer_pointer(query, &icd_device);
    case CL_QUEUE_REFERENCE_COUNT:
        return answer_uint(query, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return answer_ulong(query, queue->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int submit_empty(struct request request)
{
    cl_int code = request_check(&request);
    return code ? code : command_submit(&request, command_create(&request, NULL, NULL, 0));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event)
{
    ENTER_DRIVER;
    return submit_empty((struct request){queue, CL_COMMAND_MARKER, wait_count, waits, event});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                    const cl_event *waits, cl_event *event)
{
    ENTER_DRIVER;
    return submit_empty((struct request){queue, CL_COMMAND_BARRIER, wait_count, waits, event});
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return CL_INVALID_VALUE;
    cl_int code = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}

cl_int clFlush(cl_command_queue queue)
{
    return object_is(queue, OBJECT_QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

cl_int clFinish(cl_command_queue queue)
{
    ENTER_DRIVER;
    cl_int code = submit_empty((struct request){queue, CL_COMMAND_MARKER, .blocking = true});

    if (code)
        return code;
    code = queue->failure;
    queue->failure = CL_SUCCESS;
    return code;
}
