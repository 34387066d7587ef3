#version 450
// A sparse matrix times a vector.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer R { uint starts[]; };
layout(binding = 1) readonly buffer C { uint columns[]; };
layout(binding = 2) readonly buffer V { float entries[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) writeonly buffer Y { float y[]; };

void main()
{
    uint row = gl_GlobalInvocationID.x;
    if (row >= y.length())
        return;
    float sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += entries[i] * x[columns[i]];
    y[row] = sum;
}
