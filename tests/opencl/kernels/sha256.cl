/* SHA-256's compression of one block for each work-item, unrolled as miners and crackers do.
 * The round constants and the first state are arguments. */
#define RIGHT(x, n) rotate(x, 32u - n)

kernel void sha256(global const uint *blocks, constant uint *rounds, constant uint *start,
                   global uint8 *digests)
{
    uint w[16];
    uint a = start[0], b = start[1], c = start[2], d = start[3];
    uint e = start[4], f = start[5], g = start[6], h = start[7];

    for (int i = 0; i < 16; i++)
        w[i] = as_uint(as_uchar4(blocks[16 * get_global_id(0) + i]).wzyx);
#pragma unroll
    for (int i = 0; i < 64; i++) {
        if (i >= 16) {
            uint old = w[(i + 1) % 16], recent = w[(i + 14) % 16];
            w[i % 16] += (RIGHT(old, 7) ^ RIGHT(old, 18) ^ old >> 3) + w[(i + 9) % 16] +
                         (RIGHT(recent, 17) ^ RIGHT(recent, 19) ^ recent >> 10);
        }
        uint first = h + (RIGHT(e, 6) ^ RIGHT(e, 11) ^ RIGHT(e, 25)) + bitselect(g, f, e) +
                     rounds[i] + w[i % 16];
        uint second = (RIGHT(a, 2) ^ RIGHT(a, 13) ^ RIGHT(a, 22)) + bitselect(a, b, a ^ c);
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    digests[get_global_id(0)] = vload8(0, start) + (uint8)(a, b, c, d, e, f, g, h);
}
