/* GCN_INTERFACE: what a shader in the GCN format needs from its launch. */
#include "driver/scene/parser.h"

static const struct {
    const char *word;
    enum user_data_kind kind;
    uint32_t dwords, largest_index;
} user_data_words[] = {
    {"PUSH_CONSTANT", USER_PUSH_CONSTANT, 1, UINT16_MAX},
    {"PUSH_POINTER", USER_PUSH_POINTER, 2},
    {"RESOURCE_TABLE", USER_RESOURCE_TABLE, 2},
    {"SCRATCH", USER_SCRATCH_DESCRIPTOR, 4},
    {"GROUP_COUNT", USER_GROUP_COUNT, 1, 2},
    {"BASE_VERTEX", USER_BASE_VERTEX, 1},
    {"BASE_INSTANCE", USER_BASE_INSTANCE, 1},
};

static bool parse_user_data(struct reader *in, struct user_data *data)
{
    for (uint32_t i = 0; i < COUNT_OF(user_data_words); i++) {
        if (!read_optional(in, user_data_words[i].word))
            continue;
        data->kind = user_data_words[i].kind;
        data->dwords = user_data_words[i].dwords;
        if (user_data_words[i].largest_index)
            data->index = read_u32(in, 0, user_data_words[i].largest_index);
        return true;
    }
    return false;
}

static struct sgpr_source parse_sgpr_source(struct reader *in)
{
    static const struct keyword sources[] = {{"DESCRIPTOR", SGPR_DESCRIPTOR},
                                             {"SAMPLER", SGPR_SAMPLER},
                                             {"VERTEX_DATA", SGPR_VERTEX_DATA},
                                             {"VALUE", SGPR_VALUE},
                                             {0}};
    static const struct keyword kinds[] = {
        {"uint32", SCALAR_UINT}, {"int32", SCALAR_SINT}, {"float", SCALAR_SFLOAT}, {0}};

    struct sgpr_source source = {.data.sgpr = read_u32(in, 0, MAX_USER_SGPRS - 1)};
    if (parse_user_data(in, &source.data))
        return source;
    source.from = read_keyword(in, sources);
    if (source.from == SGPR_VALUE) {
        struct scalar scalar = {read_keyword(in, kinds), 0, 32};
        source.data.index = read_scalar(in, &scalar);
        source.data.dwords = 1;
    } else if (source.from == SGPR_VERTEX_DATA) {
        read_word(in, "LOCATION");
        source.data.index = read_u32(in, 0, MAX_VERTEX_INPUTS - 1);
    } else {
        parse_set_and_binding(in, &source.set, &source.data.index);
    }
    return source;
}

static void parse_varying(struct parser *parser, struct machine_interface *interface)
{
    struct reader *in = parser->in;
    if (read_u32(in, 0, MAX_PARAMETERS - 1) != interface->varyings.count)
        reader_fail(in, "slots are listed in order: the next is %u", interface->varyings.count);
    read_word(in, "LOCATION");
    struct varying varying = {.location = read_u32(in, 0, MAX_PARAMETERS - 1)};
    varying.flat = read_optional(in, "FLAT");
    array_push(parser->arena, &interface->varyings, varying);
}

void parse_machine_interface(struct parser *parser, struct machine_interface *interface)
{
    static const struct keyword export_formats[] = {
        {"32_r", EXPORT_FORMAT_32_R},       {"32_gr", EXPORT_FORMAT_32_GR},
        {"32_ar", EXPORT_FORMAT_32_AR},     {"32_abgr", EXPORT_FORMAT_32_ABGR},
        {"fp16", EXPORT_FORMAT_FP16},       {"unorm16", EXPORT_FORMAT_UNORM16},
        {"snorm16", EXPORT_FORMAT_SNORM16}, {"uint16", EXPORT_FORMAT_UINT16},
        {"sint16", EXPORT_FORMAT_SINT16},   {0}};

    struct reader *in = parser->in;
    *interface = (struct machine_interface){0};
    for (uint32_t line = in->line; reader_in_block(in, "GCN_INTERFACE", line);) {
        if (read_optional(in, "USER_SGPR")) {
            array_push(parser->arena, &interface->sgprs, parse_sgpr_source(in));
        } else if (read_optional(in, "ATTRIBUTE") || read_optional(in, "PARAMETER")) {
            parse_varying(parser, interface);
        } else if (read_optional(in, "EXPORT_FORMAT")) {
            uint32_t target = read_u32(in, 0, MAX_COLOR_TARGETS - 1);
            interface->color_formats[target] = read_keyword(in, export_formats);
        } else if (read_optional(in, "GROUP_SIZE")) {
            for (uint32_t axis = 0; axis < 3; axis++)
                interface->group_size[axis] = read_u32(in, 1, MAX_GROUP_SIZE);
        } else {
            reader_expected(in, "USER_SGPR, ATTRIBUTE, PARAMETER, EXPORT_FORMAT or GROUP_SIZE");
        }
    }
}
