/* Two kernels, with a point for each work-item. n holds the features, and above bit 8 the centres. */
#pragma OPENCL FP_CONTRACT OFF

kernel void run(global float *by_point, global float *by_feature, global float *centres, uint n)
{
    uint point = get_global_id(0), points = get_global_size(0), features = n % 256;

    for (uint i = 0; i < features; i++)
        by_feature[i * points + point] = by_point[point * features + i];
}

kernel void then(global uint *nearest, global float *by_feature, global float *centres, uint n)
{
    uint point = get_global_id(0), points = get_global_size(0), features = n % 256, best = 0;
    float least = FLT_MAX;

    for (uint centre = 0; centre < n / 256; centre++) {
        float distance = 0;
        for (uint i = 0; i < features; i++) {
            float step = by_feature[i * points + point] - centres[centre * features + i];
            distance += step * step;
        }
        best = distance < least ? centre : best;
        least = min(distance, least);
    }
    nearest[point] = best;
}
