/* Where two results of a job differ, number by number. */
#ifndef TOOLS_DIFF_COMPARE_H
#define TOOLS_DIFF_COMPARE_H

#include "driver/scene/data_type.h"
#include "tools/diff/diff.h"

/* A 32-bit or wider float that moves further has not just been rounded differently. */
enum { ROUNDING_ULPS = 1024 };

/* One number in a job's outputs. Those of a buffer with no type are 32-bit words. */
struct site {
    uint32_t output;
    struct scalar scalar;
    uint64_t offset; /* of its element */
};

struct sites {
    struct site *items; /* in the order of the outputs, and of their elements */
    uint32_t count, capacity;
};

/* Whether the two have outputs of the same sizes, as the functions below require. */
bool results_match_in_shape(const struct job_result *a, const struct job_result *b);
bool results_equal(const struct job_result *a, const struct job_result *b);

/* The numbers whose bits differ, unless both are floats and NaN. */
struct sites results_compare(struct arena *arena, const struct job_result *a,
                             const struct job_result *b);

uint64_t site_bits(const struct site *site, const struct job_result *result);
double site_number(const struct site *site, const struct job_result *result);

/* How many values of its type lie from one result's number to the other's. Two NaNs are the
 * same, and one is infinitely far from any number. */
uint64_t site_distance(const struct site *site, const struct job_result *a,
                       const struct job_result *b);

/* Counts the sites' pixels and elements, and describes the first. */
struct diff_places sites_describe(struct arena *arena, const struct sites *sites,
                                  const struct job_result *reference,
                                  const struct job_result *actual);

/* Sets the result's images: of the job's picture, unless only another image differs. The actual
 * result may be empty. */
void results_picture(struct arena *arena, const struct job_result *reference,
                     const struct job_result *actual, struct diff_result *result);

/* Two images of one size, as the distance of each channel in 8-bit levels: alpha too, and at least
 * one level wherever the values differ. */
struct image outputs_distance(struct arena *arena, const struct job_output *a,
                              const struct job_output *b);

#endif
