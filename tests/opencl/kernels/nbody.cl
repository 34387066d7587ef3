/* One step of all-pairs gravity. A body is its position and, in w, its mass. */
kernel void nbody(global const float4 *bodies, global float4 *velocities, global float4 *moved,
                  float time_step, float softening)
{
    size_t self = get_global_id(0);
    float4 body = bodies[self];
    float3 pull = 0.0f;

    for (uint other = 0; other < get_global_size(0); other++) {
        float3 apart = bodies[other].xyz - body.xyz;
        float inverse = rsqrt(dot(apart, apart) + softening);
        pull += apart * (bodies[other].w * inverse * inverse * inverse);
    }
    float4 velocity = velocities[self] + (float4)(pull * time_step, 0.0f);
    velocities[self] = velocity;
    moved[self] = body + (float4)(velocity.xyz * time_step, 0.0f);
}
