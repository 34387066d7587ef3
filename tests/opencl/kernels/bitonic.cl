/* Each group sorts 512 keys in LDS with a bitonic network. */
#define BLOCK 512

kernel void bitonic(global uint *all_keys)
{
    local uint keys[BLOCK];
    global uint *block = all_keys + get_group_id(0) * BLOCK;
    uint own = get_local_id(0);

    keys[own] = block[own];
    keys[own + BLOCK / 2] = block[own + BLOCK / 2];
    for (uint size = 2; size <= BLOCK; size *= 2) {
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint low = 2 * own - (own & (stride - 1));
            uint a = keys[low], b = keys[low + stride];
            if ((a > b) == ((low & size) == 0)) {
                keys[low] = b;
                keys[low + stride] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    block[own] = keys[own];
    block[own + BLOCK / 2] = keys[own + BLOCK / 2];
}
