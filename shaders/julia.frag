#version 450
// A Julia set, lit as a relief by the gradient of its potential. Its loop diverges a great deal.

layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) in vec2 coordinate;
layout(location = 0) out vec4 color;

const int STEPS = 96;

vec2 times(vec2 a, vec2 b)
{
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

void main()
{
    vec2 view = (2.0 * coordinate - 1.0) * vec2(resolution.x / resolution.y, -1);
    vec2 c = vec2(-0.765, 0.175) + 0.012 * vec2(sin(time * 0.4), sin(time * 0.3));
    vec2 z = times(view, vec2(0.86, -0.1)), slope = vec2(1, 0);
    float count = 0.0;
    for (int i = 0; i < STEPS && dot(z, z) < 400.0; i++) {
        slope = 2.0 * times(z, slope);
        z = times(z, z) + c;
        count++;
    }

    const vec3 GOLD = vec3(1.0, 0.78, 0.4);
    vec3 lit = GOLD;
    if (dot(z, z) >= 400.0) {
        float radius = length(z), depth = count - log2(log2(radius)) + 2.0;
        float pixels = radius * log(radius) / length(slope) * resolution.y;
        vec2 downhill = normalize(times(z, normalize(slope) * vec2(1, -1)));
        float relief = 0.6 + 0.4 * dot(downhill, vec2(-0.6, 0.8));

        vec3 ground =
            mix(vec3(0.002, 0.006, 0.03), vec3(0.0, 0.2, 0.36), smoothstep(2.0, 16.0, depth));
        ground = mix(ground, vec3(0.85, 0.13, 0.06), smoothstep(13.0, 42.0, depth));
        lit = mix(GOLD, ground * relief * 1.3, smoothstep(0.0, 1.0, sqrt(pixels * 0.7)));
    }
    color = vec4(pow(lit * (1.0 - 0.12 * dot(view, view)), vec3(1.0 / 2.2)), 1);
}
