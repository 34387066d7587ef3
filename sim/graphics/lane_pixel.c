#include "sim/graphics/lane_pixel.h"

#include "sim/graphics/pipeline.h"

bool draw_lane_pixel(const struct wave *wave, uint32_t lane, struct lane_pixel *pixel)
{
    const struct pixel_wave *data = wave->group->data;
    uint32_t n = lane / QUAD_LANES, place = lane % QUAD_LANES;

    if (wave->group->shader->stage != HW_PS || !data || n >= data->own.count)
        return false;
    *pixel = (struct lane_pixel){
        .x = data->own.quads[n].x + place % 2,
        .y = data->own.quads[n].y + place / 2,
        .primitive = data->primitives[data->shapes[n]->primitive].id,
        .helper = !get_bit(data->own.quads[n].covered, place),
    };
    return true;
}
