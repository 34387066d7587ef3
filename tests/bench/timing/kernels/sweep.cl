/* n trips of 16 loads or, with WRITES, stores, wrapping in 64 MiB. A work-item starts at FIRST times
 * its id, and goes on by STEP floats. */
kernel void run(global float *data, uint n)
{
    int item = get_global_id(0), place = item * FIRST, mask = (1 << 24) - 1;
    float sum = 0;

    __asm("" : "+s"(mask)); /* known only at run time */
    for (uint trip = 0; trip < n; trip++) {
        float16 loaded = 0;
#pragma unroll
        for (int i = 0; i < 16; i++) {
            if (WRITES)
                data[(place + i * STEP) & mask] = item;
            else
                loaded[i] = data[(place + i * STEP) & mask];
        }
        __asm("" : "+v"(loaded)); /* all 16 are issued before the first is used */
        for (int i = 0; i < 16; i++)
            sum += loaded[i];
        place = (place + 16 * STEP) & mask;
    }
    if (sum < 0)
        data[0] = sum;
}
