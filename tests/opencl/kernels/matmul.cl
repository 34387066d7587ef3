/* The product of two square matrices, a tile at a time. One tile is an argument and the other is
 * declared here, so that both kinds of LDS are used. */
#define TILE 16

kernel void matmul(global const float *a, global const float *b, global float *product,
                   local float *b_tile, uint size)
{
    local float a_tile[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;

    for (uint start = 0; start < size; start += TILE) {
        a_tile[y][x] = a[row * size + start + x];
        b_tile[y * TILE + x] = b[(start + y) * size + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k * TILE + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * size + column] = sum;
}
