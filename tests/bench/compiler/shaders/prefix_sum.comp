#version 450
// An up-sweep and down-sweep scan.
layout(local_size_x = 256) in;
layout(binding = 0) buffer D { uint data[]; };
shared uint tree[512];

void main()
{
    uint t = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * 512, stride = 1;
    tree[2 * t] = data[base + 2 * t];
    tree[2 * t + 1] = data[base + 2 * t + 1];
    for (uint width = 256; width > 0; width >>= 1, stride <<= 1) {
        barrier();
        if (t < width)
            tree[stride * (2 * t + 2) - 1] += tree[stride * (2 * t + 1) - 1];
    }
    if (t == 0)
        tree[511] = 0;
    for (uint width = 1; width < 512; width <<= 1) {
        stride >>= 1;
        barrier();
        if (t < width) {
            uint a = stride * (2 * t + 1) - 1, b = a + stride, old = tree[a];
            tree[a] = tree[b];
            tree[b] += old;
        }
    }
    barrier();
    data[base + 2 * t] = tree[2 * t];
    data[base + 2 * t + 1] = tree[2 * t + 1];
}
