/* Stores a dword from each work-item, with every 256 KiB folded onto its first BYTES. */
kernel void run(global uint *data, uint n)
{
    uint item = get_group_id(0) * 256 + get_local_id(0);
    data[item / 65536 * 65536 + item % (BYTES / 4)] = item;
}
