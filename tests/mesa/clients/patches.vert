#version 450
// The corners of a row of skewed squares. Each instance is a row.
layout(location = 0) out vec2 corner;

void main()
{
    vec2 within = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
    vec2 cell = vec2(gl_VertexIndex / 4, gl_InstanceIndex);
    corner = (cell + 0.04 + 0.86 * within + 0.06 * within.yx) / 2 - 1;
}
