/* Levenshtein's distance from one query to reads of varied length, with a private row. */
#define LONGEST 48

kernel void edit_distance(global const uchar *reads, constant uchar *query, global uint *distances,
                          int query_length)
{
    global const uchar *read = reads + get_global_id(0) * LONGEST;
    int length = LONGEST - read[0] / 16;
    ushort row[LONGEST + 1];

    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < query_length; i++) {
        int diagonal = row[0];
        row[0] = i + 1;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (read[j - 1] % 4 != query[i] % 4);
            diagonal = row[j];
            row[j] = min(replaced, min(diagonal, (int)row[j - 1]) + 1);
        }
    }
    distances[get_global_id(0)] = row[length];
}
