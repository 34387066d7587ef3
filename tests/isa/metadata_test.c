/* gfx9's DCC, CMASK and HTILE, against the answers of AMD's addrlib in addrlib_metadata.txt. */
#include <stdlib.h>

#include "isa/metadata.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/file.h"

struct sample {
    enum metadata_kind kind;
    struct metadata_slices slices;
    uint32_t layers, total_bytes;
};

static uint32_t next_number(char **text, int base)
{
    return strtoul(*text, text, base);
}

static struct sample read_sample(char **text, uint32_t line)
{
    struct target target;
    struct surface_layout layout;
    struct error error;
    uint32_t n[10];

    REQUIRE(target_parse(strsep(text, " "), &target, &error), "%s", error.message);
    const char *name = strsep(text, " ");
    const enum metadata_kind kind = !strcmp(name, "DCC")     ? METADATA_DCC
                                    : !strcmp(name, "CMASK") ? METADATA_CMASK
                                                             : METADATA_HTILE_DEPTH;
    for (size_t k = 0; k < COUNT_OF(n); k++)
        n[k] = next_number(text, 10);

    const struct surface surface = {.tiling = n[0],
                                    .element_bytes = n[1],
                                    .width = n[2],
                                    .height = n[3],
                                    .depth = n[4],
                                    .last_level = n[5],
                                    .samples_log2 = n[6]};
    struct surface fmask = surface_fmask(&target, &surface, 1u << n[7]);
    fmask.tiling = surface.tiling;
    const struct metadata metadata = {kind, .pipe_aligned = n[8], .rb_aligned = n[9],
                                      .fmask = &fmask};
    REQUIRE(surface_lay_out(&target, &surface, &layout, &error), "%s", error.message);

    struct sample sample = {kind, metadata_lay_out(&target, &metadata, &surface, &layout),
                            surface.depth};
    CHECK(sample.slices.key_bytes == next_number(text, 16), "line %u: a slice's size", line);
    sample.total_bytes = next_number(text, 16);
    return sample;
}

/* Expands one layer of a cleared surface, which must change that layer's keys and no others. */
static void check_layer(const struct sample *sample, uint32_t layer, char *text, uint32_t line)
{
    const struct metadata_slices *slices = &sample->slices;
    const struct key_range range = metadata_range(slices, layer, slices->used_bytes);

    REQUIRE(range.offset + range.span <= sample->total_bytes, "line %u: past the end", line);
    uint8_t *keys = calloc(sample->total_bytes, 1);
    metadata_mark_expanded(sample->kind, keys + range.offset, &range);
    while (*text) {
        const uint32_t owner = next_number(&text, 10), offset = next_number(&text, 16);
        CHECK(!keys[offset] == (owner != layer), "line %u: layer %u, key 0x%x", line, layer,
              offset);
    }
    for (uint32_t n = 0, key; n < sample->layers; n++) {
        const struct key_range other = metadata_range(slices, n, slices->used_bytes);
        CHECK(metadata_read(sample->kind, keys + other.offset, &other, false, &key) ==
                  (n == layer ? KEYS_EXPANDED : KEYS_CLEARED),
              "line %u: layer %u, after expanding %u", line, n, layer);
    }
    free(keys);
}

TEST(each_key_belongs_to_the_layer_that_addrlib_gives_it)
{
    struct error error;
    uint32_t line = 0;

    char *rest = file_read_text(test_arena(), "tests/isa/addrlib_metadata.txt", &error);
    REQUIRE(rest, "%s", error.message);
    for (char *text; (text = strsep(&rest, "\n")) && *text;) {
        line++;
        if (*text == '#')
            continue;
        const struct sample sample = read_sample(&text, line);
        for (uint32_t layer = 0; layer < sample.layers; layer++)
            check_layer(&sample, layer, text, line);
    }
    CHECK(line > 300, "only %u lines", line);
}
