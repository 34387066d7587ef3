/* Loads 32 values of TYPE, in 4 batches of 8 a grid apart, and gives each STEPS multiply-adds. */
kernel void run(global TYPE *data, uint n)
{
    TYPE sum = 0;
    for (int batch = 0; batch < 4; batch++) {
        TYPE values[8];
        for (int i = 0; i < 8; i++)
            values[i] = data[(batch * 8 + i) * get_global_size(0) + get_global_id(0)];
#pragma unroll 16
        for (int step = 0; step < STEPS; step++)
            for (int i = 0; i < 8; i++)
                values[i] = values[i] * values[i] + (TYPE)n;
        for (int i = 0; i < 8; i++)
            sum += values[i];
    }
    if (sum == (TYPE)-1)
        data[0] = sum;
}
