#version 450
// An alpha test, and two-sided lighting into several targets.
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 2) flat in vec4 tint;
layout(binding = 0) uniform sampler2D leaf;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec2 octahedral;

void main()
{
    albedo = texture(leaf, uv) * tint;
    if (albedo.a < .5)
        discard;
    vec3 n = gl_FrontFacing ? normal : -normal;
    n /= abs(n.x) + abs(n.y) + abs(n.z);
    octahedral = (n.z >= 0 ? n.xy : (1 - abs(n.yx)) * sign(n.xy)) * .5 + .5;
}
