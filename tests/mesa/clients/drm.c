/* A client of libdrm_amdgpu, which writes its own packets. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xf86drm.h>

#include "tests/mesa/clients/client.h"

enum { PAGE = 4096, PAGE_WORDS = PAGE / 4, MIB = 1 << 20 };
enum { GFX = AMDGPU_HW_IP_GFX, COMPUTE = AMDGPU_HW_IP_COMPUTE, SDMA = AMDGPU_HW_IP_DMA };
enum { READ_WRITE = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE };

#define FOREVER INT64_MAX
#define ADDRESS(address) (uint32_t)(address), (uint32_t)((uint64_t)(address) >> 32)
#define PACKET(opcode, dwords) (0xc0000000 | ((dwords) - 1) << 16 | (opcode) << 8)
#define WRITE(to, value) PACKET(0x37, 4), 0x100500, ADDRESS(to), value
#define COPY(to, from) PACKET(0x40, 5), 0x100501, ADDRESS(from), ADDRESS(to)
#define WAIT_FOR(at, value) PACKET(0x3c, 6), 0x13, ADDRESS(at), value, UINT32_MAX, 4
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})

static int fd;
static amdgpu_device_handle device;
static amdgpu_context_handle context;

struct buffer {
    amdgpu_bo_handle handle;
    uint64_t address;
    volatile uint32_t *words;
};

/* A sync object and its point; 0 for none. */
struct sync {
    struct drm_amdgpu_cs_chunk_syncobj wait, signal;
};

static void open_device(void)
{
    drmDevicePtr devices[4];
    uint32_t major, minor;

    EXPECT_EQUAL(drmGetDevices2(0, devices, COUNT_OF(devices)), 1);
    fd = open(devices[0]->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
    drmFreeDevices(devices, 1);
    OK(amdgpu_device_initialize(fd, &major, &minor, &device));
    OK(amdgpu_cs_ctx_create(device, &context));
}

static uint64_t reserve(uint64_t size)
{
    amdgpu_va_handle range;
    uint64_t address;

    OK(amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, size, PAGE, 0, &address, &range,
                             AMDGPU_VA_RANGE_HIGH));
    return address;
}

static int change_map(uint32_t operation, amdgpu_bo_handle handle, uint64_t offset,
                      uint64_t address, uint64_t size, uint32_t flags)
{
    return amdgpu_bo_va_op_raw(device, handle, offset, size, address, flags, operation);
}

static struct buffer create_buffer(uint64_t size)
{
    struct amdgpu_bo_alloc_request request = {.alloc_size = size,
                                              .preferred_heap = AMDGPU_GEM_DOMAIN_GTT};
    struct buffer buffer = {.address = reserve(size)};

    OK(amdgpu_bo_alloc(device, &request, &buffer.handle));
    OK(amdgpu_bo_cpu_map(buffer.handle, (void **)&buffer.words));
    OK(change_map(AMDGPU_VA_OP_MAP, buffer.handle, 0, buffer.address, size, READ_WRITE));
    return buffer;
}

/* Frees the command buffer at once, as the kernel allows. Returns the sequence, or minus an errno.
 */
static int64_t submit(uint32_t engine, struct sync sync, const uint32_t *words, size_t size)
{
    const struct buffer commands = create_buffer(PAGE);
    const struct drm_amdgpu_cs_chunk_ib ib = {
        .va_start = commands.address, .ib_bytes = size, .ip_type = engine};
    struct drm_amdgpu_cs_chunk chunks[] = {
        {AMDGPU_CHUNK_ID_IB, sizeof ib / 4, (uintptr_t)&ib},
        {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, sync.wait.handle ? 4 : 0, (uintptr_t)&sync.wait},
        {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, sync.signal.handle ? 4 : 0,
         (uintptr_t)&sync.signal},
    };
    uint64_t sequence;

    memcpy((void *)commands.words, words, size);
    const int result =
        amdgpu_cs_submit_raw2(device, context, 0, COUNT_OF(chunks), chunks, &sequence);
    OK(amdgpu_bo_free(commands.handle));
    return result < 0 ? result : (int64_t)sequence;
}

static bool has_ended(uint32_t engine, int64_t sequence, uint64_t timeout)
{
    struct amdgpu_cs_fence fence = {.context = context, .ip_type = engine, .fence = sequence};
    uint32_t ended;

    EXPECT(sequence > 0);
    OK(amdgpu_cs_query_fence_status(&fence, timeout, 0, &ended));
    return ended;
}

static void run(uint32_t engine, const uint32_t *words, size_t size)
{
    EXPECT(
        has_ended(engine, submit(engine, (struct sync){0}, words, size), AMDGPU_TIMEOUT_INFINITE));
}

