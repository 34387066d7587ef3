/* The builds of sim/vector/, one for each kind of host CPU. All give the same bits. */
#ifndef SIM_HOST_H
#define SIM_HOST_H

#include <stdbool.h>

struct op;
struct target;

enum host_path { HOST_BEST, HOST_PORTABLE, HOST_AVX2, HOST_AVX512, HOST_PATH_COUNT };

/* In sim/vector/, gives an external name the suffix of the path being built. */
#define HOST(name) HOST_EXPAND(name, HOST_PATH)
#define HOST_EXPAND(name, path) HOST_JOIN(name, path)
#define HOST_JOIN(name, path) name##_##path

const char *host_path_name(enum host_path path);

/* Whether the path was built and this CPU can run it. */
bool host_path_usable(enum host_path path);
enum host_path host_path_best(void);

/* Chooses a vector instruction's handler. False if it has none. */
bool host_bind(enum host_path path, struct op *op, const struct target *target);

#endif
