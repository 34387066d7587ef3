/* A group of 16x16 moves a tile of 64x64 floats through LDS. The matrix has n float4s in a row. */
kernel void run(global float4 *from, global float4 *to, global float *unused, uint n)
{
    local float4 tile[1024];
    uint x = get_local_id(0), y = get_local_id(1), side = get_local_size(0);
    uint down = get_group_id(0), across = (down + get_group_id(1)) % get_num_groups(0);
    float4 rows[4];

    for (uint i = 0; i < 4; i++)
        tile[(4 * y + i) * side + x] = from[(4 * (down * side + y) + i) * n + across * side + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < 4; i++)
        rows[i] = tile[(4 * x + i) * side + y];
    for (uint i = 0; i < 4; i++)
        to[(4 * (across * side + y) + i) * n + down * side + x] =
            (float4)(rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
}
