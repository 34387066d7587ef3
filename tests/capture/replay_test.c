/* Captures are written, and then replayed whole, in part, cut short and damaged. */
#include "tests/capture/program.h"
#include "util/random.h"

#define TRIPLE "v_mul_lo_u32 v1, v1, 3"

static struct bytes contents_of(const char *name)
{
    struct bytes contents;
    struct error error;

    REQUIRE(file_read(test_arena(), test_path(name), &contents, &error), "%s", error.message);
    return contents;
}

/* The word at the address after each launch, or else the error. */
static const char *replay_words(struct bytes contents, bool fast, uint64_t address)
{
    struct text text = {.arena = test_arena()};
    struct capture capture;
    struct error error = {0};
    enum replay_event event;
    uint32_t word = 0;

    if (!capture_open("file", contents, &capture, &error))
        return arena_strdup(test_arena(), error.message);
    struct gpu *gpu = gpu_create(&(struct gpu_options){capture.target, fast}, &error);
    struct replay *replay = replay_create(&capture, gpu);
    while (replay_next(replay, &event, &error) && event != REPLAY_END) {
        if (event == REPLAY_LAUNCH && !replay_execute(replay, &error))
            break;
        if (event == REPLAY_LAUNCH && memory_read(&gpu->memory, address, &word, sizeof word))
            text_printf(&text, "%u ", word);
    }
    text_append(&text, error.message);
    replay_destroy(replay);
    gpu_destroy(gpu);
    return text_string(&text);
}

/* The host's second write puts back what it wrote before the GPU did. */
static uint64_t capture_steps(const char *submissions)
{
    const struct test_program program = program_start("steps.gcncap", submissions);
    const uint64_t data = program_allocate(&program, 256);

    *program_words(&program, data) = 5;
    program_dispatch(&program, data, TRIPLE);
    *program_words(&program, data) = 5;
    program_dispatch(&program, data, "v_add_u32 v1, vcc, 2, v1");
    program_dispatch(&program, data, TRIPLE);
    program_dispatch(&program, data, TRIPLE);
    program_end(&program);
    return data;
}

TEST(each_launch_gives_what_it_gave_on_either_engine)
{
    const uint64_t data = capture_steps(NULL);

    CHECK_STRING(replay_words(contents_of("steps.gcncap"), true, data), "15 7 21 63 ");
    CHECK_STRING(replay_words(contents_of("steps.gcncap"), false, data), "15 7 21 63 ");
}

TEST(a_range_starts_from_what_came_before)
{
    uint64_t data = capture_steps("3");
    CHECK_STRING(replay_words(contents_of("steps.gcncap"), true, data), "21 ");
    data = capture_steps("2-");
    CHECK_STRING(replay_words(contents_of("steps.gcncap"), true, data), "7 21 63 ");
}

TEST(any_cut_leaves_the_launches_before_it)
{
    const uint64_t data = capture_steps(NULL);
    struct bytes contents = contents_of("steps.gcncap");
    const char *words = "";
    uint32_t lengths = 0;

    for (; contents.size && !strstr(words, "damaged"); contents.size -= MIN(contents.size, 61)) {
        words = replay_words(contents, true, data);
        if (strncmp(words, "15 7 21 63 ", strlen(words)) == 0)
            lengths |= 1u << strlen(words);
        else
            CHECK_CONTAINS(words, "it ends before it names its chip");
    }
    CHECK_EQUAL(count_bits(lengths), 4);
    expect_output(STATUS_OK, "head -c -20 steps.gcncap >cut.gcncap; gcnsim run cut.gcncap",
                  "was cut short");
}

TEST(any_changed_byte_is_refused)
{
    const uint64_t data = capture_steps(NULL);
    const struct bytes contents = contents_of("steps.gcncap");
    uint8_t *bytes = (uint8_t *)contents.data;

    for (size_t at = 0; at < contents.size; at++) {
        bytes[at] ^= 0x10;
        CHECK_CONTAINS(replay_words(contents, true, data), at / 4 == 2 ? "version" : "is damaged");
        bytes[at] ^= 0x10;
    }
}

