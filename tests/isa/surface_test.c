/* Surface layouts, against the answers of AMD's addrlib in addrlib.txt. */
#include <stdlib.h>

#include "isa/surface.h"
#include "tests/support/test.h"
#include "util/file.h"
#include "util/random.h"

#define BASE (UINT64_C(1) << 32)

static struct target chip(const char *name)
{
    struct target target;
    struct error error;

    REQUIRE(target_parse(name, &target, &error), "%s", error.message);
    return target;
}

static struct surface_layout lay_out(const struct target *target, const struct surface *surface)
{
    struct surface_layout layout;
    struct error error;

    REQUIRE(surface_lay_out(target, surface, &layout, &error), "%s", error.message);
    return layout;
}

static void read_numbers(char **text, uint32_t *numbers, uint32_t count, int base)
{
    for (uint32_t n = 0; n < count; n++)
        numbers[n] = strtoul(*text, text, base);
}

/* An element is reached through the whole chain, and as a render target's registers give it. */
static void check_element(const struct target *target, const struct surface *surface,
                          const struct surface_layout *layout, char **text, uint32_t line)
{
    uint32_t at[5], wanted;

    read_numbers(text, at, 5, 10);
    read_numbers(text, &wanted, 1, 16);
    CHECK(surface_offset(layout, at[0], at[1], at[2], at[3], at[4]) == wanted, "line %u", line);

    struct surface view = surface_level_view(target, surface, layout, at[0]);
    if (target->gfx != GFX9) {
        view.tile_mode = surface_tile_mode(target, surface);
        view.tile_mode.array_mode = layout->levels[at[0]].array_mode;
        view.has_tile_mode = view.tile_mode.micro_mode != MICRO_THIN;
    }
    struct surface_layout level = lay_out(target, &view);
    CHECK(level.address + surface_offset(&level, view.view_level, at[1], at[2], at[3], at[4]) ==
              BASE + wanted,
          "line %u, as a target", line);
}

static void check_line(char *text, uint32_t line)
{
    const struct target target = chip(strsep(&text, " "));
    uint32_t n[11], sizes[2];

    read_numbers(&text, n, 11, 10);
    read_numbers(&text, sizes, 2, 16);
    struct surface surface = {BASE + n[9] * 256,
                              n[3],
                              n[4],
                              n[5],
                              .pitch = n[10],
                              .element_bytes = n[1],
                              .element_log2 = {2 * n[2], 2 * n[2]},
                              .last_level = n[7],
                              .samples_log2 = n[8],
                              .tiling = n[0],
                              .is_3d = n[6],
                              .pow2_pad = n[7]};
    const struct surface_layout layout = lay_out(&target, &surface);
    CHECK(layout.address == BASE && layout.size == sizes[0], "line %u: the size", line);
    for (uint32_t k = 0; k < 3; k++)
        check_element(&target, &surface, &layout, &text, line);

    struct surface fmask = surface_fmask(&target, &surface, 1u << surface.samples_log2);
    CHECK(!sizes[1] || lay_out(&target, &fmask).size == sizes[1], "line %u: FMASK", line);
    surface.pitch = 0;
    CHECK(lay_out(&target, &surface).pitch == n[10], "line %u: the least pitch", line);
}

TEST(layouts_are_those_of_addrlib)
{
    struct bytes file;
    struct error error;
    uint32_t line = 0;

    REQUIRE(file_read(test_arena(), "tests/isa/addrlib.txt", &file, &error), "%s", error.message);
    char *rest = arena_printf(test_arena(), "%.*s", (int)file.size, file.data);
    for (char *text; (text = strsep(&rest, "\n")) && *text;) {
        line++;
        if (*text != '#')
            check_line(text, line);
    }
    CHECK(line > 300, "only %u lines", line);
}

static uint32_t random_size(struct random *random, uint32_t bits)
{
    return 1 + random_below(random, 1u << random_below(random, bits + 1));
}

