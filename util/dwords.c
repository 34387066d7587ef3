/* Binary data as lines of dwords. */
#include "util/dwords.h"

#include <string.h>

void text_print_dwords(struct text *text, const char *head, const char *separator,
                       struct bytes data)
{
    enum { PER_LINE = 8 };
    for (size_t i = 0, count = data.size / 4; i < count; i++) {
        uint32_t word;
        memcpy(&word, data.data + 4 * i, sizeof word);
        text_printf(text, "%s0x%08x%s", i % PER_LINE ? separator : head, word,
                    (i + 1) % PER_LINE && i + 1 < count ? "" : "\n");
    }
}
