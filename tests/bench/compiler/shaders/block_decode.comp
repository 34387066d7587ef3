#version 450
// Decodes 4x4 blocks of two packed colours.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer B { uvec2 blocks[]; };
layout(binding = 1) writeonly buffer O { uint texels[]; };
layout(push_constant) uniform P { uint width; };
vec3 expand(uint c)
{
    return vec3(bitfieldExtract(c, 11, 5), bitfieldExtract(c, 5, 6), c & 31) / vec3(31, 63, 31);
}

void main()
{
    uvec2 p = gl_GlobalInvocationID.xy, block = blocks[p.y / 4 * (width / 4) + p.x / 4];
    uint first = block.x & 0xffff, second = block.x >> 16,
         pick = block.y >> 2 * (p.y % 4 * 4 + p.x % 4) & 3;
    vec4 color = vec4(expand(first), 1);
    switch (pick) {
    case 1:
        color.rgb = expand(second);
        break;
    case 2:
        color.rgb = mix(color.rgb, expand(second), first > second ? 1. / 3 : .5);
        break;
    case 3:
        color = first > second ? vec4(mix(color.rgb, expand(second), 2. / 3), 1) : vec4(0);
        break;
    }
    texels[p.y * width + p.x] = packUnorm4x8(color);
}