TEST(it_grows_with_what_changes)
{
    enum { BYTES = 4 << 20 };
    const struct test_program program = program_start("large.gcncap", NULL);
    const uint64_t data = program_allocate(&program, BYTES);
    struct random random = {1};

    program_allocate(&program, UINT64_C(4) << 30);
    for (uint32_t i = 0; i < BYTES / 4; i++)
        program_words(&program, data)[i] = random_below(&random, UINT32_MAX);
    for (uint32_t i = 0; i < 10; i++)
        program_dispatch(&program, data + (uint64_t)i * GPU_PAGE_BYTES, TRIPLE);
    program_end(&program);
    CHECK(contents_of("large.gcncap").size < BYTES + BYTES / 32, "it is too large");
}

TEST(the_commands_take_a_capture)
{
    capture_steps(NULL);
    expect_output(STATUS_OK, "gcnsim info steps.gcncap", "launches     4");
    expect_output(STATUS_OK, "gcnsim run steps.gcncap --json - 2>&1", "\"index\": 4");
    expect_output(STATUS_OK, "echo start | gcnsim debug steps.gcncap", "buffer_load_dword");
    expect_output(
        STATUS_OK,
        "printf 'launch 3\\nbreak *8\\nrun\\nc\\nc\\ninfo breakpoints' | gcnsim debug steps.gcncap",
        "hits 1");
    expect_output(STATUS_OK, "printf 'launch 3\\nrun' | gcnsim debug steps.gcncap", ", launch 3,");
    expect_output(STATUS_BAD_INPUT, "gcnsim run steps.gcncap --gpu tonga", "captured on fiji");
    expect_output(STATUS_BAD_INPUT, "gcnsim run steps.gcncap -o a.png", "draws no picture");
    expect_output(STATUS_BAD_INPUT, "gcnsim exec --capture steps.gcncap -- true", "no work");
    expect_output(STATUS_OK, "gcnsim info steps.gcncap", "launches     4");
    expect_output(STATUS_BAD_INPUT, "gcnsim exec --capture a --frames 3-2 -- true", "--frames");
}

TEST(findings_and_faults_belong_to_their_launch)
{
    const struct test_program program = program_start("bad.gcncap", NULL);
    const uint64_t data = program_allocate(&program, 256);

    program_dispatch(&program, data, TRIPLE);
    program_dispatch(&program, data, "buffer_load_dword v1, v0, s[0:3], 0 idxen");
    program_dispatch(&program, 0x1000, TRIPLE);
    program_end(&program);
    const char *output = expect_status(STATUS_FAULT, "gcnsim run bad.gcncap --json r.json");
    CHECK_CONTAINS(output, "of dispatch 1 of submission 2");
    CHECK_CONTAINS(output, "memory fault");
    expect_output(STATUS_OK, "grep -o '\"findings\": [0-9]' r.json | tr -dc 0-9", "010");
}

static void capture_frames(const char *middle)
{
    const struct test_program program = program_start("film.gcncap", NULL);
    const struct surface target = program_target(&program);

    for (uint32_t frame = 1; frame <= 3; frame++) {
        program_triangle(&program, &target, "", frame == 2 ? middle : "v_mov_b32 v5, 1.0");
        capture_frame(program.writer, &target);
    }
    program_end(&program);
}

TEST(every_frame_has_a_golden_image)
{
    capture_frames("v_mov_b32 v5, 0.5");
    expect_output(STATUS_MISMATCH, "gcnsim test .", "no ./film.gcncap.1.png yet");
    expect_status(
        STATUS_OK,
        "gcnsim test --update . && gcnsim test . && ls film.gcncap.2.png film.gcncap.png");
    expect_status(STATUS_BAD_INPUT, "gcnsim run film.gcncap -o film.gcncap.2.png");
    capture_frames("v_mov_b32 v5, 0.25");
    expect_output(STATUS_MISMATCH, "gcnsim test .", "frame 2: ");
    expect_output(STATUS_OK, "gcnsim test --update . && gcnsim test .", "1 updated");
}
