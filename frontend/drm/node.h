/* The render node: the amdgpu kernel driver's interface to the simulated GPU, inside the client.
 *
 * One lock guards all of it, and the GPU. Functions that return int give 0 or minus an errno. */
#ifndef FRONTEND_DRM_NODE_H
#define FRONTEND_DRM_NODE_H

#include <amdgpu_drm.h>
#include <errno.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <pthread.h>

#include "frontend/drm/entry.h"
#include "frontend/drm/handles.h"
#include "frontend/session/session.h"
#include "sim/gpu.h"
#include "util/bits.h"

enum {
    PAGE_BYTES = GPU_PAGE_BYTES,
    ENGINE_KINDS = AMDGPU_HW_IP_DMA + 1, /* graphics, compute and SDMA */
    MAX_QUEUES = 4,                      /* of one kind, in one context */
};

enum heap { HEAP_VRAM, HEAP_GTT, HEAP_NONE /* GDS, GWS, OA and user memory */, HEAP_COUNT };

/* The submissions that must end before it is signaled, by number. Zeroed, it is signaled. */
struct fence {
    uint64_t *submissions;
    uint32_t count;
};

struct buffer {
    uint32_t references;
    uint8_t *bytes; /* NULL for GDS, GWS and OA */
    struct drm_amdgpu_gem_create_in info;
    enum heap heap;
    bool is_user_memory, is_read_only;
    struct drm_amdgpu_gem_metadata metadata;
    struct fence busy;
    struct capture_buffer captured;
    uintptr_t mmap_start; /* where the program's latest mmap of it has its first byte */
    uint64_t mmap_number; /* of that mmap, among all */
};

struct mapping {
    uint64_t address, size;
    struct buffer *buffer; /* NULL for a partially resident range */
    uint32_t handle;
    uint64_t offset;
    uint32_t flags;  /* AMDGPU_VM_PAGE_* */
    bool is_retired; /* unmapped, but kept for submissions that were made before */
};

/* What one open() of the node owns, with its own address space. */
struct client {
    struct handles buffers, buffer_lists, contexts, syncobjs;
    ARRAY(struct mapping) mappings; /* by address */
    uint32_t pending;               /* submissions */
    bool has_retired_mappings;
    struct arena arena;
};

struct context {
    uint64_t serial;
    uint32_t resets; /* the node's count when it was made; any later reset loses it */
    bool is_guilty;
    uint32_t power_state;
    uint64_t sequences[ENGINE_KINDS][MAX_QUEUES]; /* the last given out */
};

/* The submissions to one queue run in order. */
struct queue_id {
    uint64_t context;
    uint32_t engine, index;
};

struct command_buffer {
    uint64_t address;
    uint32_t dwords;
};

/* A submission's work for one kind of engine. A gang submission has several, which run together. */
struct job {
    ARRAY(struct command_buffer) buffers;
    uint32_t first_flags, last_flags;
    uint32_t step;         /* the prologue, each buffer, and then the epilogue */
    struct engine *engine; /* while it runs */
};

struct submission {
    uint64_t number;   /* in the process, from 1 */
    uint64_t launches; /* so far */
    struct client *client;
    struct queue_id queue;
    uint64_t sequence;
    struct fence dependencies;
    struct job jobs[ENGINE_KINDS];
    struct buffer *user_fence; /* gets the sequence at the end; may be NULL */
    uint32_t user_fence_offset;
    struct arena arena;
};

/* What a board has beyond its chip. */
struct card {
    const char *chip;
    struct pci_identity pci;
    uint32_t family, external_revision;
    uint32_t arrays_per_engine;
    uint32_t vram_gib, bus_bits;
    uint32_t ram_config, raster_config[2];
};

struct node {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a fence was signaled, or a sync object got one */
    struct session *session;
    struct capture_writer *capture; /* may be NULL */
    struct gpu *gpu;
    const struct target *target;
    const struct card *card;
    uint64_t heap_usage[HEAP_COUNT];
    uint32_t resets;
};

extern struct node node;

/* An ioctl's pointer. */
#define USER(type, pointer) ((type *)(uintptr_t)(pointer))

/* node.c */
void *node_allocate(size_t size); /* zeroed, for free() */
/* Names what is unsupported, once, so that `exec` exits 3. Returns -EINVAL. */
int node_refuse(const char *format, ...) PRINTF_LIKE(1);
/* Gives up the lock until node.changed. False once the deadline, in nanoseconds of
 * CLOCK_MONOTONIC, has passed; a negative one never does. */
