#version 450
// A radix-4 stage of a Fourier transform.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec2 x[]; };
layout(binding = 1) writeonly buffer Out { vec2 y[]; };
layout(push_constant) uniform P { uint span, quarter; };
vec2 rotate(vec2 v, float a)
{
    return mat2(cos(a), sin(a), -sin(a), cos(a)) * v;
}

void main()
{
    uint i = gl_GlobalInvocationID.x, k = i & span - 1, j = (i - k) * 4 + k;
    float angle = -1.5707963 * float(k) / float(span);
    vec2 a = x[i], b = rotate(x[i + quarter], angle), c = rotate(x[i + 2 * quarter], 2 * angle),
         d = rotate(x[i + 3 * quarter], 3 * angle);
    vec2 s = a + c, t = a - c, u = b + d, v = vec2(b.y - d.y, d.x - b.x);
    y[j] = s + u;
    y[j + span] = t + v;
    y[j + 2 * span] = s - u;
    y[j + 3 * span] = t - v;
}
