#version 450
// Marches through a height map.
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 view;
layout(binding = 0) uniform sampler2D heights;
layout(binding = 1) uniform sampler2D albedo;
layout(location = 0) out vec4 color;

void main()
{
    vec3 v = normalize(view);
    vec2 dx = dFdx(uv), dy = dFdy(uv), at = uv;
    float layer = 1 / mix(32, 8, abs(v.z)), depth = 0, gap = textureGrad(heights, at, dx, dy).x,
          before = gap;
    vec2 stride = v.xy / v.z * .08 * layer;
    while (gap > 0) {
        before = gap;
        at -= stride;
        depth += layer;
        gap = textureGrad(heights, at, dx, dy).x - depth;
    }
    at += stride * gap / (gap - before);
    if (any(lessThan(at, vec2(0))) || any(greaterThan(at, vec2(1))))
        discard;
    color = textureGrad(albedo, at, dx, dy);
}
