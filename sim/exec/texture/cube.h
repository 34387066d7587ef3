/* How the faces of a cube meet. Faces are numbered +X, -X, +Y, -Y, +Z, -Z. */
#ifndef SIM_EXEC_TEXTURE_CUBE_H
#define SIM_EXEC_TEXTURE_CUBE_H

#include "sim/exec/texture/texture.h"

/* With a sampler, the third coordinate is the face plus this times the cube's number. */
enum { FACE_ID_STRIDE = 8 };

/* A direction in one face's terms: across it, down it, and out through it. */
struct face_vector {
    float s, t, out;
};

/* The same direction in the terms of another face (Vulkan, "Cube Map Face Selection"). */
static inline struct face_vector cube_turn(struct face_vector vector, uint32_t from, uint32_t to)
{
    static const float frames[CUBE_FACES][3][3] = {
        {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
        {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
        {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
    };
    struct face_vector turned = {0};

    for (uint32_t axis = 0; axis < 3; axis++) {
        float along = vector.s * frames[from][0][axis] + vector.t * frames[from][1][axis] +
                      vector.out * frames[from][2][axis];
        turned.s += along * frames[to][0][axis];
        turned.t += along * frames[to][1][axis];
        turned.out += along * frames[to][2][axis];
    }
    return turned;
}

/* The layers that face ids name, kept within the view's cubes. */
INLINE vi32 cube_layers(const struct texture *texture, vf32 ids)
{
    int32_t last_cube = (int32_t)MAX(texture->layer_count / CUBE_FACES, 1) - 1;
    vi32 id = vf32_to_int_within(ids, 0x1p20f, false);

    if (target_has(wave_target(texture->wave), QUIRK_CUBE_ARRAY_CLAMP))
        id = vi32_max(id, vi32_splat(0));
    return vi32_clamp(id / FACE_ID_STRIDE, 0, last_cube) * CUBE_FACES +
           vi32_clamp(id & (FACE_ID_STRIDE - 1), 0, CUBE_FACES - 1);
}

#endif
