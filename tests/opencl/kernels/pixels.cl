/* Arithmetic on bytes, which the GPU does one channel at a time and a CPU sixteen or more. */
kernel void pixels(global const uchar4 *a, global const uchar4 *b, global uchar4 *mixed)
{
    size_t i = get_global_id(0);
    mixed[i] = add_sat(a[i], b[i]) / (uchar4)3 + abs_diff(a[i], b[i]);
}
