/* The edges of a grey image. */
kernel void sobel(global const uchar *image, global uchar *edges, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;

    global const uchar *row = image + y * width + x, *up = row - width, *down = row + width;
    int across = up[1] + 2 * row[1] + down[1] - up[-1] - 2 * row[-1] - down[-1];
    int along = down[-1] + 2 * down[0] + down[1] - up[-1] - 2 * up[0] - up[1];
    edges[y * width + x] = convert_uchar_sat((abs(across) + abs(along)) / 4);
}
