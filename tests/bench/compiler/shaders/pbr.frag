#version 450
// A metallic-roughness material under point lights.
layout(location = 0) in vec3 world;
layout(location = 1) in mat3 frame;
layout(location = 4) in vec2 uv;
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D bumps;
layout(binding = 2) uniform sampler2D surface;
layout(binding = 3) uniform U { vec3 eye; int count; vec4 places[16], colors[16]; };
layout(location = 0) out vec4 color;

void main()
{
    vec3 base = texture(albedo, uv).rgb, n = normalize(frame * (texture(bumps, uv).xyz * 2 - 1)),
         v = normalize(eye - world);
    vec3 material = texture(surface, uv).xyz, f0 = mix(vec3(.04), base, material.z),
         sum = base * .03 * material.x;
    float a2 = pow(material.y, 4), k = (material.y + 1) * (material.y + 1) / 8,
          nv = max(dot(n, v), 1e-4);
    for (int i = 0; i < count; i++) {
        vec3 to = places[i].xyz - world, l = normalize(to), h = normalize(l + v);
        float nl = clamp(dot(n, l), 0, 1), nh = clamp(dot(n, h), 0, 1),
              lobe = nh * nh * (a2 - 1) + 1;
        vec3 f = f0 + (1 - f0) * pow(1 - clamp(dot(h, v), 0, 1), 5);
        float shine = a2 / (3.14159 * lobe * lobe) / (4 * mix(nv, 1, k) * mix(nl, 1, k));
        sum += ((1 - f) * (1 - material.z) * base / 3.14159 + f * shine) * colors[i].rgb * nl /
               dot(to, to);
    }
    color = vec4(sum, 1);
}
