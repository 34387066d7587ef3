/* Each group packs the values that pass a test, with a Hillis-Steele scan for their places. */
#define GROUP 256

kernel void compact(global const float *values, global float *kept, global uint *counts,
                    float threshold)
{
    local uint places[2][GROUP];
    uint own = get_local_id(0), side = 0;
    float value = values[get_global_id(0)];
    bool passes = value > threshold;

    places[0][own] = passes;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < GROUP; reach *= 2, side ^= 1) {
        places[side ^ 1][own] = places[side][own] + (own >= reach ? places[side][own - reach] : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (passes)
        kept[get_group_id(0) * GROUP + places[side][own] - 1] = value;
    if (own == GROUP - 1)
        counts[get_group_id(0)] = places[side][own];
}
