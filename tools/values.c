#include "tools/values.h"

#include <inttypes.h>
#include <math.h>

#include "util/bits.h"

static bool has_element(const struct job_result *result, const struct job_output *output,
                        uint64_t index)
{
    return output != result->returned || get_bit(result->returned_lanes, index);
}

static void print_element(const struct data_type *type, const uint8_t *element, struct text *text)
{
    struct arena arena = {0};

    array_foreach (scalar, &type->values)
        text_printf(text, "%s%s", scalar == type->values.items ? "" : ", ",
                    scalar_text(&arena, scalar, scalar_load(scalar, element)));
    array_foreach (scalar, &type->values)
        text_printf(text, "%s0x%0*" PRIx64, scalar == type->values.items ? " (" : ", ",
                    (int)divide_up(scalar->bits, 4), scalar_load(scalar, element));
    text_append(text, ")\n");
    arena_free(&arena);
}

void output_print(const struct job_result *result, const struct job_output *output,
                  struct text *text)
{
    const struct data_type *type = output->type;
    const uint64_t start = output->header ? output->header->size : 0;

    if (!type)
        type = argument_type(text->arena, output->bytes.size % sizeof(uint32_t) ? "u8" : "u32");
    for (uint64_t i = 0; start + (i + 1) * type->size <= output->bytes.size; i++) {
        text_printf(text, "%s[%" PRIu64 "] = ", output->name, i);
        if (has_element(result, output, i))
            print_element(type, output->bytes.data + start + i * type->size, text);
        else
            text_append(text, "none\n");
    }
}

static json_t *scalar_json(struct arena *arena, const struct scalar *scalar, uint64_t bits)
{
    if (scalar_is_float(scalar) && isfinite(scalar_number(scalar, bits)))
        return json_real(scalar_number(scalar, bits));
    if (scalar_is_signed(scalar))
        return json_integer(sign_extend(bits, scalar->bits));
    if (!scalar_is_float(scalar) && bits <= INT64_MAX)
        return json_integer((json_int_t)bits);
    return json_string(scalar_text(arena, scalar, bits));
}

static json_t *element_json(struct arena *arena, const struct data_type *type,
                            const uint8_t *element)
{
    if (type->values.count == 1)
        return scalar_json(arena, type->values.items, scalar_load(type->values.items, element));
    json_t *list = json_array();
    array_foreach (scalar, &type->values)
        json_array_append_new(list, scalar_json(arena, scalar, scalar_load(scalar, element)));
    return list;
}

json_t *returned_json(struct arena *arena, const struct job_result *result)
{
    const struct job_output *output = result->returned;

    if (!output)
        return json_null();
    json_t *lanes = json_array();
    for (uint64_t lane = 0; lane < output->bytes.size / output->type->size; lane++)
        json_array_append_new(
            lanes,
            has_element(result, output, lane)
                ? element_json(arena, output->type, output->bytes.data + lane * output->type->size)
                : json_null());
    return lanes;
}
