#version 450
// A few sines and no loop, so that starting waves and writing pixels are most of the work.
layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    vec2 p = 8.0 * uv - 4.0;
    float level = sin(p.x + time) + sin(0.7 * (p.x + p.y)) + sin(1.5 * length(p) - time);
    color = vec4(0.5 + 0.5 * cos(1.5 * level + vec3(0, 2, 4)), 1);
}
