/* Streaming: two loads and a store for each multiply-add. */
kernel void triad(global const float *a, global const float *b, global float *result, float scale)
{
    size_t i = get_global_id(0);
    result[i] = a[i] + scale * b[i];
}
