#version 450
// The two nearest points of a jittered grid.
layout(push_constant) uniform P { vec2 resolution; float time; };
layout(location = 0) out vec4 color;
vec2 jitter(vec2 cell)
{
    uvec2 h = uvec2(ivec2(cell)) * uvec2(1597334673, 3812015801u);
    h = (h.x ^ h.y) * uvec2(1597334673, 3812015801u);
    return vec2(h) / 4294967296.;
}

void main()
{
    vec2 p = gl_FragCoord.xy / resolution.y * 8, owner = vec2(0);
    float first = 9, second = 9;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 seed = jitter(floor(p) + vec2(x, y));
            float d = distance(vec2(x, y) + .5 + .4 * sin(time + 6.283 * seed), fract(p));
            if (d < first) {
                second = first;
                first = d;
                owner = seed;
            } else
                second = min(second, d);
        }
    }
    color = vec4(vec3(owner, .7) * smoothstep(0, .08, second - first), 1);
}