/* Whatever a descriptor says, the texture unit trusts its size. */
TEST(every_element_of_any_surface_is_within_its_size)
{
    struct random random = {1};
    uint32_t accepted = 0, outside = 0;

    for (uint32_t n = 0; n < 40000; n++) {
        uint8_t block = random_below(&random, 2) * 2;
        struct surface surface = {.address = random_next(&random) << 8,
                                  .element_log2 = {block, block}};
        struct surface_layout layout;
        struct error error;
        surface.width = random_size(&random, 14);
        surface.height = random_size(&random, 14);
        surface.depth = random_size(&random, 13);
        surface.pitch = random_size(&random, 14) & (n & 8 ? ~511u : ~0u);
        surface.element_bytes = n % 11 ? 1 << random_below(&random, 5) : 12;
        surface.last_level = random_size(&random, 4) - 1;
        surface.samples_log2 = n % 5 ? 0 : random_below(&random, 5);
        surface.tiling = random_below(&random, 32);
        surface.is_3d = random_below(&random, 2);
        surface.pow2_pad = random_below(&random, 2);
        if (!surface_lay_out(target_at(n % (CHIP_VEGA20 + 1)), &surface, &layout, &error))
            continue;
        accepted++;
        for (uint32_t level = 0; level <= surface.last_level; level++)
            outside +=
                surface_offset(&layout, level, surface_extent(&surface, level, SURFACE_X) - 1,
                               surface_extent(&surface, level, SURFACE_Y) - 1,
                               surface_extent(&surface, level, SURFACE_Z) - 1,
                               low_mask(surface.samples_log2)) +
                    (uint64_t)surface.element_bytes >
                layout.size;
    }
    CHECK(accepted > 10000, "only %u were laid out", accepted);
    CHECK_EQUAL(outside, 0);
}

static void check_copies(const struct target *target, const struct surface *surface,
                         const struct surface_layout *layout, struct random *random)
{
    const uint32_t bytes = surface->element_bytes, stride = surface->width * bytes,
                   size = 5 * stride;
    struct arena arena = {0};
    struct surface_rows rows = {layout,         arena_alloc(&arena, layout->size),
                                bytes,          .z = 1,
                                .first_row = 6, .row_count = 5,
                                surface->width, arena_alloc(&arena, size),
                                stride};
    const uint8_t *plain = rows.plain;
    uint32_t wrong = 0;

    for (uint32_t n = 0; n < size; n++)
        rows.plain[n] = random_next(random);
    surface_tile(&rows);
    for (uint32_t n = 0; n < size; n += bytes)
        wrong +=
            memcmp(rows.tiled + surface_offset(layout, 0, n % stride / bytes, 6 + n / stride, 1, 0),
                   plain + n, bytes) != 0;
    rows.plain = arena_alloc(&arena, size);
    surface_untile(&rows);
    CHECK(!wrong && !memcmp(rows.plain, plain, size), "%s, tiling %u, %u bytes", target->name,
          surface->tiling, bytes);
    arena_free(&arena);
}

TEST(copies_put_each_element_at_its_offset)
{
    struct random random = {2};

    for (uint32_t n = 0; n < 3 * 32 * 5; n++) {
        const struct target target = chip(n % 3 == 0 ? "tahiti" : n % 3 == 1 ? "tonga" : "vega10");
        const struct surface surface = {
            BASE + 0x1300, 263, 11, 2, .element_bytes = 1 << n / 96, .tiling = n / 3 % 32};
        struct surface_layout layout;
        struct error error;
        if (surface_lay_out(&target, &surface, &layout, &error))
            check_copies(&target, &surface, &layout, &random);
    }
}

static void check_refusal(const char *name, struct surface surface, const char *cause)
{
    const struct target target = chip(name);
    struct surface_layout layout;
    struct error error = {0};

    surface.width = surface.height = surface.depth = 64;
    CHECK(!surface_lay_out(&target, &surface, &layout, &error), "%s was accepted", cause);
    CHECK_EQUAL(error.status, STATUS_UNSUPPORTED);
    CHECK_CONTAINS(error.message, cause);
}

TEST(other_modes_are_refused_by_name)
{
    check_refusal("hawaii", (struct surface){.element_bytes = 4, .tiling = 12},
                  "PRT_2D_TILED_THIN1");
    check_refusal("fiji", (struct surface){.element_bytes = 12, .tiling = 13},
                  "1D_TILED_THIN1 with elements");
    check_refusal("fiji", (struct surface){.pitch = 64, .element_bytes = 4},
                  "a pitch that is not whole");
    check_refusal("vega10", (struct surface){.element_bytes = 4, .tiling = 29}, "SW_VAR_S_X");
    check_refusal("vega10", (struct surface){.element_bytes = 4, .last_level = 1, .tiling = 2},
                  "SW_256B_D with several levels");
}
