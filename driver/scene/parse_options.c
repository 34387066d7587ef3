/* The "# gcnsim:" line. To Amber it is a comment, so a slip in it would otherwise go unseen. */
#include <ctype.h>

#include "driver/scene/parser.h"

#define NAME "gcnsim"
#define BLANKS " \t"

enum { NAME_LENGTH = sizeof NAME - 1, MAX_TYPOS = 2 };

/* The Levenshtein distance from NAME, in either case. */
static uint32_t count_typos(const char *word, size_t length)
{
    uint32_t row[NAME_LENGTH + 1];

    for (uint32_t i = 0; i <= NAME_LENGTH; i++)
        row[i] = i;
    for (size_t at = 0; at < length; at++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t i = 1; i <= NAME_LENGTH; i++) {
            const uint32_t replaced = diagonal + (tolower((unsigned char)word[at]) != NAME[i - 1]);
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[NAME_LENGTH];
}

/* Our name and a colon, or something like our name and then an option. Prose is neither. */
static bool resembles_options(const char *comment)
{
    const char *word = comment + strspn(comment, BLANKS "#!");

    for (size_t length = 1; length <= NAME_LENGTH + MAX_TYPOS; length++) {
        if (!word[length - 1] || word[length - 1] == '\n')
            break;
        const char *rest = word + length + strspn(word + length, BLANKS);
        const uint32_t typos = count_typos(word, length);
        if (!typos && *rest == ':')
            return true;
        rest += strspn(rest, BLANKS ":;=,.");
        if (typos <= MAX_TYPOS && rest[0] == '-' &&
            (rest[1] == 'O' || (rest[1] == '-' && isalpha((unsigned char)rest[2]))))
            return true;
    }
    return false;
}

bool parse_options_line(struct arena *arena, struct scene *scene, const char *text,
                        struct error *error)
{
    for (uint32_t line = 1; *text; line++) {
        const char *end = strchrnul(text, '\n'), *hash = memchr(text, '#', end - text);
        if (hash && resembles_options(hash)) {
            const char *word = hash + 1 + strspn(hash + 1, BLANKS);
            if (hash != text + strspn(text, BLANKS) ||
                strncmp(word, NAME ":", NAME_LENGTH + 1) != 0)
                return fail_at(error, STATUS_BAD_INPUT, scene->path, line,
                               "options go on a line of their own that starts '# " NAME ":'");
            if (scene->options)
                return fail_at(error, STATUS_BAD_INPUT, scene->path, line,
                               "there is a '# " NAME ":' line already, on line %u",
                               scene->options_line);
            word += NAME_LENGTH + 1;
            scene->options = arena_strndup(arena, word, end - word);
            scene->options_line = line;
        }
        text = end + (*end == '\n');
    }
    return true;
}
