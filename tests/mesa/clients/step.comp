#version 460
#extension GL_EXT_buffer_reference : require
// One step of a recurrence, whose result shows the order in which steps ran.
layout(local_size_x = 64) in;
layout(buffer_reference, std430) buffer Words { uint words[]; };
layout(push_constant) uniform Arguments { Words data; uint addend; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    data.words[i] = data.words[i] * 3 + addend + i;
}
