/* The functions with which libdrm would search /sys. They find the simulated card and no other. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "frontend/drm/preload/preload.h"

#define LIBDRM(function) REAL_IN("libdrm.so.2", function)

enum { AMD_VENDOR = 0x1002, PCI_BUS = 0xfe };

/* One block, which libdrm's drmFreeDevice frees. */
struct device_block {
    drmDevice device;
    char *nodes[DRM_NODE_MAX];
    char path[sizeof NODE_PATH], no_path[1];
    drmPciBusInfo bus;
    drmPciDeviceInfo info;
};

static int describe_card(drmDevicePtr *device)
{
    const struct pci_identity identity = preload_node()->identity();
    struct device_block *block = malloc(sizeof *block);

    if (!block)
        return -ENOMEM;
    *block = (struct device_block){
        .device = {.nodes = block->nodes,
                   .available_nodes = 1 << DRM_NODE_RENDER,
                   .bustype = DRM_BUS_PCI,
                   .businfo.pci = &block->bus,
                   .deviceinfo.pci = &block->info},
        .nodes = {block->no_path, block->no_path, [DRM_NODE_RENDER] = block->path},
        .path = NODE_PATH,
        .info = {AMD_VENDOR, identity.device, AMD_VENDOR, identity.device, identity.revision},
    };
    memset(&block->bus, 0, sizeof block->bus); /* drmDevicesEqual compares the padding too */
    block->bus.bus = PCI_BUS;
    *device = &block->device;
    return 0;
}

static bool is_node(int fd)
{
    return preload_kind(fd) == DESCRIPTOR_NODE;
}

EXPORT int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int room)
{
    (void)flags;
    if (!preload_start_node() || (devices && room < 1))
        return 0;
    return devices && describe_card(devices) < 0 ? -ENOMEM : 1;
}

EXPORT int drmGetDevices(drmDevicePtr devices[], int room)
{
    return drmGetDevices2(0, devices, room);
}

EXPORT int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device)
{
    return is_node(fd) ? describe_card(device) : LIBDRM(drmGetDevice2)(fd, flags, device);
}

EXPORT int drmGetDevice(int fd, drmDevicePtr *device)
{
    return drmGetDevice2(fd, DRM_DEVICE_GET_PCI_REVISION, device);
}

EXPORT int drmGetDeviceFromDevId(dev_t id, uint32_t flags, drmDevicePtr *device)
{
    if (id == makedev(NODE_MAJOR, NODE_MINOR) && preload_start_node())
        return describe_card(device);
    return LIBDRM(drmGetDeviceFromDevId)(id, flags, device);
}

EXPORT int drmGetNodeTypeFromFd(int fd)
{
    return is_node(fd) ? DRM_NODE_RENDER : LIBDRM(drmGetNodeTypeFromFd)(fd);
}

EXPORT char *drmGetDeviceNameFromFd2(int fd)
{
    return is_node(fd) ? strdup(NODE_PATH) : LIBDRM(drmGetDeviceNameFromFd2)(fd);
}

EXPORT char *drmGetRenderDeviceNameFromFd(int fd)
{
    return is_node(fd) ? strdup(NODE_PATH) : LIBDRM(drmGetRenderDeviceNameFromFd)(fd);
}
