/* ChaCha20: each work-item enciphers 64 bytes, with the state's rows as vectors. */
static void quarter_rounds(uint4 *a, uint4 *b, uint4 *c, uint4 *d)
{
    *a += *b, *d = rotate(*d ^ *a, (uint4)16);
    *c += *d, *b = rotate(*b ^ *c, (uint4)12);
    *a += *b, *d = rotate(*d ^ *a, (uint4)8);
    *c += *d, *b = rotate(*b ^ *c, (uint4)7);
}

kernel void chacha(global uint16 *text, constant uint4 *key, uint nonce)
{
    const uint16 start = (uint16)(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, key[0], key[1],
                                  (uint)get_global_id(0), nonce, 0, 0);
    uint4 a = start.s0123, b = start.s4567, c = start.s89ab, d = start.scdef;

    for (int round = 0; round < 20; round += 2) {
        quarter_rounds(&a, &b, &c, &d);
        b = b.yzwx, c = c.zwxy, d = d.wxyz;
        quarter_rounds(&a, &b, &c, &d);
        b = b.wxyz, c = c.zwxy, d = d.yzwx;
    }
    text[get_global_id(0)] ^= start + (uint16)(a, b, c, d);
}
