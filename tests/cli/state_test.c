/* Raw code, run from a state file; and how faults and findings end a run. */
#include "tests/cli/expect.h"
#include "util/array.h"

/* s[0:3] is a buffer of four dwords at 0x10000. */
#define BUFFER_STATE(keys, registers)                                                         \
    "{" keys "\"registers\": {\"s[0:3]\": [\"0x10000\", 0, 16, \"0x27fac\"]" registers "},\n" \
    " \"memory\": [{\"address\": \"0x10000\", \"words\": [1, 2, 1.5], \"size\": 16,"          \
    " \"save\": \"out.bin\"}]}"

static const char add_s4[] = "v_lshlrev_b32 v0, 2, v0\n"
                             "buffer_load_dword v1, v0, s[0:3], 0 offen\n"
                             "s_waitcnt vmcnt(0)\n"
                             "v_add_u32 v1, vcc, s4, v1\n"
                             "buffer_store_dword v1, v0, s[0:3], 0 offen\n"
                             "s_endpgm\n";

TEST(raw_words_run_on_mapped_memory)
{
    test_file("a.s", add_s4);
    test_file("in.json", "\xef\xbb\xbf" BUFFER_STATE("", ", \"v0\": \"lane\", \"s4\": 16") "\r\n");
    expect_status(STATUS_OK, "gcnsim as a.s --raw -o a.raw && gcnsim run a.raw --gpu fiji "
                             "--state in.json --dump-state out.json --json run.json");
    CHECK_STRING(words_of("out.bin"), "11 12 3fc00010 10");
    CHECK_STRING(json_at("out.json", "registers.v1.1"), "\"0x00000012\"");
    CHECK_STRING(json_at("out.json", "registers.s4"), "\"0x00000010\"");
    CHECK_STRING(json_at("run.json", "instructions"), "6");
    CHECK_STRING(json_at("run.json", "l1"), "{\"hits\":0,\"misses\":1}");
    CHECK_STRING(json_at("run.json", "findings"), "[]");

    CHECK_STRING(
        expect_status(STATUS_OK, "gcnsim eval 'v_readlane_b32 s9, v1, 1' --state out.json"),
        "s9 = 0x00000012\n");
}

TEST(a_grid_is_dispatched_as_rsrc2_says)
{
    test_file("a.s", "v_lshlrev_b32 v0, 2, s4\n"
                     "v_add_u32 v1, vcc, 5, s4\n"
                     "buffer_store_dword v1, v0, s[0:3], 0 offen\n"
                     "s_endpgm\n");
    /* Four user SGPRs, and then the group's number. */
    test_file("in.json", BUFFER_STATE("\"rsrc2\": \"0x88\", ", ""));
    expect_status(STATUS_OK,
                  "gcnsim run a.s --state in.json --grid 3 --group 1 --fast --json r.json");
    CHECK_STRING(words_of("out.bin"), "5 6 7 0");
    CHECK_STRING(json_at("r.json", "cycles"), "null");
    CHECK_STRING(json_at("r.json", "l2"), "null");
}

TEST(exports_are_dumped)
{
    test_file("a.s", "exp mrt1 v0, off, v1, off done vm\ns_endpgm\n");
    test_file("in.json", "{\"stage\": \"fragment\", \"registers\": {\"v1\": 0.5, \"exec\": 3}}");
    expect_status(STATUS_OK, "gcnsim run a.s --state in.json --dump-state out.json");
    CHECK_STRING(json_at("out.json", "exports.0.target"), "1");
    CHECK_STRING(json_at("out.json", "exports.0.lanes"), "\"0x0000000000000003\"");
    CHECK_STRING(json_at("out.json", "exports.0.values.1"), "null");
    CHECK_STRING(json_at("out.json", "exports.0.values.2.1"), "\"0x3f000000\"");
}

TEST(bad_states)
{
    static const char *const cases[][2] = {
        {"{\n\"rsrc1\": }", "in.json:2"},
        {"[]", "in.json: Expected object"},
        {"{\"regsiters\": {}}", "regsiters"},
        {"{\"rsrc1\": -1}", "rsrc1: '-1'"},
        {"{\"stage\": \"hull\"}", "stage is not"},
        {"{\"registers\": {\"v0\": {}}}", "v0: ''"},
        {"{\"memory\": [{\"size\": 4}]}", "memory[0]: Object item not found: address"},
        {"{\"memory\": [{\"address\": 4096, \"file\": \"absent\"}]}", "absent"},
        {"{\"memory\": [{\"address\": 64, \"size\": 8}, {\"address\": 68, \"size\": 8}]}", "0x44"},
    };

    test_file("a.s", "s_endpgm\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_file("in.json", cases[i][0]);
        expect_error(STATUS_BAD_INPUT, "gcnsim run a.s --state in.json", cases[i][1]);
    }
    test_file("in.json", "{\"version\": 3}");
    expect_error(STATUS_UNSUPPORTED, "gcnsim run a.s --state in.json", "version");
}

