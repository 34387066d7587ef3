/* gcnsim test, as a user runs it. */
#include "tests/support/command.h"

#define SHADER(red)                                        \
    "#version 450\nlayout(location = 0) out vec4 color;\n" \
    "void main() { color = vec4(" red " / 255.0, gl_FragCoord.xy / 8.0, 1); }\n"

TEST(a_golden_image_is_written_and_then_held_to)
{
    test_file("a b.frag", SHADER("100.0"));
    expect_output(STATUS_MISMATCH, "gcnsim test . --size 8x4", "--update writes it");
    expect_output(STATUS_OK, "gcnsim test . --size 8x4 --update", "1 updated");
    expect_output(STATUS_OK, "gcnsim test . --update", "1 passed, 0 failed");

    test_file("a b.frag", SHADER("102.0"));
    expect_output(STATUS_MISMATCH, "gcnsim test .", "32 of 32 pixels differ, by up to 2/255");
    expect_output(STATUS_MISMATCH, "gcnsim test . --tolerance 1", "1 failed");
    expect_output(STATUS_OK, "gcnsim test . --tolerance 2", "1 passed");
    expect_output(STATUS_MISMATCH, "gcnsim test . --size 4x4", "the golden image 8x4");
}

TEST(a_file_has_options_of_its_own)
{
    test_file("a.frag", SHADER("1.0"));
    test_file("a.frag.json", "\xef\xbb\xbf{\"version\": 1, \"size\": [4, 4]}\r\n");
    expect_output(STATUS_OK, "gcnsim test a.frag --update", "updated");
    test_file("a.frag.json", "{\"max_cycles\": 10}");
    expect_output(STATUS_MISMATCH, "gcnsim test a.frag", "over the budget of 10");
    test_file("a.frag.json", "{\"tolerence\": 1}");
    expect_output(STATUS_BAD_INPUT, "gcnsim test a.frag", "tolerence");
    test_file("a.frag.json", "{\n\"size\": }");
    expect_output(STATUS_BAD_INPUT, "gcnsim test a.frag", "a.frag.json:2");
}

TEST(a_bad_run_never_becomes_golden)
{
    test_file("a.frag", SHADER("1.0"));
    expect_output(STATUS_MISMATCH, "gcnsim test . --size 4x4 --update --max-cycles 1",
                  "over the budget");
    expect_output(STATUS_BAD_INPUT, "gcnsim test . --size 4x4 --update --inject lost-clamp",
                  "--inject");
    CHECK_STRING(expect_status(STATUS_OK, "ls"), "a.frag\n");
}

TEST(shards_cover_everything_and_merge)
{
    test_file("1.frag", SHADER("1.0"));
    test_file("2.frag", SHADER("2.0"));
    test_file("3.frag", SHADER("3.0"));
    expect_output(STATUS_OK, "gcnsim test . --size 4x4 --update", "3 updated");
    test_file("2.frag", SHADER("9.0"));
    expect_output(STATUS_OK, "gcnsim test . --shard 1/2 --json first.json", "2 passed, 0 failed");
    expect_output(STATUS_MISMATCH, "gcnsim test . --shard 2/2 --json second.json",
                  "0 passed, 1 failed");
    expect_output(STATUS_MISMATCH,
                  "gcnsim test --merge first.json second.json --junit all.xml --html report",
                  "2 passed, 1 failed");
    expect_output(STATUS_OK, "cat all.xml", "tests=\"3\" failures=\"1\" errors=\"0\"");
    expect_output(STATUS_OK,
                  "grep -c 'alt=golden src=.data:image/png;base64,iVBOR' report/index.html", "1");
    expect_output(STATUS_BAD_INPUT, "gcnsim test . --shard 3/2", "K/N");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge 1.frag", "1.frag:1");
}

TEST(names_and_messages_stay_text)
{
    test_file("<img src=x>&\"\x01\xff.frag", "#version 450\n#error <script>alert(1)</script>\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim test . --html report --junit report.xml", "1 broken");
    expect_output(STATUS_MISMATCH,
                  "grep -c -e '<img src=x' -e '<script>alert' report/index.html report.xml",
                  "index.html:0\nreport.xml:0");
    expect_output(
        STATUS_OK,
        "python3 -c 'import xml.etree.ElementTree as xml; case = xml.parse(\"report.xml\")"
        ".getroot()[0]; print(case.get(\"name\"), case[0].text)'",
        "<img src=x>&\"??.frag");
}

TEST(nothing_to_test_is_an_error)
{
    expect_output(STATUS_BAD_INPUT, "gcnsim test .", "has no .frag");
    expect_output(STATUS_BAD_INPUT, "gcnsim test absent", "absent: No such file");
}
