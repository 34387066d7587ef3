/* Gather: a sparse matrix times a vector. Every row has the same number of entries, at random
 * columns, and the size is a power of two. */
kernel void spmv(global const uint *columns, global const float *entries,
                 global const float *vector, global float *product, int row_length)
{
    uint row = get_global_id(0), size = get_global_size(0);
    float sum = 0;

    for (int i = 0; i < row_length; i++)
        sum += entries[i * size + row] * vector[columns[i * size + row] & (size - 1)];
    product[row] = sum;
}
