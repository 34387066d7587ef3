/* Each group normalises a row, to a mean of 1: one reduction for its peak and one for its sum. */
#define GROUP 128

static float across_group(local float *partial, float value, bool takes_max)
{
    int own = get_local_id(0);

    barrier(CLK_LOCAL_MEM_FENCE);
    partial[own] = value;
    for (int width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < width) {
            float other = partial[own + width];
            partial[own] = takes_max ? fmax(partial[own], other) : partial[own] + other;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

kernel void softmax(global const float *scores, global float *weights, int length)
{
    local float partial[GROUP];
    int start = get_group_id(0) * length;
    float peak = -INFINITY, sum = 0;

    for (int i = get_local_id(0); i < length; i += GROUP)
        peak = fmax(peak, scores[start + i]);
    peak = across_group(partial, peak, true);
    for (int i = get_local_id(0); i < length; i += GROUP)
        sum += exp(scores[start + i] - peak);
    sum = across_group(partial, sum, false);
    for (int i = get_local_id(0); i < length; i += GROUP)
        weights[start + i] = exp(scores[start + i] - peak) * length / sum;
}
