/* The X server's side of DRI3 1.0, played inside the client, because no server can read the
 * simulated card's memory. A pixmap that shares a buffer becomes a plain one, and pixels are copied
 * between the two whenever the server is about to read it, or has written it. Fences stay local. */
#include <X11/xshmfence.h>
#include <drm_fourcc.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xcb/dri3.h>
#include <xcb/present.h>
#include <xcb/sync.h>
#include <xcb/xcbext.h>

#include "frontend/drm/preload/preload.h"
#include "util/bits.h"

#define XCB(function) REAL_IN("libxcb.so.1", function)
#define PRESENT(function) REAL_IN("libxcb-present.so.0", function)
#define SYNC(function) REAL_IN("libxcb-sync.so.1", function)
#define SHMFENCE(function) REAL_IN("libxshmfence.so.1", function)

enum {
    SCANLINE_PAD = 4,
    MAX_PUT_BYTES = 255 * 1024, /* fits a request of the core protocol */
};

/* A pixmap with its buffer, or a fence. */
struct resource {
    struct resource *next;
    xcb_connection_t *connection;
    uint32_t id;
    struct xshmfence *fence;
    xcb_drawable_t drawable; /* a fence's */
    struct shared_image image;
    uint8_t depth;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct resource *resources;

/* Copies the resource to `found`. */
static bool find(const xcb_connection_t *connection, uint32_t id, bool remove,
                 struct resource *found)
{
    struct resource **link = &resources;

