#version 450
// A bitonic sort of one workgroup's keys.
layout(local_size_x = 256) in;
layout(binding = 0) buffer D { uvec2 items[]; };
layout(push_constant) uniform P { uint size; };
shared uvec2 held[256];

void main()
{
    uint t = gl_LocalInvocationID.x;
    held[t] = items[gl_GlobalInvocationID.x];
    for (uint k = 2; k <= size; k <<= 1) {
        for (uint j = k >> 1; j > 0; j >>= 1) {
            barrier();
            uint other = t ^ j;
            if (other > t) {
                uvec2 a = held[t], b = held[other];
                if ((a.x > b.x) == ((t & k) == 0)) {
                    held[t] = b;
                    held[other] = a;
                }
            }
        }
    }
    barrier();
    items[gl_GlobalInvocationID.x] = held[t];
}
