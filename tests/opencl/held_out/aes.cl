/* The ten rounds of AES in counter mode, with one T-table in LDS. The table and the round keys are
 * arguments, and the last round is like the others. */
static uint column(local const uint *table, uint a, uint b, uint c, uint d)
{
    return table[a & 255] ^ rotate(table[b >> 8 & 255], 8u) ^ rotate(table[c >> 16 & 255], 16u) ^
           rotate(table[d >> 24], 24u);
}

kernel void aes(global uint4 *text, global const uint *whole_table, constant uint4 *keys)
{
    local uint table[256];

    for (int i = get_local_id(0); i < 256; i += get_local_size(0))
        table[i] = whole_table[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    uint4 s = (uint4)(0, 0, 0, get_global_id(0)) ^ keys[0];
    for (int round = 1; round <= 10; round++)
        s = keys[round] ^
            (uint4)(column(table, s.x, s.y, s.z, s.w), column(table, s.y, s.z, s.w, s.x),
                    column(table, s.z, s.w, s.x, s.y), column(table, s.w, s.x, s.y, s.z));
    text[get_global_id(0)] ^= s;
}
