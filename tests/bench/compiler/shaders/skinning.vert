#version 450
// Four bones to a vertex.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 weights;
layout(location = 3) in vec4 joints;
layout(binding = 0) uniform U { mat4 view_projection; };
layout(binding = 1) readonly buffer B { mat3x4 bones[]; };
layout(location = 0) out vec3 turned;

void main()
{
    mat3x4 skin = mat3x4(0);
    for (int i = 0; i < 4; i++)
        skin += bones[int(joints[i])] * weights[i];
    turned = normalize(vec4(normal, 0) * skin);
    gl_Position = view_projection * vec4(vec4(position, 1) * skin, 1);
}
