#version 450
// Touches no memory, so that a huge grid shows what gcnsim itself needs.
layout(local_size_x = 256) in;

void main()
{
}
