#version 450
// One step of gravitating bodies.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Old { vec4 bodies[]; };
layout(binding = 1) writeonly buffer New { vec4 moved[]; };
layout(binding = 2) buffer V { vec4 velocities[]; };
layout(binding = 3) uniform U { uint count; float dt, softening; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec4 self = bodies[i];
    vec3 pull = vec3(0);
    for (uint j = 0; j < count; j++) {
        vec3 d = bodies[j].xyz - self.xyz;
        float r = inversesqrt(dot(d, d) + softening);
        pull += d * (bodies[j].w * r * r * r);
    }
    vec3 v = velocities[i].xyz + pull * dt;
    velocities[i].xyz = v;
    moved[i] = vec4(self.xyz + v * dt, self.w);
}
