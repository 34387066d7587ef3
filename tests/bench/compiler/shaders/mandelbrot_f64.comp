#version 450
// Escape times in double precision.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) writeonly uniform image2D picture;
layout(binding = 1) uniform V { dvec2 corner; double step; uint limit; };

void main()
{
    dvec2 c = corner + dvec2(gl_GlobalInvocationID.xy) * step, z = dvec2(0);
    uint n = 0;
    while (n < limit && dot(z, z) < 16) {
        z = dvec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        n++;
    }
    float smoothed = float(n) - log2(log2(float(dot(z, z))));
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy),
               vec4(.5 + .5 * cos(smoothed * .2 + vec3(0, .6, 1)), 1));
}
