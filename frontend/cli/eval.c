/* gcnsim eval: a few instructions on one wave. It uses the fast engine, so they need no waits. */
#include <stdio.h>
#include <stdlib.h>

#include "driver/raw/state.h"
#include "frontend/cli/jobs.h"
#include "isa/assembler.h"
#include "isa/elf.h"
#include "tools/report.h"

#define SEPARATORS " \t\r\n,;"

enum { WORD_DIGITS = 8, RESULT_VERSION = 1 };

/* False unless the source is all words of eight hex digits, each with or without 0x. */
static bool parse_words(const char *source, struct text *code)
{
    for (source += strspn(source, SEPARATORS); *source; source += strspn(source, SEPARATORS)) {
        const char *digits = source + (strncasecmp(source, "0x", 2) == 0 ? 2 : 0);
        if (strspn(digits, "0123456789abcdefABCDEF") != WORD_DIGITS)
            return false;
        uint32_t word = (uint32_t)strtoul(digits, NULL, 16);
        text_append_bytes(code, (const char *)&word, sizeof word);
        source = digits + WORD_DIGITS;
    }
    return true;
}

static bool append_assembly(const struct target *target, const char *source, struct text *code,
                            struct error *error)
{
    struct bytes words;

    if (!isa_assemble_words(code->arena, target, source, &words, error))
        return false;
    if (words.size)
        text_append_bytes(code, (const char *)words.data, words.size);
    return true;
}

static struct program *make_program(struct arena *arena, const struct target *target,
                                    const char *source, struct error *error)
{
    struct program *program = arena_new(arena, struct program);
    struct text code = {.arena = arena};

    if (!parse_words(source, &code)) {
        text_clear(&code);
        if (!append_assembly(target, source, &code, error))
            return NULL;
    }
    if (!code.length) {
        fail(error, STATUS_BAD_INPUT, "there is no instruction to evaluate");
        return NULL;
    }
    if (!append_assembly(target, "s_endpgm", &code, error))
        return NULL;
    program_from_code(arena, target, (struct bytes){(const uint8_t *)code.chars, code.length},
                      program);
    return program;
}

static struct raw_state *make_state(const struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct target *target = settings_target(&invocation->settings);
    const char *path = cli_value(invocation, OPTION_STATE);
    struct raw_state *state = state_create(arena, &invocation->settings, NULL);

    if (path && !state_read(arena, path, target, state, error))
        return NULL;
    for (char **operand = invocation->operands + 1; *operand; operand++) {
        char *value = arena_strdup(arena, *operand);
        const char *name = strsep(&value, "=");
        if (!value)
            fail(error, STATUS_BAD_INPUT, "'%s' is not REGISTER=VALUE", name);
        if (!value || !registers_assign(&state->registers, target->gfx, name, value, error))
            return NULL;
    }
    return state;
}

static void print_registers(struct arena *arena, const struct registers *registers,
                            enum gfx_level gfx)
{
    struct named_register named;

    for (uint32_t next = 0; registers_next(registers, gfx, &next, &named);) {
        printf("%s =", named.name);
        for (uint32_t lane = 0; lane < place_lanes(named.place); lane++)
            printf(" %s", registers_show(arena, registers, &named, lane));
        putchar('\n');
    }
}

static bool report(const struct invocation *invocation, const struct raw_state *state,
                   const struct raw_result *result, struct error *error)
{
    struct arena *arena = invocation->arena;
    enum gfx_level gfx = settings_target(&invocation->settings)->gfx;
    const char *dump_path = cli_value(invocation, OPTION_DUMP_STATE);
    const char *json_path = cli_value(invocation, OPTION_JSON);

    print_registers(arena, &result->registers, gfx);
    if (dump_path && !json_file_write(state_dump(arena, state, result, gfx), dump_path, error))
        return false;
    return !json_path ||
           json_file_write(json_pack("{s:i, s:o}", "version", RESULT_VERSION, "registers",
                                     registers_dump(arena, &result->registers, gfx)),
                           json_path, error);
}

static bool eval(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct settings *settings = &invocation->settings;
    struct job job = {.kind = JOB_STATE};
    struct job_run run = {.arena = arena, .job = &job, .lends_outputs = true};
    struct raw_result *result = arena_new(arena, struct raw_result);

    settings->gpu.fast = true;
    job.input.program =
        make_program(arena, settings_target(settings), invocation->operands[0], error);
    const struct raw_state *state = job.input.program ? make_state(invocation, error) : NULL;
    run.device = state ? device_create(settings, error) : NULL;
    bool good = run.device && state_run(&run, state, result, error) &&
                cli_save_outputs(&run.result, error) && report(invocation, state, result, error);
    device_destroy(run.device);
    return good;
}

const struct command eval_command = {
    .name = "eval",
    .usage = "'INSTRUCTION; ...' [REGISTER=VALUE]...",
    .summary = "Run a few instructions on one wave, and print the registers that they write",
    .details = "The instructions are assembly, or machine words of eight hex digits.\n"
               "A register is such as v0, s1, v[2:3], s[4:7], vcc, exec, m0, scc or mode.\n"
               "A value is an integer, hex bits, or a float with a point (1.5h is f16).\n"
               "A VGPR also takes 'lane', or a list for lanes 0, 1, ... that is repeated.\n"
               "MODE starts as 0x1c0: DX10_CLAMP on, IEEE off, f32 denormals flushed.\n",
    .examples = "gcnsim eval 'v_mad_f32 v2, v0, v1, 0.5 clamp' v0=2.0 v1=3.0\n"
                "gcnsim eval 'v_cmp_gt_u32 vcc, 8, v0; s_bcnt1_i32_b64 s0, vcc' v0=lane\n"
                "gcnsim eval --gpu bonaire 7e025500 v0=4.0 mode=0x3f0",
    .options = {CHIP_OPTIONS, OPTION_STATE, OPTION_DUMP_STATE, OPTION_JSON, OPTION_FAST,
                MODEL_OPTIONS, OPTION_HOST},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .saves_buffers = true,
    .run = eval,
};
