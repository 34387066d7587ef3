/* Shows registers. */
#include <inttypes.h>
#include <string.h>

#include "isa/fields.h"
#include "tools/debug/state.h"
#include "util/half.h"

enum { LANES_PER_ROW = 8 };

bool debug_find_register(const struct debugger *debugger, const char *name,
                         struct named_register *named, struct error *error)
{
    return register_find(settings_target(&debugger->settings)->gfx, name + (*name == '$'), named,
                         error);
}

static const char *show_value(struct arena *arena, uint64_t bits, uint32_t dwords, char format)
{
    if (format == 'd')
        return arena_printf(arena, "%" PRId64, sign_extend(bits, 32 * dwords));
    if (format == 'u')
        return arena_printf(arena, "%" PRIu64, bits);
    if (format == 'f' && dwords == 2)
        return arena_printf(arena, "%.17g", f64_from_bits(bits));
    if (format == 'f')
        return arena_printf(arena, "%.9g", (double)f32_from_bits((uint32_t)bits));
    if (format == 'h')
        return arena_printf(arena, "%.5g,%.5g", (double)half_to_float((uint16_t)bits),
                            (double)half_to_float((uint16_t)(bits >> 16)));
    return arena_printf(arena, "0x%0*" PRIx64, 8 * (int)dwords, bits);
}

static uint64_t lane_bits(const struct wave *wave, uint32_t place, uint32_t dwords, uint32_t lane)
{
    uint64_t high = dwords == 2 ? register_read(wave, place + 1, lane) : 0;
    return high << 32 | register_read(wave, place, lane);
}

/* Inactive lanes are in parentheses. */
static void show_lanes(struct debugger *debugger, uint32_t place, uint32_t dwords, char format)
{
    const struct wave *wave = debugger->event->wave;
    const char *cells[WAVE_LANES];
    int width = 0;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        const char *value =
            show_value(&debugger->scratch, lane_bits(wave, place, dwords, lane), dwords, format);
        cells[lane] =
            arena_printf(&debugger->scratch, get_bit(wave_exec(wave), lane) ? "%s" : "(%s)", value);
        width = MAX(width, (int)strlen(cells[lane]));
    }
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (lane % LANES_PER_ROW == 0)
            text_printf(&debugger->output, "  %2u:", lane);
        text_printf(&debugger->output, " %*s%s", width, cells[lane],
                    (lane + 1) % LANES_PER_ROW ? "" : "\n");
    }
}

static void explain_mode(struct text *output, uint32_t mode)
{
    static const char *const roundings[] = {"to nearest even", "up", "down", "toward zero"};
    static const char *const denormals[] = {"flushed", "kept in inputs", "kept in outputs", "kept"};

    text_printf(output,
                "  f32 rounds %s, denormals %s\n  f16 and f64 round %s, denormals %s\n"
                "  DX10_CLAMP %u, IEEE %u, FP16_OVFL %u, GPR_IDX_EN %u, VSKIP %u\n",
                roundings[field_get(mode, MODE_ROUND_F32)],
                denormals[field_get(mode, MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32)],
                roundings[field_get(mode, MODE_ROUND_F64)],
                denormals[field_get(mode, MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64)],
                field_get(mode, MODE_DX10_CLAMP), field_get(mode, MODE_IEEE),
                field_get(mode, MODE_FP16_OVFL), field_get(mode, MODE_GPR_IDX_EN),
                field_get(mode, MODE_VSKIP));
}

/* With no format, a value is shown both as bits and as a float, or as a count of lanes. */
static void show_register(struct debugger *debugger, const char *name, uint32_t place,
                          uint32_t dwords, char format)
{
    const uint64_t bits = lane_bits(debugger->event->wave, place, dwords, debugger->lane);
    const bool is_mask = (place == SGPR_EXEC || place == SGPR_VCC) && dwords == 2;
    struct text *output = &debugger->output;

    text_append(output, name);
    if (place >= PLACE_VGPR0)
        text_printf(output, " in lane %u", debugger->lane);
    text_printf(output, " = %s", show_value(&debugger->scratch, bits, dwords, format));
    if (!format && is_mask)
        text_printf(output, " (%u lanes)", count_bits(bits));
    else if (!format && dwords == 1 && place != PLACE_SCC && place != PLACE_MODE)
        text_printf(output, " (%s)", show_value(&debugger->scratch, bits, dwords, 'f'));
    text_append(output, "\n");
}

static void show_waits(struct debugger *debugger)
{
    const struct wait_counts counts = accurate_wait_counts(debugger->event->wave);
    text_printf(&debugger->output, "vmcnt %u, expcnt %u, lgkmcnt %u\n", counts.vm, counts.exp,
                counts.lgkm);
}

/* Shows one dword under its own name. */
static void show_place(struct debugger *debugger, uint32_t place, char format)
{
    const enum gfx_level gfx = wave_target(debugger->event->wave)->gfx;
    show_register(debugger, register_at(gfx, place).name, place, 1, format);
}

bool debug_print(struct debugger *debugger, const char *const *words, struct error *error)
{
    const char *slash = strchr(words[0], '/'), *format = slash ? slash + 1 : "";
    struct named_register named;

    if (slash && (strlen(format) != 1 || !strchr("xdufh", *format)))
        return fail(error, STATUS_BAD_INPUT, "the formats are /x, /d, /u, /f and /h (two halves)");
    if (strcmp(words[1], "waits") == 0) {
        show_waits(debugger);
        return true;
    }
    if (debug_show_variable(debugger, words[1]))
        return true;
    if (!debug_find_register(debugger, words[1], &named, error))
        return false;

    const uint32_t width = named.dwords == 2 ? 2 : 1;
    for (uint32_t place = named.place; place < named.place + named.dwords; place += width) {
        if (named.dwords > 2)
            show_place(debugger, place, *format);
        else
            show_register(debugger, words[1], place, width, *format);
        if (place >= PLACE_VGPR0)
            show_lanes(debugger, place, width, *format);
    }
    if (named.place == PLACE_MODE)
        explain_mode(&debugger->output, debugger->event->wave->mode);
    return true;
}

bool debug_info_registers(struct debugger *debugger, const char *const *words, struct error *error)
{
    static const char *const specials[] = {"exec", "vcc", "m0", "scc", "mode", "waits"};
    const struct shader_state *shader = debugger->event->wave->group->shader;
    const struct code *code = debugger->event->wave->group->code;
    const uint32_t sgprs = 8 * (field_get(shader->rsrc1, RSRC1_SGPRS) + 1);

    (void)words;
    for (uint32_t i = 0; i < MIN(sgprs, addressable_sgprs(code->target.gfx)); i++)
        show_place(debugger, i, 0);
    for (uint32_t i = 0; i < MIN(shader_allocated_vgprs(shader, code), code->vgpr_count); i++)
        show_place(debugger, PLACE_VGPR0 + i, 0);
    for (uint32_t i = 0; i < COUNT_OF(specials); i++)
        debug_print(debugger, (const char *[]){"print", specials[i]}, error);
    return true;
}
