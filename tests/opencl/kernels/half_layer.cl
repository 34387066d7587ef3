/* A dense layer whose weights and activations are stored as halves, and summed as floats. */
kernel void half_layer(global const half *weights, global const half *inputs, global half *outputs,
                       int length)
{
    int row = get_global_id(0);
    float4 sums = 0;

    for (int i = 0; i < length / 4; i++)
        sums += (vload_half4(row * (length / 4) + i, weights) - 0.5f) * vload_half4(i, inputs);
    vstore_half(sums.x + sums.y + sums.z + sums.w, row, outputs);
}
