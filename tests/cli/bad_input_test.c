/* Every mistake gets status 2 and one line that names its cause, and nothing runs first. */
#include <string.h>
#include <sys/stat.h>

#include "tests/cli/expect.h"
#include "util/array.h"

struct mistake {
    const char *command, *cause;
};

static const char shader[] = "#version 450\n"
                             "layout(location = 0) out vec4 color;\n"
                             "void main() { color = vec4(1); }\n";

static void expect_refusals(const struct mistake *mistakes, size_t count)
{
    test_file("a.s", "s_endpgm\n");
    test_file("a.frag", shader);
    mkdir(test_path("folder"), S_IRWXU);
    for (size_t i = 0; i < count; i++)
        expect_error(STATUS_BAD_INPUT, mistakes[i].command, mistakes[i].cause);
}

TEST(mistyped_options)
{
    static const struct mistake mistakes[] = {
        {"gcnsim", "no command"},
        {"gcnsim rnu a.s", "unknown command 'rnu'"},
        {"gcnsim --fast run a.s", "options go after the command"},
        {"gcnsim run", "missing operand"},
        {"gcnsim run a.s b.s", "unexpected operand 'b.s'"},
        {"gcnsim run a.s -x", "unknown option '-x'"},
        {"gcnsim run a.s -fast", "unknown option '-fast'"},
        {"gcnsim run a.s --fast=1", "--fast takes no value"},
        {"gcnsim run a.s --gpu", "--gpu needs a value"},
        {"gcnsim run a.s --json ''", "--json needs a value"},
        {"gcnsim run a.s --gpu navi10", "navi10"},
        {"gcnsim run a.s --env opencl", "neither graphics nor hsa"},
        {"gcnsim run a.s --threads -1", "--threads: '-1'"},
        {"gcnsim run a.s --size 640", "--size: '640'"},
        {"gcnsim run a.s --size 99999x1", "sides from 1 to 16384"},
        {"gcnsim run a.s --time soon", "--time: 'soon'"},
        {"gcnsim run a.s --grid 1,2,3,4", "--grid: '1,2,3,4'"},
        {"gcnsim run a.s --group 0", "--group: '0'"},
        {"gcnsim run a.s --arg 7", "KIND=VALUE"},
        {"gcnsim run a.s --arg u8=256", "not an integer of 8 bits"},
        {"gcnsim run a.s --arg out=x.bin", "out=FILE:BYTES"},
        {"gcnsim run a.s --arg in=x.bin", "cannot read x.bin"},
        {"gcnsim run a.s --fast --profile", "--profile needs the accurate engine"},
        {"gcnsim run a.s -o a.png", "-o is for a picture"},
        {"gcnsim run a.frag -o a.jpg", "ends in .png or .ppm"},
        {"gcnsim compile a.frag --dump-after nothing", "no pass 'nothing'"},
        {"gcnsim compile a.frag --disable nothing", "no pass"},
        {"gcnsim as a.s", "-o FILE"},
        {"gcnsim dis a.s --offset 99", "past the end"},
        {"gcnsim eval ''", "no instruction"},
        {"gcnsim eval v_foo", "'v_foo' is not an instruction"},
        {"gcnsim eval 's_nop 0' v0", "not REGISTER=VALUE"},
        {"gcnsim eval 's_nop 0' v0=x", "v0: 'x'"},
        {"gcnsim exec -- ./absent", "cannot run ./absent"},
        {"gcnsim diff a.s a.s --ulps few", "--ulps: 'few'"},
        {"gcnsim fuzz --count 0", "--count: '0'"},
        {"gcnsim fuzz --shard 3/2", "--shard: '3/2'"},
        {"gcnsim test . --tolerance 300", "--tolerance: '300'"},
        {"gcnsim test . --inject lost_clamp", "no bug"},
        {"gcnsim test folder", "folder has no .frag"},
        {"gcnsim test absent", "absent: No such file"},
        {"gcnsim debug a.s -x absent", "absent: No such file"},
        {"gcnsim list chips", "not gpus, errata, timing, passes or bugs"},
#define COMMAND(name) {"gcnsim " #name " --fsat", "unknown option '--fsat'"},
#include "frontend/cli/commands.def"
#undef COMMAND
    };
    expect_refusals(mistakes, COUNT_OF(mistakes));
}

/* A command that had run would have printed more than the one line. */
TEST(outputs_are_refused_before_the_run)
{
    static const struct mistake mistakes[] = {
        {"gcnsim compile a.frag -o absent/a", "absent/a: No such file"},
        {"gcnsim compile a.frag -o ./a.frag", "would destroy the input"},
        {"gcnsim as a.s -o folder", "folder: Is a directory"},
        {"gcnsim as a.s -o absent/", "absent/: No such file"},
        {"gcnsim run a.frag -o absent/a.png", "absent/a.png: No such file"},
        {"mkdir a.png; gcnsim run a.frag", "a.png: Is a directory"},
        {"gcnsim run a.s --json folder", "folder: Is a directory"},
        {"gcnsim run a.s --json a.s/a", "a.s/a: Not a directory"},
        {"gcnsim run a.s --trace absent/a", "absent/a: No such file"},
        {"gcnsim run a.s --timeline absent/a", "absent/a: No such file"},
        {"gcnsim run a.s --dump-state absent/a", "absent/a: No such file"},
        {"gcnsim run a.s --arg out=absent/a:4", "absent/a: No such file"},
        {"gcnsim eval 's_mov_b32 s0, 1' --json absent/a", "absent/a: No such file"},
        {"gcnsim exec --json absent/a echo ran", "absent/a: No such file"},
        {"gcnsim diff a.frag -o absent/a", "absent/a: No such file"},
        {"gcnsim fuzz --count 1 --folder a.s", "a.s: Not a directory"},
        {"gcnsim test a.frag --html absent/a", "absent/a: No such file"},
        {"gcnsim test a.frag --junit absent/a", "absent/a: No such file"},
        {"gcnsim view a.frag --screenshot absent/a.png", "absent/a.png: No such file"},
    };
    expect_refusals(mistakes, COUNT_OF(mistakes));
}

