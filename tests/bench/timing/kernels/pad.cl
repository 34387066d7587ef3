/* A group pads PLANES planes of 7x7 floats to 13x13, by way of a private array. The results follow
 * the first n floats. Unless KNOWN, the sizes are known only at run time, so the array is in
 * scratch. */
kernel void run(global float *data, uint n)
{
    int planes = PLANES, side = 13, border = 3, lane = get_local_id(0);
    float values[16];

    if (!KNOWN)
        __asm("" : "+s"(planes), "+s"(side), "+s"(border) : "v"(values));
    if (lane >= side * side)
        return;
    int inner = side - 2 * border, x = lane % side - border, y = lane / side - border;
    int first = get_group_id(0) * planes;

    for (int i = 0; i < 16; i++)
        values[i] = 0;
    if (x >= 0 && x < inner && y >= 0 && y < inner) {
        for (int i = 0; i < planes; i++)
            values[i] = data[(first + i) * inner * inner + y * inner + x];
    }
    for (int i = 0; i < planes; i++)
        data[n + (first + i) * side * side + lane] = values[i];
}
