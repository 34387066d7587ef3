#version 450
// As little as a fragment shader can do, for timing gcnsim's start.
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(place, 0, 1);
}