TEST(files_that_are_sound_but_not_what_is_wanted)
{
    static const struct mistake mistakes[] = {
        {"gcnsim run notes.txt", "is text, not machine code"},
        {"gcnsim as a.s --raw -o a.raw; gcnsim run a.raw", "raw code needs --gpu"},
        {"gcnsim run /bin/sh", "not for an AMD GPU"},
        {"gcnsim as a.s -o a.bin; gcnsim run a.bin --gpu vega10", "does not run on vega10"},
        {"gcnsim run a.vert", "needs a scene"},
        {"gcnsim run a.frag --state notes.txt", "a state goes with machine code"},
        {"gcnsim compile a.s", "a.s is not GLSL"},
        {"gcnsim compile notes.txt", "notes.txt is not GLSL"},
        {"gcnsim dis a.amber", "a.amber is a scene"},
        {"gcnsim diff a.s", "has no passes"},
    };

    test_file("notes.txt", "neither code nor source\n");
    test_file("a.amber", "#!amber\n");
    test_file("a.vert", "#version 450\nvoid main() {}\n");
    test_file("a.geom", "#version 450\nvoid main() {}\n");
    expect_refusals(mistakes, COUNT_OF(mistakes));
    expect_error(STATUS_UNSUPPORTED, "gcnsim compile a.geom", "geometry");
}

/* Each kind of file, cut short. `cause` is what the cut is refused with. */
static const struct kind {
    const char *extension, *make_cut, *cause;
} kinds[] = {
    {"s", "printf v_mov_b32", "cut.s:1: "},
    {"json", "printf '{\"version\":'", "cut.json:1: "},
    {"frag", "printf 'void main() {'", "unexpected end of file"},
    {"vert", "printf 'void main() {'", "unexpected end of file"},
    {"comp", "printf 'void main() {'", "unexpected end of file"},
    {"spv", "printf '\\3\\2\\43\\7\\0\\0'", "cut.spv: "},
    {"spvasm", "printf OpCapab", "cut.spvasm:1: "},
    {"cl", "printf 'kernel void k(global'", "cut.cl:1:"},
    {"amber", "printf '#!amber\\nSHADER compute s GLSL\\n'", "cut.amber:2: "},
    {"bin", "echo s_endpgm | gcnsim as /dev/stdin -o - | head -c 100", "cut short"},
};

/* Each way to name a file, and the kinds to try with it. All commands share one reader, so only
 * `run` gets every kind. */
static const struct reader {
    const char *command, *extensions;
} readers[] = {
    {"run", " frag comp spv spvasm s cl amber bin "},
    {"compile", " vert spv "},
    {"as -o out", " s "},
    {"dis", " bin "},
    {"diff", " amber "},
    {"diff a.s", " bin "},
    {"debug --batch", " spv "},
    {"run a.s --state", " json "},
    {"eval 's_nop 0' --state", " json "},
    {"test --merge", " json "},
#ifdef HAS_VIEWER
    {"view --screenshot out.png", " s "},
#endif
};

static void make_damaged_files(const struct kind *kind)
{
    expect_status(STATUS_OK, arena_printf(test_arena(),
                                          "e=%s; %s >cut.$e; : >empty.$e; mkdir folder.$e; "
                                          "printf '\\211PNG\\r\\n\\32\\n\\0\\0\\0\\r' >picture.$e",
                                          kind->extension, kind->make_cut));
}

static void try_damaged_files(const struct reader *reader, const struct kind *kind)
{
    static const struct {
        const char *name, *cause;
    } damages[] = {
        {"empty", " is empty"},
        {"picture", ""},
        {"folder", ": Is a directory"},
        {"absent/file", ": No such file"},
    };
    struct arena *arena = test_arena();

    expect_error(STATUS_BAD_INPUT,
                 arena_printf(arena, "gcnsim %s cut.%s", reader->command, kind->extension),
                 kind->cause);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        const char *file = arena_printf(arena, "%s.%s", damages[i].name, kind->extension);
        expect_error(STATUS_BAD_INPUT, arena_printf(arena, "gcnsim %s %s", reader->command, file),
                     arena_printf(arena, "%s%s", file, damages[i].cause));
    }
}

TEST(damaged_files)
{
    test_file("a.s", "s_endpgm\n");
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const char *word = arena_printf(test_arena(), " %s ", kind->extension);
        make_damaged_files(kind);
        for (size_t i = 0; i < COUNT_OF(readers); i++) {
            if (strstr(readers[i].extensions, word))
                try_damaged_files(&readers[i], kind);
        }
    }
    /* One bad file does not stop the other tests, so its line is a part of the report. */
    CHECK_STRING(expect_status(STATUS_BAD_INPUT, "gcnsim test empty.frag"),
                 "broken      empty.frag\n    empty.frag is empty\n0 passed, 0 failed, 1 broken\n");
}
