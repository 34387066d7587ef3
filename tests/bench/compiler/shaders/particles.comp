#version 450
// Particles that age, bounce and are born again.
layout(local_size_x = 64) in;
struct Particle {
    vec3 position;
    float age;
    vec3 velocity;
    uint seed;
};
layout(binding = 0) buffer P { Particle particles[]; };
layout(binding = 1) uniform U { vec3 gravity; float dt; vec3 source; float life; };
float random(inout uint s)
{
    s = s * 747796405 + 2891336453u;
    uint w = (s >> (s >> 28) + 4 ^ s) * 277803737;
    return float(w >> 22 ^ w) / 4294967296.;
}

void main()
{
    Particle p = particles[gl_GlobalInvocationID.x];
    p.age += dt;
    if (p.age > life) {
        float angle = 6.2831853 * random(p.seed), spread = sqrt(random(p.seed));
        p = Particle(source, 0, vec3(spread * cos(angle), 4, spread * sin(angle)), p.seed);
    } else {
        p.velocity += gravity * dt;
        p.position += p.velocity * dt;
        if (p.position.y < 0) {
            p.position.y = -p.position.y;
            p.velocity = reflect(p.velocity, vec3(0, 1, 0)) * .7;
        }
    }
    particles[gl_GlobalInvocationID.x] = p;
}
