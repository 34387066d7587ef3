/* Barriers: each group of 256 sums its values in a tree, with fewer lanes at each level. */
kernel void reduce(global const float *values, global float *sums)
{
    local float partial[256];
    int own = get_local_id(0);

    partial[own] = values[get_global_id(0)];
    for (int width = get_local_size(0) / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < width)
            partial[own] += partial[own + width];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}
