/* f64: leapfrog steps of an orbit, each with a square root and a division. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void orbit(global const float *seeds, global float *radii, int steps)
{
    double2 place = (double2)(1 + seeds[get_global_id(0)], 0), velocity = (double2)(0, 0.9);

    for (int step = 0; step < steps; step++) {
        double square = place.x * place.x + place.y * place.y;
        velocity -= place * (0.01 / (square * sqrt(square)));
        place += 0.01 * velocity;
    }
    radii[get_global_id(0)] = length(place);
}
