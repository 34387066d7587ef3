/* Each group sorts its keys by merging: a key finds its rank in the sibling run by bisection. */
kernel void merge_sort(global const uint *keys, global uint *sorted, local uint *runs)
{
    int own = get_local_id(0), size = get_local_size(0);

    runs[own] = keys[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int length = 1; length < size; length *= 2) {
        uint key = runs[own];
        int place = own & (length - 1), sibling = (own - place) ^ length, rank = 0;
        for (int step = length; step > 0; step /= 2) {
            int probe = sibling + rank + step - 1;
            if (rank + step <= length && (runs[probe] < key || (runs[probe] == key && probe < own)))
                rank += step;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        runs[(own & ~(2 * length - 1)) + place + rank] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sorted[get_global_id(0)] = runs[own];
}
