#version 450
// A ray tracer with mirror bounces.
layout(push_constant) uniform P { vec2 resolution; float time; };
layout(location = 0) out vec4 color;
const vec4 balls[] = vec4[](vec4(0, -100.5, 0, 100), vec4(0, 0, 0, .5), vec4(1.1, 0, .3, .5),
                            vec4(-.9, -.2, .5, .3));
bool trace(vec3 o, vec3 d, out float t, out vec4 ball)
{
    t = 1e9;
    ball = vec4(0);
    for (int i = 0; i < 4; i++) {
        vec3 c = o - balls[i].xyz;
        float b = dot(c, d), h = b * b - dot(c, c) + balls[i].w * balls[i].w;
        if (h < 0)
            continue;
        float hit = -b - sqrt(h);
        if (hit > 1e-3 && hit < t) {
            t = hit;
            ball = balls[i];
        }
    }
    return t < 1e9;
}

void main()
{
    vec3 o = vec3(sin(time), .4, 3),
         d = normalize(vec3((2 * gl_FragCoord.xy - resolution) / resolution.y * vec2(1, -1), -2)),
         sum = vec3(0), carry = vec3(1);
    for (int bounce = 0; bounce < 40; bounce++) {
        float t;
        vec4 ball;
        if (!trace(o, d, t, ball)) {
            sum += carry * mix(vec3(1), vec3(.4, .6, 1), d.y * .5 + .5);
            break;
        }
        o += d * t;
        vec3 n = (o - ball.xyz) / ball.w, tint = .6 + .4 * cos(ball.x * 3 + vec3(0, 2, 4));
        if (!trace(o, vec3(.6, .8, 0), t, ball))
            sum += carry * tint * max(dot(n, vec3(.6, .8, 0)), 0) * .5;
        carry *= tint * .5;
        d = reflect(d, n);
        if (dot(carry, carry) < .001)
            break;
    }
    color = vec4(sqrt(sum), 1);
}
