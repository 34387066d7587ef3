#include "sim/host.h"

extern const struct host_routines routines_portable, routines_avx2, routines_avx512;

static const struct host_routines *const builds[HOST_PATH_COUNT] = {
#ifdef HAVE_PATH_PORTABLE
    [HOST_PORTABLE] = &routines_portable,
#endif
#ifdef HAVE_PATH_AVX2
    [HOST_AVX2] = &routines_avx2,
#endif
#ifdef HAVE_PATH_AVX512
    [HOST_AVX512] = &routines_avx512,
#endif
};

const char *host_path_name(enum host_path path)
{
    static const char *const names[HOST_PATH_COUNT] = {"best", "portable", "avx2", "avx512"};
    return names[path];
}

static bool cpu_can_run(enum host_path path)
{
#ifdef __x86_64__
    /* Every CPU with these three has F16C and LZCNT as well. */
    if (path == HOST_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("bmi2");
    if (path == HOST_AVX512)
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
#endif
    return path == HOST_PORTABLE;
}

bool host_path_usable(enum host_path path)
{
    return builds[path] && cpu_can_run(path);
}

enum host_path host_path_best(void)
{
    enum host_path path = HOST_PATH_COUNT - 1;
    while (path > HOST_PORTABLE && !host_path_usable(path))
        path--;
    return path;
}

bool host_bind(enum host_path path, struct op *op, const struct target *target)
{
    return builds[path]->bind(op, target);
}

const struct host_routines *host_routines(enum host_path path)
{
    return builds[path];
}
