#version 450
// Morton codes and a binary search among them.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer P { vec4 points[]; };
layout(binding = 1) readonly buffer S { uint sorted[]; };
layout(binding = 2) writeonly buffer O { uint ranks[]; };
layout(push_constant) uniform B { vec4 low, scale; uint count; };
uvec3 spread(uvec3 v)
{
    v = v * 0x10001 & 0xff0000ffu;
    v = v * 0x101 & 0xf00f00f;
    v = v * 0x11 & 0xc30c30c3u;
    return v * 5 & 0x49249249;
}

void main()
{
    uvec3 cell =
        spread(uvec3(clamp((points[gl_GlobalInvocationID.x].xyz - low.xyz) * scale.xyz, 0, 1023)));
    uint key = cell.x << 2 | cell.y << 1 | cell.z, first = 0, last = count;
    while (first < last) {
        uint middle = (first + last) / 2;
        if (sorted[middle] < key)
            first = middle + 1;
        else
            last = middle;
    }
    ranks[gl_GlobalInvocationID.x] = first;
}
