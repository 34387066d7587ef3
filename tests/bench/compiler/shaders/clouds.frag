#version 450
// Octaves of value noise, warped.
layout(push_constant) uniform P { vec2 resolution; float time; };
layout(location = 0) out vec4 color;
float hash(ivec2 p)
{
    uint h = uint(p.x) * 374761393 + uint(p.y) * 668265263;
    h = (h ^ h >> 13) * 1274126177;
    return float(h >> 8) / 16777216;
}
float noise(vec2 p)
{
    ivec2 i = ivec2(floor(p));
    vec2 f = smoothstep(0, 1, fract(p));
    return mix(mix(hash(i), hash(i + ivec2(1, 0)), f.x),
               mix(hash(i + ivec2(0, 1)), hash(i + 1), f.x), f.y);
}
float octaves(vec2 p)
{
    float sum = 0, weight = .5;
    for (int i = 0; i < 4; i++, weight /= 2) {
        sum += weight * noise(p);
        p = mat2(1.6, 1.2, -1.2, 1.6) * p;
    }
    return sum;
}

void main()
{
    vec2 p = gl_FragCoord.xy / resolution.y * 4;
    color = vec4(
        mix(vec3(.2, .4, .8), vec3(1), smoothstep(.4, .8, octaves(p + octaves(p + time * .1)))), 1);
}