static uint32_t create_syncobj(void)
{
    uint32_t handle;

    OK(drmSyncobjCreate(fd, 0, &handle));
    return handle;
}

static void run_identity(void)
{
    struct amdgpu_gpu_info info;
    struct stat status;
    uint32_t cus = 0;

    OK(amdgpu_query_gpu_info(device, &info));
    for (size_t i = 0; i < 16; i++)
        cus += __builtin_popcount(info.cu_bitmap[i / 4][i % 4]);
    printf("%s, %u CUs at %u MHz\n", amdgpu_get_marketing_name(device), cus,
           (uint32_t)(info.max_engine_clk / 1000));
    OK(fstat(fd, &status));
    EXPECT(S_ISCHR(status.st_mode));
    EXPECT_EQUAL(drmGetNodeTypeFromFd(dup(fd)), DRM_NODE_RENDER);
    EXPECT_EQUAL(drmGetMagic(fd, &(drm_magic_t){0}), -EACCES);
}

static void run_mappings(void)
{
    const struct buffer buffer = create_buffer(2 * PAGE);
    const uint64_t alias = reserve(3 * PAGE), at = buffer.address;

    EXPECT_EQUAL(change_map(AMDGPU_VA_OP_MAP, buffer.handle, 0, at + PAGE, PAGE, READ_WRITE),
                 -EINVAL);
    EXPECT_EQUAL(change_map(AMDGPU_VA_OP_MAP, buffer.handle, 0, alias, 3 * PAGE, READ_WRITE),
                 -EINVAL);
    EXPECT_EQUAL(change_map(AMDGPU_VA_OP_UNMAP, buffer.handle, 0, alias, PAGE, 0), -ENOENT);

    /* The buffer's second page, in the middle of a partially resident range. */
    OK(change_map(AMDGPU_VA_OP_MAP, NULL, 0, alias, 3 * PAGE, AMDGPU_VM_PAGE_PRT));
    OK(change_map(AMDGPU_VA_OP_REPLACE, buffer.handle, PAGE, alias + PAGE, PAGE, READ_WRITE));
    buffer.words[0] = buffer.words[1] = 1;
    run(GFX, WORDS(WRITE(alias, 5), WRITE(alias + PAGE, 6), COPY(at, alias),
                   COPY(at + 4, alias + 2 * PAGE)));
    EXPECT_EQUAL(buffer.words[0] | buffer.words[1], 0);
    EXPECT_EQUAL(buffer.words[PAGE_WORDS], 6);

    OK(change_map(AMDGPU_VA_OP_CLEAR, NULL, 0, at, PAGE, 0));
    run(COMPUTE, WORDS(WRITE(at + PAGE, 7)));
    EXPECT_EQUAL(buffer.words[PAGE_WORDS], 7);
    OK(change_map(AMDGPU_VA_OP_MAP, buffer.handle, 0, at, PAGE, READ_WRITE));
}

static void run_user_memory(void)
{
    uint32_t *words = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uint64_t address = reserve(PAGE);
    amdgpu_bo_handle handle;

    OK(amdgpu_create_bo_from_user_mem(device, words, PAGE, &handle));
    OK(change_map(AMDGPU_VA_OP_MAP, handle, 0, address, PAGE, READ_WRITE));
    words[0] = 11;
    run(GFX, WORDS(COPY(address + PAGE - 4, address)));
    EXPECT_EQUAL(words[PAGE_WORDS - 1], 11);
    OK(amdgpu_bo_free(handle));
    EXPECT_EQUAL(amdgpu_create_bo_from_user_mem(device, (void *)PAGE, PAGE, &handle), -EFAULT);
}

static uint64_t mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char pages[32];

    EXPECT(file && fgets(pages, sizeof pages, file));
    fclose(file);
    return strtoull(pages, NULL, 10) * PAGE;
}

/* A dma-buf keeps its buffer, and nothing else does. */
static void run_dma_buf(void)
{
    const uint64_t size = 1024 * MIB, before = mapped_bytes();
    const struct buffer buffer = create_buffer(size);
    struct amdgpu_bo_import_result imported;
    struct amdgpu_heap_info heap;
    uint32_t shared, *words;

    buffer.words[PAGE_WORDS] = 12;
    OK(amdgpu_bo_export(buffer.handle, amdgpu_bo_handle_type_dma_buf_fd, &shared));
    OK(drmIoctl((int)shared, DMA_BUF_SET_NAME, "a window"));
    OK(amdgpu_bo_free(buffer.handle));
    words = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, (int)shared, PAGE);
    EXPECT(words != MAP_FAILED && words[0] == 12);
    OK(munmap(words, PAGE));
    OK(amdgpu_bo_import(device, amdgpu_bo_handle_type_dma_buf_fd, shared, &imported));
    EXPECT_EQUAL(imported.alloc_size, size);
    OK(close((int)shared));
    OK(amdgpu_bo_cpu_map(imported.buf_handle, (void **)&words));
    EXPECT_EQUAL(words[PAGE_WORDS], 12);
    OK(amdgpu_bo_free(imported.buf_handle));
    OK(amdgpu_query_heap_info(device, AMDGPU_GEM_DOMAIN_GTT, 0, &heap));
    EXPECT(heap.heap_usage < size && mapped_bytes() < before + size);
}

