/* No arithmetic at all: sixteen bytes for each work-item. */
kernel void copy(global const uint4 *from, global uint4 *to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}
