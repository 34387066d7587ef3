#version 450
// Reflection and dispersion in a cube map.
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 view;
layout(binding = 0) uniform samplerCube sky;
layout(push_constant) uniform P { vec3 ratios; float roughness; };
layout(location = 0) out vec4 color;

void main()
{
    vec3 n = normalize(normal), v = normalize(view), through;
    for (int i = 0; i < 3; i++)
        through[i] = texture(sky, refract(v, n, ratios[i]))[i];
    color = vec4(mix(through, textureLod(sky, reflect(v, n), roughness * 6).rgb,
                     .04 + .96 * pow(1 + dot(v, n), 5)),
                 1);
}
