/* A separable transform of each 8x8 block of an image, as in JPEG. The basis is an argument. */
kernel void dct(global const float *image, constant float *basis, global float *spectra, int width)
{
    local float block[8][8], rows[8][8];
    int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * width + get_global_id(0);
    float sum = 0;

    block[y][x] = image[i] - 0.5f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 8; k++)
        sum += basis[8 * x + k] * block[y][k];
    rows[y][x] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += basis[8 * y + k] * rows[k][x];
    spectra[i] = sum;
}
