/* LLVM's tools as the outside witness, and the files that they make. */
#ifndef TESTS_ISA_WITNESS_H
#define TESTS_ISA_WITNESS_H

#include "isa/inst.h"
#include "isa/program.h"
#include "tests/support/test.h"
#include "util/random.h"

/* A chip for each of the opcode table's columns. */
struct target witness_target(enum isa_version version);
struct target chip(const char *name);

/* Runs a shell command that must succeed, and returns its output. */
const char *witness_run(const char *format, ...) PRINTF_LIKE(1);

struct bytes read_test_file(const char *name);
struct program read_test_elf(const char *name);
struct program assemble_file(const char *name);

/* Also writes it as the test's file shader.bin. */
struct bytes as_elf(const struct program *program);

/* Checks that the loader refuses the file, and gives its reason. */
struct error elf_refusal(struct bytes file);

uint64_t symbol_offset(const struct program *program, const char *name);

/* Cuts the next line off `text`; NULL at the end. */
char *next_line(const char **text);

/* The .text that llvm-mc makes of this source. */
struct bytes llvm_assemble(const struct target *target, const char *source);

#endif
