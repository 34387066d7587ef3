/* Group 0 caches the data, then waits with ORDER for group 1 to change it. */
kernel void pass(global uint *data, global uint *flags, global uint *seen)
{
    uint lane = get_local_id(0);
    if (get_group_id(0) == 0) {
        seen[lane] = data[lane];
        __atomic_store_n(&flags[0], 1, __ATOMIC_RELEASE);
        while (!__atomic_load_n(&flags[16], ORDER)) {
        }
        __asm volatile("" : : : "memory");
        seen[lane] = data[lane];
    } else {
        while (!__atomic_load_n(&flags[0], __ATOMIC_ACQUIRE)) {
        }
        data[lane] = 42;
        __atomic_store_n(&flags[16], 1, __ATOMIC_RELEASE);
    }
}
