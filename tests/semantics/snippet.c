/* Runs short programs and compares s0 and s1. */
#include "tests/semantics/snippet.h"

#include "isa/fields.h"

static void check_snippet(struct chip *chip, const struct snippet *snippet)
{
    struct rig *rig = chip->rig;

    memset(rig->sgpr, 0, sizeof rig->sgpr);
    memset(rig->vgpr, 0, sizeof rig->vgpr);
    memset(rig->lds, 0, sizeof rig->lds);
    rig->sgpr[SGPR_M0] = UINT32_MAX;
    rig_set_sgpr64(rig, SGPR_EXEC, UINT64_MAX);
    rig_ramp(rig, 0, 0, 1);
    rig->scc = false;
    rig->mode = MODE_GRAPHICS_DEFAULT;
    rig->waves = MAX(snippet->waves, 1);
    rig_run(rig, "%s", snippet->code);
    CHECK(rig->sgpr[0] == snippet->s0 && rig->sgpr[1] == snippet->s1,
          "%s: %s gives %#x and %#x, not %#x and %#x", chip->name, snippet->code, rig->sgpr[0],
          rig->sgpr[1], snippet->s0, snippet->s1);
}

void check_snippets(const struct snippet *snippets, size_t count)
{
    for (uint32_t index = 0; index < CHIP_COUNT; index++) {
        struct chip chip = chip_create(index);
        for (const struct snippet *snippet = snippets; snippet < snippets + count; snippet++) {
            if (chip.gfx >= snippet->first && !(chip.gfx == GFX9 && snippet->not_on_gfx9))
                check_snippet(&chip, snippet);
        }
        rig_destroy(chip.rig);
    }
}
