#version 450
// Deferred shading from each tile's list of lights.
layout(location = 0) in vec3 ray;
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D geometry;
struct Light {
    vec3 place;
    float range;
    vec3 color;
    float cone;
    vec3 axis;
    uint kind;
};
layout(binding = 2) readonly buffer L { Light lights[]; };
layout(binding = 3) readonly buffer T { uint masks[]; };
layout(push_constant) uniform P { uint tiles_across; };
layout(location = 0) out vec4 color;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 g = texelFetch(geometry, pixel, 0);
    vec3 p = ray * g.w, sum = vec3(0);
    for (uint mask = masks[pixel.y / 16 * tiles_across + pixel.x / 16]; mask != 0;
         mask &= mask - 1) {
        Light light = lights[findLSB(mask)];
        vec3 l = light.place - p;
        float fade = clamp(1 - dot(l, l) / (light.range * light.range), 0, 1);
        l = normalize(l);
        if (light.kind == 1)
            fade *= smoothstep(light.cone, 1, -dot(l, light.axis));
        sum += light.color * fade * fade * max(dot(g.xyz, l), 0);
    }
    color = vec4(sum, 1) * texelFetch(albedo, pixel, 0);
}
