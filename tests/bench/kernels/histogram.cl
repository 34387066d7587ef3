/* Atomics: each group of 256 counts bytes in LDS, and then adds its counts to the total. */
kernel void histogram(global const uint *words, global uint *totals, int count)
{
    local uint counts[256];
    int own = get_local_id(0);

    counts[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        uint word = words[i];
        for (int shift = 0; shift < 32; shift += 8)
            atomic_inc(&counts[word >> shift & 255]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&totals[own], counts[own]);
}
