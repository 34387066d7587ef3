#version 450
// Ray traversal with a stack in private memory.
layout(local_size_x = 64) in;
struct Node {
    vec3 low;
    int left;
    vec3 high;
    int right;
};
layout(binding = 0) readonly buffer N { Node nodes[]; };
layout(binding = 1) readonly buffer T { vec4 corners[]; };
layout(binding = 2) buffer R { vec4 rays[]; };
float triangle(vec3 o, vec3 d, int i)
{
    vec3 a = corners[3 * i].xyz, e = corners[3 * i + 1].xyz - a, f = corners[3 * i + 2].xyz - a;
    vec3 p = cross(d, f), s = o - a, q = cross(s, e);
    vec3 h = vec3(dot(s, p), dot(d, q), dot(f, q)) / dot(e, p);
    return h.x < 0 || h.y < 0 || h.x + h.y > 1 || h.z < 0 ? 1e30 : h.z;
}

void main()
{
    uint r = 2 * gl_GlobalInvocationID.x;
    vec3 o = rays[r].xyz, d = rays[r + 1].xyz, slope = 1 / d;
    int stack[96], top = 1;
    stack[0] = 0;
    float best = 1e30;
    while (top > 0) {
        Node n = nodes[stack[--top]];
        vec3 a = (n.low - o) * slope, b = (n.high - o) * slope, near = min(a, b), far = max(a, b);
        if (max(near.x, max(near.y, near.z)) > min(best, min(far.x, min(far.y, far.z))))
            continue;
        if (n.left < 0)
            best = min(best, triangle(o, d, n.right));
        else {
            stack[top++] = n.left;
            stack[top++] = n.right;
        }
    }
    rays[r].w = best;
}
