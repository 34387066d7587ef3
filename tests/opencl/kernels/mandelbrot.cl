/* Divergence: neighbouring points leave the loop at different times. */
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global uint *steps, float pixel_size, int limit)
{
    float2 c = (float2)(get_global_id(0), get_global_id(1)) * pixel_size + (float2)(-2.0f, -1.25f);
    float2 z = 0;
    int step = 0;

    for (; step < limit && z.x * z.x + z.y * z.y < 4; step++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    steps[get_global_id(1) * get_global_size(0) + get_global_id(0)] = step;
}
