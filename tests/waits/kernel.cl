/* Loads of each kind, LDS across a barrier, and a division, whose v_div_fmas needs wait states. */
kernel void k(global const float *in, global double *out, constant int *table, uint size)
{
    local float shared[128];
    uint id = get_local_id(0);
    float a = in[id], b = in[id + size], c = in[id + 2 * size];

    shared[id] = a * b + table[size];
    barrier(CLK_LOCAL_MEM_FENCE);
    float d = shared[127 - id] - shared[id ^ 1];
    out[id] = (double)(d + c) / (a + 2.0);
    out[id + 128] = atomic_inc((global int *)(out + 256)) + in[table[id] + 1];
}