bool node_wait(int64_t deadline);
int64_t node_now(void);
void node_init_condition(pthread_cond_t *condition);
bool node_wait_on(pthread_cond_t *condition, int64_t deadline);
void client_close(struct client *client);

/* descriptor.c: the file descriptors that the node gives out. Each holds a reference to its object
 * until the program has closed every copy. */
int descriptor_create(enum descriptor_kind kind, void *object, bool closes_on_exec);
enum descriptor_kind descriptor_kind(int fd); /* needs no lock */
void *descriptor_object(int fd, enum descriptor_kind kind);
/* Calls `serve` with the object, which outlives any close() by another thread meanwhile. */
int descriptor_use(int fd, int (*serve)(enum descriptor_kind, void *, uint32_t, void *),
                   uint32_t request, void *argument);
int descriptor_create_sync_file(const struct fence *fence);
void descriptors_signal_sync_files(void);
void descriptors_release_closed(void);
void descriptors_hold_lock_over_forks(void);

/* ioctl.c */
int ioctl_serve(int fd, unsigned long request, void *argument);

/* card.c */
const struct card *card_for(const struct target *target);
uint64_t card_heap_size(enum heap heap);
uint32_t card_queue_count(uint32_t engine);

/* info.c */
int serve_info(struct client *client, struct drm_amdgpu_info *request);

/* buffer.c */
int buffer_create(const struct drm_amdgpu_gem_create_in *info, struct buffer **buffer);
struct buffer *buffer_retain(struct buffer *buffer);
void buffer_release(void *object); /* takes NULL */
bool buffer_is_backed(const struct buffer *buffer);
int buffer_mmap(int fd, void **address, size_t length, int protection, int flags, uint64_t offset);
int serve_gem_create(struct client *client, union drm_amdgpu_gem_create *request);
int serve_gem_userptr(struct client *client, struct drm_amdgpu_gem_userptr *request);
int serve_gem_close(struct client *client, struct drm_gem_close *request);
int serve_gem_mmap(struct client *client, union drm_amdgpu_gem_mmap *request);
int serve_gem_metadata(struct client *client, struct drm_amdgpu_gem_metadata *request);
int serve_gem_op(struct client *client, struct drm_amdgpu_gem_op *request);
int serve_gem_wait_idle(struct client *client, union drm_amdgpu_gem_wait_idle *request);
int serve_prime_export(struct client *client, struct drm_prime_handle *request);
int serve_prime_import(struct client *client, struct drm_prime_handle *request);
int serve_dma_buf_sync(struct buffer *buffer, struct dma_buf_sync *request);
int serve_dma_buf_export(struct buffer *buffer, struct dma_buf_export_sync_file *request);
int serve_dma_buf_import(struct buffer *buffer, struct dma_buf_import_sync_file *request);

/* image.c */
int image_create(struct shared_image *image);
int image_copy(const struct shared_image *image, uint8_t *rows, size_t row_bytes, bool to_image);
void image_present(const struct shared_image *image);

/* capture.c */
void node_start_capture(void);
void buffer_note_mmap(struct buffer *buffer, uintptr_t start);
/* The picture, which has no address yet, lies at that offset in the buffer. */
void node_capture_frame(const struct buffer *buffer, uint64_t offset, struct surface picture);
void node_present_rows(const struct shared_image *image, const void *rows);

/* vm.c */
struct address_range {
    uint64_t start, end;
};
/* What clients may map. The high half is empty before gfx9. */
struct address_range vm_low_range(void);
struct address_range vm_high_range(void);
/* An address in the low half that no client can map. */
uint64_t vm_kernel_address(void);
/* Gives the GPU this client's address space. */
void vm_bind(struct client *client);
/* Of that address space: the mapping that holds the address, or NULL; and the one after
 * `mapping`, or the first if that is NULL. */
const struct mapping *vm_find_bound(uint64_t address);
const struct mapping *vm_next_bound(const struct mapping *mapping);
void vm_unmap_buffer(struct client *client, const struct buffer *buffer);
void vm_drop_retired(struct client *client);
void vm_close(struct client *client);
int serve_gem_va(struct client *client, struct drm_amdgpu_gem_va *request);

