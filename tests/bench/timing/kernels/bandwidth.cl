/* Sums 16 vectors of WIDTH floats, a workgroup apart, and stores one float after the n read. */
typedef float vector __attribute__((ext_vector_type(WIDTH)));

kernel void run(global float *data, uint n)
{
    global const vector *from = (global vector *)data + get_group_id(0) * 256 * 16 + get_local_id(0);
    vector sum = 0;
    float total = 0;

    for (int i = 0; i < 16; i++)
        sum += from[i * 256];
    for (int i = 0; i < WIDTH; i++)
        total += sum[i];
    data[n + get_global_id(0)] = total;
}
