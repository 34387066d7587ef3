#version 450
// Lighting and fog for each vertex.
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 normal;
struct Light {
    vec4 position, color;
    vec3 falloff;
};
layout(binding = 0) uniform U {
    mat4 model_view, projection;
    Light lights[8];
    int count;
    float density;
};
layout(location = 0) out vec4 color;

void main()
{
    vec4 eye = model_view * position;
    vec3 n = normalize(mat3(model_view) * normal), sum = vec3(.05);
    for (int i = 0; i < count; i++) {
        vec3 l = lights[i].position.xyz - eye.xyz * lights[i].position.w;
        float d = length(l), facing = dot(n, l / d);
        if (facing > 0)
            sum += lights[i].color.rgb *
                   (facing + pow(max(dot(n, normalize(l / d + vec3(0, 0, 1))), 0), 20)) /
                   dot(lights[i].falloff, vec3(1, d, d * d));
    }
    color = vec4(sum, clamp(exp(density * eye.z), 0, 1));
    gl_Position = projection * eye;
}
