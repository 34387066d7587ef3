#version 450
// A separable Gaussian blur.
layout(location = 0) in vec2 uv;
layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform P { vec2 direction; };
layout(location = 0) out vec4 color;

void main()
{
    const float weights[] = float[](.1965, .1747, .1210, .0656, .0278, .0092, .0024);
    color = texture(picture, uv) * weights[0];
    for (int i = 1; i < 7; i++)
        color += (texture(picture, uv + direction * i) + texture(picture, uv - direction * i)) *
                 weights[i];
}
