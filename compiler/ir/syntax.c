/* The words that the IR's printer and parser share, in the order of their enums. */
#include "compiler/ir/syntax.h"

const char *const ir_stage_words[] = {"compute", "vertex", "fragment", NULL};
const char *const ir_mode_words[] = {"private", "input",  "output", "push", "shared",
                                     "buffer",  "global", "opaque", NULL};
const char *const ir_type_words[] = {"bits", "vector", "array", "struct", "resources", NULL};
const char *const ir_flag_words[] = {"exact", "nsz", "no_wrap", NULL};
const char *const ir_interpolation_words[] = {"smooth", "linear", "flat", NULL};
const char *const ir_number_words[] = {"float", "signed", "unsigned", NULL};

static const char *const system_values[] = {
    "local_id_x",  "local_id_y",    "local_id_z",    "group_id_x",    "group_id_y",
    "group_id_z",  "group_count_x", "group_count_y", "group_count_z", "vertex_id",
    "instance_id", "primitive_id",  "base_vertex",   "base_instance", "persp_i",
    "persp_j",     "linear_i",      "linear_j",      "position_x",    "position_y",
    "position_z",  "position_w",    "front_face",    "coverage",      NULL,
};
static const char *const spaces[] = {"push",   "table",   "buffer",   "global",
                                     "shared", "scratch", "constant", NULL};
static const char *const accesses[] = {"read_only", "coherent", "volatile", "streaming", NULL};
static const char *const atomics[] = {"add", "sub", "imin", "umin", "imax",         "umax",
                                      "and", "or",  "xor",  "swap", "compare_swap", NULL};
static const char *const image_flags[] = {"offset", "bias",       "compare", "gradient", "level",
                                          "clamp",  "level_zero", "array",   "buffer",   NULL};
static const char *const scopes[] = {"none", "wave", "group", "device", NULL};
static const char *const orderings[] = {"acquire", "release", "shared", "global", NULL};

const struct ir_field_syntax ir_field_syntax[][IR_ATTRIBUTE_WORDS] = {
    [IR_ATTRIBUTES_INDEX] = {{"index"}},
    [IR_ATTRIBUTES_SYSTEM] = {{"value", IR_FIELD_CHOICE, system_values}},
    [IR_ATTRIBUTES_SLOT] = {{"index"}, {"channel"}},
    [IR_ATTRIBUTES_EXPORT] = {{"target"}, {"mask"}},
    [IR_ATTRIBUTES_MEMORY] = {{"space", IR_FIELD_CHOICE, spaces},
                              {"bytes"},
                              {"align"},
                              {"access", IR_FIELD_SET, accesses},
                              {"atomic", IR_FIELD_CHOICE, atomics},
                              {"component"}},
    [IR_ATTRIBUTES_IMAGE] = {{"flags", IR_FIELD_SET, image_flags},
                             {"mask"},
                             {"access", IR_FIELD_SET, accesses},
                             {"atomic", IR_FIELD_CHOICE, atomics}},
    [IR_ATTRIBUTES_BARRIER] = {{"execution", IR_FIELD_CHOICE, scopes},
                               {"memory", IR_FIELD_CHOICE, scopes},
                               {"ordering", IR_FIELD_SET, orderings}},
    [IR_ATTRIBUTES_REDUCTION] = {{"op", IR_FIELD_OP}, {"cluster"}},
};

const struct ir_switch_syntax ir_switch_syntax[] = {
    {"keep_denormals32", offsetof(struct ir_shader, float_mode.keep_denormals32)},
    {"flush_denormals16_64", offsetof(struct ir_shader, float_mode.flush_denormals16_64)},
    {"round_to_zero32", offsetof(struct ir_shader, float_mode.round_to_zero32)},
    {"round_to_zero16_64", offsetof(struct ir_shader, float_mode.round_to_zero16_64)},
    {"zero_shared", offsetof(struct ir_shader, zero_shared)},
    {"laid_out", offsetof(struct ir_shader, laid_out)},
    {"lowered", offsetof(struct ir_shader, lowered)},
    {NULL},
};
