#version 450
// Insertion by compare-and-swap with linear probing.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer K { uvec2 pairs[]; };
layout(binding = 1) coherent buffer T { uvec2 slots[]; };
layout(push_constant) uniform P { uint mask; };

void main()
{
    uvec2 pair = pairs[gl_GlobalInvocationID.x];
    uint h = pair.x;
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    h ^= h >> 16;
    for (uint tries = 0; tries <= mask; tries++, h++) {
        uint old = atomicCompSwap(slots[h & mask].x, 0, pair.x);
        if (old == 0 || old == pair.x) {
            atomicMax(slots[h & mask].y, pair.y);
            break;
        }
    }
}
