/* Softened Lennard-Jones forces in doubles, over lists of neighbours and with a cut-off. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void molecules(global const double4 *atoms, global const uint *neighbours,
                      global double4 *forces, int list_length)
{
    uint own = get_global_id(0), count = get_global_size(0);
    double3 place = atoms[own].xyz, force = 0;

    for (int i = 0; i < list_length; i++) {
        double3 apart = place - atoms[neighbours[i * count + own] % count].xyz;
        double square = dot(apart, apart);
        if (square < 0.5) {
            double inverse = 1 / (square + 0.5), sixth = inverse * inverse * inverse;
            force += apart * inverse * sixth * (2 * sixth - 1);
        }
    }
    forces[own] = (double4)(force, 0);
}
