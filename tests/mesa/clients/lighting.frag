#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Without its clamp, the lamp darkens what faces away from it.
layout(binding = 0) uniform texture2D normals;
layout(location = 0) out vec4 color;

void main()
{
    vec3 normal = texelFetch(normals, ivec2(gl_FragCoord.xy), 0).xyz;
    vec3 to_lamp = normalize(vec3(vec2(90.0, 60.0) - gl_FragCoord.xy, 70.0));
    float diffuse = clamp(dot(normal, to_lamp), 0.0, 1.0);
    color = vec4(vec3(0.1, 0.15, 0.3) + diffuse * vec3(2.2, 1.3, 0.6), 1.0);
}
