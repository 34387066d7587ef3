#version 450
// Bloom, a filmic curve, a vignette and sRGB encoding.
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform sampler2D bloom;
layout(binding = 2) uniform sampler3D grading;
layout(push_constant) uniform P { float exposure, glow; };
layout(location = 0) out vec4 color;

void main()
{
    vec3 c = (texture(scene, uv).rgb + glow * texture(bloom, uv).rgb) * exp2(exposure);
    c *= 1 - .6 * dot(uv - .5, uv - .5);
    c = clamp(c * (2.51 * c + .03) / (c * (2.43 * c + .59) + .14), 0, 1);
    c = mix(12.92 * c, 1.055 * pow(c, vec3(1 / 2.4)) - .055, greaterThan(c, vec3(.0031308)));
    color = vec4(texture(grading, c * (15. / 16) + 1. / 32).rgb, 1);
}
