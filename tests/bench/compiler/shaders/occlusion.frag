#version 450
// Ambient occlusion from a depth buffer.
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D depth;
layout(binding = 1) uniform sampler2D noise;
layout(binding = 2) uniform U {
    mat4 projection, unprojection;
    vec4 taps[64];
    int count;
    float radius;
};
layout(location = 0) out float open;
vec3 unproject(vec2 at)
{
    vec4 p = unprojection * vec4(at * 2 - 1, textureLod(depth, at, 0).x, 1);
    return p.xyz / p.w;
}

void main()
{
    vec3 p = unproject(uv), n = normalize(cross(dFdx(p), dFdy(p))),
         r = texelFetch(noise, ivec2(gl_FragCoord.xy) & 3, 0).xyz;
    vec3 t = normalize(r - n * dot(r, n));
    mat3 frame = mat3(t, cross(n, t), n);
    float hidden = 0;
    for (int i = 0; i < count; i++) {
        vec3 q = p + frame * taps[i].xyz * radius;
        vec4 clip = projection * vec4(q, 1);
        float z = unproject(clip.xy / clip.w * .5 + .5).z;
        hidden += step(q.z + .02, z) * smoothstep(0, 1, radius / abs(p.z - z));
    }
    open = 1 - hidden / count;
}
