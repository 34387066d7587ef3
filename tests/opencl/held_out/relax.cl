/* One round of Bellman-Ford: each vertex offers its neighbours a distance, by an atomic minimum. */
kernel void relax(global const uint *degrees, global const uint2 *edges,
                  global const uint *distances, global uint *improved, global uint *offers)
{
    uint own = get_global_id(0), count = get_global_size(0), distance = distances[own] / 2;

    for (uint i = 0; i <= degrees[own] % 8; i++) {
        uint2 edge = edges[8 * own + i];
        uint target = edge.x % count, offer = distance + edge.y % 1000;
        if (offer < distances[target] / 2) {
            atomic_min(&improved[target], offer);
            atomic_inc(offers);
        }
    }
}
