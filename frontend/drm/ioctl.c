/* Finds an ioctl's handler, and serves those that concern no object. */
#include <string.h>

#include "frontend/drm/node.h"

/* That of Linux 6.5. */
enum { DRM_MAJOR_VERSION = 3, DRM_MINOR_VERSION = 54 };

enum { MAX_ARGUMENT_BYTES = 512 };

static void give_string(char *room, __kernel_size_t *length, const char *string)
{
    if (room)
        strncpy(room, string, *length);
    *length = strlen(string);
}

static int serve_version(struct client *client, struct drm_version *request)
{
    (void)client;
    request->version_major = DRM_MAJOR_VERSION;
    request->version_minor = DRM_MINOR_VERSION;
    request->version_patchlevel = 0;
    give_string(request->name, &request->name_len, "amdgpu");
    give_string(request->date, &request->date_len, "20150101");
    give_string(request->desc, &request->desc_len, "AMD GPU, simulated by gcnsim");
    return 0;
}

static int serve_capability(struct client *client, struct drm_get_cap *request)
{
    (void)client;
    switch (request->capability) {
    case DRM_CAP_PRIME:
        request->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
        return 0;
    case DRM_CAP_TIMESTAMP_MONOTONIC:
    case DRM_CAP_SYNCOBJ:
    case DRM_CAP_SYNCOBJ_TIMELINE:
        request->value = 1;
        return 0;
    default:
        return -EOPNOTSUPP; /* the rest concern displays, and the card has none */
    }
}

/* Address spaces never compete for a VMID here. */
static int serve_vmid(struct client *client, union drm_amdgpu_vm *request)
{
    (void)client;
    if (request->in.op != AMDGPU_VM_OP_RESERVE_VMID &&
        request->in.op != AMDGPU_VM_OP_UNRESERVE_VMID)
        return node_refuse("AMDGPU_VM operation %u", request->in.op);
    return 0;
}

/* The name would show only in the kernel's own files. */
static int serve_dma_buf_name(struct buffer *buffer, const char *name)
{
    (void)buffer, (void)name;
    return 0;
}

/* The kernel refuses these to every render node, and programs try them to tell one. */
static bool needs_primary_node(uint32_t number)
{
    static const uint32_t requests[] = {
        DRM_IOCTL_GET_UNIQUE,  DRM_IOCTL_GET_MAGIC,  DRM_IOCTL_GET_CLIENT,
        DRM_IOCTL_SET_VERSION, DRM_IOCTL_GEM_FLINK,  DRM_IOCTL_GEM_OPEN,
        DRM_IOCTL_AUTH_MAGIC,  DRM_IOCTL_SET_MASTER, DRM_IOCTL_SET_CLIENT_CAP,
        DRM_IOCTL_DROP_MASTER, DRM_IOCTL_WAIT_VBLANK};

    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (_IOC_NR(requests[i]) == number)
            return true;
    return number >= _IOC_NR(DRM_IOCTL_MODE_GETRESOURCES) &&
           number < _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE);
}

/* The size and direction are left out: structures grow from one kernel to the next. */
#define KEY(kind, request) ((kind) << 16 | _IOC_TYPE(request) << 8 | _IOC_NR(request))

static int dispatch(enum descriptor_kind kind, void *object, uint32_t request, void *argument)
{
    switch (KEY(kind, request)) {
#define IOCTL(descriptor, code, handler)                              \
    case KEY(DESCRIPTOR_##descriptor, code): {                        \
        _Static_assert(_IOC_SIZE(code) <= MAX_ARGUMENT_BYTES, #code); \
        return handler(object, argument);                             \
    }
#include "frontend/drm/ioctls.def"
    }
    if ((kind == DESCRIPTOR_NODE) != (_IOC_TYPE(request) == DRM_IOCTL_BASE))
        return -ENOTTY;
    if (kind == DESCRIPTOR_NODE && needs_primary_node(_IOC_NR(request)))
        return -EACCES;
    return node_refuse("ioctl 0x%08x (type '%c', number 0x%02x)", request, _IOC_TYPE(request),
                       _IOC_NR(request));
}

int ioctl_serve(int fd, unsigned long request, void *argument)
{
    const size_t size = MIN(_IOC_SIZE(request), MAX_ARGUMENT_BYTES);
    uint64_t copy[MAX_ARGUMENT_BYTES / sizeof(uint64_t)] = {0};

    if (size && !argument)
        return -EFAULT;
    if (size && _IOC_DIR(request) & _IOC_WRITE)
        memcpy(copy, argument, size);
    const int result = descriptor_use(fd, dispatch, (uint32_t)request, copy);
    if (size && _IOC_DIR(request) & _IOC_READ)
        memcpy(argument, copy, size);
    return result;
}
