#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, std430) volatile buffer Words { uint words[]; };
layout(push_constant) uniform Arguments { Words data; };

void main()
{
    while (data.words[0] == 0)
        data.words[1]++;
}
