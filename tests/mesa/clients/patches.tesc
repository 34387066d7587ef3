#version 450
// Fewer points out than in, and factors that differ on every edge of every patch.
layout(vertices = 3) out;
layout(location = 0) in vec2 corner[];
layout(location = 0) out vec2 frame[];
layout(location = 1) patch out float blue;

void main()
{
    frame[gl_InvocationID] = corner[gl_InvocationID];
    barrier();
    if (gl_InvocationID == 0) {
        float id = gl_PrimitiveID;
        for (int edge = 0; edge < 4; edge++)
            gl_TessLevelOuter[edge] = 1 + mod(1.3 * id + 1.7 * edge * (id + 1), 5.5);
        gl_TessLevelInner[0] = 2.4 + 1.25 * id;
        gl_TessLevelInner[1] = 6.6 - 1.3 * id;
        blue = 0.3 + 0.2 * id + 0.05 * frame[2].y;
    }
}
