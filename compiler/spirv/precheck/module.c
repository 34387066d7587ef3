/* Goes once through a module, and keeps its sections in order. */
#include <string.h>

#include "compiler/spirv/precheck/precheck.h"

enum { MAX_BOUND = (1 << 22) - 1, MAX_IDS_PER_WORD = 16, MAX_FEATURES = 64 };

static void check_capability(struct precheck *p)
{
    require(p, p->capabilities.count < MAX_FEATURES);
    array_push(p->arena, &p->capabilities, take(p));
}

static void check_extension(struct precheck *p)
{
    require(p, p->extensions.count < MAX_FEATURES);
    array_push(p->arena, &p->extensions, precheck_string(p));
}

static void check_import(struct precheck *p)
{
    precheck_define(p, take_id(p), 0);
    require(p, !strcmp(precheck_string(p), "GLSL.std.450"));
}

static void check_memory_model(struct precheck *p)
{
    require(p, take(p) == SpvAddressingModelLogical);
    require(p, take(p) == SpvMemoryModelGLSL450);
    precheck_features(p);
}

static void check_string(struct precheck *p)
{
    precheck_define(p, take_id(p), 0);
    precheck_string(p);
}

static void check_name(struct precheck *p)
{
    precheck_await(p);
    precheck_string(p);
}

static void check_decoration(struct precheck *p)
{
    precheck_decorate(p, precheck_marks(p, precheck_await(p)));
}

static void check_declaration(struct precheck *p)
{
    if (p->op == SpvOpVariable)
        precheck_variable(p);
    else if (p->op == SpvOpLine || p->op == SpvOpNoLine)
        precheck_line(p);
    else
        require(p, precheck_type_declaration(p) || precheck_constant_declaration(p));
}

enum part {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MODEL,
    ENTRY,
    MODES,
    STRINGS,
    NAMES,
    DECORATIONS,
    DECLARATIONS
};

/* The last row takes all that no other does. */
static const struct heading {
    SpvOp op;
    enum part part;
    void (*check)(struct precheck *);
} headings[] = {
    {SpvOpDecorate, DECORATIONS, check_decoration},
    {SpvOpMemberDecorate, DECORATIONS, precheck_member_note},
    {SpvOpName, NAMES, check_name},
    {SpvOpMemberName, NAMES, precheck_member_note},
    {SpvOpCapability, CAPABILITIES, check_capability},
    {SpvOpExtension, EXTENSIONS, check_extension},
    {SpvOpExtInstImport, IMPORTS, check_import},
    {SpvOpMemoryModel, MODEL, check_memory_model},
    {SpvOpEntryPoint, ENTRY, precheck_entry_point},
    {SpvOpExecutionMode, MODES, precheck_execution_mode},
    {SpvOpExecutionModeId, MODES, precheck_execution_mode},
    {SpvOpString, STRINGS, check_string},
    {SpvOpNop, DECLARATIONS, check_declaration},
};

/* Returns the first function. There is one memory model, and then one entry point. */
static const uint32_t *check_globals(struct precheck *p, const uint32_t *words, const uint32_t *end)
{
    enum part part = CAPABILITIES;
    for (; words < end && (words[0] & SpvOpCodeMask) != SpvOpFunction; words = p->end) {
        const struct heading *heading = headings;
        precheck_seek(p, words);
        while (heading->op != p->op && heading->op != SpvOpNop)
            heading++;
        require(p, heading->part >= part && (heading->part <= MODEL || part > MODEL) &&
                       (heading->part <= ENTRY || part > ENTRY));
        part = heading->part + (heading->part == MODEL || heading->part == ENTRY);
        heading->check(p);
        require(p, !has_more(p));
    }
    require(p, part == DECLARATIONS);
    return words;
}

static void check_module(struct precheck *p, struct spirv_module module)
{
    const uint32_t *end = module.words + module.count;
    const uint32_t *words = check_globals(p, module.words + SPIRV_HEADER_WORDS, end);
    while (words < end) {
        precheck_seek(p, words);
        if (p->op == SpvOpFunction) {
            words = precheck_function(p, end);
        } else {
            precheck_line(p);
            require(p, !has_more(p));
            words = p->end;
        }
    }
    require(p, !p->awaited);
    precheck_call_graph(p);
    precheck_required_modes(p);
}

static bool has_sound_frame(struct spirv_module module)
{
    const uint32_t version = module.words[SPIRV_VERSION_WORD],
                   bound = module.words[SPIRV_BOUND_WORD];
    size_t at = SPIRV_HEADER_WORDS;
    for (uint32_t length; (length = spirv_length_at(module, at));)
        at += length;
    return at == module.count && version >= SPIRV_1_0 && version <= SPIRV_1_6 &&
           !(uint8_t)version && bound <= MIN(MAX_BOUND, MAX_IDS_PER_WORD * module.count);
}

static bool passes(struct precheck *p, struct spirv_module module)
{
    if (setjmp(p->on_doubt))
        return false;
    check_module(p, module);
    return true;
}

bool spirv_precheck(struct spirv_module module)
{
    if (!has_sound_frame(module))
        return false;
    struct arena arena = {0};
    struct precheck p = {.arena = &arena,
                         .version = module.words[SPIRV_VERSION_WORD],
                         .bound = module.words[SPIRV_BOUND_WORD]};
    p.ids = arena_array(&arena, struct seen_id, p.bound);
    const bool is_valid = passes(&p, module);
    arena_free(&arena);
    return is_valid;
}
