#version 450
// A mesh with normals and tangents.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(binding = 0) uniform U { mat4 model, view_projection; mat3 normals; };
layout(location = 0) out vec3 world;
layout(location = 1) out mat3 frame;
layout(location = 4) out vec2 coordinate;

void main()
{
    vec4 w = model * vec4(position, 1);
    vec3 n = normalize(normals * normal), t = normalize(mat3(model) * tangent.xyz);
    world = w.xyz;
    frame = mat3(t, cross(n, t) * tangent.w, n);
    coordinate = uv;
    gl_Position = view_projection * w;
}
