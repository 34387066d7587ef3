/* 100 n dependent reads of zeroed LDS. With a STRIDE, lane t reads dword (value + t) * STRIDE. */
kernel void run(global uint *data, uint n)
{
    local uint shared[4096];
    uint lane = get_local_id(0), stride = STRIDE, value = 0;

    __asm("" : "+s"(stride)); /* known only at run time */
    for (uint i = lane; i < 4096; i += get_local_size(0))
        shared[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint trip = 0; trip < n; trip++) {
#pragma unroll
        for (int i = 0; i < 100; i++)
            value = ((volatile local uint *)shared)[(STRIDE ? (value + lane) * stride : value) % 4096];
    }
    data[lane] = value;
}
