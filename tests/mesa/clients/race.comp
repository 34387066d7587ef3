#version 460
#extension GL_EXT_buffer_reference : require
// Each wave reads what the other writes, with no barrier.
layout(local_size_x = 128) in;
layout(buffer_reference, std430) buffer Words { uint words[]; };
layout(push_constant) uniform Arguments { Words data; };
shared uint exchange[128];

void main()
{
    uint i = gl_LocalInvocationIndex;
    exchange[i] = data.words[i];
    data.words[i] = exchange[127 - i];
}
