#version 450
// Appends fragments to a list for each pixel.
layout(early_fragment_tests) in;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(binding = 0) uniform sampler2D skin;
layout(binding = 1, r32ui) coherent uniform uimage2D heads;
layout(binding = 2) buffer N { uint used, capacity; uvec4 nodes[]; };
layout(location = 0) out vec4 overflow;

void main()
{
    vec4 c = texture(skin, uv) * tint;
    uint node = atomicAdd(used, 1);
    overflow = c;
    if (node < capacity) {
        nodes[node] = uvec4(packHalf2x16(c.rg), packHalf2x16(c.ba), floatBitsToUint(gl_FragCoord.z),
                            imageAtomicExchange(heads, ivec2(gl_FragCoord.xy), node));
        overflow = vec4(0);
    }
}
