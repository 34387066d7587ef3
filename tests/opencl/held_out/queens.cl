/* Counts the ways to place queens on a board with some squares barred: backtracking on a private
 * stack, to a different depth in each lane. */
#define MOST 12

kernel void queens(global const uint *barred, global uint *counts, int size)
{
    uint columns[MOST], left[MOST], right[MOST], untried[MOST];
    uint all = (1u << size) - 1, bars = barred[get_global_id(0)], count = 0;
    int row = 0;

    columns[0] = left[0] = right[0] = 0;
    untried[0] = 1u << bars % size;
    while (row >= 0) {
        if (!untried[row]) {
            row--;
            continue;
        }
        uint queen = untried[row] & -untried[row];
        untried[row] ^= queen;
        if (row == size - 1) {
            count++;
            continue;
        }
        columns[row + 1] = columns[row] | queen;
        left[row + 1] = (left[row] | queen) << 1;
        right[row + 1] = (right[row] | queen) >> 1;
        row++;
        untried[row] = all & ~(columns[row] | left[row] | right[row] | 1u << (bars >> 3 * row & 7));
    }
    counts[get_global_id(0)] = count;
}
