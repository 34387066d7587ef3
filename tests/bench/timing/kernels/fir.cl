/* A filter of n taps. The samples before the first lie after the weights. */
#pragma OPENCL FP_CONTRACT OFF

kernel void run(global float *samples, global float *weights, global float *filtered, uint n)
{
    uint item = get_global_id(0);
    float sum = 0;

    for (uint tap = 0; tap < n; tap++)
        sum += weights[tap] * (item >= tap ? samples[item - tap] : weights[1024 + n - tap + item]);
    filtered[item] = sum;
}
