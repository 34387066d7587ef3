#version 450
// A luminance histogram with atomics in shared and global memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0, rgba8) readonly uniform image2D picture;
layout(binding = 1) buffer H { uint bins[256]; };
shared uint local_bins[256];

void main()
{
    local_bins[gl_LocalInvocationIndex] = 0;
    barrier();
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(p, imageSize(picture)))) {
        float y = dot(imageLoad(picture, p).rgb, vec3(.2126, .7152, .0722));
        atomicAdd(local_bins[uint(clamp(y, 0, 1) * 255)], 1);
    }
    barrier();
    atomicAdd(bins[gl_LocalInvocationIndex], local_bins[gl_LocalInvocationIndex]);
}
