/* A seven-point stencil on a cube. Each work-item marches along z. */
kernel void heat(global const float *now, global float *next, int size, float rate)
{
    int x = get_global_id(0), y = get_global_id(1), plane = size * size;
    if (x == 0 || y == 0 || x == size - 1 || y == size - 1)
        return;

    int i = plane + y * size + x;
    float below = now[i - plane], here = now[i];
    for (int z = 1; z < size - 1; z++, i += plane) {
        float above = now[i + plane];
        float around = now[i - 1] + now[i + 1] + now[i - size] + now[i + size] + below + above;
        next[i] = here + rate * (around - 6 * here);
        below = here;
        here = above;
    }
}
