/* Shows the source's variables, where DWARF says that they are. */
#include <inttypes.h>
#include <string.h>

#include "tools/debug/state.h"
#include "util/half.h"

/* The frame's SGPR counts the bytes of a whole wave, whose lanes take turns by the dword. */
static uint8_t private_byte(const struct debugger *debugger, const struct variable_piece *piece,
                            uint64_t offset)
{
    const struct wave *wave = debugger->event->wave;
    const uint64_t frame = piece->index == NO_FRAME_SGPR ? 0 : wave->sgpr[piece->index];
    const uint64_t address = debugger->run.device->scratch_address + wave_scratch_offset(wave) +
                             frame + ((int64_t)offset >> 2) * VGPR_BYTES +
                             debugger->lane * sizeof(uint32_t);

    return (uint8_t)(debug_newest_dword(debugger->run.device->gpu, address) >> offset % 4 * 8);
}

/* False if that byte of the variable is nowhere. */
static bool read_byte(const struct debugger *debugger, const struct source_variable *variable,
                      uint32_t offset, uint8_t *byte)
{
    array_foreach (piece, &variable->pieces) {
        if (offset >= piece->size) {
            offset -= piece->size;
            continue;
        }
        const uint32_t place =
            piece->index + offset / 4 + (piece->kind == PIECE_VGPR ? PLACE_VGPR0 : 0);
        if (piece->kind == PIECE_PRIVATE)
            *byte = private_byte(debugger, piece, piece->number + offset);
        else if (piece->kind == PIECE_CONSTANT)
            *byte = offset < sizeof piece->number ? (uint8_t)(piece->number >> 8 * offset) : 0;
        else
            *byte = (uint8_t)(register_read(debugger->event->wave, place, debugger->lane) >>
                              offset % 4 * 8);
        return piece->kind != PIECE_UNKNOWN;
    }
    return false;
}

static void show_element(struct debugger *debugger, const struct source_variable *variable,
                         uint32_t offset)
{
    const uint32_t size = variable->element_size;
    uint64_t bits = 0;
    bool is_known = true;

    for (uint32_t i = 0; i < size; i++)
        is_known &= read_byte(debugger, variable, offset + i, (uint8_t *)&bits + i);
    if (!is_known)
        text_append(&debugger->output, "<optimised out>");
    else if (variable->format == 'f')
        text_printf(&debugger->output, "%.*g", size == 8 ? 17 : 9,
                    size == 8 ? f64_from_bits(bits)
                              : (double)(size == 4 ? f32_from_bits(bits) : half_to_float(bits)));
    else if (variable->format == 'd')
        text_printf(&debugger->output, "%" PRId64, sign_extend(bits, 8 * size));
    else
        text_printf(&debugger->output, variable->format == 'u' ? "%" PRIu64 : "0x%" PRIx64, bits);
}

static void show_variable(struct debugger *debugger, const struct source_variable *variable)
{
    const bool is_list = variable->size > variable->element_size;

    text_printf(&debugger->output, "%s in lane %u = %s", variable->name, debugger->lane,
                is_list ? "{" : "");
    for (uint32_t offset = 0; offset < variable->size; offset += variable->element_size) {
        text_append(&debugger->output, offset ? ", " : "");
        show_element(debugger, variable, offset);
    }
    text_append(&debugger->output, is_list ? "}\n" : "\n");
}

static const struct source_variable *find_variable(const struct debugger *debugger,
                                                   const char *name)
{
    const struct program *program = debug_program(debugger, debugger->event->wave);
    const uint64_t pc = op_pc(debugger->op) + (debugger->op_has_run ? debugger->op->inst.size : 0);

    for (uint32_t i = program ? program->variables.count : 0; i-- > 0;) {
        const struct source_variable *variable = &program->variables.items[i];
        if (variable->start <= pc && pc < variable->end && !strcmp(variable->name, name))
            return variable;
    }
    return NULL;
}

bool debug_show_variable(struct debugger *debugger, const char *name)
{
    const struct source_variable *variable = find_variable(debugger, name);

    if (variable)
        show_variable(debugger, variable);
    return variable;
}

bool debug_info_locals(struct debugger *debugger, const char *const *words, struct error *error)
{
    const struct program *program = debug_program(debugger, debugger->event->wave);

    (void)words;
    if (!program || !program->variables.count)
        return fail(error, STATUS_BAD_INPUT,
                    "this code names no variables; compile it with clang -g");
    array_foreach (variable, &program->variables) {
        if (find_variable(debugger, variable->name) == variable)
            show_variable(debugger, variable);
    }
    return true;
}
