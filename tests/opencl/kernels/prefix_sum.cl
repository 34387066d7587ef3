/* Blelloch's exclusive scan of each block of 512 words: a sweep up a tree, and one down. */
#define BLOCK 512

kernel void prefix_sum(global const uint *values, global uint *sums, global uint *totals)
{
    local uint tree[BLOCK];
    uint own = get_local_id(0), start = get_group_id(0) * BLOCK, stride = 1;

    tree[own] = values[start + own];
    tree[own + BLOCK / 2] = values[start + own + BLOCK / 2];
    for (uint active = BLOCK / 2; active > 0; active /= 2, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < active)
            tree[stride * (2 * own + 2) - 1] += tree[stride * (2 * own + 1) - 1];
    }
    if (own == 0) {
        totals[get_group_id(0)] = tree[BLOCK - 1];
        tree[BLOCK - 1] = 0;
    }
    for (uint active = 1; active < BLOCK; active *= 2) {
        stride /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < active) {
            uint left = stride * (2 * own + 1) - 1, right = left + stride, carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[start + own] = tree[own];
    sums[start + own + BLOCK / 2] = tree[own + BLOCK / 2];
}
