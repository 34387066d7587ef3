#version 450
// A stained-glass sunset: Voronoi cells, each with one colour of the picture behind it.

layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

const float CELLS = 15.0;

vec3 hash(ivec2 cell)
{
    uvec3 h = (uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u) *
              uvec3(0x2c1b3c6d, 0x297a2d39, 0x68e31da5);
    h = (h ^ h >> 15) * 0x7feb352du;
    return vec3(h >> 8) / 16777216.0;
}

// A pane's centre.
vec2 site(ivec2 cell)
{
    vec3 random = hash(cell);
    return vec2(cell) + 0.5 + 0.36 * sin(6.2832 * random.xy + time * (0.2 + 0.4 * random.z));
}

vec3 sunset(vec2 p)
{
    float sun = length(p - vec2(0, 0.04));
    if (p.y < -0.1) {
        float path = exp(-pow(abs(p.x) / (0.07 - 0.35 * p.y), 2.0));
        return mix(mix(vec3(0.0, 0.25, 0.42), vec3(0.0, 0.03, 0.22), -2.0 * p.y),
                   vec3(1.3, 0.6, 0.1), path * (1.0 + p.y));
    }
    vec3 sky = mix(vec3(1.2, 0.3, 0.02), vec3(0.6, 0.02, 0.12), smoothstep(0.2, 0.55, sun));
    sky = mix(sky, vec3(0.07, 0.02, 0.3), smoothstep(0.45, 0.95, sun));
    return mix(vec3(2.4, 1.7, 0.45), sky, smoothstep(0.15, 0.22, sun));
}

void main()
{
    vec2 p = (gl_FragCoord.xy - 0.5 * resolution) / resolution.y * vec2(CELLS, -CELLS);
    ivec2 home = ivec2(floor(p));
    vec2 sites[9], centre;
    ivec2 pane;
    float nearest = 9.0;
    for (int i = 0; i < 9; i++) {
        ivec2 cell = home + ivec2(i % 3, i / 3) - 1;
        sites[i] = site(cell);
        if (distance(p, sites[i]) < nearest) {
            nearest = distance(p, sites[i]);
            centre = sites[i];
            pane = cell;
        }
    }

    // The distance to the nearest border, and the direction in which that lies.
    float border = 9.0;
    vec2 outward = vec2(0);
    for (int i = 0; i < 9; i++) {
        vec2 across = sites[i] - centre;
        if (dot(across, across) < 1e-4)
            continue;
        float gap = dot(0.5 * (sites[i] + centre) - p, normalize(across));
        if (gap < border) {
            border = gap;
            outward = normalize(across);
        }
    }

    vec3 random = hash(pane + 100);
    float facing = dot(outward, vec2(-0.6, 0.8));
    float streaks = sin(dot(p, random.xy - 0.5) * 26.0 + 2.0 * sin(5.0 * p.y + 9.0 * random.z));
    vec3 glass = sunset(mix(centre, p, 0.25) / CELLS) * (0.6 + 0.6 * random.z + 0.25 * random) *
                 (1.0 + 0.07 * streaks);
    glass *= (0.45 + 0.55 * smoothstep(0.0, 0.3, border)) *
             (1.0 + 0.7 * facing * smoothstep(0.16, 0.05, border));
    float pixel = CELLS / resolution.y;
    vec3 lit = mix(vec3(0.006, 0.005, 0.007), glass, smoothstep(-pixel, pixel, border - 0.045));
    color = vec4(pow(1.0 - exp(-1.5 * lit), vec3(1.0 / 2.2)), 1);
}