/* fence.c */
void fence_add(struct fence *fence, uint64_t number);
void fence_merge(struct fence *fence, const struct fence *other);
void fence_clear(struct fence *fence);
bool fence_is_signaled(const struct fence *fence);
/* The fence may change or be freed meanwhile. False if the deadline came first. */
bool fence_wait(const struct fence *fence, int64_t deadline);
int serve_sync_merge(struct fence *fence, struct sync_merge_data *request);
int serve_sync_info(struct fence *fence, struct sync_file_info *request);

/* syncobj.c */
struct syncobj;
struct syncobj *syncobj_create(void);
void syncobj_release(void *object);
/* Point 0 is the whole of a binary one, or the last point of a timeline. */
void syncobj_set(struct syncobj *syncobj, uint64_t value, const struct fence *fence);
/* Merges the point's fence into `fence`. It waits for one to be submitted if the flags say so. */
int syncobj_find_fence(const struct client *client, uint32_t handle, uint64_t point, uint32_t flags,
                       struct fence *fence);
int serve_syncobj_create(struct client *client, struct drm_syncobj_create *request);
int serve_syncobj_destroy(struct client *client, struct drm_syncobj_destroy *request);
int serve_syncobj_export(struct client *client, struct drm_syncobj_handle *request);
int serve_syncobj_import(struct client *client, struct drm_syncobj_handle *request);
int serve_syncobj_wait(struct client *client, struct drm_syncobj_wait *request);
int serve_syncobj_timeline_wait(struct client *client, struct drm_syncobj_timeline_wait *request);
int serve_syncobj_reset(struct client *client, struct drm_syncobj_array *request);
int serve_syncobj_signal(struct client *client, struct drm_syncobj_array *request);
int serve_syncobj_timeline_signal(struct client *client,
                                  struct drm_syncobj_timeline_array *request);
int serve_syncobj_query(struct client *client, struct drm_syncobj_timeline_array *request);
int serve_syncobj_transfer(struct client *client, struct drm_syncobj_transfer *request);

/* context.c */
static inline bool context_is_lost(const struct context *context)
{
    return context->resets != node.resets;
}
/* Merges the fence of a context's submission into `fence`. */
int context_find_fence(const struct client *client, const struct drm_amdgpu_fence *name,
                       struct fence *fence);
void context_blame(const struct submission *submission);
int serve_context(struct client *client, union drm_amdgpu_ctx *request);
int serve_wait_cs(struct client *client, union drm_amdgpu_wait_cs *request);
int serve_wait_fences(struct client *client, union drm_amdgpu_wait_fences *request);
int serve_fence_to_handle(struct client *client, union drm_amdgpu_fence_to_handle *request);

/* submit.c */
void submission_free(struct submission *submission);
void buffer_list_free(void *object);
int serve_buffer_list(struct client *client, union drm_amdgpu_bo_list *request);
int serve_cs(struct client *client, union drm_amdgpu_cs *request);

/* scheduler.c */
/* Numbers the submission and takes it over. */
void scheduler_add(struct submission *submission);
/* Returns once the GPU has done all that it can. It gives up the lock meanwhile. */
void scheduler_run(void);
/* These give NULL for a submission that has ended. */
const struct submission *scheduler_find(uint64_t number);
const struct submission *scheduler_find_in_queue(const struct queue_id *queue, uint64_t sequence);
/* Merges the fences of all the client's submissions into `fence`. */
void scheduler_fence_client(const struct client *client, struct fence *fence);
void scheduler_cancel_client(const struct client *client);
void scheduler_restart_in_child(void);

static inline bool queue_equals(const struct queue_id *a, const struct queue_id *b)
{
    return a->context == b->context && a->engine == b->engine && a->index == b->index;
}

/* engine.c: the GPU's rings, and the packets that the kernel puts round a job. */
enum job_state { JOB_DONE, JOB_WAITING, JOB_MOVED_ON /* and waits again */, JOB_FAULTED };
bool engines_start(struct error *error);
/* Runs the job as far as it can. Unless it is done, the error says why not. */
enum job_state engine_run(struct job *job, uint32_t kind, struct error *error);
/* After a fault: resets every ring. */
void engines_reset(void);
/* Leaves the job's ring to others, whether the job has ended or not. */
void engine_release(struct job *job);

#endif
