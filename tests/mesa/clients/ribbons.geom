#version 450
// Makes each segment two strips, one on each side, with a gap before the next.
layout(lines) in;
layout(triangle_strip, max_vertices = 8) out;
layout(location = 0) in vec3 tint[];
layout(location = 0) out vec3 color;

void main()
{
    for (int n = 0; n < 8; n++) {
        float along = 0.05 + 0.9 * (n >> 1 & 1);
        float across = (n < 4 ? -0.035 : 0.005) + 0.03 * (n & 1);
        gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, along) + vec4(0, across, 0, 0);
        color = mix(tint[0], tint[1], along);
        EmitVertex();
        if (n == 3)
            EndPrimitive();
    }
}
