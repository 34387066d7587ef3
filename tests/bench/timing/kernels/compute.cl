/* Two values of TYPE update each other in a chain of 2048 multiply-adds, UNROLL pairs at a time. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void run(global TYPE *data, uint n)
{
    TYPE x = (TYPE)(n), y = (TYPE)((uint)get_local_id(0));
#pragma unroll UNROLL
    for (int i = 0; i < 1024; i++) {
        x = MAD(y, x, y);
        y = MAD(x, y, x);
    }
    data[get_global_id(0)] = y;
}
