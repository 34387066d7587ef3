#version 450
// Cellular noise that keeps its four nearest points in a sorted array, by insertion.
layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

vec2 jitter(ivec2 cell)
{
    uvec2 h = uvec2(cell) * uvec2(1597334673u, 3812015801u);
    return vec2((h.x ^ h.y) * uvec2(1597334673u, 3812015801u) >> 16) / 65536.0;
}

void main()
{
    vec2 p = 9.0 * gl_FragCoord.xy / resolution.y + 0.1 * time;
    float nearest[4] = float[](9.0, 9.0, 9.0, 9.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec2 cell = ivec2(p) + ivec2(x, y);
            float away = distance(p, vec2(cell) + jitter(cell));
            int place = 4;
            for (; place > 0 && nearest[place - 1] > away; place--) {
                if (place < 4)
                    nearest[place] = nearest[place - 1];
            }
            if (place < 4)
                nearest[place] = away;
        }
    }
    float wall = smoothstep(0.0, 0.15, nearest[1] - nearest[0]);
    color = vec4(wall * vec3(1.0 - nearest[0], nearest[2] - nearest[0], 0.5 * nearest[3]), 1);
}
