#version 450
// A wall of rounded bumps.
layout(location = 0) out vec4 normal;

void main()
{
    normal = vec4(normalize(vec3(1.6 * sin(gl_FragCoord.xy * 0.09), 1.0)), 0.0);
}
