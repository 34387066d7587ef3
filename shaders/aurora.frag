// In Shadertoy's form: northern lights over mountains and a lake.

float hash(ivec2 cell)
{
    uint h = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    return float((h ^ h >> 13) >> 8) / 16777216.0;
}

float noise(float x, int seed)
{
    int cell = int(floor(x));
    return mix(hash(ivec2(cell, seed)), hash(ivec2(cell + 1, seed)),
               smoothstep(0.0, 1.0, fract(x)));
}

float ridge(float x, int seed)
{
    float height = 0.0, size = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        int cell = int(floor(x));
        height += size * mix(hash(ivec2(cell, seed)), hash(ivec2(cell + 1, seed)), fract(x));
        x = x * 2.3 + 7.0;
        size *= 0.45;
    }
    return height;
}

// A sheet of light with a sharp lower hem, which fades upwards in rays.
vec3 curtain(vec2 p, int layer)
{
    float k = float(layer), x = p.x + 0.18 * (p.y - 0.2) * (k - p.x) + k * 3.7;
    float hem = 0.2 + 0.11 * k + 0.1 * sin(x * (2.6 - 0.5 * k) + iTime * 0.2 + 1.0) +
                0.035 * sin(x * 7.0 - iTime * 0.5) + 0.08 * p.x * (k - 1.0);
    float rays = 0.55 * noise(x * 14.0 + iTime, layer) + 0.3 * noise(x * 41.0 - iTime, layer + 3) +
                 0.15 * noise(x * 110.0, layer + 6);
    float above = p.y - hem;
    float glow = smoothstep(-0.03, 0.015, above) * exp(-max(above, 0.0) * (17.0 - 13.0 * rays));
    vec3 tint = mix(vec3(0.05, 1.0, 0.35), vec3(0.9, 0.12, 1.0), smoothstep(0.02, 0.28, above));
    float presence = smoothstep(0.1, 0.9, noise(x * 1.4 + 0.3, layer + 11));
    return (0.15 + presence) *
           (tint * glow * (0.25 + rays) + vec3(0.0, 0.035, 0.03) * exp(-6.0 * abs(above)));
}

vec3 stars(vec2 p)
{
    vec2 grid = p * 48.0;
    ivec2 cell = ivec2(floor(grid));
    vec2 offset = fract(grid) - 0.25 - 0.5 * vec2(hash(cell), hash(cell + 91));
    return vec3(0.8, 0.9, 1.0) * pow(hash(cell - 37), 14.0) * smoothstep(0.22, 0.0, length(offset));
}

vec3 landscape(vec2 p)
{
    vec3 light =
        mix(vec3(0.012, 0.04, 0.07), vec3(0.002, 0.003, 0.016), smoothstep(0.0, 0.6, p.y)) +
        stars(p);
    for (int layer = 0; layer < 3; layer++)
        light += curtain(p, layer) * (0.8 - 0.2 * float(layer));

    float pixel = 1.0 / iResolution.y;
    float far = 0.24 * ridge(p.x * 4.0 + 3.0, 21) - 0.02,
          near = 0.3 * ridge(p.x * 3.0, 25) * p.x * p.x + 0.004;
    vec3 snow = mix(vec3(0.012, 0.04, 0.055), vec3(0.004, 0.012, 0.025), smoothstep(0.0, 0.1, p.y));
    light = mix(light, snow, smoothstep(pixel, -pixel, p.y - far));
    return mix(light, vec3(0.0008, 0.002, 0.005), smoothstep(pixel, -pixel, p.y - near));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord)
{
    vec2 p = (fragCoord - vec2(0.5, 0.28) * iResolution.xy) / iResolution.y;
    vec3 water = vec3(1);
    if (p.y < 0.0) {
        float ripple = noise(9.0 / (0.12 - p.y) + 2.0 * noise(p.x * 7.0, 31) + iTime, 30) - 0.5;
        water = vec3(0.4, 0.52, 0.65) * (1.0 + 0.4 * ripple + p.y);
        p = vec2(p.x + ripple * p.y * 0.12, -p.y * (1.5 + 0.2 * ripple));
    }
    fragColor = vec4(pow(1.0 - exp(-1.4 * water * landscape(p)), vec3(1.0 / 2.2)), 1);
}
