#version 450
// A cellular automaton on a torus.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Old { uint cells[]; };
layout(binding = 1) writeonly buffer New { uint next[]; };
layout(push_constant) uniform P { ivec2 size; };
uint at(ivec2 p)
{
    p = (p + size) % size;
    return cells[p.y * size.x + p.x];
}

void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    uint around = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            if (x != 0 || y != 0)
                around += at(p + ivec2(x, y));
    next[p.y * size.x + p.x] = uint(around == 3 || around == 2 && at(p) == 1);
}
