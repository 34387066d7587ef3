/* Sums 16 vectors of WIDTH floats, a workgroup apart, and stores one float after the n read. A vector
 * of more than four takes several loads. The figures of four cards, which fall in proportion to that
 * number, imply that their compiler summed one part of all 16 vectors before the next part. */
enum { PARTS = (WIDTH + 3) / 4 };
typedef float part __attribute__((ext_vector_type(WIDTH < 4 ? WIDTH : 4)));

kernel void run(global float *data, uint n)
{
    global part *from = (global part *)data + (get_group_id(0) * 256 * 16 + get_local_id(0)) * PARTS;
    float total = 0;

#pragma nounroll
    for (int which = 0; which < PARTS; which++) {
        part sum = 0;
        for (int i = 0; i < 16; i++)
            sum += from[i * 256 * PARTS + which];
        for (int i = 0; i < WIDTH / PARTS; i++)
            total += sum[i];
    }
    data[n + get_global_id(0)] = total;
}
