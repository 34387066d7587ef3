/* The words of every version of OpenGL's GLSL, as Vulkan's GLSL 4.60 spells them. */
#include "compiler/glsl/glsl.h"
#include "compiler/glsl/tokens.h"

static const struct {
    const char *now, *before;
} synonyms[] = {
    {"texture", "texture1D texture2D texture3D textureCube texture2DRect texture1DArray "
                "texture2DArray shadow2DEXT"},
    {"textureProj", "texture1DProj texture2DProj texture3DProj texture2DRectProj shadow2DProjEXT"},
    {"textureLod", "texture1DLod texture2DLod texture3DLod textureCubeLod texture1DArrayLod "
                   "texture2DArrayLod texture2DLodEXT textureCubeLodEXT"},
    {"textureProjLod", "texture1DProjLod texture2DProjLod texture3DProjLod texture2DProjLodEXT"},
    {"textureGrad", "texture1DGradARB texture2DGradARB texture3DGradARB textureCubeGradARB "
                    "texture2DRectGradARB texture2DGradEXT textureCubeGradEXT texture2DGrad"},
    {"textureProjGrad", "texture1DProjGradARB texture2DProjGradARB texture3DProjGradARB "
                        "texture2DProjGradEXT"},
    {"textureOffset", "texture2DOffset"},
    {"textureLodOffset", "texture2DLodOffset"},
    {"textureSize", "textureSize1D textureSize2D textureSize3D textureSizeCube textureSize2DRect"},
    {"textureQueryLod", "textureQueryLOD"},
    {"texelFetch", "texelFetch1D texelFetch2D texelFetch3D texelFetch2DRect texelFetch2DArray "
                   "texelFetchBuffer"},
    {"sampler2D", "samplerExternalOES"},
    {"gl_FragDepth", "gl_FragDepthEXT"},
    {"gl_VertexIndex", "gl_VertexID"},
    {"(gl_InstanceIndex - gl_BaseInstance)", "gl_InstanceID gl_InstanceIDARB gl_InstanceIDEXT"},
};

/* Some version leaves each of these free for a shader's own use. */
static const char reserved[] =
    "active common filter input layout output partition resource superp packed "
    "sampler samplerShadow subpassInput textureBuffer textureCubeArray";
static const char qualifiers[] =
    "buffer centroid coherent flat noperspective patch precise readonly "
    "restrict sample shared smooth subroutine writeonly";

/* Other versions and vendors' extensions have these, which shaders also define for themselves. */
static const char built_in_functions[] =
    "abs absoluteDifference acos acosh asin asinh atan atanh average barrier bitCount "
    "bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp cos cosh countLeadingZeros "
    "countTrailingZeros cross dFdx dFdxCoarse dFdxFine dFdy dFdyCoarse dFdyFine degrees determinant "
    "distance dot exp exp2 faceforward findLSB findMSB floatBitsToInt floatBitsToUint floor fma fract "
    "frexp fwidth fwidthCoarse fwidthFine imulExtended intBitsToFloat inverse inversesqrt isinf isnan "
    "ldexp length log log2 matrixCompMult max max3 mid3 min min3 mix mod modf normalize outerProduct "
    "pack16 pack32 pack64 packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8 pow "
    "radians reflect refract round roundEven sign sin sinh smoothstep sqrt step tan tanh "
    "textureGather transpose trunc uaddCarry uintBitsToFloat umulExtended unpack16 unpack32 unpack8 "
    "unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8 usubBorrow";

/* The row that has the word as its present or a former name, or -1. */
static int find_synonym(const char *word)
{
    for (int i = 0; i < (int)COUNT_OF(synonyms); i++) {
        if (word_is_among(word, synonyms[i].before) || strcmp(word, synonyms[i].now) == 0)
            return i;
    }
    return -1;
}

static bool is_texture_function(const char *word)
{
    return strncmp(word, "tex", strlen("tex")) == 0 && find_synonym(word) >= 0;
}

static bool is_former_name(const char *word)
{
    return is_texture_function(word) && strcmp(word, synonyms[find_synonym(word)].now) != 0;
}

/* The functions that the shader defines under a name that has another meaning now. */
static const char *list_own_functions(struct arena *arena, const struct tokens *tokens,
                                      bool hides_built_ins)
{
    const struct declarations declarations = declarations_read(arena, tokens, tokens->items + 1);
    struct text names = {.arena = arena};
    bool has_former_names = false;

    array_foreach (token, tokens)
        has_former_names |= is_former_name(token->text);
    array_foreach (declaration, &declarations) {
        const char *name = declaration->function ? declaration->function->text : "";
        if (is_texture_function(name) ? hides_built_ins || has_former_names
                                      : hides_built_ins && word_is_among(name, built_in_functions))
            text_printf(&names, "%s ", name);
    }
    return text_string(&names);
}

static bool needs_prefix(const struct token *token, const char *own_functions)
{
    if (word_is_among(token->text, qualifiers))
        return !token_is_name(token + 1) && !(token_is(token - 1, ")") && token_is(token + 1, ";"));
    return word_is_among(token->text, reserved) || word_is_among(token->text, own_functions) ||
           (is_texture_function(token->text) && !token_is(token + 1, "("));
}

static const char *update_word(struct arena *arena, const struct token *token, enum stage stage,
                               const char *own_functions)
{
    if (needs_prefix(token, own_functions))
        return arena_printf(arena, GLSL_PREFIX "%s", token->text);
    if (word_is_among(token->text, "lowp mediump highp"))
        return "";
    if (token_is(token, "attribute"))
        return "in";
    if (token_is(token, "varying")) /* EXT_gpu_shader4 has "varying out" */
        return token_is(token + 1, "out") ? "" : stage == STAGE_VERTEX ? "out" : "in";
    const int synonym = find_synonym(token->text);
    return synonym < 0 ? token->text : synonyms[synonym].now;
}

/* Both return the last token that they dealt with. */
static struct token *update_layout(const struct tokens *tokens, struct token *layout)
{
    struct token *end = token_skip(tokens, layout + 1);

    for (struct token *at = layout; at < end; at++) {
        if (word_is_among(at->text, "shared packed"))
            at->text = "std140";
    }
    return end - 1;
}

static struct token *erase_statement(const struct tokens *tokens, struct token *first)
{
    struct token *end = first;

    while (end + 1 < array_last(tokens) && !token_is(end, ";"))
        end++;
    tokens_erase(first, end + 1);
    return end;
}

const char *glsl_update_words(struct arena *arena, const char *text, enum stage stage,
                              bool hides_built_ins)
{
    const struct tokens tokens = tokens_read(arena, text, true);
    const char *own_functions = list_own_functions(arena, &tokens, hides_built_ins);

    array_foreach (token, &tokens) {
        if (token_is(token, "layout") && token_is(token + 1, "("))
            token = update_layout(&tokens, token);
        else if (token_is(token, "precision"))
            token = erase_statement(&tokens, token);
        else if (token_is_name(token))
            token->text = update_word(arena, token, stage, own_functions);
    }
    return tokens_print(arena, tokens.items, tokens.items + tokens.count);
}
