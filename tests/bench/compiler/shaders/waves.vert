#version 450
// A sum of trochoidal waves.
layout(location = 0) in vec2 ground;
layout(binding = 0) uniform U { mat4 view_projection; vec4 waves[4]; float time; };
layout(location = 0) out vec3 normal;
layout(location = 1) out float foam;

void main()
{
    vec3 p = vec3(ground.x, 0, ground.y), n = vec3(0, 1, 0);
    for (int i = 0; i < 4; i++) {
        float k = 6.2831853 / waves[i].w,
              phase = k * dot(waves[i].xy, ground) - sqrt(9.8 * k) * time;
        vec3 swing =
            waves[i].z * vec3(waves[i].x * cos(phase), sin(phase), waves[i].y * cos(phase));
        p += swing / k;
        n -= swing;
    }
    normal = normalize(n);
    foam = smoothstep(.4, .9, p.y);
    gl_Position = view_projection * vec4(p, 1);
}
