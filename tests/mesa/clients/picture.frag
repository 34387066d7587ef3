#version 460
// window_color, of window.h.
layout(location = 0) out vec4 color;

void main()
{
    ivec2 at = ivec2(gl_FragCoord.xy);
    color = vec4(at.x % 256, at.y, at.x / 256 * 255, 255) / 255.0;
}
