/* Bilinear enlargement of an RGBA image by 4/3. The weights are eighths, so it is exact. */
static float4 texel(global const uchar4 *image, int size, int x, int y)
{
    return convert_float4(image[clamp(y, 0, size - 1) * size + clamp(x, 0, size - 1)]);
}

kernel void resize(global const uchar4 *image, global uchar4 *larger, int size, float step)
{
    float2 place = ((float2)(get_global_id(0), get_global_id(1)) + 0.5f) * step - 0.5f;
    float2 corner = floor(place), weight = place - corner;
    int x = corner.x, y = corner.y;
    float4 top = mix(texel(image, size, x, y), texel(image, size, x + 1, y), weight.x);
    float4 bottom = mix(texel(image, size, x, y + 1), texel(image, size, x + 1, y + 1), weight.x);

    larger[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        convert_uchar4_sat_rte(mix(top, bottom, weight.y));
}
