/* A video encoder's search: for each 8x8 block, the best match within four pixels. */
kernel void motion(global const uchar *frame, global const uchar *previous, global uint *vectors,
                   int size)
{
    int left = 8 * get_global_id(0), top = 8 * get_global_id(1);
    uint best = UINT_MAX;

    for (int y = max(top - 4, 0); y <= min(top + 4, size - 8); y++) {
        for (int x = max(left - 4, 0); x <= min(left + 4, size - 8); x++) {
            uint cost = 0;
            for (int row = 0; row < 8; row++) {
                for (int column = 0; column < 8; column++)
                    cost += abs_diff(frame[(top + row) * size + left + column],
                                     previous[(y + row) * size + x + column]);
            }
            best = min(best, cost << 8 | (y - top + 4) << 4 | (x - left + 4));
        }
    }
    vectors[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}
