// In Shadertoy's form, with a texture and a feedback buffer: ink that drifts over a pebbled bed.
#iChannel0 "ink.glsl"
#iChannel1 "pebbles"

void mainImage(out vec4 color, in vec2 at)
{
    vec2 uv = at / iResolution.xy, texel = 1.0 / iResolution.xy;
    vec4 ink = texture(iChannel0, uv);
    vec2 slope = vec2(texture(iChannel0, uv + vec2(texel.x, 0)).a - ink.a,
                      texture(iChannel0, uv + vec2(0, texel.y)).a - ink.a) * iResolution.y;

    // The ink's thickness bends the view of the bed, and catches the light.
    vec3 bed = textureLod(iChannel1, 0.8 * at / iResolution.y + 0.001 * slope, 0.0).rgb;
    vec3 water = bed * vec3(0.42, 0.62, 0.72) * (1.2 - 1.1 * length(uv - 0.5));
    float gleam = smoothstep(0.0, 30.0, dot(slope, vec2(0.6, -0.8)));
    color = vec4(water * (1.0 - ink.a) + ink.rgb + 0.35 * gleam, 1);
}
