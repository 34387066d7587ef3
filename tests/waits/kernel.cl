/* Loads of each kind, LDS across a barrier, and lane operations that need wait states. */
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

    int moved = __builtin_amdgcn_readlane(id, __builtin_amdgcn_readfirstlane(id * 3));
#if defined(__GFX8__) || defined(__GFX9__)
    moved = __builtin_amdgcn_mov_dpp(moved * id, 0x101, 15, 15, true);
#endif
    ((global int *)out)[600 + id] = moved;
}
