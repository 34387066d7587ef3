/* Each point joins its nearest centre, whose sums it adds to atomically in fixed point. */
#pragma OPENCL FP_CONTRACT OFF
#define FEATURES 4

kernel void kmeans(global const float *points, constant float *centres, global uint *sums,
                   global uint *members, int clusters)
{
    global const float *point = points + get_global_id(0) * FEATURES;
    float least = INFINITY;
    int nearest = 0;

    for (int cluster = 0; cluster < clusters; cluster++) {
        float square = 0;
        for (int i = 0; i < FEATURES; i++) {
            float apart = point[i] - centres[cluster * FEATURES + i];
            square += apart * apart;
        }
        if (square < least) {
            least = square;
            nearest = cluster;
        }
    }
    for (int i = 0; i < FEATURES; i++)
        atomic_add(&sums[nearest * FEATURES + i], (uint)(point[i] * 1024));
    atomic_inc(&members[nearest]);
}
