/* The results as JUnit XML and as a web page. */
#include <string.h>

#include "tools/regress/results.h"

/* Users' text stays text, in an element or an attribute. XML has no way to write control codes. */
static void append_escaped(struct text *text, const char *string)
{
    for (const char *c = string; *c; c++) {
        if (strchr("<>&\"'", *c))
            text_printf(text, "&#%d;", *c);
        else if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t')
            text_append(text, "?");
        else
            text_append_bytes(text, c, 1);
    }
}

static void append_field(struct text *text, const char *before, const json_t *result,
                         const char *key, const char *after)
{
    text_append(text, before);
    append_escaped(text, result_string(result, key));
    text_append(text, after);
}

static const char *junit_element(enum status status)
{
    static const char *const elements[] = {"", "failure", "error", "error", "error"};
    return elements[status];
}

static size_t count_elements(const json_t *results, const char *element)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(results); i++)
        count += strcmp(junit_element(result_status(json_array_get(results, i))), element) == 0;
    return count;
}

static void append_test_case(struct text *text, const json_t *result)
{
    const char *element = junit_element(result_status(result));

    append_field(text, "  <testcase classname=\"gcnsim\" name=\"", result, "name", "\"");
    text_printf(text, " time=\"%.3f\">", json_number_value(json_object_get(result, "seconds")));
    if (*element) {
        text_printf(text, "<%s type=\"%s\"", element, result_outcome(result));
        append_field(text, " message=\"", result, "message", "\">");
        append_field(text, "", result, "message", "");
        text_printf(text, "</%s>", element);
    }
    if (json_is_true(json_object_get(result, "skipped")))
        append_field(text, "<skipped message=\"", result, "message", "\"/>");
    text_append(text, "</testcase>\n");
}

static bool write_and_free(struct text *text, const char *path, struct error *error)
{
    bool written = file_write(path, text->chars, text->length, error);
    arena_free(text->arena);
    return written;
}

bool results_write_junit(const json_t *results, const char *path, struct error *error)
{
    struct text text = {.arena = &(struct arena){0}};

    text_printf(&text,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<testsuite name=\"gcnsim\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                json_array_size(results), count_elements(results, "failure"),
                count_elements(results, "error"));
    for (size_t i = 0; i < json_array_size(results); i++)
        append_test_case(&text, json_array_get(results, i));
    text_append(&text, "</testsuite>\n");
    return write_and_free(&text, path, error);
}

static const char page_head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width'>\n<title>gcnsim test</title>\n<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em auto; max-width: 1320px; padding: 0 1em;\n"
    "       background: #16181d; color: #dfe3ea }\n"
    "main { display: grid; gap: 1em; grid-template-columns: repeat(auto-fill, minmax(280px, 1fr)) }\n"
    "section { background: #20242c; border-radius: 8px; padding: 1em; min-width: 0 }\n"
    "section.bad { grid-column: 1 / -1 }\n"
    "h2 { font-size: 1em; margin: 0 0 .6em; overflow-wrap: anywhere }\n"
    "h2 span { color: #6fd08c; margin-right: .6em } .bad h2 span { color: #ff7b72 }\n"
    ".skipped h2 span { color: #e3b341 }\n"
    "pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0 0 .6em }\n"
    "figure { margin: 0; flex: 1 1 0; max-width: 640px } .pair { display: flex; gap: 1em }\n"
    "img { display: block; width: 100%; image-rendering: pixelated;\n"
    "      background: repeating-conic-gradient(#555 0 25%, #888 0 50%) 0 0 / 16px 16px }\n"
    "figcaption, small { color: #9aa3b2 }\n"
    "figcaption { display: flex; justify-content: space-between }\n"
    ".wipe { position: relative; --at: 50% }\n"
    ".wipe img + img { position: absolute; top: 0; height: 100%; clip-path: inset(0 0 0 var(--at)) }\n"
    ".wipe::after { content: ''; position: absolute; inset: 0 auto 0 var(--at);\n"
    "               border-left: 1px solid #fff; pointer-events: none }\n"
    ".wipe input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0;\n"
    "              cursor: ew-resize }\n"
    "</style>\n";

static const char page_script[] =
    "<script>\naddEventListener('input', event =>\n"
    "    event.target.parentNode.style.setProperty('--at', event.target.value + '%'));\n</script>\n";

static bool has(const json_t *result, const char *key)
{
    return *result_string(result, key);
}

static void append_picture(struct text *text, const json_t *result, const char *key)
{
    text_printf(text, "<img alt=%s", key);
    append_field(text, " src='data:image/png;base64,", result, key, "'>");
}

static void append_pictures(struct text *text, const json_t *result)
{
    text_append(text, "<div class=pair>");
    if (has(result, "golden") && has(result, "actual")) {
        text_append(text, "<figure><div class=wipe>");
        append_picture(text, result, "golden");
        append_picture(text, result, "actual");
        text_append(text,
                    "<input type=range step=any aria-label=wipe></div><figcaption><span>golden"
                    "</span><span>drag to wipe</span><span>actual</span></figcaption></figure>");
    } else if (has(result, "actual")) {
        text_append(text, "<figure>");
        append_picture(text, result, "actual");
        text_append(text, "</figure>");
    }
    if (has(result, "difference")) {
        text_append(text, "<figure>");
        append_picture(text, result, "difference");
        text_append(text, "<figcaption>difference, amplified</figcaption></figure>");
    }
    text_append(text, "</div>");
}

static void append_section(struct text *text, const json_t *result)
{
    const json_int_t cycles = json_integer_value(json_object_get(result, "cycles"));

    text_printf(text, "<section class=%s><h2><span>%s</span>",
                result_status(result) ? "bad" : result_outcome(result), result_outcome(result));
    append_field(text, "", result, "name", "</h2>\n");
    if (has(result, "message"))
        append_field(text, "<pre>", result, "message", "</pre>\n");
    append_pictures(text, result);
    text_append(text, "<small>");
    append_field(text, "", result, "gpu", "");
    if (cycles)
        text_printf(text, "%s%" JSON_INTEGER_FORMAT " cycles", has(result, "gpu") ? ", " : "",
                    cycles);
    if (has(result, "options"))
        append_field(text, "; golden image made with <code>", result, "options", "</code>");
    text_append(text, "</small></section>\n");
}

static void append_sections(struct text *text, const json_t *results, bool failures)
{
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if ((result_status(result) != STATUS_OK) == failures)
            append_section(text, result);
    }
}

/* Each different value of the key, once. */
static void append_values(struct text *text, const char *label, const json_t *list, const char *key,
                          const char *if_empty)
{
    json_t *seen = json_object();

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *value = result_string(json_array_get(list, i), key);
        value = *value ? value : if_empty;
        if (!*value || json_object_get(seen, value))
            continue;
        text_printf(text, "%s<code>", json_object_size(seen) ? "; " : label);
        append_escaped(text, value);
        text_append(text, "</code>");
        json_object_set_new(seen, value, json_true());
    }
    json_decref(seen);
}

bool results_write_html(struct results results, const char *path, struct error *error)
{
    struct text text = {.arena = &(struct arena){0}};

    text_printf(&text, "%s<h1>", page_head);
    results_summarize(results.tests, &text);
    text_append(&text, "</h1>\n");
    append_values(&text, "<p>Chip: ", results.tests, "gpu", "");
    append_values(&text, "<p>Options: ", results.parts, "options", "none");
    text_append(&text, "\n<main>\n");
    append_sections(&text, results.tests, true);
    append_sections(&text, results.tests, false);
    text_printf(&text, "</main>\n%s</html>\n", page_script);
    return write_and_free(&text, path, error);
}
