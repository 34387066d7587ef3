#version 450
// A sum and a maximum by subgroup arithmetic.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) buffer Out { vec2 results[]; };
shared vec2 partial[4];

void main()
{
    float v = values[gl_GlobalInvocationID.x];
    vec2 wave = vec2(subgroupAdd(v), subgroupMax(abs(v)));
    if (subgroupElect())
        partial[gl_SubgroupID] = wave;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        vec2 total = partial[0];
        for (int i = 1; i < 4; i++)
            total = vec2(total.x + partial[i].x, max(total.y, partial[i].y));
        results[gl_WorkGroupID.x] = total;
    }
}
