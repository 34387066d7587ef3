/* Code in colours. One rough tokeniser serves GLSL, the IRs and assembly. */
#include <ctype.h>

#include "viewer/ui/widgets.h"

enum { MAX_LINE_BYTES = 400, NUMBER_WIDTH = 38 };
enum { FOLD_MARGIN = 80 }; /* for the scroll bar and the indent of a folded line */

#define INDENT "    "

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
    while (is_word_char(*text) &&
           (is_word_char(text[length]) || (text[length] == '.' && isdigit((unsigned char)*text))))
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
    static const char *const prefixes[] = {"v_",       "s_",     "ds_",   "buffer_",
                                           "tbuffer_", "image_", "flat_", "global_"};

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

static size_t count_columns(struct view *view, float width)
{
    return (size_t)MAX(width / canvas_measure(&view->canvas, FONT_CODE, " "), 1);
}

void put_changed_code(struct view *view, struct box box, const char *line, const char *other,
                      uint32_t mark)
{
    struct canvas *canvas = &view->canvas;
    const size_t columns = count_columns(view, box.width);

    if (strlen(line) > columns)
        line = view_printf(view, "%.*s…", (int)columns - 1, line);
    for (size_t length; *line && box.width > 0; line += length) {
        length = token_length(line);
        const char *token = arena_strndup(&view->scratch, line, length);
        const bool is_changed = other && is_word_char(*token) && !has_token(other, token);
        const struct box place = cut_left(&box, canvas_measure(canvas, FONT_CODE, token));
        if (is_changed)
            canvas_round(canvas, box_inset(place, -3, 2), 3, mark);
        canvas_text(canvas, place, FONT_CODE,
                    is_changed ? COLOR_WELL : token_color(view, token, line[length]), ALIGN_LEFT,
                    token);
    }
}

void put_code(struct view *view, struct box box, const char *line)
{
    put_changed_code(view, box, line, NULL, 0);
}

/* A line of a listing, or a part of the marked one, which is folded so that all of it shows. */
struct listed_row {
    const char *text;
    uint32_t length, line;
    bool continues;
};

static const char *row_text(struct view *view, const struct listed_row *row)
{
    struct text text = {.arena = &view->scratch};

    text_append(&text, row->continues ? INDENT INDENT : "");
    for (uint32_t i = 0; i < MIN(row->length, MAX_LINE_BYTES); i++)
        text_append_bytes(&text, row->text[i] == '\t' ? INDENT : &row->text[i],
                          row->text[i] == '\t' ? strlen(INDENT) : 1);
    return text_string(&text);
}

static void put_row(struct view *view, struct box box, const struct listed_row *row, bool is_marked)
{
    if (is_marked)
        canvas_fill(&view->canvas, box, COLOR_SELECTED);
    canvas_text(&view->canvas, cut_left(&box, NUMBER_WIDTH), FONT_CODE,
                is_marked ? COLOR_TEXT : COLOR_FAINT, ALIGN_RIGHT,
                row->continues ? "" : view_printf(view, "%u", row->line));
    cut_left(&box, PADDING);
    put_code(view, box, row_text(view, row));
}

/* The length of the next row of a folded line: up to its last comma, or else space, that fits. */
static uint32_t fold_length(const char *text, size_t columns)
{
    const size_t length = strcspn(text, "\n");

    if (length <= columns)
        return length;
    const char *end = memrchr(text, ',', columns);
    end = end ? end : memrchr(text, ' ', columns);
    return end && end > text ? (uint32_t)(end + 1 - text) : columns;
}

static struct listed_row next_row(struct listed_row row)
{
    const bool ends_line = row.text[row.length] == '\n';

    return (struct listed_row){row.text + row.length + ends_line, 0, row.line + ends_line,
                               !ends_line};
}

uint32_t put_listing(struct view *view, struct box box, struct scroll *scroll, const char *text,
                     uint32_t marked)
{
    const size_t columns = count_columns(view, box.width - NUMBER_WIDTH - FOLD_MARGIN);
    ARRAY(struct listed_row) listed = {0};
    uint32_t marked_row = 0, clicked = 0;

    for (struct listed_row row = {text, .line = 1}; *row.text; row = next_row(row)) {
        row.length = fold_length(row.text, row.line == marked ? columns : SIZE_MAX);
        if (row.line == marked && !row.continues)
            marked_row = listed.count;
        array_push(&view->scratch, &listed, row);
    }
    const struct rows rows = scroll_rows(view, box, scroll, listed.count, marked_row);
    for (uint32_t i = rows.first; i < rows.end; i++) {
        put_row(view, row_box(&rows, i), &listed.items[i], listed.items[i].line == marked);
        if (is_clicked(view, row_box(&rows, i)))
            clicked = listed.items[i].line;
    }
    return clicked;
}

static void put_page_row(struct view *view, struct box box, const char *text)
{
    const bool is_change = (*text == '-' || *text == '+') && text[1] == ' ';

    if (is_change)
        canvas_fill(&view->canvas, box, *text == '-' ? COLOR_GOOD_WASH : COLOR_BAD_WASH);
    cut_left(&box, PADDING);
    if (strncmp(text, "# ", 2) == 0)
        canvas_text(&view->canvas, box, FONT_BOLD, COLOR_TEXT, ALIGN_LEFT, text + 2);
    else
        put_code(view, box, text);
}

void put_page(struct view *view, struct box box, struct scroll *scroll, const char *text)
{
    const size_t columns = count_columns(view, box.width - FOLD_MARGIN - PADDING);
    ARRAY(struct listed_row) listed = {0};

    for (struct listed_row row = {text}; *row.text; row = next_row(row)) {
        row.length = fold_length(row.text, *row.text == '#' ? SIZE_MAX : columns);
        array_push(&view->scratch, &listed, row);
    }
    const struct rows rows = scroll_rows(view, box, scroll, listed.count, 0);
    for (uint32_t i = rows.first; i < rows.end; i++)
        put_page_row(view, row_box(&rows, i), row_text(view, &listed.items[i]));
}
