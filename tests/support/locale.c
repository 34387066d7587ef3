#include "tests/support/locale.h"

#include <locale.h>
#include <stdlib.h>

void test_use_decimal_comma(void)
{
    const char *source =
        test_file("comma.def", "LC_NUMERIC\ndecimal_point \",\"\n"
                               "thousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    const char *charmap = test_file("comma.map", "CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");

    /* It complains of all that is left out, and writes the rest. */
    test_shell("localedef -c -i '%s' -f '%s' '%s'", source, charmap, test_path("comma"));
    setenv("LOCPATH", test_path(""), true);
    const bool found = setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    REQUIRE(found, "localedef made no locale");
}
