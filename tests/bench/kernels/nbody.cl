/* Arithmetic: one step of an all-pairs gravity simulation. */
kernel void nbody(global const float4 *bodies, global float4 *accelerations, int count)
{
    float4 own = bodies[get_global_id(0)];
    float3 sum = 0;

    for (int i = 0; i < count; i++) {
        float3 towards = bodies[i].xyz - own.xyz;
        float inverse = rsqrt(dot(towards, towards) + 0.01f);
        sum += towards * (bodies[i].w * inverse * inverse * inverse);
    }
    accelerations[get_global_id(0)] = (float4)(sum, 0);
}
