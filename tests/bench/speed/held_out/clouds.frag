#version 450
// A march through a layer of cloud, with an inner loop of noise and an early way out.
layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

float noise(vec3 p)
{
    uvec3 cell = uvec3(ivec3(floor(p)));
    vec3 f = smoothstep(0.0, 1.0, fract(p));
    uvec4 corners = cell.x + 57u * cell.y + 113u * cell.z + uvec4(0, 57, 113, 170);
    uvec4 left = corners * 0x9e3779b1u, right = left + 0x9e3779b1u;
    vec4 along = mix(vec4((left ^ left >> 15) * 0x2c1b3c6du >> 16),
                     vec4((right ^ right >> 15) * 0x2c1b3c6du >> 16), f.x) / 65536.0;
    vec2 across = mix(along.xz, along.yw, f.y);
    return mix(across.x, across.y, f.z);
}

float density(vec3 p)
{
    float sum = -0.3 - 0.45 * p.y;
    for (float weight = 0.5; weight > 0.1; weight *= 0.5, p *= 2.03)
        sum += weight * noise(p);
    return clamp(3.0 * sum, 0.0, 1.0);
}

void main()
{
    vec2 view = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 ray = normalize(vec3(view.x, -0.35 - view.y, 1.6)), eye = vec3(0, 1.3, time);
    vec4 light = vec4(0);
    for (float t = 1.0; t < 9.0 && light.a < 0.98; t *= 1.15) {
        vec3 p = eye + t * ray;
        if (p.y > 1.3)
            break;
        float thickness = density(p);
        light += (1.0 - light.a) * 0.5 * thickness * vec4(vec3(0.85 + 0.25 * p.y), 1);
    }
    color = vec4(light.rgb + (1.0 - light.a) * (vec3(0.5, 0.65, 0.9) - 0.3 * ray.y), 1);
}
