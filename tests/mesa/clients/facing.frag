#version 450
layout(location = 0) in vec3 color;
layout(location = 0) out vec4 result;

void main()
{
    result = vec4(gl_FrontFacing ? color : color.bgr * 0.8, 1);
}
