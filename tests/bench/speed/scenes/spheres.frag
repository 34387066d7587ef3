#version 450
// A ray tracer: a ring of mirror balls on a floor, with shadows and up to three bounces.
layout(push_constant) uniform Frame { vec2 resolution; float time; };
layout(location = 0) out vec4 color;

struct Hit { float distance; vec3 normal, paint; };

const vec3 SUN = normalize(vec3(0.5, 0.8, -0.4));

Hit trace(vec3 from, vec3 ray)
{
    Hit hit = Hit(ray.y < -0.01 ? -from.y / ray.y : 1e9, vec3(0, 1, 0), vec3(0.6));
    for (int i = 0; i < 8; i++) {
        float angle = 0.785 * float(i) + 0.3 + time;
        vec3 to_eye = from - vec3(2.2 * cos(angle), 0.7, 2.2 * sin(angle));
        float along = dot(to_eye, ray), square = along * along - dot(to_eye, to_eye) + 0.49;
        if (square < 0.0)
            continue;
        float t = -along - sqrt(square);
        if (t > 0.0 && t < hit.distance)
            hit = Hit(t, (to_eye + t * ray) / 0.7, 0.55 + 0.4 * cos(angle + vec3(0, 2, 4)));
    }
    return hit;
}

void main()
{
    vec2 view = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
    vec3 from = vec3(0, 2.6, -5.5), ray = normalize(vec3(view.x, -0.8 - view.y, 2));
    vec3 light = vec3(0), share = vec3(1);
    for (int bounce = 0; bounce < 3; bounce++) {
        Hit hit = trace(from, ray);
        if (hit.distance > 1e8) {
            light += share * mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.3, 0.7), abs(ray.y));
            break;
        }
        from += hit.distance * ray + 0.01 * hit.normal;
        if (trace(from, SUN).distance > 1e8)
            light += share * 0.6 * hit.paint * max(dot(hit.normal, SUN), 0.0);
        share *= 0.5 * hit.paint;
        ray = reflect(ray, hit.normal);
    }
    color = vec4(sqrt(light), 1);
}
