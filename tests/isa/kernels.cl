// Gives the loader and the assembler something of each kind: two kernels, a call, constants,
// pointers in data, LDS, scratch and every sort of argument.
constant float table[4] = {1, 2, 3.5f, 4};
constant char *constant names[2] = {"a;\n", "b//\377"};

__attribute__((noinline)) float helper(float x, int i)
{
    return x * table[i & 3] + names[i & 1][0];
}

kernel void first(global float *restrict out, const global float *in, local float4 *shared, int n)
{
    local float tile[64];
    float spilled[40];
    for (int i = 0; i < n; i++)
        spilled[i % 40] = in[i];
    tile[get_local_id(0)] = spilled[n % 7];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = helper(tile[n] + shared[3].y, n);
}

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void second(global double *values,
                                                                  global uint *counts)
{
    values[0] = sqrt(values[1]) / values[2];
    atomic_max(counts, counts[1] / counts[2]);
}
