/* The objects of the OpenCL 1.2 installable client driver.
 *
 * The process has one platform with one device, so unlike the library this driver has global
 * state. One lock guards it: each entry point holds it, and nothing else takes it. There is no
 * worker thread. A command runs on the thread that makes it ready, normally as it is enqueued. */
#ifndef FRONTEND_OPENCL_ICD_H
#define FRONTEND_OPENCL_ICD_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "driver/kernel/launch.h"
#include "util/bits.h"
#include "util/host_state.h"
#include "util/trap.h"

enum {
    DEVICE_GROUP_LIMIT = 256, /* what clang builds for */
    BUFFER_ALIGNMENT = 128,   /* that of long16 */
};

#define MAX_BUFFER_BYTES (UINT64_C(1) << 31)

/* Unlikely numbers, so that a stray pointer is seldom taken for an object. */
enum object_kind {
    OBJECT_PLATFORM = 0x67636e30,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_BUFFER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
};

/* Every object starts with this. */
struct object {
    const cl_icd_dispatch *dispatch;
    enum object_kind kind;
    cl_uint references;
    cl_context context; /* retained */
    void (*destroy)(void *object);
    struct arena arena;
};

struct _cl_platform_id {
    struct object object;
};

struct _cl_device_id {
    struct object object;
};

typedef void context_notify(const char *message, const void *details, size_t size, void *data);

struct _cl_context {
    struct object object;
    cl_context_properties *properties;
    size_t properties_size;
    context_notify *notify;
    void *notify_data;
};

struct _cl_command_queue {
    struct object object;
    cl_command_queue_properties properties;
    cl_int failure; /* of a command since the last clFinish */
};

/* A user's function, to be called once the lock is released. */
struct callback {
    struct callback *next;
    void (*on_event)(cl_event event, cl_int status, void *data);
    void (*on_buffer)(cl_mem buffer, void *data);
    void (*on_program)(cl_program program, void *data);
    context_notify *on_error;
    void *subject; /* retained until then, unless it is a buffer, which is gone */
    cl_int status;
    void *data;
    char message[];
};

struct mapping {
    uint8_t *pointer;
    size_t offset, size;
    bool writes;
};

struct _cl_mem {
    struct object object;
    cl_mem_flags flags;
    size_t size, origin;
    cl_mem parent; /* retained */
    uint64_t address;
    uint8_t *bytes; /* the host's view of the GPU's memory */
    uint8_t *host_pointer;
    ARRAY(struct mapping) mappings;
    struct callback *destructors;
};

struct _cl_program {
    struct object object;
    const char *source, *options, *log;
    struct bytes binary;
    cl_program_binary_type binary_type;
    cl_build_status status;
    struct program executable;
    uint64_t code; /* its address; 0 until an executable has been built */
    cl_uint kernel_count;
    struct arena build_arena; /* for what the next build replaces */
};

struct kernel_argument {
    bool is_set;
    cl_mem buffer; /* not retained, as the specification says */
    uint8_t *bytes;
    size_t size;
};

struct _cl_kernel {
    struct object object;
    cl_program program; /* retained */
    const struct kernel *kernel;
    struct kernel_argument *arguments;
    cl_uint argument_count;
};

/* An event is also its command. Until that has run, its data is in the event's arena. */
struct _cl_event {
    struct object object;
    cl_command_queue queue; /* retained; NULL for a user event */
    cl_command_type type;
    cl_int status;
    cl_ulong queued_time, start_time, end_time;
    struct callback *callbacks;

    cl_int (*execute)(cl_event event); /* may be NULL */
    void *data;
    ARRAY(cl_event) waits;
    ARRAY(void *) held; /* what the command uses, its waits too, retained until it has run */
    cl_event next_pending;
};

static inline cl_mem buffer_root(cl_mem buffer)
{
    return buffer->parent ? buffer->parent : buffer;
}

static inline bool buffer_holds(cl_mem buffer, size_t offset, size_t size)
{
    return offset <= buffer->size && size <= buffer->size - offset;
}

extern const cl_icd_dispatch icd_dispatch;
extern struct _cl_platform_id icd_platform;
extern struct _cl_device_id icd_device;

/* lock.c */

/* Starts an entry point. To the end of the function it holds the lock and has the default host
 * state; callbacks that fell due run after that. Lack of memory returns `failure`. */
