#version 450
// Blurs along the edges that luminance shows.
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 color;
float luma(vec3 c)
{
    return dot(c, vec3(.299, .587, .114));
}

void main()
{
    vec3 centre = textureLod(picture, uv, 0).rgb;
    vec4 l = vec4(luma(textureLodOffset(picture, uv, 0, ivec2(-1, -1)).rgb),
                  luma(textureLodOffset(picture, uv, 0, ivec2(1, -1)).rgb),
                  luma(textureLodOffset(picture, uv, 0, ivec2(-1, 1)).rgb),
                  luma(textureLodOffset(picture, uv, 0, ivec2(1, 1)).rgb));
    float low = min(luma(centre), min(min(l.x, l.y), min(l.z, l.w))),
          high = max(luma(centre), max(max(l.x, l.y), max(l.z, l.w)));
    if (high - low < max(.03, high / 8)) {
        color = vec4(centre, 1);
        return;
    }
    vec2 along = vec2(l.z + l.w - l.x - l.y, l.x + l.z - l.y - l.w);
    along = clamp(along / (min(abs(along.x), abs(along.y)) + .01), -8, 8) /
            vec2(textureSize(picture, 0));
    vec3 near =
        (textureLod(picture, uv - along / 6, 0).rgb + textureLod(picture, uv + along / 6, 0).rgb) /
        2;
    vec3 far = near / 2 + (textureLod(picture, uv - along / 2, 0).rgb +
                           textureLod(picture, uv + along / 2, 0).rgb) /
                              4;
    color = vec4(luma(far) < low || luma(far) > high ? near : far, 1);
}
