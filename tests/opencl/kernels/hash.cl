/* Integer: rounds of multiplies, rotations and exclusive ors on four words of state. */
kernel void hash(global const uint *seeds, global uint *digests, int rounds)
{
    uint a = seeds[get_global_id(0)], b = get_global_id(0), c = 0x6a09e667, d = 0xbb67ae85;

    for (int round = 0; round < rounds; round++) {
        a = a * 0x9e3779b1 + b;
        d = rotate(d ^ a, 16u);
        c += d + round;
        b = rotate(b ^ c, 12u);
        a ^= a >> 15;
        c += (a & b) | (~a & d);
    }
    digests[get_global_id(0)] = a ^ b ^ c ^ d;
}
