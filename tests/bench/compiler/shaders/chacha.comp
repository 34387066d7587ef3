#version 450
// The rounds of a stream cipher.
layout(local_size_x = 64) in;
layout(binding = 0) buffer D { uvec4 blocks[]; };
layout(binding = 1) uniform K { uvec4 key[2]; uvec3 nonce; };
uvec4 turn(uvec4 x, uint n)
{
    return x << n | x >> 32 - n;
}
void quarter(inout uvec4 a, inout uvec4 b, inout uvec4 c, inout uvec4 d)
{
    a += b;
    d = turn(d ^ a, 16);
    c += d;
    b = turn(b ^ c, 12);
    a += b;
    d = turn(d ^ a, 8);
    c += d;
    b = turn(b ^ c, 7);
}

void main()
{
    uint i = gl_GlobalInvocationID.x;
    uvec4 a = uvec4(0x61707865, 0x3320646e, 0x79622d32, 0x6b206574), b = key[0], c = key[1],
          d = uvec4(i, nonce);
    for (uint round = 0; round < nonce.x; round++) {
        quarter(a, b, c, d);
        b = b.yzwx;
        c = c.zwxy;
        d = d.wxyz;
        quarter(a, b, c, d);
        b = b.wxyz;
        c = c.zwxy;
        d = d.yzwx;
    }
    blocks[4 * i] ^= a;
    blocks[4 * i + 1] ^= b;
    blocks[4 * i + 2] ^= c;
    blocks[4 * i + 3] ^= d;
}
