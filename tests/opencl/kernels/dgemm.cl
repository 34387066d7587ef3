/* The plain product of two square matrices of doubles. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void dgemm(global const double *a, global const double *b, global double *c, int size)
{
    int column = get_global_id(0), row = get_global_id(1);
    double sum = 0;

    for (int k = 0; k < size; k++)
        sum += a[row * size + k] * b[k * size + column];
    c[row * size + column] = 1.5 * sum + 0.5 * c[row * size + column];
}
