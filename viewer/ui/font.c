/* Text. fontconfig finds the fonts, and SDL_ttf draws each glyph once. */
#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>

#include "util/bits.h"
#include "viewer/ui/canvas.h"

enum { GLYPH_SLOTS = 1024, ELLIPSIS = 0x2026, REPLACEMENT = 0xfffd };

static const struct {
    const char *pattern;
    float pixels;
} styles[FONT_COUNT] = {
    [FONT_TEXT] = {"DejaVu Sans,sans-serif", 12},
    [FONT_BOLD] = {"DejaVu Sans,sans-serif:bold", 12},
    [FONT_SMALL] = {"DejaVu Sans,sans-serif", 11},
    [FONT_CODE] = {"DejaVu Sans Mono,monospace", 12},
};

struct glyph {
    uint32_t character;
    SDL_Surface *surface; /* white, with the shape in its alpha; may be NULL */
    int left, advance;
};

struct face {
    TTF_Font *font;
    struct glyph glyphs[GLYPH_SLOTS]; /* by the low bits of the character */
};

struct fonts {
    struct arena arena;
    struct face faces[FONT_COUNT];
};

static TTF_Font *open_font(const char *name, int pixels)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)name);
    FcResult result;
    FcChar8 *path;
    TTF_Font *font = NULL;

    FcConfigSubstitute(NULL, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcPattern *match = FcFontMatch(NULL, pattern, &result);
    if (match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch)
        font = TTF_OpenFont((const char *)path, pixels);
    FcPatternDestroy(match);
    FcPatternDestroy(pattern);
    return font;
}

struct fonts *fonts_open(float scale, struct error *error)
{
    struct fonts *fonts = arena_new_owner(struct fonts, arena);
    bool opened = TTF_Init() == 0;

    for (enum font font = 0; font < FONT_COUNT && opened; font++) {
        fonts->faces[font].font =
            open_font(styles[font].pattern, (int)lroundf(styles[font].pixels * scale));
        opened = fonts->faces[font].font;
    }
    FcFini();
    if (opened)
        return fonts;
    fonts_close(fonts);
    fail(error, STATUS_UNSUPPORTED,
         "no font was found: install DejaVu (on Debian, fonts-dejavu-core)");
    return NULL;
}

void fonts_close(struct fonts *fonts)
{
    if (!fonts)
        return;
    for (struct face *face = fonts->faces; face < fonts->faces + FONT_COUNT; face++) {
        for (size_t i = 0; i < GLYPH_SLOTS; i++)
            SDL_FreeSurface(face->glyphs[i].surface);
        TTF_CloseFont(face->font);
    }
    TTF_Quit();
    arena_free(&fonts->arena);
}

static const struct glyph *find_glyph(struct face *face, uint32_t character)
{
    struct glyph *glyph = &face->glyphs[character % GLYPH_SLOTS];

    if (glyph->character != character) {
        SDL_FreeSurface(glyph->surface);
        *glyph =
            (struct glyph){character, TTF_RenderGlyph32_Blended(face->font, character,
                                                                (SDL_Color){255, 255, 255, 255})};
        TTF_GlyphMetrics32(face->font, character, &glyph->left, NULL, NULL, NULL, &glyph->advance);
        glyph->left = MIN(glyph->left, 0);
    }
    return glyph;
}

/* Moves past one character, or one byte that is not UTF-8. */
static const struct glyph *next_glyph(struct face *face, const char **text, const char *end)
{
    FcChar32 character;
    const int length = FcUtf8ToUcs4((const FcChar8 *)*text, &character, (int)(end - *text));

    *text += MAX(length, 1);
    return find_glyph(face, length > 0 ? MAX(character, ' ') : REPLACEMENT);
}

/* Returns the end of as much of the text as fits the room, and sets the width of that. */
static const char *fit_text(struct face *face, const char *text, const char *end, int32_t room,
                            int32_t *width)
{
    *width = 0;
    for (const char *next = text; next < end; text = next) {
        const int32_t advance = next_glyph(face, &next, end)->advance;
        if (*width + advance > room)
            break;
        *width += advance;
    }
    return text;
}

static void draw_glyph(struct canvas *canvas, const struct glyph *glyph, int32_t left, int32_t top,
                       uint32_t color)
{
    const SDL_Surface *surface = glyph->surface;

    for (int32_t y = 0; surface && y < surface->h; y++) {
        const uint32_t *row =
            (const uint32_t *)((const char *)surface->pixels + (size_t)y * surface->pitch);
        for (int32_t x = 0; x < surface->w; x++) {
            if (row[x] >> 24)
                canvas_blend(canvas, left + glyph->left + x, top + y, color, row[x] >> 24);
        }
    }
}

float canvas_measure(struct canvas *canvas, enum font font, const char *text)
{
    int32_t width;

    fit_text(&canvas->fonts->faces[font], text, text + strlen(text), INT32_MAX / 2, &width);
    return (float)width / canvas->scale;
}

static float draw_span(struct canvas *canvas, struct box box, struct face *face, uint32_t color,
                       enum alignment alignment, const char *text, const char *end)
{
    const int32_t room = (int32_t)ceilf(box.width * canvas->scale);
    int32_t width;
    const bool is_cut = fit_text(face, text, end, room, &width) != end;

    if (is_cut) {
        const int32_t ellipsis = find_glyph(face, ELLIPSIS)->advance;
        if (ellipsis > room)
            return box.width;
        end = fit_text(face, text, end, room - ellipsis, &width);
        width = room;
    }
    int32_t x =
        (int32_t)lroundf(box.x * canvas->scale) + (room - width) * (int32_t)alignment / ALIGN_RIGHT;
    const int32_t y =
        (int32_t)lroundf((box.y + box.height / 2) * canvas->scale) - TTF_FontHeight(face->font) / 2;
    while (text < end) {
        const struct glyph *glyph = next_glyph(face, &text, end);
        draw_glyph(canvas, glyph, x, y, color);
        x += glyph->advance;
    }
    if (is_cut)
        draw_glyph(canvas, find_glyph(face, ELLIPSIS), x, y, color);
    return (float)width / canvas->scale;
}

float canvas_text(struct canvas *canvas, struct box box, enum font font, uint32_t color,
                  enum alignment alignment, const char *text)
{
    return draw_span(canvas, box, &canvas->fonts->faces[font], color, alignment, text,
                     text + strlen(text));
}

float canvas_paragraph(struct canvas *canvas, struct box box, enum font font, uint32_t color,
                       const char *text)
{
    struct face *face = &canvas->fonts->faces[font];
    float height = 0;

    for (int32_t width; *text; height += ROW_HEIGHT) {
        const char *line_end = strchrnul(text, '\n');
        const char *end =
            fit_text(face, text, line_end, (int32_t)(box.width * canvas->scale), &width);
        const char *space = end < line_end ? memrchr(text, ' ', end - text + 1) : NULL;
        end = space ? space : end;
        if (box.height >= ROW_HEIGHT)
            draw_span(canvas, cut_top(&box, ROW_HEIGHT), face, color, ALIGN_LEFT, text, end);
        text = end + (*end == ' ' || *end == '\n' || end == text);
    }
    return height;
}
