/* What the preloaded library calls in the render node, which it loads when a program first looks
 * for a GPU. Any thread may call. A negative result is minus an errno, as in the kernel. */
#ifndef FRONTEND_DRM_ENTRY_H
#define FRONTEND_DRM_ENTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* The last render node, which no real card is likely to have. */
#define NODE_PATH "/dev/dri/renderD191"
enum { NODE_MAJOR = 226, NODE_MINOR = 191 };

enum descriptor_kind {
    DESCRIPTOR_FOREIGN, /* not one of the node's */
    DESCRIPTOR_NODE,
    DESCRIPTOR_DMA_BUF,
    DESCRIPTOR_SYNC_FILE,
    DESCRIPTOR_SYNCOBJ,
};

struct pci_identity {
    uint16_t device;
    uint8_t revision;
};

/* A picture in a dma-buf. */
struct shared_image {
    int fd;
    uint32_t width, height;
    uint32_t stride, pixel_bytes;
};

struct node_entry {
    struct pci_identity (*identity)(void);
    int (*open)(int flags);

    /* Never waits for the GPU. */
    enum descriptor_kind (*kind)(int fd);

    int (*ioctl)(int fd, unsigned long request, void *argument);
    int (*mmap)(void **address, size_t length, int protection, int flags, int fd, uint64_t offset);
    int64_t (*size)(int fd);

    /* Sets fd and stride to those of a new, linear image. */
    int (*create_image)(struct shared_image *image);

    /* Waits for the GPU, and copies the image to or from rows in host memory. */
    int (*copy_image)(const struct shared_image *image, uint8_t *rows, size_t row_bytes,
                      bool to_image);

    /* For a capture: the program shows a frame. It is the image, or else has the image's shape and
     * lies at `rows`, which is no frame unless a buffer is mapped there. */
    bool is_capturing;
    void (*present)(const struct shared_image *image, const void *rows);
};

/* Starts the node. Returns NULL if it cannot, having said why. */
EXPORT const struct node_entry *gcnsim_node_start(void);

#endif
