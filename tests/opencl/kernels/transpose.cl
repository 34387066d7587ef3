/* A square matrix turned over through a padded tile, so that loads and stores both go by rows. */
#define TILE 16

kernel void transpose(global const float *matrix, global float *turned, int size)
{
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    tile[y][x] = matrix[(top + y) * size + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    turned[(left + y) * size + top + x] = tile[x][y];
}
