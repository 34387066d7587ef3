/* Each work-item sorts its own run of keys in private memory, inside a real function call. */
#define RUN 80

__attribute__((noinline)) static void insertion_sort(uint *keys)
{
    for (int i = 1; i < RUN; i++) {
        uint key = keys[i];
        int place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

kernel void private_sort(global uint *all_keys)
{
    global uint *own = all_keys + get_global_id(0) * RUN;
    uint keys[RUN];

    for (int i = 0; i < RUN; i++)
        keys[i] = own[i];
    insertion_sort(keys);
    for (int i = 0; i < RUN; i++)
        own[i] = keys[i];
}
