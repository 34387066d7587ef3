#version 450
// Heights and normals from a texture.
layout(binding = 0) uniform sampler2D heights;
layout(binding = 1) uniform U { mat4 view_projection; vec3 scale; int side; };
layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 uv;

void main()
{
    uv = vec2(gl_VertexIndex % side, gl_VertexIndex / side) / float(side - 1);
    float dx = textureLodOffset(heights, uv, 0, ivec2(1, 0)).x -
               textureLodOffset(heights, uv, 0, ivec2(-1, 0)).x;
    float dz = textureLodOffset(heights, uv, 0, ivec2(0, 1)).x -
               textureLodOffset(heights, uv, 0, ivec2(0, -1)).x;
    normal = normalize(vec3(-dx, 2 / scale.y, -dz));
    gl_Position = view_projection * vec4(vec3(uv.x, textureLod(heights, uv, 0).x, uv.y) * scale, 1);
}
