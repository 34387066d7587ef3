#include "tests/isa/witness.h"

#include "isa/assembler.h"
#include "isa/elf.h"

struct target chip(const char *name)
{
    struct target target;
    struct error error;
    REQUIRE(target_parse(name, &target, &error), "%s", error.message);
    return target;
}

struct target witness_target(enum isa_version version)
{
    static const char *const names[] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};
    return chip(names[version]);
}

const char *witness_run(const char *format, ...)
{
    struct text command = {test_arena()};
    va_list args;
    va_start(args, format);
    text_vprintf(&command, format, args);
    va_end(args);
    struct test_output output = test_shell("cd '%s' && %s", test_path(""), command.chars);
    REQUIRE(output.status == 0, "%s\n%s", command.chars, output.text);
    return output.text;
}

struct bytes read_test_file(const char *name)
{
    struct bytes file;
    struct error error;
    REQUIRE(file_read(test_arena(), test_path(name), &file, &error), "%s", error.message);
    return file;
}

struct program read_test_elf(const char *name)
{
    struct program program;
    struct error error;
    REQUIRE(program_read_elf(test_arena(), read_test_file(name), &program, &error), "%s: %s", name,
            error.message);
    return program;
}

char *next_line(const char **text)
{
    size_t length = strcspn(*text, "\n");
    char *line = **text ? arena_strndup(test_arena(), *text, length) : NULL;
    *text += length + ((*text)[length] == '\n');
    return line;
}

struct bytes llvm_assemble(const struct target *target, const char *source)
{
    test_file("llvm.s", source);
    witness_run("timeout 20 llvm-mc-19 -triple=amdgcn -mcpu=%s -filetype=obj llvm.s -o llvm.o && "
                "llvm-objcopy-19 -O binary -j .text llvm.o llvm.raw",
                target->gfx_name);
    return read_test_file("llvm.raw");
}

struct program assemble_file(const char *name)
{
    struct program program;
    struct error error;
    const char *source = (const char *)read_test_file(name).data;
    REQUIRE(isa_assemble(test_arena(), NULL, name, source, &program, &error), "%s", error.message);
    return program;
}

struct bytes as_elf(const struct program *program)
{
    struct bytes file;
    struct error error;
    REQUIRE(program_write_elf(test_arena(), program, &file, &error) &&
                file_write(test_path("shader.bin"), file.data, file.size, &error),
            "%s", error.message);
    return file;
}

uint64_t symbol_offset(const struct program *program, const char *name)
{
    array_foreach (symbol, &program->symbols)
        if (!strcmp(symbol->name, name))
            return symbol->offset;
    REQUIRE(false, "there is no symbol %s", name);
    return 0;
}

struct error elf_refusal(struct bytes file)
{
    struct program program;
    struct error error = {0};
    CHECK(!program_read_elf(test_arena(), file, &program, &error), "%zu bad bytes load", file.size);
    return error;
}
