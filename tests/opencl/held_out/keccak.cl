/* Keccak-f[1600] on 25 words of 64 bits. The round constants are an argument. */
constant uchar turns[24] = {1,  3,  6,  10, 15, 21, 28, 36, 45, 55, 2,  14,
                            27, 41, 56, 8,  25, 43, 62, 18, 39, 61, 20, 44};
constant uchar places[24] = {10, 7,  11, 17, 18, 3, 5,  16, 8,  21, 24, 4,
                             15, 23, 19, 13, 12, 2, 20, 14, 22, 9,  6,  1};

kernel void keccak(global const ulong *messages, constant ulong *rounds, global ulong4 *digests)
{
    ulong state[25] = {0}, row[5];

    for (int i = 0; i < 8; i++)
        state[i] = messages[8 * get_global_id(0) + i];
    for (int round = 0; round < 24; round++) {
        for (int x = 0; x < 5; x++)
            row[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
#pragma unroll
        for (int i = 0; i < 25; i++)
            state[i] ^= row[(i + 4) % 5] ^ rotate(row[(i + 1) % 5], 1ul);
        ulong carried = state[1];
#pragma unroll
        for (int i = 0; i < 24; i++) {
            ulong next = state[places[i]];
            state[places[i]] = rotate(carried, (ulong)turns[i]);
            carried = next;
        }
#pragma unroll
        for (int y = 0; y < 25; y += 5) {
            for (int x = 0; x < 5; x++)
                row[x] = state[y + x];
            for (int x = 0; x < 5; x++)
                state[y + x] ^= ~row[(x + 1) % 5] & row[(x + 2) % 5];
        }
        state[0] ^= rounds[round];
    }
    digests[get_global_id(0)] = (ulong4)(state[0], state[1], state[2], state[3]);
}