#define ENTER_OR_RETURN(failure)                                    \
    __attribute__((cleanup(icd_leave))) struct icd_entry icd_entry; \
    icd_enter(&icd_entry);                                          \
    SET_TRAP;                                                       \
    if (TRAP_SPRUNG)                                                \
    return failure
#define ENTER_DRIVER ENTER_OR_RETURN(CL_OUT_OF_HOST_MEMORY)
#define ENTER_TO_CREATE(code_out) ENTER_OR_RETURN(icd_result(NULL, CL_OUT_OF_HOST_MEMORY, code_out))

struct icd_entry {
    struct host_state callers;
    struct icd_entry *outer; /* on this thread, if a callback made the call */
};

void icd_enter(struct icd_entry *entry);
void icd_leave(const struct icd_entry *entry);

/* So that a forked child finds the driver between two calls. */
void icd_hold_lock_over_forks(void);

/* Sleeps, without the lock, until icd_wake. The caller then checks its condition again. */
void icd_sleep(void);
void icd_wake(void);

struct callback *callback_create(const struct callback *model, const char *message);
void callback_schedule(struct callback *callback);

/* object.c */

/* Zeros, for free(). As with arenas, lack of memory springs the trap. */
void *icd_allocate(size_t size);

void *object_create(enum object_kind kind, size_t size, cl_context context,
                    void (*destroy)(void *object));
bool object_is(const void *handle, enum object_kind kind);
void *object_retain(void *handle);
void object_release(void *handle); /* takes NULL too */

/* answer.c */

/* Stores the code where a clCreate call's last argument says, and returns the object. */
void *icd_result(void *object, cl_int code, cl_int *code_out);

/* The last three arguments of every clGet*Info. */
struct query {
    size_t room;
    void *value;
    size_t *size;
};

cl_int answer_bytes(struct query query, const void *bytes, size_t size);
cl_int answer_string(struct query query, const char *string);
cl_int answer_uint(struct query query, cl_uint value);
cl_int answer_ulong(struct query query, cl_ulong value);
cl_int answer_size(struct query query, size_t value);
cl_int answer_pointer(struct query query, const void *pointer);

/* gpu.c */

/* Starts the simulated GPU on the first call. If it cannot, says why and returns false. */
bool icd_start_gpu(void);
struct device *icd_gpu(void);
const struct target *icd_target(void);

/* The device's clock in nanoseconds: simulated time, or the host's with the fast engine. */
cl_ulong icd_time(void);
void icd_spend_on_transfer(uint64_t bytes, bool crosses_bus);

/* Runs the launch, and reports its fault and its new findings. */
cl_int icd_launch(cl_context context, struct launch *launch);

/* device.c */

/* Succeeds if the device is of the type, and has started. */
cl_int check_device_type(cl_device_type type);

/* Checks a list of devices, which may be empty. */
cl_int check_devices(cl_uint count, const cl_device_id *devices);

/* command.c */

/* The arguments that every clEnqueue call has. */
struct request {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event_out;
    bool blocking;
};

/* Checks the queue and the wait list. */
cl_int request_check(const struct request *request);

/* Likewise, and that the buffer belongs with them. */
cl_int request_check_buffer(const struct request *request, cl_mem buffer);

/* Makes a checked request's command, with a copy of `data`, for command_submit. */
cl_event command_create(const struct request *request, cl_int (*execute)(cl_event event),
                        const void *data, size_t size);
void command_hold(cl_event command, void *object);
cl_int command_submit(const struct request *request, cl_event command);

/* Runs every pending command that no longer has to wait. */
void commands_run_ready(void);

/* event.c */

cl_event event_create(cl_context context, cl_command_type type, cl_int status);
void event_set_status(cl_event event, cl_int status);
cl_int events_check(cl_context context, cl_uint count, const cl_event *events);

/* Returns CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST if it ends in failure. */
cl_int event_wait(cl_event event);

/* program.c */

cl_program program_create(cl_context context);

/* Takes bitcode, or a code object for our chip, which it loads. It must last as long as the
 * program. */
bool program_set_binary(cl_program program, struct bytes binary, struct error *error);
void program_clear_binary(cl_program program);

/* kernel.c */

/* Gives the launch the kernel, with a copy of its arguments as they now are. */
void kernel_snapshot(struct arena *arena, cl_kernel kernel, struct launch *launch);
uint64_t kernel_lds_bytes(cl_kernel kernel);

#endif
