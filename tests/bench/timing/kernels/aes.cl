/* The rounds of AES-256 on 16 separate bytes in each lane. The table and the keys are zeros, which
 * changes no time: every lane has the same text. */
static void add_key(uchar *text, global uint *key)
{
    for (int i = 0; i < 16; i++)
        text[i] ^= key[i / 4] >> (24 - i % 4 * 8);
}

static void substitute_and_shift(uchar *text, global uchar *table)
{
    uchar shifted[16];
    for (int i = 0; i < 16; i++)
        shifted[i] = table[text[5 * i % 16]];
    for (int i = 0; i < 16; i++)
        text[i] = shifted[i];
}

static uchar twice(uchar byte)
{
    return byte & 0x80 ? byte << 1 ^ 0x1b : byte << 1;
}

static void mix_column(uchar *column)
{
    uchar old[4] = {column[0], column[1], column[2], column[3]};
    for (int i = 0; i < 4; i++)
        column[i] = twice(old[i]) ^ twice(old[(i + 1) % 4]) ^ old[(i + 1) % 4] ^ old[(i + 2) % 4] ^
                    old[(i + 3) % 4];
}

kernel void run(global uchar *texts, global uint *keys, global uchar *table, uint n)
{
    global uchar *own = texts + 16 * (int)get_global_id(0);
    uchar text[16];

    for (int i = 0; i < 16; i++)
        text[i] = own[i];
    add_key(text, keys);
    for (int round = 1; round < 14; round++) {
        substitute_and_shift(text, table);
        for (int i = 0; i < 16; i += 4)
            mix_column(text + i);
        add_key(text, keys + 4 * round);
    }
    substitute_and_shift(text, table);
    add_key(text, keys + 56);
    for (int i = 0; i < 16; i++)
        own[i] = text[i];
}
