/* Video to RGBA in fixed point: a plane of luma, and one of interleaved chroma at half size. */
kernel void nv12(global const uchar *luma, global const uchar2 *chroma, global uchar4 *rgba,
                 int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    int light = 298 * (luma[y * width + x] - 16) + 128;
    int2 uv = convert_int2(chroma[y / 2 * (width / 2) + x / 2]) - 128;
    int3 color = light + (int3)(409 * uv.y, -100 * uv.x - 208 * uv.y, 516 * uv.x);

    rgba[y * width + x] = (uchar4)(convert_uchar3_sat(color >> 8), 255);
}
