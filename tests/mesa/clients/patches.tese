#version 450
// Built once for each MODE.
layout(MODE) in;
layout(location = 0) in vec2 frame[];
layout(location = 1) patch in float blue;
layout(location = 0) out vec3 tint;

void main()
{
    vec2 at = gl_TessCoord.xy;
    vec2 place = frame[0] + at.x * (frame[1] - frame[0]) + at.y * (frame[2] - frame[0]);
    gl_Position = vec4(place + 0.02 * at * (1 - at), 0.5, 1);
    tint = vec3(0.3 + 0.7 * at, blue);
}