static void expect_fault(enum status status, const char *code, const char *cause, const char *place)
{
    static const char *const commands[] = {"gcnsim run a.s --max-steps 1000",
                                           "gcnsim run a.s --max-steps 1000 --fast"};

    test_file("a.s", code);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        expect_error(status, commands[i], cause);
        expect_error(status, commands[i], place);
    }
}

TEST(faults_give_their_cause_and_pc)
{
    expect_fault(STATUS_FAULT, "s_nop 0\n.long 0xbfff0000\ns_endpgm\n", "0xbfff0000", "PC 0x4");
    expect_fault(STATUS_FAULT, "s_nop 0\nloop: s_branch loop\n", "hung", "PC 0x4");
    expect_fault(STATUS_FAULT, "v_mov_b32 v0, 0x1234\nflat_store_dword v[0:1], v0\ns_endpgm\n",
                 "address 0x1234", "PC 0x8");
}

TEST(a_finding_is_status_1)
{
    test_file("a.s", "s_nop 0\nbuffer_load_dword v1, off, s[0:3], 0\nv_mov_b32 v2, v1\ns_endpgm\n");
    test_file("in.json", BUFFER_STATE("", ""));
    CHECK_CONTAINS(expect_status(STATUS_MISMATCH, "gcnsim run a.s --state in.json --json r.json"),
                   "missing-waitcnt at PC 0xc (v_mov_b32");
    CHECK_STRING(json_at("r.json", "findings.0.kind"), "\"missing-waitcnt\"");
    CHECK_STRING(json_at("r.json", "findings.0.pc"), "12");
    expect_status(STATUS_OK, "gcnsim run a.s --state in.json --no-checkers");
    expect_status(STATUS_OK, "gcnsim run a.s --state in.json --no-checker missing-waitcnt "
                             "--no-checker lds-race");
    expect_status(STATUS_MISMATCH, "gcnsim run a.s --state in.json --no-checker lds-race");
    CHECK_CONTAINS(expect_status(STATUS_BAD_INPUT, "gcnsim run a.s --no-checker waits"),
                   "none of missing-waitcnt, ");
}

TEST(a_shader_calls_a_fetch_shader_in_mapped_memory)
{
    test_file("fetch.s", "buffer_load_dword v9, off, s[0:3], 0 offset:4\n"
                         "s_waitcnt vmcnt(0)\n"
                         "s_setpc_b64 s[4:5]\n");
    test_file("main.s", "s_swappc_b64 s[4:5], s[4:5]\n"
                        "v_add_i32 v1, vcc, 3, v9\n"
                        "buffer_store_dword v1, off, s[0:3], 0\n"
                        "s_endpgm\n");
    test_file("in.json",
              "{\"registers\": {\"s[0:3]\": [\"0x10000\", 0, 8, \"0x27fac\"], \"s4\": \"0x50000\"},"
              " \"memory\": [{\"address\": \"0x10000\", \"words\": [0, 4], \"save\": \"out.bin\"},"
              " {\"address\": \"0x50000\", \"file\": \"fetch.raw\"}]}");
    expect_status(STATUS_OK, "gcnsim as fetch.s --gpu hawaii --raw -o fetch.raw");
    expect_status(STATUS_OK, "gcnsim run main.s --gpu hawaii --state in.json --fast");
    CHECK_STRING(words_of("out.bin"), "7 4");
    CHECK_CONTAINS(expect_status(STATUS_OK, "rm out.bin && gcnsim run main.s --gpu hawaii "
                                            "--state in.json --profile --trace t.gz"),
                   "code at 0x50000");
    CHECK_STRING(words_of("out.bin"), "7 4");
    CHECK_CONTAINS(expect_status(STATUS_OK, "zcat t.gz"), " 0x50008 ffffffffffffffff s_waitcnt");
}

/* Texel (2, 0) is the third of a row, and the fifth of a micro tile. */
TEST(tiling_0_is_linear_only_in_a_state_of_version_1)
{
    static const struct {
        int version, tiling, pitch;
        const char *wanted;
    } cases[] = {{1, 0, 8, "0x00000002"},
                 {1, 13, 8, "0x00000004"},
                 {2, 31, 8, "0x00000002"},
                 {2, 0, 256, "0x00000004"}};

    for (size_t n = 0; n < sizeof cases / sizeof *cases; n++) {
        const char *state = test_file(
            "image.json",
            arena_printf(
                test_arena(),
                "{\"version\": %d, \"registers\": {\"s[0:4]\": [4096, \"0x10400000\", \"0x1c007\", %u, %d], \"v0\": 2},"
                "\"memory\": [{\"address\": \"0x100000\", \"words\": [0, 1, 2, 3, 4, 5, 6, 7]}]}",
                cases[n].version, 0x90000facu | cases[n].tiling << 20, (cases[n].pitch - 1) << 13));
        CHECK_CONTAINS(
            test_shell("gcnsim eval 'image_load v2, v[0:1], s[0:7] dmask:1 unorm' --state %s",
                       state)
                .text,
            cases[n].wanted);
    }
}