    pthread_mutex_lock(&lock);
    while (*link && ((*link)->connection != connection || (*link)->id != id))
        link = &(*link)->next;
    struct resource *resource = *link;
    const bool exists = resource;
    if (exists)
        *found = *resource;
    if (exists && remove) {
        *link = resource->next;
        free(resource);
    }
    pthread_mutex_unlock(&lock);
    return exists;
}

static bool forget(const xcb_connection_t *connection, uint32_t id)
{
    struct resource resource;

    if (!find(connection, id, true, &resource))
        return false;
    if (resource.fence)
        SHMFENCE(xshmfence_unmap_shm)(resource.fence);
    else
        close(resource.image.fd);
    return true;
}

static bool has_fence(const xcb_connection_t *connection, xcb_drawable_t drawable)
{
    bool found = false;

    pthread_mutex_lock(&lock);
    for (const struct resource *resource = resources; resource; resource = resource->next)
        found |= resource->connection == connection && resource->drawable == drawable;
    pthread_mutex_unlock(&lock);
    return found;
}

static void remember(struct resource model)
{
    struct resource *resource = malloc(sizeof *resource);

    if (!resource)
        abort();
    forget(model.connection, model.id);
    pthread_mutex_lock(&lock);
    model.next = resources;
    *resource = model;
    resources = resource;
    pthread_mutex_unlock(&lock);
}

static size_t row_bytes(const struct shared_image *image)
{
    return align_up(image->width * image->pixel_bytes, SCANLINE_PAD);
}

static void put_rows(const struct resource *pixmap, const uint8_t *rows)
{
    xcb_connection_t *connection = pixmap->connection;
    const struct shared_image *image = &pixmap->image;
    const size_t pitch = row_bytes(image);
    const uint32_t band = MAX(MAX_PUT_BYTES / pitch, 1);
    const xcb_gcontext_t gc = XCB(xcb_generate_id)(connection);

    XCB(xcb_create_gc)(connection, gc, pixmap->id, 0, NULL);
    for (uint32_t y = 0; y < image->height; y += band) {
        const uint32_t height = MIN(band, image->height - y);
        XCB(xcb_put_image)(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, pixmap->id, gc, image->width,
                           height, 0, y, 0, pixmap->depth, height * pitch, rows + y * pitch);
    }
    XCB(xcb_free_gc)(connection, gc);
}

/* These two do nothing to a drawable that shares no buffer. */
static void send_to_server(const xcb_connection_t *connection, xcb_drawable_t drawable)
{
    struct resource pixmap;

    if (!find(connection, drawable, false, &pixmap) || pixmap.fence)
        return;
    const size_t pitch = row_bytes(&pixmap.image);
    uint8_t *rows = calloc(pixmap.image.height, pitch);
    if (rows && preload_node()->copy_image(&pixmap.image, rows, pitch, false) == 0)
        put_rows(&pixmap, rows);
    free(rows);
}

static void fetch_from_server(xcb_connection_t *connection, xcb_drawable_t drawable)
{
    struct resource pixmap;

    if (!find(connection, drawable, false, &pixmap) || pixmap.fence)
        return;
    const struct shared_image *image = &pixmap.image;
    const xcb_get_image_cookie_t cookie = XCB(xcb_get_image)(
        connection, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable, 0, 0, image->width, image->height, ~0U);
    xcb_get_image_reply_t *reply = XCB(xcb_get_image_reply)(connection, cookie, NULL);
    if (reply && (size_t)XCB(xcb_get_image_data_length)(reply) >= image->height * row_bytes(image))
        preload_node()->copy_image(image, XCB(xcb_get_image_data)(reply), row_bytes(image), true);
    free(reply);
}

/* A reply that is followed by one file descriptor, where xcb's *_reply_fds look for it. */
static void *reply_with_fd(const void *model, size_t size, int fd)
{
    char *reply = fd < 0 ? NULL : malloc(size + sizeof fd);

    if (reply) {
        memcpy(reply, model, size);
        memcpy(reply + size, &fd, sizeof fd);
    }
    return reply;
}

static void clear_error(xcb_generic_error_t **error)
{
    if (error)
        *error = NULL;
}

EXPORT const xcb_query_extension_reply_t *xcb_get_extension_data(xcb_connection_t *connection,
                                                                 xcb_extension_t *extension)
{
    static const xcb_query_extension_reply_t offered = {.present = true};
    const xcb_query_extension_reply_t *reply = XCB(xcb_get_extension_data)(connection, extension);

    return reply && !reply->present && strcmp(extension->name, "DRI3") == 0 ? &offered : reply;
}

EXPORT xcb_dri3_query_version_cookie_t xcb_dri3_query_version(xcb_connection_t *connection,
                                                              uint32_t major, uint32_t minor)
{
    (void)connection, (void)major, (void)minor;
    return (xcb_dri3_query_version_cookie_t){0};
}

EXPORT xcb_dri3_query_version_reply_t *
xcb_dri3_query_version_reply(xcb_connection_t *connection, xcb_dri3_query_version_cookie_t cookie,
                             xcb_generic_error_t **error)
{
    xcb_dri3_query_version_reply_t *reply = calloc(1, sizeof *reply);

    (void)connection, (void)cookie;
    clear_error(error);
    if (reply)
        reply->major_version = 1;
    return reply;
}

EXPORT xcb_dri3_open_cookie_t xcb_dri3_open(xcb_connection_t *connection, xcb_drawable_t drawable,
                                            uint32_t provider)
{
    (void)connection, (void)drawable, (void)provider;
    return (xcb_dri3_open_cookie_t){0};
}

EXPORT xcb_dri3_open_reply_t *xcb_dri3_open_reply(xcb_connection_t *connection,
                                                  xcb_dri3_open_cookie_t cookie,
                                                  xcb_generic_error_t **error)
{
    const xcb_dri3_open_reply_t reply = {.nfd = 1};
    const struct node_entry *node = preload_start_node();

    (void)connection, (void)cookie;
    clear_error(error);
    return reply_with_fd(&reply, sizeof reply, node ? node->open(O_RDWR | O_CLOEXEC) : -1);
}

EXPORT xcb_void_cookie_t xcb_dri3_pixmap_from_buffer_checked(
    xcb_connection_t *connection, xcb_pixmap_t pixmap, xcb_drawable_t drawable, uint32_t size,
    uint16_t width, uint16_t height, uint16_t stride, uint8_t depth, uint8_t bpp, int32_t fd)
{
    (void)size;
    if (preload_kind(fd) == DESCRIPTOR_DMA_BUF && width && bpp >= 8)
        remember((struct resource){.connection = connection,
                                   .id = pixmap,
                                   .image = {fd, width, height, stride, bpp / 8},
                                   .depth = depth});
    else
        close(fd);
    return XCB(xcb_create_pixmap_checked)(connection, depth, pixmap, drawable, width, height);
}

EXPORT xcb_void_cookie_t xcb_dri3_pixmap_from_buffer(xcb_connection_t *connection,
                                                     xcb_pixmap_t pixmap, xcb_drawable_t drawable,
                                                     uint32_t size, uint16_t width, uint16_t height,
                                                     uint16_t stride, uint8_t depth, uint8_t bpp,
                                                     int32_t fd)
{
    const xcb_void_cookie_t cookie = xcb_dri3_pixmap_from_buffer_checked(
        connection, pixmap, drawable, size, width, height, stride, depth, bpp, fd);

    XCB(xcb_discard_reply)(connection, cookie.sequence);
    return cookie;
}

/* No request is sent, so the cookie is free to carry the pixmap. */
EXPORT xcb_dri3_buffer_from_pixmap_cookie_t
xcb_dri3_buffer_from_pixmap(xcb_connection_t *connection, xcb_pixmap_t pixmap)
{
    (void)connection;
    return (xcb_dri3_buffer_from_pixmap_cookie_t){pixmap};
}

EXPORT xcb_dri3_buffers_from_pixmap_cookie_t
xcb_dri3_buffers_from_pixmap(xcb_connection_t *connection, xcb_pixmap_t pixmap)
{
    (void)connection;
    return (xcb_dri3_buffers_from_pixmap_cookie_t){pixmap};
}

/* Copies the pixmap to a new buffer. Returns a descriptor of that for the caller, or -1. */
static int give_buffer(xcb_connection_t *connection, xcb_pixmap_t id, struct resource *pixmap,
                       xcb_generic_error_t **error)
{
    clear_error(error);
    xcb_get_geometry_reply_t *geometry =
        XCB(xcb_get_geometry_reply)(connection, XCB(xcb_get_geometry)(connection, id), error);

    *pixmap = (struct resource){.connection = connection, .id = id};
    if (!geometry)
        return -1;
    pixmap->depth = geometry->depth;
    pixmap->image.width = geometry->width;
    pixmap->image.height = geometry->height;
    pixmap->image.pixel_bytes = pixmap->depth > 16 ? 4 : divide_up(pixmap->depth, 8);
    free(geometry);
    if (!preload_start_node() || preload_node()->create_image(&pixmap->image) < 0)
        return -1;
    remember(*pixmap);
    fetch_from_server(connection, id);
    const int fd = fcntl(pixmap->image.fd, F_DUPFD_CLOEXEC, 0);
    /* Xlib frees pixmaps unseen, so the buffer is kept only as long as the driver's fence. */
    if (!has_fence(connection, id))
        forget(connection, id);
    return fd;
}

EXPORT xcb_dri3_buffer_from_pixmap_reply_t *
xcb_dri3_buffer_from_pixmap_reply(xcb_connection_t *connection,
                                  xcb_dri3_buffer_from_pixmap_cookie_t cookie,
                                  xcb_generic_error_t **error)
{
    struct resource pixmap;
    const int fd = give_buffer(connection, cookie.sequence, &pixmap, error);
    const struct shared_image *image = &pixmap.image;
    const xcb_dri3_buffer_from_pixmap_reply_t reply = {
        .nfd = 1,
        .size = image->stride * image->height,
        .width = image->width,
        .height = image->height,
        .stride = image->stride,
        .depth = pixmap.depth,
        .bpp = image->pixel_bytes * 8,
    };

    return reply_with_fd(&reply, sizeof reply, fd);
}

/* This is DRI3 1.2's, but Mesa 25 sends it whatever the version. */
EXPORT xcb_dri3_buffers_from_pixmap_reply_t *
xcb_dri3_buffers_from_pixmap_reply(xcb_connection_t *connection,
                                   xcb_dri3_buffers_from_pixmap_cookie_t cookie,
                                   xcb_generic_error_t **error)
{
    struct resource pixmap;
    const int fd = give_buffer(connection, cookie.sequence, &pixmap, error);
    const struct shared_image *image = &pixmap.image;
    const struct {
        xcb_dri3_buffers_from_pixmap_reply_t head;
        uint32_t stride, offset;
    } reply = {{.nfd = 1,
                .length = 2,
                .width = image->width,
                .height = image->height,
                .modifier = DRM_FORMAT_MOD_INVALID,
                .depth = pixmap.depth,
                .bpp = image->pixel_bytes * 8},
               image->stride};

    return reply_with_fd(&reply, sizeof reply, fd);
}

EXPORT xcb_void_cookie_t xcb_free_pixmap(xcb_connection_t *connection, xcb_pixmap_t pixmap)
{
    forget(connection, pixmap);
    return XCB(xcb_free_pixmap)(connection, pixmap);
}

EXPORT xcb_void_cookie_t xcb_dri3_fence_from_fd_checked(xcb_connection_t *connection,
                                                        xcb_drawable_t drawable, uint32_t id,
                                                        uint8_t is_triggered, int32_t fd)
{
    struct xshmfence *fence = SHMFENCE(xshmfence_map_shm)(fd); /* closes fd if it fails */

    if (fence) {
        close(fd);
        remember((struct resource){
            .connection = connection, .id = id, .fence = fence, .drawable = drawable});
    }
    if (fence && is_triggered)
        SHMFENCE(xshmfence_trigger)(fence);
    return XCB(xcb_no_operation_checked)(connection);
}

EXPORT xcb_void_cookie_t xcb_dri3_fence_from_fd(xcb_connection_t *connection,
                                                xcb_drawable_t drawable, uint32_t id,
                                                uint8_t is_triggered, int32_t fd)
{
    const xcb_void_cookie_t cookie =
        xcb_dri3_fence_from_fd_checked(connection, drawable, id, is_triggered, fd);

    XCB(xcb_discard_reply)(connection, cookie.sequence);
    return cookie;
}

/* Pixels are copied at once, so there is never anything left to wait for. */
static bool trigger(const xcb_connection_t *connection, xcb_sync_fence_t id)
{
    struct resource resource;

    if (!find(connection, id, false, &resource) || !resource.fence)
        return false;
    SHMFENCE(xshmfence_trigger)(resource.fence);
    return true;
}

EXPORT xcb_void_cookie_t xcb_sync_trigger_fence(xcb_connection_t *connection, xcb_sync_fence_t id)
{
    return trigger(connection, id) ? XCB(xcb_no_operation)(connection)
                                   : SYNC(xcb_sync_trigger_fence)(connection, id);
}

EXPORT xcb_void_cookie_t xcb_sync_destroy_fence(xcb_connection_t *connection, xcb_sync_fence_t id)
{
    struct resource fence;

    if (!find(connection, id, false, &fence))
        return SYNC(xcb_sync_destroy_fence)(connection, id);
    forget(connection, id);
    if (!has_fence(connection, fence.drawable))
        forget(connection, fence.drawable);
    return XCB(xcb_no_operation)(connection);
}

static void note_frame(const xcb_connection_t *connection, xcb_pixmap_t id)
{
    struct resource pixmap;

    if (find(connection, id, false, &pixmap) && !pixmap.fence && preload_node()->is_capturing)
        preload_node()->present(&pixmap.image, NULL);
}

/* Vulkan presents with this, from a mapped buffer and as wide as its pitch. A frame that is too
 * large for one request comes in bands. */
EXPORT xcb_void_cookie_t xcb_put_image(xcb_connection_t *connection, uint8_t format,
                                       xcb_drawable_t drawable, xcb_gcontext_t gc, uint16_t width,
                                       uint16_t height, int16_t x, int16_t y, uint8_t left_pad,
                                       uint8_t depth, uint32_t size, const uint8_t *rows)
{
    enum { PIXEL_BYTES = 4 };
    const bool is_frame = preload_node() && preload_node()->is_capturing && !x && !y && size &&
                          size == (size_t)width * height * PIXEL_BYTES;
    xcb_get_geometry_reply_t *window =
        is_frame ? XCB(xcb_get_geometry_reply)(connection,
                                               XCB(xcb_get_geometry)(connection, drawable), NULL)
                 : NULL;

    if (window)
        preload_node()->present(&(struct shared_image){-1, MIN(width, window->width),
                                                       window->height, width * PIXEL_BYTES,
                                                       PIXEL_BYTES},
                                rows);
    free(window);
    return XCB(xcb_put_image)(connection, format, drawable, gc, width, height, x, y, left_pad,
                              depth, size, rows);
}

EXPORT xcb_void_cookie_t xcb_present_pixmap(
    xcb_connection_t *connection, xcb_window_t window, xcb_pixmap_t pixmap, uint32_t serial,
    xcb_xfixes_region_t valid, xcb_xfixes_region_t update, int16_t x, int16_t y,
    xcb_randr_crtc_t crtc, xcb_sync_fence_t wait_fence, xcb_sync_fence_t idle_fence,
    uint32_t options, uint64_t target_msc, uint64_t divisor, uint64_t remainder,
    uint32_t notify_count, const xcb_present_notify_t *notifies)
{
    send_to_server(connection, pixmap);
    note_frame(connection, pixmap);
    if (trigger(connection, idle_fence))
        idle_fence = XCB_NONE;
    return PRESENT(xcb_present_pixmap)(connection, window, pixmap, serial, valid, update, x, y,
                                       crtc, wait_fence, idle_fence, options, target_msc, divisor,
                                       remainder, notify_count, notifies);
}

#define COPY_AREA(function)                                                                       \
    EXPORT xcb_void_cookie_t function(xcb_connection_t *connection, xcb_drawable_t from,          \
                                      xcb_drawable_t to, xcb_gcontext_t gc, int16_t from_x,       \
                                      int16_t from_y, int16_t to_x, int16_t to_y, uint16_t width, \
                                      uint16_t height)                                            \
    {                                                                                             \
        send_to_server(connection, from);                                                         \
        send_to_server(connection, to); /* for the part that the copy leaves alone */             \
        const xcb_void_cookie_t cookie =                                                          \
            XCB(function)(connection, from, to, gc, from_x, from_y, to_x, to_y, width, height);   \
        fetch_from_server(connection, to);                                                        \
        return cookie;                                                                            \
    }

COPY_AREA(xcb_copy_area)
COPY_AREA(xcb_copy_area_checked)
