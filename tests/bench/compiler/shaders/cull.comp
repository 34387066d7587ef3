#version 450
// Frustum culling with ballot compaction.
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer S { vec4 spheres[]; };
layout(binding = 1) buffer V { uint count; uint visible[]; };
layout(binding = 2) uniform F { vec4 planes[6]; };

void main()
{
    vec4 s = spheres[gl_GlobalInvocationID.x];
    bool inside = true;
    for (int i = 0; i < 6; i++)
        inside = inside && dot(planes[i].xyz, s.xyz) + planes[i].w > -s.w;
    uvec4 votes = subgroupBallot(inside);
    uint base = 0;
    if (subgroupElect())
        base = atomicAdd(count, subgroupBallotBitCount(votes));
    base = subgroupBroadcastFirst(base);
    if (inside)
        visible[base + subgroupBallotExclusiveBitCount(votes)] = gl_GlobalInvocationID.x;
}
