/* One sum of two floats for each of n work-items. */
kernel void run(global float *a, global float *b, global float *sums, uint n)
{
    uint item = get_global_id(0);
    if (item < n)
        sums[item] = a[item] + b[item];
}
