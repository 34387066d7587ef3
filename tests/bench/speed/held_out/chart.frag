#version 450
// A bar chart and a spline, from constant tables that each pixel indexes for itself.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const int COUNT = 24;
const float VALUES[COUNT] = float[](0.21, 0.33, 0.28, 0.46, 0.52, 0.41, 0.63, 0.71,
                                    0.58, 0.66, 0.82, 0.74, 0.61, 0.49, 0.55, 0.37,
                                    0.44, 0.59, 0.77, 0.86, 0.68, 0.51, 0.39, 0.31);
const vec3 PALETTE[5] = vec3[](vec3(0.9, 0.3, 0.2), vec3(0.95, 0.7, 0.2), vec3(0.3, 0.7, 0.4),
                               vec3(0.2, 0.5, 0.8), vec3(0.6, 0.4, 0.8));

void main()
{
    float x = uv.x * float(COUNT), y = 1.0 - uv.y, t = fract(x);
    int bar = int(x);
    float window[7];
    for (int i = 0; i < 7; i++)
        window[i] = VALUES[clamp(bar + i - 3, 0, COUNT - 1)];

    vec3 ink = vec3(0.1);
    ink = mix(ink, PALETTE[bar % 5],
              smoothstep(0.0, 0.01, window[3] - y) * smoothstep(0.45, 0.35, abs(t - 0.5)));

    int first = t < 0.5 ? 1 : 2;
    float s = fract(t + 0.5), r = 1.0 - s;
    float curve = (r * r * r * window[first] + (3.0 * s * s * (s - 2.0) + 4.0) * window[first + 1] +
                   (3.0 * r * r * (r - 2.0) + 4.0) * window[first + 2] +
                   s * s * s * window[first + 3]) / 6.0;
    color = vec4(mix(vec3(1), ink, smoothstep(0.0, 0.012, abs(curve + 0.06 - y))), 1);
}
