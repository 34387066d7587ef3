#version 450
// Cords woven over hexagonal Truchet tiles, smoothed by derivatives.

layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

const vec2 PITCH = vec2(1, 1.7320508);
const float WIDTH = 0.135;

uint hash(ivec2 cell)
{
    uint h = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    return h ^ h >> 13;
}

vec2 heading(uint sixths, float offset)
{
    float angle = 1.0471976 * (float(sixths) + offset);
    return vec2(cos(angle), sin(angle));
}

// Lays a cord along a circle over what is below it, with its shadow.
vec3 lay(vec3 below, vec2 from_centre, float radius, vec3 dye, float inside, float pixel)
{
    float side = length(from_centre) - radius, across = clamp(side / WIDTH, -1.0, 1.0);
    vec3 n = vec3(normalize(from_centre) * across, sqrt(1.001 - across * across));
    float light = max(dot(n, normalize(vec3(-0.45, 0.55, 0.7))), 0.0);
    vec3 cord = mix(dye, vec3(0.95, 0.85, 0.65), smoothstep(0.3, 0.14, abs(across)));
    cord = cord * (0.08 + light * light) + 0.35 * pow(light, 30.0);
    below *= 1.0 - 0.85 * inside * smoothstep(WIDTH + 0.13, WIDTH - 0.03, abs(side));
    return mix(below, cord, smoothstep(pixel, -pixel, abs(side) - WIDTH));
}

void main()
{
    vec2 view = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y * vec2(1, -1);
    vec2 p = mat2(0.97, 0.24, -0.24, 0.97) * view * 4.6 + vec2(0.15 * time, 0.3);
    float pixel = 0.6 * fwidth(p.x);

    vec2 even = round(p / PITCH), odd = floor(p / PITCH) + 0.5;
    vec2 tile = length(p - even * PITCH) < length(p - odd * PITCH) ? even : odd;
    vec2 q = p - tile * PITCH;
    uint turn = hash(ivec2(2.0 * tile)) % 6u;
    float inside = smoothstep(0.52, 0.36, length(q));

    vec3 dye = mix(vec3(0.0, 0.4, 0.5), vec3(0.95, 0.2, 0.04),
                   smoothstep(-0.7, 0.7, view.x + 0.6 * view.y));
    vec3 lit = vec3(0.008, 0.012, 0.028);

    // Two wide arcs cross each other, and a tight one joins the two edges that are left.
    lit = lay(lit, q - heading(turn, 0.0), 0.8660254, dye, 1.0, pixel);
    lit = lay(lit, q - 0.5773503 * heading(turn, 3.5), 0.2886751, dye, inside, pixel);
    lit = lay(lit, q - heading(turn, 1.0), 0.8660254, dye, inside, pixel);
    color = vec4(pow(lit * (1.1 - 0.7 * dot(view, view)), vec3(1.0 / 2.2)), 1);
}
