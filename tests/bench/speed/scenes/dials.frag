#version 450
// A panel of dials from distance functions, smoothed by derivatives. It has no loop.
layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

vec3 paint(vec3 under, vec3 ink, float distance, float pixel)
{
    return mix(ink, under, smoothstep(-pixel, pixel, distance));
}

void main()
{
    vec2 place = 3.0 * gl_FragCoord.xy / resolution.y, cell = floor(place);
    vec2 p = 2.0 * fract(place) - 1.0;
    float pixel = 2.0 * fwidth(place.x), reading = 2.2 * sin(1.3 * cell.x + 2.1 * cell.y + time);
    vec2 needle = vec2(sin(reading), -cos(reading));
    float angle = atan(p.x, -p.y), ring = abs(length(p) - 0.68) - 0.06;

    vec3 ink = paint(vec3(0.08), vec3(0.18), length(max(abs(p) - 0.75, 0.0)) - 0.18, pixel);
    ink = paint(ink, vec3(0.3), max(ring, abs(angle) - 2.4), pixel);
    ink = paint(ink, vec3(0.2, 0.8, 0.6), max(ring, max(angle - reading, -2.4 - angle)), pixel);
    ink = paint(ink, vec3(1), distance(p, needle * clamp(dot(p, needle), 0.0, 0.55)) - 0.02, pixel);
    color = vec4(ink, 1);
}
