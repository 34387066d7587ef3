// The buffer of ink.frag. Each frame carries the last one along a current, and adds ink.
#iChannel0 "self"

// The curl of a few waves, so that the water neither piles up nor thins out.
vec2 current(vec2 p)
{
    vec2 flow = vec2(0);
    for (float wave = 1.0; wave <= 6.0; wave++) {
        vec2 k = (2.0 + 1.2 * wave * wave) * vec2(cos(2.4 * wave), sin(2.4 * wave));
        flow += vec2(k.y, -k.x) / dot(k, k) * cos(dot(k, p) + wave * (1.0 + 0.5 * iTime));
    }
    return flow;
}

void mainImage(out vec4 ink, in vec2 at)
{
    vec2 p = (at - 0.5 * iResolution.xy) / iResolution.y;
    vec2 from = at - (0.17 * current(p) + 0.03 * vec2(-p.y, p.x)) * iResolution.y;
    ink = iFrame == 0 ? vec4(0) : 0.985 * texture(iChannel0, from / iResolution.xy);

    for (float well = 0.0; well < 7.0; well++) {
        float angle = 0.8976 * well + 0.4 * iTime;
        float amount = 1.0 - smoothstep(0.02, 0.06, distance(p, vec2(0.55 * cos(angle), 0.28 * sin(angle))));
        ink = mix(ink, vec4(0.58 + 0.42 * cos(0.8976 * well + vec3(0, 2, 4)), 1), amount);
    }
}
