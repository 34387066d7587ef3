/* A stand-in for a captured program: it launches assembly through our own driver. */
#ifndef TESTS_CAPTURE_PROGRAM_H
#define TESTS_CAPTURE_PROGRAM_H

#include "driver/capture/replay.h"
#include "driver/capture/writer.h"
#include "driver/device.h"
#include "tests/support/command.h"

struct test_program {
    struct device *device;
    struct capture_file *file;
    struct capture_writer *writer;
};

/* Captures to test_path(name). `submissions` is a range, or NULL. */
struct test_program program_start(const char *name, const char *submissions);
void program_end(const struct test_program *program);

uint64_t program_allocate(const struct test_program *program, uint64_t size);
uint32_t *program_words(const struct test_program *program, uint64_t address);
struct shader_state program_shader(const struct test_program *program, enum hardware_stage stage,
                                   const char *source);

/* One wave, in which lane n loads word n of `data` into v1, runs `body`, and stores v1 there. */
void program_dispatch(const struct test_program *program, uint64_t data, const char *body);

/* 64x64 pixels of four bytes. */
struct surface program_target(const struct test_program *program);

/* A triangle over the target's centre. Each vertex runs `position`, which may change its x in v2,
 * and `color`, which sets its grey in v5 from 0.3 times its number in v1. */
void program_triangle(const struct test_program *program, const struct surface *target,
                      const char *position, const char *color);

#endif
