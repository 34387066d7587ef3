/* Binary search of a long sorted table: every load depends on the one before. */
kernel void search(global const uint *table, global const uint *keys, global uint *places,
                   uint length)
{
    uint key = keys[get_global_id(0)], low = 0, high = length;

    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
