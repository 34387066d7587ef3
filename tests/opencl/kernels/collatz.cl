/* 64-bit integers in a loop that most lanes leave early. */
kernel void collatz(global const uint *seeds, global uint *lengths)
{
    uint length = 0;

    for (ulong x = seeds[get_global_id(0)] % 10000 + 1; x != 1; length++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    lengths[get_global_id(0)] = length;
}
