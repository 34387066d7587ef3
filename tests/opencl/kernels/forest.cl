/* Inference in a forest of decision trees, each a heap of 255 nodes and 256 leaves. */
#define FEATURES 16

kernel void forest(global const float *samples, global const uchar *features,
                   global const float *values, global float *scores, int trees)
{
    global const float *sample = samples + get_global_id(0) * FEATURES;
    float score = 0;

    for (int tree = 0; tree < trees; tree++) {
        int node = 1;
        while (node < 256)
            node = 2 * node +
                   (sample[features[256 * tree + node] % FEATURES] > values[512 * tree + node]);
        score += values[512 * tree + node];
    }
    scores[get_global_id(0)] = score;
}
