/* Commands, and the order in which they run. */
#include "frontend/opencl/icd.h"

/* Commands of all queues that wait, in the end, for a user event; oldest first. */
static cl_event pending;

cl_int request_check(const struct request *request)
{
    if (!object_is(request->queue, OBJECT_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!request->wait_count != !request->waits)
        return CL_INVALID_EVENT_WAIT_LIST;
    cl_int code = events_check(request->queue->object.context, request->wait_count, request->waits);
    return code == CL_INVALID_EVENT ? CL_INVALID_EVENT_WAIT_LIST : code;
}

cl_int request_check_buffer(const struct request *request, cl_mem buffer)
{
    cl_int code = request_check(request);

    if (code)
        return code;
    if (!object_is(buffer, OBJECT_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    return buffer->object.context == request->queue->object.context ? CL_SUCCESS
                                                                    : CL_INVALID_CONTEXT;
}

void command_hold(cl_event command, void *object)
{
    if (object)
        array_push(&command->object.arena, &command->held, object_retain(object));
}

cl_event command_create(const struct request *request, cl_int (*execute)(cl_event event),
                        const void *data, size_t size)
{
    cl_event command = event_create(request->queue->object.context, request->type, CL_QUEUED);

    command->queue = object_retain(request->queue);
    command->queued_time = icd_time();
    command->execute = execute;
    command->data = size ? arena_copy(&command->object.arena, data, size) : NULL;
    for (cl_uint i = 0; i < request->wait_count; i++) {
        array_push(&command->object.arena, &command->waits, request->waits[i]);
        command_hold(command, request->waits[i]);
    }
    return command;
}

static bool must_follow(cl_event command, cl_event earlier)
{
    bool in_order = !(command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool waits_for_all = command->waits.count == 0 && (command->type == CL_COMMAND_MARKER ||
                                                       command->type == CL_COMMAND_BARRIER);

    return earlier->queue == command->queue &&
           (in_order || waits_for_all || earlier->type == CL_COMMAND_BARRIER);
}

static bool is_ready(cl_event command)
{
    array_foreach (wait, &command->waits) {
        if ((*wait)->status > CL_COMPLETE)
            return false;
    }
    for (cl_event earlier = pending; earlier != command; earlier = earlier->next_pending) {
        if (must_follow(command, earlier))
            return false;
    }
    return true;
}

static cl_int execute(cl_event command)
{
    SET_TRAP;
    if (TRAP_SPRUNG)
        return command->queue->failure = CL_OUT_OF_HOST_MEMORY;
    array_foreach (wait, &command->waits) {
        if ((*wait)->status < CL_COMPLETE)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    cl_int code = command->execute ? command->execute(command) : CL_SUCCESS;
    if (code)
        command->queue->failure = code;
    return code;
}

static void run(cl_event command)
{
    command->start_time = icd_time();
    cl_int code = execute(command);
    command->end_time = icd_time();
    event_set_status(command, code ? code : CL_COMPLETE);

    array_foreach (object, &command->held)
        object_release(*object);
    arena_free(&command->object.arena);
    object_release(command);
}

/* A command waits only for older ones, so one pass finds them all. */
void commands_run_ready(void)
{
    for (cl_event *link = &pending; *link;) {
        cl_event command = *link;
        if (is_ready(command)) {
            *link = command->next_pending;
            run(command);
        } else {
            link = &command->next_pending;
        }
    }
}

cl_int command_submit(const struct request *request, cl_event command)
{
    cl_event *end = &pending;

    while (*end)
        end = &(*end)->next_pending;
    *end = object_retain(command);
    if (is_ready(command)) {
        *end = NULL;
        run(command);
    }
    cl_int code = request->blocking ? event_wait(command) : CL_SUCCESS;
    if (request->event_out && !code)
        *request->event_out = command;
    else
        object_release(command);
    return code;
}
