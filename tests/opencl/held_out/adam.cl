/* One step of the Adam optimiser: four streams in, three out. */
kernel void adam(global float *weights, global float *means, global float *variances,
                 global const float *gradients, float rate, uint count)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;

    float gradient = gradients[i] - 0.5f;
    float mean = 0.9f * means[i] + 0.1f * gradient;
    float variance = 0.999f * variances[i] + 0.001f * gradient * gradient;
    means[i] = mean;
    variances[i] = variance;
    weights[i] -= rate * mean / (sqrt(variance) + 1e-8f);
}