/* Graphics waits for the host, compute waits for graphics, and a sync file for compute. */
static void run_waits(void)
{
    const struct buffer buffer = create_buffer(PAGE);
    const uint64_t at = buffer.address;
    uint32_t timeline = create_syncobj(), binary = create_syncobj();
    struct pollfd file = {.events = POLLIN};
    uint64_t point = 2;

    const int64_t first = submit(GFX, (struct sync){.signal = {timeline, 0, 1}},
                                 WORDS(WAIT_FOR(at, 1), WRITE(at + 4, 2)));
    const int64_t second = submit(COMPUTE, (struct sync){{timeline, 0, 1}, {timeline, 0, 2}},
                                  WORDS(COPY(at + 8, at + 4)));
    EXPECT(!has_ended(GFX, first, 0) && !has_ended(COMPUTE, second, 1000));
    EXPECT_EQUAL(drmSyncobjTimelineWait(fd, &timeline, &point, 1, 0, 0, NULL), -ETIME);
    OK(drmSyncobjTimelineWait(fd, &timeline, &point, 1, 0, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
                              NULL));
    OK(drmSyncobjQuery(fd, &timeline, &point, 1));
    EXPECT_EQUAL(point, 0);
    EXPECT_EQUAL(drmSyncobjWait(fd, &binary, 1, 0, 0, NULL), -EINVAL);
    OK(drmSyncobjTransfer(fd, binary, 0, timeline, 2, 0));
    OK(drmSyncobjExportSyncFile(fd, binary, &file.fd));
    OK(drmSyncobjReset(fd, &binary, 1));
    OK(drmSyncobjImportSyncFile(fd, binary, file.fd));
    EXPECT_EQUAL(drmSyncobjWait(fd, &binary, 1, 0, 0, NULL), -ETIME);
    EXPECT_EQUAL(poll(&file, 1, 0), 0);

    buffer.words[0] = 1;
    EXPECT_EQUAL(poll(&file, 1, -1), 1);
    EXPECT_EQUAL(buffer.words[2], 2);
    OK(drmSyncobjWait(fd, &binary, 1, 0, 0, NULL));
    OK(drmSyncobjQuery(fd, &timeline, &point, 1));
    EXPECT_EQUAL(point, 2);
}

enum { THREADS = 4, ROUNDS = 20 };

struct relay {
    struct buffer buffer;
    uint32_t timeline;
    _Atomic uint32_t threads;
};

/* The threads take turns to copy a word one place on. Most wait before it has been signaled. */
static void *run_relay(void *shared)
{
    struct relay *relay = shared;

    for (uint32_t turn = relay->threads++; turn < THREADS * ROUNDS; turn += THREADS) {
        const uint64_t at = relay->buffer.address + 4 * turn;
        const struct sync sync = {
            {relay->timeline, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, turn + 1},
            {relay->timeline, 0, turn + 2}};
        EXPECT(submit(turn % 2 ? COMPUTE : GFX, sync, WORDS(COPY(at + 4, at))) > 0);
    }
    return NULL;
}

static void run_threads(void)
{
    struct relay relay = {create_buffer(PAGE), create_syncobj()};
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, run_relay, &relay));
    relay.buffer.words[0] = 13;
    OK(drmSyncobjTimelineSignal(fd, &relay.timeline, &(uint64_t){1}, 1));
    OK(drmSyncobjTimelineWait(fd, &relay.timeline, &(uint64_t){THREADS * ROUNDS + 1}, 1, FOREVER,
                              DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, NULL));
    EXPECT_EQUAL(relay.buffer.words[THREADS * ROUNDS], 13);
    for (size_t i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
}

