/* The built-in textures are made with integers, so that every host gets the same bits. */
#include "driver/texture.h"

#include <stdlib.h>

#include "util/random.h"

enum { SIDE = 256, CUBE_SIDE = 64, VOLUME_SIDE = 32, CELL = 32 };

static const char *const names[] = {[TEXTURE_PEBBLES] = "pebbles",
                                    [TEXTURE_NOISE] = "noise",
                                    [TEXTURE_BLACK] = "black",
                                    [TEXTURE_CUBE] = "cube",
                                    [TEXTURE_VOLUME] = "volume"};

enum built_in_texture built_in_texture_named(const char *name)
{
    for (enum built_in_texture texture = TEXTURE_PEBBLES; texture < COUNT_OF(names); texture++) {
        if (strcmp(name, names[texture]) == 0)
            return texture;
    }
    return TEXTURE_NONE;
}

const char *built_in_texture_name(enum built_in_texture texture)
{
    return names[texture];
}

static int hash_byte(uint32_t x, uint32_t y, uint32_t z)
{
    struct random random = {(uint64_t)z << 32 | y << 16 | x};
    return (int)random_below(&random, UINT8_MAX + 1);
}

/* Value noise from 0 to 255 that repeats after SIDE texels. */
static int smooth_noise(uint32_t x, uint32_t y, uint32_t cell)
{
    uint32_t sum = 0;

    for (uint32_t corner = 0; corner < 4; corner++) {
        const uint32_t right = corner % 2, down = corner / 2, cells = SIDE / cell;
        sum += hash_byte((x / cell + right) % cells, (y / cell + down) % cells, cell) *
               (right ? x % cell : cell - x % cell) * (down ? y % cell : cell - y % cell);
    }
    return (int)(sum / (cell * cell));
}

static void paint(uint8_t *texel, const uint8_t *from, const uint8_t *to, int weight)
{
    weight = CLAMP(weight, 0, UINT8_MAX);
    for (uint32_t c = 0; c < IMAGE_ALPHA; c++)
        texel[c] = (uint8_t)((from[c] * (UINT8_MAX - weight) + to[c] * weight) / UINT8_MAX);
    texel[IMAGE_ALPHA] = UINT8_MAX;
}

/* Voronoi cells that darken towards their edges, with grain. */
static void paint_pebbles(uint8_t *texel, int x, int y)
{
    static const uint8_t mortar[] = {38, 32, 30},
                         stones[][IMAGE_ALPHA] = {{226, 196, 150}, {206, 118, 78},
                                                  {120, 160, 176}, {238, 228, 208},
                                                  {138, 162, 106}, {166, 128, 140}};
    int nearest = INT32_MAX, second = INT32_MAX, stone = 0;

    for (int i = 0; i < 9; i++) {
        const int column = x / CELL + i % 3 - 1, row = y / CELL + i / 3 - 1, cells = SIDE / CELL;
        const uint32_t u = (column + cells) % cells, v = (row + cells) % cells;
        const int dx = column * CELL + CELL / 8 + hash_byte(u, v, 0) % (CELL * 3 / 4) - x;
        const int dy = row * CELL + CELL / 8 + hash_byte(u, v, 1) % (CELL * 3 / 4) - y;
        const int distance = dx * dx + dy * dy;
        second = MIN(second, MAX(nearest, distance));
        stone = distance < nearest ? hash_byte(u, v, 2) : stone;
        nearest = MIN(nearest, distance);
    }
    const int grain =
        smooth_noise(x, y, 16) / 4 + smooth_noise(x, y, 4) / 6 + smooth_noise(x, y, 2) / 8;
    paint(texel, mortar, stones[stone % COUNT_OF(stones)],
          MIN(second - nearest, 160) * (160 + grain - nearest / 8) / 160);
}

/* Green and alpha are red and blue again, moved by (37, 17), which is how Shadertoy's shaders get
 * two layers of 3D noise from one sample. */
static void paint_noise(uint8_t *texel, uint32_t x, uint32_t y, uint32_t z)
{
    for (uint32_t c = 0; c < IMAGE_CHANNELS; c++)
        texel[c] =
            (uint8_t)hash_byte((x - c % 2 * 37) % SIDE, (y - c % 2 * 17) % SIDE, 2 * z + c / 2);
}

/* A sky over sand, with a sun. The faces are +x, -x, +y, -y, +z and -z. */
static void paint_sky(uint8_t *texel, int x, int y, uint32_t face)
{
    static const uint8_t horizon[] = {236, 226, 208}, zenith[] = {48, 100, 190},
                         ground[] = {70, 54, 40}, sun[] = {255, 250, 230};
    const int s = 2 * x + 1 - CUBE_SIDE, t = 2 * y + 1 - CUBE_SIDE;
    const int up = face == 2 ? CUBE_SIDE : face == 3 ? -CUBE_SIDE : -t;
    const int squared_sine = UINT8_MAX * up * up / (s * s + t * t + CUBE_SIDE * CUBE_SIDE);

    paint(texel, horizon, up > 0 ? zenith : ground,
          (up > 0 ? 280 : 255) * squared_sine / (squared_sine + 25) + (up > 0 ? 0 : 110));
    if (face == 0)
        paint(texel, texel, sun, 20000 / (s * s + (t + 32) * (t + 32) + 20) - 20);
}

