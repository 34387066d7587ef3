/* Seeded contents for the resources of a lone shader that no argument fills. Zeros would hide most
 * of what the shader computes. */
#ifndef DRIVER_TEST_DATA_H
#define DRIVER_TEST_DATA_H

#include "driver/job.h"
#include "driver/scene/scene.h"

/* Fills the scene's one pipeline up. The data depends on the set and binding alone, and what the
 * shader can write becomes an output. */
void test_data_bind(struct arena *arena, struct scene *scene, const struct kernel *kernel,
                    const struct job_options *options);

/* The types in a buffer, as far as the shader's source tells. */
struct declared_type binding_declared_type(struct arena *arena, const struct binding *binding);

/* Such as "albedo (set 0, binding 1)". */
const char *binding_label(struct arena *arena, const struct binding *binding);

#endif
