/* gcnsim test, as a user runs it. */
#include "tests/support/test.h"

#define SHADER(red)                                        \
    "#version 450\nlayout(location = 0) out vec4 color;\n" \
    "void main() { color = vec4(" red " / 255.0, gl_FragCoord.xy / 8.0, 1); }\n"

static struct test_output in_folder(const char *command)
{
    return test_shell("cd '%s' && %s", test_path(""), command);
}

static void expect(const char *command, int status, const char *clue)
{
    struct test_output output = in_folder(command);
    CHECK(output.status == status, "%s gave %d: %s", command, output.status, output.text);
    CHECK_CONTAINS(output.text, clue);
}

TEST(a_golden_image_is_written_and_then_held_to)
{
    test_file("a b.frag", SHADER("100.0"));
    expect("gcnsim test . --size 8x4", 1, "--update writes it");
    expect("gcnsim test . --size 8x4 --update", 0, "1 updated");
    expect("gcnsim test . --update", 0, "1 passed, 0 failed");

    test_file("a b.frag", SHADER("102.0"));
    expect("gcnsim test .", 1, "32 of 32 pixels differ, by up to 2/255");
    expect("gcnsim test . --tolerance 1", 1, "1 failed");
    expect("gcnsim test . --tolerance 2", 0, "1 passed");
    expect("gcnsim test . --size 4x4", 1, "the golden image 8x4");
}

TEST(a_file_has_options_of_its_own)
{
    test_file("a.frag", SHADER("1.0"));
    test_file("a.frag.json", "\xef\xbb\xbf{\"version\": 1, \"size\": [4, 4]}\r\n");
    expect("gcnsim test a.frag --update", 0, "updated");
    test_file("a.frag.json", "{\"max_cycles\": 10}");
    expect("gcnsim test a.frag", 1, "over the budget of 10");
    test_file("a.frag.json", "{\"tolerence\": 1}");
    expect("gcnsim test a.frag", 2, "tolerence");
    test_file("a.frag.json", "{\n\"size\": }");
    expect("gcnsim test a.frag", 2, "a.frag.json:2");
}

TEST(a_bad_run_never_becomes_golden)
{
    test_file("a.frag", SHADER("1.0"));
    expect("gcnsim test . --size 4x4 --update --max-cycles 1", 1, "over the budget");
    expect("gcnsim test . --size 4x4 --update --inject lost-clamp", 2, "--inject");
    expect("ls; test ! -e a.frag.png", 0, "a.frag");
}

TEST(shards_cover_everything_and_merge)
{
    test_file("1.frag", SHADER("1.0"));
    test_file("2.frag", SHADER("2.0"));
    test_file("3.frag", SHADER("3.0"));
    expect("gcnsim test . --size 4x4 --update", 0, "3 updated");
    test_file("2.frag", SHADER("9.0"));
    expect("gcnsim test . --shard 1/2 --json first.json", 0, "2 passed, 0 failed");
    expect("gcnsim test . --shard 2/2 --json second.json", 1, "0 passed, 1 failed");
    expect("gcnsim test --merge first.json second.json --junit all.xml --html report", 1,
           "2 passed, 1 failed");
    expect("cat all.xml", 0, "tests=\"3\" failures=\"1\" errors=\"0\"");
    expect("grep -c 'alt=golden src=.data:image/png;base64,iVBOR' report/index.html", 0, "1");
    expect("gcnsim test . --shard 3/2", 2, "K/N");
    expect("gcnsim test --merge 1.frag", 2, "1.frag:1");
}

TEST(names_and_messages_stay_text)
{
    test_file("<img src=x>&\"\x01\xff.frag", "#version 450\n#error <script>alert(1)</script>\n");
    expect("gcnsim test . --html report --junit report.xml", 2, "1 broken");
    expect("grep -c -e '<img src=x' -e '<script>alert' report/index.html report.xml", 1,
           "index.html:0\nreport.xml:0");
    expect("python3 -c 'import xml.etree.ElementTree as xml; case = xml.parse(\"report.xml\")"
           ".getroot()[0]; print(case.get(\"name\"), case[0].text)'",
           0, "<img src=x>&\"??.frag");
}

TEST(nothing_to_test_is_an_error)
{
    expect("gcnsim test .", 2, "has no .frag");
    expect("gcnsim test absent", 2, "absent: No such file");
}
