/* A few groups stride over two long vectors, and each leaves a partial sum. */
kernel void dot_product(global const float *a, global const float *b, global float *sums,
                        local float *partial, uint count)
{
    uint own = get_local_id(0);
    float sum = 0;

    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        sum += a[i] * b[i];
    partial[own] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint width = get_local_size(0) / 2; width > 0; width >>= 1) {
        if (own < width)
            partial[own] += partial[own + width];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}
