#version 450
// A raymarcher: a ball carved from a gyroid, with a glowing core, soft shadows and occlusion.

layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

const vec3 SUN = normalize(vec3(-0.55, 0.75, 0.4));
const vec3 EMBER = vec3(1.0, 0.32, 0.06);
const float FLOOR = -1.02, BOUND = 1.08, CORE = 0.72;

float smooth_max(float a, float b, float width)
{
    float overlap = max(width - abs(a - b), 0.0);
    return max(a, b) + overlap * overlap / (4.0 * width);
}

float shell(vec3 p)
{
    vec3 q = p * 9.0 + vec3(0.6, time * 0.5, 1.1);
    float lattice = (abs(dot(sin(q), cos(q.zxy))) - 0.42) / 14.0;
    return smooth_max(abs(length(p) - 0.95) - 0.05, lattice, 0.04);
}

// Where a ray enters and leaves a sphere about the origin. Both are negative if it misses.
vec2 sphere(vec3 from, vec3 ray, float radius)
{
    float middle = -dot(from, ray), square = middle * middle - dot(from, from) + radius * radius;
    return square < 0.0 ? vec2(-1) : middle + vec2(-1, 1) * sqrt(square);
}

float sunlight(vec3 p)
{
    vec2 span = sphere(p, SUN, BOUND);
    float light = smoothstep(CORE - 0.1, CORE + 0.1, length(p + SUN * max(-dot(p, SUN), 0.0)));
    float t = max(span.x, 0.04);
    for (int i = 0; i < 48 && t < span.y; i++) {
        float gap = shell(p + SUN * t);
        light = min(light, 0.4 + 14.0 * gap / t);
        t += clamp(gap, 0.02, 0.2);
    }
    return smoothstep(0.0, 1.0, light);
}

vec3 sky(vec3 ray)
{
    return mix(vec3(0.012, 0.02, 0.042), vec3(0.25, 0.4, 0.7), smoothstep(0.0, 0.9, ray.y));
}

vec3 shade_shell(vec3 p, vec3 ray)
{
    const vec2 e = vec2(0.002, -0.002);
    vec3 n = normalize(e.xyy * shell(p + e.xyy) + e.yyx * shell(p + e.yyx) +
                       e.yxy * shell(p + e.yxy) + e.xxx * shell(p + e.xxx));
    float outward = dot(n, normalize(p)), rim = pow(clamp(1.0 + dot(n, ray), 0.0, 1.0), 4.0);
    vec3 mirror = reflect(ray, n), glaze = vec3(0.55, 0.68, 0.72);
    float sun = max(dot(n, SUN), 0.0), gleam = pow(max(dot(mirror, SUN), 0.0), 48.0);
    vec3 lit = vec3(1.5, 1.35, 1.15) * (glaze * sun + gleam) *
               smoothstep(-0.2, 0.5, dot(p, SUN) + outward * 0.4);
    lit += glaze * sky(n) * smoothstep(-0.3, 1.0, outward) + rim * sky(mirror);
    return lit + EMBER * 1.3 * smoothstep(0.45, -0.8, outward);
}

vec3 shade_floor(vec3 p, vec3 ray)
{
    float reach = length(p.xz), contact = smoothstep(0.0, 1.5, reach);
    float spill = smoothstep(-0.03, 0.05, shell(normalize(p) * 0.95));
    vec3 lit = vec3(0.13, 0.16, 0.21) * sunlight(p) * exp(-0.1 * reach * reach) +
               0.014 * contact * vec3(0.6, 0.85, 1.4);
    lit += EMBER * spill * 0.8 / pow(dot(p, p), 2.2);
    return mix(lit, sky(ray), smoothstep(2.0, 9.0, reach));
}

void main()
{
    vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    float angle = 0.35 + time * 0.2;
    vec3 eye = vec3(3.6 * sin(angle), 1.1, 3.6 * cos(angle));
    vec3 ahead = normalize(vec3(0, -0.14, 0) - eye), right = normalize(cross(ahead, vec3(0, 1, 0)));
    vec3 ray = normalize(uv.x * right - uv.y * cross(right, ahead) + 2.7 * ahead);

    vec2 span = sphere(eye, ray, BOUND), core = sphere(eye, ray, CORE);
    float t = span.x, end = core.x > 0.0 ? core.x : span.y;
    for (int i = 0; i < 56 && t < end; i++) {
        float gap = shell(eye + ray * t);
        if (gap < 0.001)
            break;
        t += gap;
    }

    vec3 lit;
    if (t < end)
        lit = shade_shell(eye + ray * t, ray);
    else if (core.x > 0.0)
        lit = mix(EMBER * 1.2, vec3(4.0, 2.4, 0.9), pow((core.y - core.x) / (2.0 * CORE), 3.0));
    else
        lit = ray.y < 0.0 ? shade_floor(eye + ray * (FLOOR - eye.y) / ray.y, ray) : sky(ray);

    lit *= 1.0 - 0.12 * dot(uv, uv);
    color = vec4(pow(1.0 - exp(-1.3 * max(lit, 0.0)), vec3(1.0 / 2.2)), 1);
}
