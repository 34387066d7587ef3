#version 450
// Planar YUV to RGB with a bicubic luma filter.
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D luma;
layout(binding = 1) uniform sampler2D chroma;
layout(location = 0) out vec4 color;
vec4 cubic(float t)
{
    return vec4(((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t,
                (t - 1) * t * t) /
           2;
}

void main()
{
    vec2 size = textureSize(luma, 0), p = uv * size - .5, corner = floor(p) / size;
    vec4 x = cubic(fract(p.x)), y = cubic(fract(p.y));
    float sum = dot(textureGather(luma, corner), x.xyyx * y.yyxx) +
                dot(textureGatherOffset(luma, corner, ivec2(2, 0)), x.zwwz * y.yyxx) +
                dot(textureGatherOffset(luma, corner, ivec2(0, 2)), x.xyyx * y.wwzz) +
                dot(textureGatherOffset(luma, corner, ivec2(2, 2)), x.zwwz * y.wwzz);
    color = vec4(mat3(1.164, 1.164, 1.164, 0, -.213, 2.112, 1.793, -.533, 0) *
                     vec3(sum - .0625, texture(chroma, uv).xy - .5),
                 1);
}
