#version 450
// Instanced sprites that face the camera.
struct Sprite {
    vec3 centre;
    float size;
    float angle;
    uint color;
};
layout(binding = 0) readonly buffer S { Sprite sprites[]; };
layout(binding = 1) uniform U { mat4 view, projection; };
layout(location = 0) out vec4 tint;
layout(location = 1) out vec2 uv;

void main()
{
    Sprite s = sprites[gl_InstanceIndex];
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
    vec4 eye = view * vec4(s.centre, 1);
    eye.xy += mat2(cos(s.angle), sin(s.angle), -sin(s.angle), cos(s.angle)) * (uv - .5) * s.size;
    tint = unpackUnorm4x8(s.color);
    gl_Position = projection * eye;
}
