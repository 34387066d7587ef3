/* n dependent loads, STRIDE bytes apart and wrapping in SPAN bytes. The memory holds zeros. */
kernel void run(global int *data, uint n)
{
    int place = get_local_id(0);
#pragma nounroll
    for (uint i = 0; i < n; i++)
        place = (place + data[place] + STRIDE / 4) % (SPAN / 4);
    data[0] = place;
}
