/* Code in colours. One rough tokeniser serves GLSL, the IRs and assembly. */
#include <ctype.h>

#include "viewer/ui/widgets.h"

enum { MAX_LINE_BYTES = 400, NUMBER_WIDTH = 42 };

static const char keywords[] =
    " void bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 mat2 mat3"
    " mat4 const in out inout uniform buffer shared layout struct if else for while do loop switch"
    " case break continue return discard precise clamp glc slc offen idxen compr done vm ";

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

static size_t token_length(const char *text)
{
    size_t length = 1;

    if (strncmp(text, "//", 2) == 0 || strncmp(text, "/*", 2) == 0 || strncmp(text, "# ", 2) == 0)
        return strlen(text);
    while (is_word_char(*text) && (is_word_char(text[length]) || (text[length] == '.' && isdigit((unsigned char)*text))))
        length++;
    return length;
}

static bool has_token(const char *text, const char *token)
{
    for (size_t length; *text; text += length) {
        length = token_length(text);
        if (length == strlen(token) && memcmp(text, token, length) == 0)
            return true;
    }
    return false;
}

static bool is_mnemonic(const char *word)
{
    static const char *const prefixes[] = {"v_", "s_", "ds_", "buffer_", "tbuffer_", "image_", "flat_", "global_"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(word, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return strcmp(word, "exp") == 0;
}

static uint32_t token_color(struct view *view, const char *token, char next)
{
    if (!is_word_char(*token))
        return token[1] ? COLOR_FAINT : COLOR_MUTED;
    if (isdigit((unsigned char)*token))
        return COLOR_NUMBER;
    if (next == '(' || is_mnemonic(token))
        return COLOR_FUNCTION;
    return strstr(keywords, view_printf(view, " %s ", token)) ? COLOR_KEYWORD : COLOR_TEXT;
}

void put_changed_code(struct view *view, struct box box, const char *line, const char *other, uint32_t mark)
{
    struct canvas *canvas = &view->canvas;

    for (size_t length; *line && box.width > 0; line += length) {
        length = token_length(line);
        const char *token = *line == '\t' ? "    " : arena_strndup(&view->scratch, line, length);
        const bool is_changed = other && is_word_char(*token) && !has_token(other, token);
        const struct box place = cut_left(&box, canvas_measure(canvas, FONT_CODE, token));
        if (is_changed)
            canvas_round(canvas, box_inset(place, -3, 2), 3, mark);
        canvas_text(canvas, place, FONT_CODE, is_changed ? COLOR_WELL : token_color(view, token, line[length]),
                    ALIGN_LEFT, token);
    }
}

void put_code(struct view *view, struct box box, const char *line)
{
    put_changed_code(view, box, line, NULL, 0);
}

static const char *next_line(const char *text)
{
    const char *end = strchrnul(text, '\n');
    return end + (*end == '\n');
}

uint32_t put_listing(struct view *view, struct box box, struct scroll *scroll, const char *text, uint32_t marked)
{
    uint32_t count = 0, clicked = 0;

    for (const char *rest = text; *rest; rest = next_line(rest))
        count++;
    const struct rows rows = scroll_rows(view, box, scroll, count, MAX(marked, 1) - 1);
    for (uint32_t row = 0; row < rows.end; row++, text = next_line(text)) {
        if (row < rows.first)
            continue;
        struct box place = row_box(&rows, row);
        if (row + 1 == marked)
            canvas_fill(&view->canvas, place, COLOR_SELECTED);
        if (is_clicked(view, place))
            clicked = row + 1;
        canvas_text(&view->canvas, cut_left(&place, NUMBER_WIDTH), FONT_CODE,
                    row + 1 == marked ? COLOR_TEXT : COLOR_FAINT, ALIGN_RIGHT, view_printf(view, "%u", row + 1));
        cut_left(&place, PADDING);
        put_code(view, place, arena_strndup(&view->scratch, text, MIN(strcspn(text, "\n"), MAX_LINE_BYTES)));
    }
    return clicked;
}
