/* A network's bias and activation, in place, on a tensor whose channels come last. */
kernel void bias_relu(global float *tensor, global const float *biases, int channels, int count)
{
    int i = get_global_id(0);

    if (i < count)
        tensor[i] = fmax(tensor[i] - biases[i % channels], 0.0f);
}
