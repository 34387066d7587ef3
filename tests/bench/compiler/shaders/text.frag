#version 450
// Glyphs from a three-channel distance field.
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 ink;
layout(binding = 0) uniform sampler2D atlas;
layout(push_constant) uniform P { vec4 outline; float width; };
layout(location = 0) out vec4 color;

void main()
{
    vec3 s = texture(atlas, uv).rgb;
    float d = max(min(s.r, s.g), min(max(s.r, s.g), s.b)) - .5, pixel = fwidth(d);
    color = mix(outline, ink, clamp(d / pixel + .5, 0, 1));
    color *= clamp((d + width) / pixel + .5, 0, 1);
}
