/* The builds of the vector code, one for each kind of host CPU. All give the same bits. */
#ifndef SIM_HOST_H
#define SIM_HOST_H

#include <stdbool.h>
#include <stdint.h>

struct dispatcher;
struct draw_state;
struct error;
struct group;
struct launch;
struct op;
struct pipeline;
struct target;
struct vertex;

enum host_path { HOST_BEST, HOST_PORTABLE, HOST_AVX2, HOST_AVX512, HOST_PATH_COUNT };

/* In vector code, gives an external name the suffix of the path being built. */
#define HOST(name) HOST_EXPAND(name, HOST_PATH)
#define HOST_EXPAND(name, path) HOST_JOIN(name, path)
#define HOST_JOIN(name, path) name##_##path

const char *host_path_name(enum host_path path);

/* Whether the path was built and this CPU can run it. */
bool host_path_usable(enum host_path path);
enum host_path host_path_best(void);

/* Chooses a vector instruction's handler. False if it has none. */
bool host_bind(enum host_path path, struct op *op, const struct target *target);

/* The ways into one build; sim/exec/bind.h describes them. */
struct host_routines {
    bool (*bind)(struct op *op, const struct target *target);
    void (*start_waves)(const struct group *group, uint64_t first_number);
    void (*classify_vertices)(const struct draw_state *state, struct vertex *vertices,
                              uint32_t count);
    bool (*shade_pixels)(struct pipeline *pipeline, struct error *error);
    uint64_t (*run_in_time)(struct launch *launch, struct dispatcher *dispatcher, uint64_t start);
};

const struct host_routines *host_routines(enum host_path path);

#endif
