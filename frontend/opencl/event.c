/* Events: their status, callbacks and times. */
#include <stdlib.h>

#include "frontend/opencl/icd.h"

static void destroy(void *object)
{
    cl_event event = object;

    while (event->callbacks) {
        struct callback *never_due = event->callbacks;
        event->callbacks = never_due->next;
        free(never_due);
    }
    object_release(event->queue);
}

cl_event event_create(cl_context context, cl_command_type type, cl_int status)
{
    cl_event event = object_create(OBJECT_EVENT, sizeof *event, context, destroy);

    event->type = type;
    event->status = status;
    return event;
}

/* Statuses count down to CL_COMPLETE, and errors lie below it. */
void event_set_status(cl_event event, cl_int status)
{
    event->status = status;
    for (struct callback **link = &event->callbacks; *link;) {
        struct callback *callback = *link;
        if (status > callback->status) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        if (status < CL_COMPLETE)
            callback->status = status;
        callback_schedule(callback);
    }
    icd_wake();
}

cl_int events_check(cl_context context, cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++) {
        if (!object_is(events[i], OBJECT_EVENT))
            return CL_INVALID_EVENT;
        if (events[i]->object.context != context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int event_wait(cl_event event)
{
    object_retain(event);
    while (event->status > CL_COMPLETE)
        icd_sleep();
    bool failed = event->status < CL_COMPLETE;
    object_release(event);
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    ENTER_DRIVER;
    if (!count || !events)
        return CL_INVALID_VALUE;
    if (!object_is(events[0], OBJECT_EVENT))
        return CL_INVALID_EVENT;
    cl_int code = events_check(events[0]->object.context, count, events);
    if (code)
        return code;
    for (cl_uint i = 0; i < count; i++) {
        cl_int waited = event_wait(events[i]);
        code = code ? code : waited;
    }
    return code;
}

cl_event clCreateUserEvent(cl_context context, cl_int *code_out)
{
    ENTER_TO_CREATE(code_out);
    if (!object_is(context, OBJECT_CONTEXT))
        return icd_result(NULL, CL_INVALID_CONTEXT, code_out);
    return icd_result(event_create(context, CL_COMMAND_USER, CL_SUBMITTED), CL_SUCCESS, code_out);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    ENTER_DRIVER;
    if (!object_is(event, OBJECT_EVENT) || event->type != CL_COMMAND_USER)
        return CL_INVALID_EVENT;
    if (status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (event->status != CL_SUBMITTED)
        return CL_INVALID_OPERATION;
    event_set_status(event, status);
    commands_run_ready();
    return CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int status,
                          void (*notify)(cl_event event, cl_int status, void *data), void *data)
{
    ENTER_DRIVER;
    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!notify || status < CL_COMPLETE || status > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    struct callback model = {event->callbacks, .on_event = notify, .subject = event,
                             .status = status, .data = data};
    event->callbacks = callback_create(&model, "");
    event_set_status(event, event->status);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return answer_pointer(query, event->queue);
    case CL_EVENT_CONTEXT:
        return answer_pointer(query, event->object.context);
    case CL_EVENT_COMMAND_TYPE:
        return answer_uint(query, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return answer_uint(query, (cl_uint)event->status);
    case CL_EVENT_REFERENCE_COUNT:
        return answer_uint(query, event->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void *value,
                               size_t *size)
{
    ENTER_DRIVER;
    struct query query = {room, value, size};

    if (!object_is(event, OBJECT_EVENT))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
        event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT:
        return answer_ulong(query, event->queued_time);
    case CL_PROFILING_COMMAND_START:
        return answer_ulong(query, event->start_time);
    case CL_PROFILING_COMMAND_END:
        return answer_ulong(query, event->end_time);
    default:
        return CL_INVALID_VALUE;
    }
}
