/* Words and punctuation. */
#include "isa/asm/scan.h"

#include <ctype.h>

#include "util/bits.h"

bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

char scan_peek(struct scanner *scanner)
{
    while (isspace((unsigned char)*scanner->at))
        scanner->at++;
    return *scanner->at;
}

bool scan_take(struct scanner *scanner, const char *punctuation)
{
    size_t length = strlen(punctuation);
    if (scan_peek(scanner) != *punctuation || strncmp(scanner->at, punctuation, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

static struct word take_while(struct scanner *scanner, bool (*belongs)(char c))
{
    struct word word = {scanner->at, 0};
    while (belongs(word.chars[word.length]))
        word.length++;
    scanner->at += word.length;
    return word;
}

static bool is_digit(char c)
{
    return isdigit((unsigned char)c);
}

bool scan_at_number(struct scanner *scanner)
{
    char first = scan_peek(scanner);
    return is_digit(first) || (first == '.' && is_digit(scanner->at[1]));
}

struct word scan_word(struct scanner *scanner)
{
    return scan_at_number(scanner) ? (struct word){scanner->at} : take_while(scanner, is_word_char);
}

struct word scan_directive(struct scanner *scanner)
{
    scan_peek(scanner);
    return take_while(scanner, is_word_char);
}

struct word scan_symbol(struct scanner *scanner)
{
    const char *close = scan_peek(scanner) == '"' ? strchr(scanner->at + 1, '"') : NULL;
    if (!close)
        return scan_word(scanner);
    struct word word = {scanner->at + 1, close - scanner->at - 1};
    scanner->at = close + 1;
    return word;
}

struct word scan_label(struct scanner *scanner)
{
    const char *start = scanner->at;
    struct word name =
        scan_at_number(scanner) ? take_while(scanner, is_digit) : scan_symbol(scanner);
    if (name.length && scan_take(scanner, ":"))
        return name;
    scanner->at = start;
    return (struct word){start};
}

struct word word_of(const char *string)
{
    return (struct word){string, strlen(string)};
}

bool word_starts_with(struct word word, const char *prefix)
{
    return word.length >= strlen(prefix) && !strncmp(word.chars, prefix, strlen(prefix));
}

bool word_is(struct word word, const char *string)
{
    return !strncmp(string, word.chars, word.length) && !string[word.length];
}

bool words_equal(struct word a, struct word b)
{
    return a.length == b.length && !memcmp(a.chars, b.chars, a.length);
}

bool split_number(struct word word, struct word *stem, uint32_t *number)
{
    *stem = word;
    while (stem->length && isdigit((unsigned char)word.chars[stem->length - 1]))
        stem->length--;
    *number = (uint32_t)MIN(strtoull(word.chars + stem->length, NULL, 10), MAX_NUMBER_IN_WORD);
    return stem->length < word.length && *number < MAX_NUMBER_IN_WORD;
}

bool strip_suffix(struct word *word, const char *suffix)
{
    size_t length = strlen(suffix);
    if (word->length <= length || memcmp(word->chars + word->length - length, suffix, length) != 0)
        return false;
    word->length -= length;
    return true;
}

bool scan_keyword(struct scanner *scanner, const char *keyword)
{
    const char *start = scanner->at;
    if (word_is(scan_word(scanner), keyword))
        return true;
    scanner->at = start;
    return false;
}

bool scan_call(struct scanner *scanner, const char *function)
{
    const char *start = scanner->at;
    if (scan_keyword(scanner, function) && scan_take(scanner, "("))
        return true;
    scanner->at = start;
    return false;
}

bool scan_name(struct scanner *scanner, const struct name *names, uint32_t *value)
{
    struct word word = scan_word(scanner);
    for (; names && names->name; names++) {
        if (word_is(word, names->name) && scanner->target->gfx >= names->since) {
            *value = names->value;
            return true;
        }
    }
    scanner->at = word.chars;
    return false;
}

bool scan_complain(struct scanner *scanner, const char *wanted)
{
    if (!scan_peek(scanner))
        return fail(scanner->error, STATUS_BAD_INPUT, "expected %s at the end of the line", wanted);
    return fail(scanner->error, STATUS_BAD_INPUT, "expected %s at '%.40s'", wanted, scanner->at);
}

bool scan_expect(struct scanner *scanner, const char *punctuation)
{
    const char quoted[] = {'\'', *punctuation, '\'', '\0'};
    return scan_take(scanner, punctuation) || scan_complain(scanner, quoted);
}

bool scan_defined_name(struct scanner *scanner, struct word *name)
{
    *name = scan_symbol(scanner);
    return (name->length || scan_complain(scanner, "a name")) && scan_expect(scanner, ",");
}

char scan_escape(struct scanner *scanner)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *letter = strchr(letters, *scanner->at);
    bool is_hex = *scanner->at == 'x';
    char digits[4] = "";
    size_t length = strspn(scanner->at + is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    length = MIN(length, is_hex ? 2U : 3U);
    if (!length) {
        scanner->at++;
        return letter ? meanings[letter - letters] : scanner->at[-1];
    }
    memcpy(digits, scanner->at + is_hex, length);
    scanner->at += is_hex + length;
    return (char)strtoul(digits, NULL, is_hex ? 16 : 8);
}
