/* `diff` on captures of real drivers. */
#include "tests/mesa/exec.h"
#include "util/file.h"

#define ON_POLARIS "--gpu polaris10 --fast --capture "

/* Of gfx8's VOP3 encoding. */
enum { VOP3_CLAMP = 1 << 15, V_MAC_F32 = 0xd116, V_MAD_F32 = 0xd1c1 };

static void clear_the_clamp(const char *name)
{
    struct bytes cache;
    struct error error;
    uint32_t cleared = 0, word;

    REQUIRE(file_read(test_arena(), test_path(name), &cache, &error), "%s", error.message);
    for (size_t at = 0; at + sizeof word <= cache.size; at++) {
        memcpy(&word, cache.data + at, sizeof word);
        if ((word >> 16 == V_MAC_F32 || word >> 16 == V_MAD_F32) && (word & 0xf800) == VOP3_CLAMP) {
            memcpy((uint8_t *)cache.data + at, &(uint32_t){word & ~VOP3_CLAMP}, sizeof word);
            cleared++;
        }
    }
    CHECK_EQUAL(cleared, 1);
    CHECK(file_write(test_path(name), cache.data, cache.size, &error), "%s", error.message);
}

/* It is built only where SDL2 is found. */
static bool has_viewer(void)
{
    return test_shell("gcnsim-view --help").status == STATUS_OK;
}

TEST(a_lost_clamp_leads_to_its_draw_and_instruction)
{
    expect_client(STATUS_OK, "PASSES_CACHE=cache", ON_POLARIS "good.gcncap",
                  "vulkan_passes_client passes");
    clear_the_clamp("cache");
    expect_client(STATUS_OK, "PASSES_CACHE=cache", ON_POLARIS "new.gcncap",
                  "vulkan_passes_client passes");

    const char *output =
        expect_status(STATUS_MISMATCH, "gcnsim diff good.gcncap new.gcncap --json r.json");
    const char *draws = expect_status(
        STATUS_OK, "gcnsim info new.gcncap | grep '3 vertices' | awk 'NR == 2 { printf $1 }'");
    CHECK_CONTAINS(output, arena_printf(test_arena(), "first bad launch %s of new.gcncap", draws));
    CHECK_CONTAINS(output, "stage            fragment");
    expect_output(STATUS_OK, "grep -E '\"reference\": \"v_ma._f32' r.json", " clamp\"");
    expect_status(STATUS_OK, "grep -E '\"actual\": \"v_ma._f32' r.json | grep -v clamp");
    expect_status(STATUS_OK, "ls good-reference.png good-actual.png good-difference.png");

    if (has_viewer()) {
        output = expect_status(
            STATUS_OK, "gcnsim view good.gcncap new.gcncap --pixel 232,150 --screenshot v.png");
        CHECK_CONTAINS(output, arena_printf(test_arena(), "in launch %s | parts at v_ma", draws));
        CHECK_CONTAINS(output, " clamp | ready");
    }

    expect_client(STATUS_OK, "RADV_DEBUG=llvm", ON_POLARIS "llvm.gcncap",
                  "vulkan_passes_client passes");
    expect_output(STATUS_OK, "gcnsim diff good.gcncap llvm.gcncap", "no difference");
    output = expect_status(STATUS_MISMATCH, "gcnsim diff llvm.gcncap new.gcncap");
    CHECK_CONTAINS(output, arena_printf(test_arena(), "first bad launch %s of new.gcncap", draws));
    CHECK_CONTAINS(output, " clamp  ; 0");
}

TEST(two_compilers_and_two_ways_to_clear_agree_on_vkcube)
{
    expect_status(STATUS_OK,
                  "xvfb-run -a -s -noreset sh -c 'for debug in nocache llvm,nofastclears,nodcc; do "
                  "RADV_DEBUG=$debug gcnsim exec --gpu vega10 --fast --capture ${debug%%,*}.gcncap "
                  "-- vkcube --c 2 --width 120 --height 90 || exit; done'");
    expect_output(STATUS_OK, "gcnsim diff nocache.gcncap llvm.gcncap", "and 2 frames");
}
