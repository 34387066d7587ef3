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

#define COLOR(value)                                                      \
    "#version 450\nlayout(location = 0) out vec4 color;\n"                \
    "layout(push_constant) uniform P { vec2 resolution; float time; };\n" \
    "void main() { color = vec4(" value "); }\n"

/* Most of its frame is left transparent. */
static const char corner_scene[] = "#!amber\nSHADER vertex v PASSTHROUGH\n"
                                   "SHADER fragment f GLSL FILE parts/f.glsl\n"
                                   "PIPELINE graphics p\nATTACH v\nATTACH f\nFRAMEBUFFER_SIZE 8 8\n"
                                   "END\nRUN p DRAW_RECT POS 0 0 SIZE 2 2\n";

TEST(alpha_is_compared)
{
    test_file("a.frag", COLOR("1, 0, 0, 0.4"));
    expect_output(STATUS_OK, "gcnsim test . --size 2x2 --update && gcnsim test .", "1 passed");
    test_file("a.frag", COLOR("1, 0, 0, 0.6"));
    expect_output(STATUS_MISMATCH, "gcnsim test .", "4 of 4 pixels differ, by up to 51/255");
}

/* `run -o` saves a picture as version 0.1 saved golden images: opaque, and with no options. */
TEST(an_opaque_golden_image_is_taken_for_what_it_can_tell)
{
    expect_status(STATUS_OK, "mkdir parts");
    test_file("parts/f.glsl", COLOR("1, 0, 0, 1"));
    test_file("a.frag", COLOR("1, 0, 0, 1"));
    test_file("b.amber", corner_scene);
    expect_status(STATUS_OK, "gcnsim run a.frag --size 2x2 -o a.frag.png && "
                             "gcnsim run b.amber -o b.amber.png");
    expect_output(STATUS_OK, "gcnsim test .", "b.amber.png was saved without alpha, so only");
    test_file("a.frag", COLOR("1, 0, 0, 0"));
    expect_output(STATUS_MISMATCH, "gcnsim test a.frag", "saved without alpha, and the picture");

    expect_output(STATUS_OK, "gcnsim test b.amber --update", "1 updated");
    test_file("parts/f.glsl", COLOR("1, 0, 0, 0.5"));
    expect_output(STATUS_MISMATCH, "gcnsim test b.amber", "4 of 64 pixels differ");
}

TEST(a_golden_image_remembers_its_options)
{
    test_file("a.frag", COLOR("time / 4, 0, 0, 1"));
    expect_status(STATUS_OK, "gcnsim test . --size 2x2 --time 1 --gpu tahiti --update");
    expect_output(STATUS_OK, "gcnsim test . --update", "1 passed");
    expect_output(STATUS_OK, "gcnsim test . --tolerance 1 --html r", "1 passed");
    const char *page = expect_status(STATUS_OK, "cat r/index.html");
    CHECK_CONTAINS(page, "Chip: <code>tahiti</code>");
    CHECK_CONTAINS(page, "Options: <code>--tolerance 1</code>");
    CHECK_CONTAINS(page, "made with <code>--time 1 --gpu tahiti</code>");

    expect_output(STATUS_MISMATCH, "gcnsim test . --time 2", "1 failed");
    expect_output(STATUS_OK, "gcnsim test . --gpu vega10 --json -", "\"gpu\": \"vega10\"");
    expect_output(STATUS_OK, "gcnsim test . --gpu tonga --update", "1 updated");
    expect_output(STATUS_OK, "gcnsim test . --json -", "\"options\": \"--gpu tonga --time 1\"");
}

TEST(every_shader_file_is_run_or_named)
{
    test_file("a.frag", SHADER("1.0"));
    test_file("b.glsl", SHADER("2.0"));
    test_file("c.vert", "#version 450\nvoid main() {}\n");
    test_file("data.bin", "1234");
    expect_output(STATUS_OK, "gcnsim test a.frag --size 2x2 --update", "1 updated");
    const char *text = expect_status(STATUS_OK, "gcnsim test . --junit -");
    CHECK_CONTAINS(text, "skipped     ./b.glsl");
    CHECK_CONTAINS(text, "1 passed, 0 failed, 2 skipped");
    CHECK_CONTAINS(text, "<skipped message=");
    expect_output(STATUS_OK, "gcnsim test . --size 2x2 --update", "1 updated, 1 skipped");
    test_file("b.glsl", SHADER("3.0"));
    expect_output(STATUS_MISMATCH, "gcnsim test .", "failed      ./b.glsl");
    expect_output(STATUS_MISMATCH, "rm b.glsl; gcnsim test .",
                  "b.glsl.png is a golden image with no");
    expect_output(STATUS_BAD_INPUT, "rm a.* b.*; gcnsim test .", "broken      ./c.vert");
}

TEST(a_merge_takes_each_shard_once)
{
    test_file("1.frag", SHADER("1.0"));
    test_file("2.frag", SHADER("2.0"));
    expect_status(STATUS_OK, "gcnsim test . --size 2x2 --update && for k in 1 2 3; do "
                             "gcnsim test . --shard $k/3 --json $k.json; done && "
                             "gcnsim test . --shard 2/3 --gpu tonga --json tonga.json && "
                             "gcnsim fuzz --count 1 --shard 2/2 --json fuzz.json");
    expect_output(STATUS_OK, "gcnsim test --merge 3.json 1.json 2.json --json all.json",
                  "2 passed");
    expect_output(STATUS_OK, "gcnsim test --merge all.json", "2 passed");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge 1.json 2.json", "shard 3/3 of the test");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge 1.json tonga.json 3.json", "is missing");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge all.json 2.json", "is repeated");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge fuzz.json", "shard 1/2 of the fuzz");
}

TEST(reports_without_parts_still_merge)
{
    test_file("a.json", "{\"version\": 1, \"tests\": [{\"name\": \"a.frag\", \"status\": 0}]}");
    test_file("b.json", "{\"version\": 1, \"tests\": [{\"name\": \"b.frag\", \"status\": 1}]}");
    test_file("f.json", "{\"version\": 1, \"tests\": [{\"status\": 0, \"count\": 2, "
                        "\"name\": \"fuzz --seed 1 --count 4 --shard 1/2\"}]}");
    expect_output(STATUS_MISMATCH, "gcnsim test --merge a.json b.json", "1 passed, 1 failed");
    expect_output(STATUS_OK, "gcnsim test --merge a.json", "does not say which shard");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge a.json a.json", "a.frag is repeated");
    expect_output(STATUS_BAD_INPUT, "gcnsim test --merge f.json", "shard 2/2 of the fuzz");
}

TEST(a_remembered_compiler_option_hides_no_bug)
{
    test_file("a.frag",
              COLOR("0.5 * clamp(gl_FragCoord.x * gl_FragCoord.y + gl_FragCoord.w, 0, 1)"));
    expect_status(STATUS_OK, "gcnsim test . --size 4x4 -O0 --update");
    expect_output(STATUS_OK, "gcnsim test .", "a.frag (golden image made with --optimize 0)");
    expect_output(STATUS_MISMATCH, "gcnsim test . --inject lost-clamp", "1 failed");
}