/* Each texel of a level is the mean of the 2x2, or in a volume 2x2x2, above it. */
static uint8_t *halve(const uint8_t *from, uint8_t *to, uint32_t size[3], bool is_volume)
{
    const uint32_t width = size[0], height = size[1], depth = size[2];

    for (uint32_t axis = 0; axis < 2U + is_volume; axis++)
        size[axis] = MAX(size[axis] / 2, 1);
    for (size_t i = 0; i < (size_t)size[0] * size[1] * size[2] * IMAGE_CHANNELS; i++) {
        const size_t texel = i / IMAGE_CHANNELS, layer = texel / size[0] / size[1];
        uint32_t sum = 4;
        for (uint32_t corner = 0; corner < 8; corner++) {
            const size_t x = MIN(texel % size[0] * 2 + corner % 2, width - 1);
            const size_t y = MIN(texel / size[0] % size[1] * 2 + corner / 2 % 2, height - 1);
            const size_t z = is_volume ? MIN(layer * 2 + corner / 4, depth - 1) : layer;
            sum += from[((z * height + y) * width + x) * IMAGE_CHANNELS + i % IMAGE_CHANNELS];
        }
        *to++ = (uint8_t)(sum / 8);
    }
    return to;
}

static void make_levels(struct scene_buffer *image, uint8_t *texels)
{
    uint32_t size[3] = {image->width, image->height, image->depth};
    uint8_t *level = texels, *end = texels + buffer_size(image);

    image->levels = highest_bit(MAX(image->width, image->height)) + 1;
    for (uint32_t n = 1; n < image->levels; n++) {
        uint8_t *next = end;
        end = halve(level, next, size, image->image_type == IMAGE_3D);
        level = next;
    }
    image->initial = (struct bytes){texels, end - texels};
}

/* `texels` has room for the other levels, which together are smaller than the first. */
static struct scene_buffer *add_image(struct arena *arena, struct scene *scene,
                                      enum image_type type, uint32_t width, uint32_t height,
                                      uint8_t **texels)
{
    struct scene_buffer *image =
        scene_add_buffer(arena, scene, NULL, data_type_from_format(arena, "R8G8B8A8_UNORM"));

    image->image_type = type;
    buffer_set_extent(image, width, height,
                      type == IMAGE_CUBE ? CUBE_FACES
                      : type == IMAGE_3D ? width
                                         : 1);
    *texels = arena_alloc(arena, 2 * buffer_size(image));
    return image;
}

struct scene_buffer *texture_add_built_in(struct arena *arena, struct scene *scene,
                                          enum built_in_texture texture)
{
    const enum image_type type = texture == TEXTURE_CUBE     ? IMAGE_CUBE
                                 : texture == TEXTURE_VOLUME ? IMAGE_3D
                                                             : IMAGE_2D;
    const uint32_t side = type == IMAGE_CUBE ? CUBE_SIDE : type == IMAGE_3D ? VOLUME_SIDE : SIDE;
    uint8_t *texels;
    struct scene_buffer *image = add_image(arena, scene, type, side, side, &texels);

    for (uint32_t i = 0; i < image->count && texture != TEXTURE_BLACK; i++) {
        uint8_t *texel = texels + (size_t)i * IMAGE_CHANNELS;
        const int x = (int)(i % side), y = (int)(i / side % side);
        if (texture == TEXTURE_PEBBLES)
            paint_pebbles(texel, x, y);
        else if (texture == TEXTURE_CUBE)
            paint_sky(texel, x, y, i / side / side);
        else
            paint_noise(texel, x, y, i / side / side);
    }
    make_levels(image, texels);
    return image;
}

struct scene_buffer *texture_add_picture(struct arena *arena, struct scene *scene,
                                         const struct image *picture, bool is_cube)
{
    const uint32_t width = is_cube ? picture->height : picture->width;
    const size_t row_bytes = (size_t)width * IMAGE_CHANNELS;
    uint8_t *texels;
    struct scene_buffer *image =
        add_image(arena, scene, is_cube ? IMAGE_CUBE : IMAGE_2D, width, picture->height, &texels);

    for (uint32_t row = 0; row < image->height * image->depth; row++)
        memcpy(texels + row * row_bytes,
               image_pixel(picture, row / image->height * width, row % image->height), row_bytes);
    make_levels(image, texels);
    return image;
}

void texture_turn_over(const struct scene_buffer *image, uint32_t texel_bytes, uint8_t *texels)
{
    for (uint32_t level = 0; level < image->levels; level++) {
        const size_t row_bytes = (size_t)MAX(image->width >> level, 1) * texel_bytes;
        const size_t rows = MAX(image->height >> level, 1);
        for (size_t row = 0; row < rows / 2; row++) {
            uint8_t *top = texels + row * row_bytes,
                    *bottom = texels + (rows - 1 - row) * row_bytes;
            for (size_t i = 0; i < row_bytes; i++) {
                const uint8_t byte = top[i];
                top[i] = bottom[i];
                bottom[i] = byte;
            }
        }
        texels += rows * row_bytes;
    }
}
