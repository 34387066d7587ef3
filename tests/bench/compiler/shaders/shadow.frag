#version 450
// Cascaded shadow maps with a 3x3 filter.
layout(location = 0) in vec4 world;
layout(location = 1) in vec3 normal;
layout(binding = 0) uniform sampler2DArrayShadow maps;
layout(binding = 1) uniform U { mat4 cascades[4]; vec4 splits; vec3 sun; float texel; };
layout(location = 0) out vec4 color;

void main()
{
    int cascade = int(dot(vec4(greaterThan(world.wwww, splits)), vec4(1)));
    vec4 p = cascades[cascade] * vec4(world.xyz, 1);
    p.xyz /= p.w;
    float lit = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            lit += texture(maps, vec4(p.xy + vec2(x, y) * texel, cascade, p.z - .002));
    color = vec4(vec3(.1 + lit / 9 * max(dot(normalize(normal), sun), 0)), 1);
}
