/* Stencil: a 5x5 binomial blur of a square image, clamped at its edges. */
kernel void blur(global const float *image, global float *blurred, int size)
{
    const float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;

    for (int j = 0; j < 5; j++) {
        for (int i = 0; i < 5; i++) {
            int column = clamp(x + i - 2, 0, size - 1), row = clamp(y + j - 2, 0, size - 1);
            sum += weights[i] * weights[j] * image[row * size + column];
        }
    }
    blurred[y * size + x] = sum;
}