static void run_fork(void)
{
    const struct buffer buffer = create_buffer(PAGE);
    int status;

    run(GFX, WORDS(WRITE(buffer.address, 14)));
    if (fork() == 0) {
        run(GFX, WORDS(COPY(buffer.address + 4, buffer.address)));
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
    run(GFX, WORDS(COPY(buffer.address + 8, buffer.address + 4)));
    EXPECT_EQUAL(buffer.words[2], 14);
}

/* A second open() starts with an empty address space, though the addresses are the same. */
static void run_reopen(void)
{
    for (uint32_t i = 0; i < 3; i++) {
        const struct buffer buffer = create_buffer(PAGE);
        run(GFX, WORDS(WRITE(buffer.address, 15)));
        EXPECT_EQUAL(buffer.words[0], 15);
        OK(amdgpu_device_deinitialize(device));
        OK(close(fd));
        open_device();
    }
}

static void run_sdma(void)
{
    enum { LINEAR = 1, WRITE_WORDS = 2, FENCE = 5, WINDOW_OF_WORDS = 0x40000401 };
    const uint32_t fill_words = 0x8000000b, poll_equal = 0xb0000008;
    const struct buffer buffer = create_buffer(PAGE);
    const uint64_t at = buffer.address;
    static const uint32_t wanted[] = {9, 1, 2, 3, 7, 7, 0x0101, 0, 0, 1, 0, 3, 5};

    /* The window is the second column of words 0 to 3 as a 2 by 2 image, copied 8 words on. */
    const int64_t sequence =
        submit(SDMA, (struct sync){0},
               WORDS(poll_equal, ADDRESS(at), 9, UINT32_MAX, 0, 0x10000, 0xdead, WRITE_WORDS,
                     ADDRESS(at + 4), 2, 1, 2, 3, fill_words, ADDRESS(at + 16), 7, 7, LINEAR, 0, 0,
                     ADDRESS(at + 4), ADDRESS(at + 24), LINEAR, 0, 0, ADDRESS(at + 4),
                     ADDRESS(at + 25), WINDOW_OF_WORDS, ADDRESS(at), 1, 1 << 13, 3,
                     ADDRESS(at + 32), 1, 1 << 13, 3, 1 << 16, 0, FENCE, ADDRESS(at + 48), 5));
    EXPECT(!has_ended(SDMA, sequence, 0));
    buffer.words[0] = 9;
    EXPECT(has_ended(SDMA, sequence, AMDGPU_TIMEOUT_INFINITE));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        EXPECT_EQUAL(buffer.words[i], wanted[i]);
}

static uint64_t reset_state(amdgpu_context_handle handle)
{
    uint64_t flags;

    OK(amdgpu_cs_query_reset_state2(handle, &flags));
    return flags & (AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
}

/* A write to a read-only page loses every context there is. A new one works. */
static void run_fault(void)
{
    const struct buffer buffer = create_buffer(PAGE);
    const uint64_t read_only = reserve(PAGE);
    uint32_t done = create_syncobj();
    amdgpu_context_handle bystander;

    OK(amdgpu_cs_ctx_create(device, &bystander));
    OK(change_map(AMDGPU_VA_OP_MAP, buffer.handle, 0, read_only, PAGE, AMDGPU_VM_PAGE_READABLE));
    EXPECT(submit(COMPUTE, (struct sync){.signal = {done}}, WORDS(WAIT_FOR(buffer.address, 1))) >
           0);
    EXPECT_EQUAL(submit(GFX, (struct sync){0}, WORDS(WRITE(read_only, 1))), -ECANCELED);
    OK(drmSyncobjWait(fd, &done, 1, FOREVER, 0, NULL));
    EXPECT_EQUAL(reset_state(context),
                 AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
    EXPECT_EQUAL(reset_state(bystander), AMDGPU_CTX_QUERY2_FLAGS_RESET);
    EXPECT_EQUAL(submit(GFX, (struct sync){0}, WORDS(WRITE(buffer.address, 2))), -ECANCELED);
    EXPECT_EQUAL(buffer.words[0], 0);
    OK(amdgpu_cs_ctx_create(device, &context));
    run(COMPUTE, WORDS(WRITE(buffer.address, 3)));
    EXPECT_EQUAL(buffer.words[0], 3);
}

static void run_endless_wait(void)
{
    const struct buffer buffer = create_buffer(PAGE);

    run(GFX, WORDS(WAIT_FOR(buffer.address, 1)));
    EXPECT(reset_state(context) & AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
}

static void run_unknown(void)
{
    uint64_t value = 0;

    EXPECT_EQUAL(amdgpu_query_info(device, 0x77, sizeof value, &value), -EINVAL);
    EXPECT_EQUAL(drmCommandWriteRead(fd, 0x3f, &value, sizeof value), -EINVAL);
}

int main(int argc, char **argv)
{
    static const struct client_case cases[] = {
        {"identity", run_identity}, {"mappings", run_mappings}, {"user-memory", run_user_memory},
        {"dma-buf", run_dma_buf},   {"waits", run_waits},       {"threads", run_threads},
        {"fork", run_fork},         {"reopen", run_reopen},     {"sdma", run_sdma},
        {"fault", run_fault},       {"unknown", run_unknown},   {"endless-wait", run_endless_wait}};

    (void)argc;
    open_device();
    return client_main(argv, cases, COUNT_OF(cases));
}
