#version 450
// A step of diffusion in a volume.
layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(binding = 0, r32f) readonly uniform image3D old;
layout(binding = 1, r32f) writeonly uniform image3D next;
layout(push_constant) uniform P { float rate; };
float at(ivec3 p)
{
    return imageLoad(old, clamp(p, ivec3(0), imageSize(old) - 1)).x;
}

void main()
{
    ivec3 p = ivec3(gl_GlobalInvocationID);
    ivec2 e = ivec2(1, 0);
    float around = at(p + e.xyy) + at(p - e.xyy) + at(p + e.yxy) + at(p - e.yxy) + at(p + e.yyx) +
                   at(p - e.yyx);
    imageStore(next, p, vec4(mix(at(p), around / 6, rate)));
}
