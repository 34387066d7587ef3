/* Lattice Boltzmann, D2Q9: stream from the neighbours on a torus, then collide. */
constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float weights[9] = {4 / 9.f,  1 / 9.f,  1 / 9.f,  1 / 9.f, 1 / 9.f,
                             1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

kernel void lattice(global const float *now, global float *next, int size, float omega)
{
    int x = get_global_id(0), y = get_global_id(1), cells = size * size;
    float f[9], density = 0;
    float2 flow = 0;

    for (int i = 0; i < 9; i++) {
        int from_x = (x - step_x[i] + size) % size, from_y = (y - step_y[i] + size) % size;
        f[i] = now[i * cells + from_y * size + from_x];
        density += f[i];
        flow += f[i] * (float2)(step_x[i], step_y[i]);
    }
    flow /= density;
    for (int i = 0; i < 9; i++) {
        float along = 3 * (step_x[i] * flow.x + step_y[i] * flow.y);
        float balance = 1 + along + 0.5f * along * along - 1.5f * dot(flow, flow);
        next[i * cells + y * size + x] = mix(f[i], weights[i] * density * balance, omega);
    }
}
