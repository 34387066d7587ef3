#version 450
// Shrinks each triangle, so that the mesh shows, and puts a smaller, darker one on top.
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec3 tint[];
layout(location = 0) out vec3 color;

void main()
{
    vec4 centre = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3;
    for (int n = 0; n < 3; n++) {
        gl_Position = mix(centre, gl_in[n].gl_Position, gl_InvocationID == 0 ? 0.9 : 0.35);
        color = tint[n] * (gl_InvocationID == 0 ? 1 : 0.5);
        EmitVertex();
    }
}
