/* MUBUF and MTBUF: addressing, each generation's range check, and formats. The sources are section
 * 8.1 of the Southern Islands, GCN3 and Vega manuals. */
#include "tests/semantics/conversion.h"

#define EVERY_ACCESS "buffer_load_*|buffer_store_[bsdf]*|buffer_atomic_*|tbuffer_*"

enum { BASE = 256, SOFFSET_SGPR = 4, MAX_IMMEDIATE = 4095, DFMT_32 = 4 };

struct buffer {
    uint32_t stride, records;
    bool swizzle, add_tid, unbound;
    uint32_t element_code, index_code;

    bool offen, idxen, addr64, lds;
    uint32_t soffset, immediate;
    uint32_t ignored_bits; /* of the VGPR's offset */
    uint32_t indices[WAVE_LANES], offsets[WAVE_LANES];
};

static bool is_typed(const struct trial *trial)
{
    return trial->name[0] == 't';
}

static uint64_t buffer_offset(const struct buffer *buffer, uint64_t index, uint64_t offset)
{
    uint32_t element = 2 << buffer->element_code, indices = 8 << buffer->index_code;

    if (!buffer->swizzle)
        return index * buffer->stride + offset;
    return (index / indices * buffer->stride + offset / element * element) * indices +
           index % indices * element + offset % element;
}

static bool counts_bytes(enum gfx_level gfx, const struct buffer *buffer)
{
    return !buffer->stride || (gfx == GFX8 && !buffer->swizzle);
}

static bool in_range(enum gfx_level gfx, const struct buffer *buffer, uint64_t index,
                     uint64_t offset)
{
    if (buffer->addr64 || buffer->unbound)
        return buffer->addr64;
    if (gfx == GFX9)
        return buffer->add_tid ||
               (buffer->idxen ? index : offset + buffer->soffset) < buffer->records;
    if (gfx == GFX8 && counts_bytes(gfx, buffer))
        return buffer_offset(buffer, index, offset) + buffer->soffset < buffer->records;
    if (counts_bytes(gfx, buffer))
        return buffer_offset(buffer, index, offset) < buffer->records - buffer->soffset;
    return index < buffer->records && offset < buffer->stride;
}

static void write_descriptor(struct trial *trial, const struct buffer *buffer)
{
    const struct conversion *conversion = &trial->conversion;
    uint64_t base = buffer->addr64 ? BASE : trial->address + BASE;
    uint32_t format = (uint32_t)(put_bits(DFMT_32, 18, 15) | trial_pick(trial, 1 << 15));

    if (conversion->components && !is_typed(trial)) {
        format = conversion->nfmt << 12 | conversion->dfmt << 15;
        for (uint32_t i = 0; i < 4; i++)
            format |= conversion->dst_sel[i] << 3 * i;
    }
    /* With add_tid, the data format of an untyped access is the top of the stride. */
    if (buffer->unbound || (buffer->add_tid && !conversion->components && trial->chip->gfx >= GFX8))
        format = 0;
    trial->sgpr[0] = (uint32_t)base;
    trial->sgpr[1] = base >> 32 | buffer->stride << 16 | (uint32_t)buffer->swizzle << 31;
    trial->sgpr[2] = buffer->records;
    trial->sgpr[3] = format | (trial->chip->gfx < GFX9 ? buffer->element_code << 19 : 0) |
                     buffer->index_code << 21 | buffer->add_tid << 23;
    trial->sgpr[SOFFSET_SGPR] = buffer->soffset;
}

static struct step *add_lane(struct trial *trial, const struct buffer *buffer, uint32_t lane)
{
    struct step *step = trial_add(trial, NULL);
    uint64_t index = (buffer->idxen ? buffer->indices[lane] : 0) + (buffer->add_tid ? lane : 0);
    uint64_t offset = (uint64_t)buffer->offsets[lane] + buffer->immediate;
    bool as_a_whole = trial->effect == UPDATES || trial->conversion.components;

    if (!buffer->swizzle || trial->chip->gfx == GFX9)
        offset = (uint32_t)offset;
    for (uint32_t i = 0; i < trial->bytes; i++) {
        if (in_range(trial->chip->gfx, buffer, index, offset + (as_a_whole ? 0 : i / 4 * 4)))
            step->places[i] =
                &trial->memory[BASE + buffer->soffset + buffer_offset(buffer, index, offset + i)];
    }
    if (buffer->addr64) {
        trial_set_vgpr64(trial, ADDRESS_VGPR, lane, trial->address + buffer->offsets[lane]);
    } else {
        trial->vgpr[ADDRESS_VGPR][lane] = buffer->indices[lane];
        trial->vgpr[ADDRESS_VGPR + buffer->idxen][lane] =
            buffer->offsets[lane] | buffer->ignored_bits;
    }
    return step;
}

static struct dwords lds_dword(struct trial *trial, uint32_t address)
{
    return (struct dwords){&trial->lds[address / 4], 1};
}

static bool check_buffer(struct trial *trial, const struct buffer *buffer)
{
    uint32_t address_dwords = buffer->offen + buffer->idxen + 2 * buffer->addr64;
    uint32_t m0 = 4 * trial_pick(trial, 256);
    bool glc = trial_pick(trial, 2);
    struct arena *arena = test_arena();

    write_descriptor(trial, buffer);
    if (buffer->lds)
        trial->chip->rig->sgpr[SGPR_M0] = m0;
    foreach_lane (lane, trial->exec) {
        struct dwords data = trial_vgprs(trial, DATA_VGPR, lane), result = data;

        if (buffer->lds)
            result = lds_dword(trial, m0 + 4 * lane);
        if (trial->effect == UPDATES && !glc)
            result.first = NULL;
        trial_set_operands(trial, add_lane(trial, buffer, lane), data, result);
    }
    return trial_check(trial, "%s %s%s%s, s[0:3], s4%s%s%s%s offset:%u%s%s", trial->name,
                       buffer->lds ? "" : registers('v', DATA_VGPR, trial_data_dwords(trial)),
                       buffer->lds ? "" : ", ",
                       address_dwords ? registers('v', ADDRESS_VGPR, address_dwords) : "off",
                       is_typed(trial)
                           ? arena_printf(arena, " format:%u",
                                          trial->conversion.dfmt | trial->conversion.nfmt << 4)
                           : "",
                       buffer->idxen ? " idxen" : "", buffer->offen ? " offen" : "",
                       buffer->addr64 ? " addr64" : "", buffer->immediate, glc ? " glc" : "",
                       buffer->lds ? " lds" : "");
}

/* A selection of "one" is settled for a lane that is out of range only from gfx8. */
static void choose_selection(struct trial *trial, bool with_one)
{
    struct conversion *conversion = &trial->conversion;

    for (uint32_t i = 0; i < 4 && trial->effect == LOADS && !is_typed(trial); i++)
        conversion->dst_sel[i] = trial_pick(trial, 4)
                                     ? SELECT_R + trial_pick(trial, conversion_channels(conversion))
                                     : trial_pick(trial, 1 + with_one);
}

static void choose_format(struct trial *trial)
{
    bool chosen = !trial->conversion.components;

    while (!chosen)
        chosen = conversion_set(trial, trial_pick(trial, DATA_FORMATS),
                                trial_pick(trial, NUMBER_FORMATS));
    if (trial->conversion.components && trial_pick(trial, 2))
        choose_selection(trial, trial->chip->gfx >= GFX8);
}

/* All three offsets are multiples of the size, so no element straddles the end. Wide loads and
 * stores, which are checked by the dword, do. */
static struct buffer raw_buffer(struct trial *trial)
{
    uint32_t size = trial->bytes;
    struct buffer buffer = {.offen = true,
                            .soffset = size * trial_pick(trial, 2) * trial_pick(trial, 32),
                            .immediate = size * trial_pick(trial, MAX_IMMEDIATE / size + 1)};
    bool by_dword = size > 4 && trial->effect != UPDATES && !trial->conversion.components;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        buffer.offsets[lane] = size * trial->slots[lane];
    buffer.records = buffer.soffset + buffer.immediate + size * trial_pick(trial, 3 * WAVE_LANES) +
                     (by_dword ? 4 * trial_pick(trial, size / 4) : 0);
    return buffer;
}

static bool raw(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);
    return check_buffer(trial, &buffer);
}

TEST(raw_buffers)
{
    run_trials(EVERY_ACCESS, 6, raw);
}

/* gfx6 forces alignment; drivers run the later chips in a mode that needs none. */
static bool misaligned(struct trial *trial)
{
    struct buffer buffer = raw_buffer(trial);
    uint32_t excess = trial_pick(trial, MIN(trial->bytes, 4));

    buffer.records = TRIAL_BYTES;
    if (trial->chip->gfx == GFX6)
        buffer.ignored_bits = excess;
    for (uint32_t lane = 0; lane < WAVE_LANES && trial->chip->gfx > GFX6; lane++)
        buffer.offsets[lane] += excess;
    return check_buffer(trial, &buffer);
}

TEST(misaligned_offsets)
{
    run_trials("buffer_load_dword*|buffer_store_dword*|buffer_*short", 4, misaligned);
}

static bool without_vgprs(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);

    buffer.offen = false;
    buffer.records = buffer.immediate + buffer.soffset + trial->round % 2 * trial->bytes;
    memset(buffer.offsets, 0, sizeof buffer.offsets);
    if (trial->effect != LOADS) {
        trial->exec = UINT64_C(1) << trial_pick(trial, WAVE_LANES);
        rig_set_sgpr64(trial->chip->rig, SGPR_EXEC, trial->exec);
    }
    return check_buffer(trial, &buffer);
}

TEST(the_immediate_alone_at_the_last_element_and_past_it)
{
    run_trials(EVERY_ACCESS, 2, without_vgprs);
}

/* ACO and LLVM move a constant into the immediate without asking whether the rest is negative, and
 * cards pass piglit's vp-address-01 so. Neither does that with soffset. */
static bool negative_voffset(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);

    buffer.immediate = 8 * trial->bytes;
    buffer.soffset = 8 * trial->bytes;
    buffer.records = TRIAL_BYTES / 2;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        buffer.offsets[lane] -= 16 * trial->bytes;
    return check_buffer(trial, &buffer);
}

TEST(the_immediate_brings_a_negative_voffset_back_and_soffset_does_not)
{
    run_trials(EVERY_ACCESS, 2, negative_voffset);
}

/* LLVM's SelectMUBUFScratchOffen, and ACO's optimiser. */
static bool negative_swizzled_voffset(struct trial *trial)
{
    if (trial->bytes != 4 || trial->conversion.components)
        return false;
    struct buffer buffer = {
        .offen = true, .swizzle = true, .element_code = 1, .records = 4096, .immediate = 16};

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        buffer.offsets[lane] = 4 * lane - buffer.immediate;
    return check_buffer(trial, &buffer);
}

TEST(a_negative_voffset_stays_out_of_a_swizzled_buffer_before_gfx9)
{
    run_trials(EVERY_ACCESS, 1, negative_swizzled_voffset);
}

/* On gfx6 and gfx7, the manual's num_records - soffset, in 32 bits: it wraps, and every lane is
 * then in range. That this is the fault which LLVM and Mesa avoid is an assumption. Later, no lane
 * is, or RADV's robust buffer access would fail. */
static bool soffset_beyond_the_end(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);

    buffer.records = 16;
    buffer.soffset = 1024;
    return check_buffer(trial, &buffer);
}

TEST(an_soffset_beyond_the_end)
{
    run_trials(EVERY_ACCESS, 1, soffset_beyond_the_end);
}

static bool swizzled_without_index(struct trial *trial)
{
    if (trial->chip->gfx != GFX9 || trial->bytes != 4 || trial->conversion.components)
        return false;
    struct buffer buffer = {.offen = true, .swizzle = true, .stride = 16, .element_code = 1};

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        buffer.offsets[lane] = 4 * lane;
    buffer.records = 4 * trial_pick(trial, WAVE_LANES);
    return check_buffer(trial, &buffer);
}

TEST(gfx9_checks_a_swizzled_buffer_in_bytes_without_an_index)
{
    run_trials(EVERY_ACCESS, 1, swizzled_without_index);
}

static bool unbound(struct trial *trial)
{
    if (trial->conversion.components)
        return false;
    struct buffer buffer = raw_buffer(trial);

    buffer.unbound = true;
    return check_buffer(trial, &buffer);
}

TEST(an_invalid_data_format_is_an_unbound_buffer)
{
    run_trials(EVERY_ACCESS, 1, unbound);
}

static bool addr64(struct trial *trial)
{
    if (trial->chip->gfx > GFX7)
        return false;
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);

    buffer.offen = false;
    buffer.addr64 = true;
    buffer.records = 0;
    return check_buffer(trial, &buffer);
}

TEST(addr64_has_no_range_check)
{
    run_trials(EVERY_ACCESS, 3, addr64);
}

static uint32_t padded(uint32_t size)
{
    return size == 12 ? 16 : size;
}

/* Records of two elements. With even indices only, an offset may run on into the next record. */
static struct buffer structured_buffer(struct trial *trial, uint32_t element)
{
    struct buffer buffer = {.idxen = true,
                            .offen = trial_pick(trial, 2),
                            .stride = 2 * element,
                            .soffset = 64 * trial_pick(trial, 2),
                            .immediate = element * trial_pick(trial, 2)};

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        buffer.indices[lane] = trial->slots[lane] * (buffer.offen ? 2 : 1);
        buffer.offsets[lane] = buffer.offen ? element * trial_pick(trial, 3) : 0;
    }
    return buffer;
}

static bool check_records(struct trial *trial, struct buffer *buffer)
{
    buffer->records = trial_pick(trial, 4 * WAVE_LANES);
    if (counts_bytes(trial->chip->gfx, buffer))
        buffer->records = buffer->records * buffer->stride + buffer->soffset;
    return check_buffer(trial, buffer);
}

static bool structured(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = structured_buffer(trial, padded(trial->bytes));

    if (trial->round % 3 == 2) {
        buffer.idxen = buffer.offen = false;
        buffer.add_tid = true;
        memset(buffer.offsets, 0, sizeof buffer.offsets);
    }
    return check_records(trial, &buffer);
}

TEST(structured_buffers_by_index_and_by_lane)
{
    run_trials(EVERY_ACCESS, 6, structured);
}

/* An access must fit in an element, and gfx9's are always dwords. */
static bool choose_element(struct trial *trial, uint32_t *code)
{
    uint32_t least = highest_bit(MAX(padded(trial->bytes), 4)) - 1;

    *code = trial->chip->gfx == GFX9 ? 1 : least + trial_pick(trial, 4 - least);
    return *code >= least;
}

static bool swizzled(struct trial *trial)
{
    uint32_t code;

    choose_format(trial);
    if (!choose_element(trial, &code))
        return true;
    struct buffer buffer = structured_buffer(trial, 2 << code);

    buffer.swizzle = true;
    buffer.element_code = code;
    buffer.index_code = trial_pick(trial, 4);
    buffer.stride *= 2;
    return check_records(trial, &buffer);
}

TEST(swizzled_buffers)
{
    run_trials(EVERY_ACCESS, 4, swizzled);
}

/* The descriptor that drivers make for private memory. */
static bool scratch(struct trial *trial)
{
    struct buffer buffer = {.swizzle = true,
                            .add_tid = true,
                            .index_code = 3,
                            .records = UINT32_MAX,
                            .offen = trial->round % 2,
                            .soffset = 1024};

    if (trial->conversion.components || !choose_element(trial, &buffer.element_code))
        return false;
    uint32_t size = padded(trial->bytes);
    buffer.immediate = size * trial_pick(trial, 8);
    for (uint32_t lane = 0; lane < WAVE_LANES && buffer.offen; lane++)
        buffer.offsets[lane] = size * (trial->slots[lane] % 8);
    return check_buffer(trial, &buffer);
}

TEST(scratch_through_a_buffer)
{
    run_trials(EVERY_ACCESS, 2, scratch);
}

static bool every_format(struct trial *trial)
{
    if (!conversion_set(trial, trial->round / NUMBER_FORMATS, trial->round % NUMBER_FORMATS))
        return true;
    if (trial_pick(trial, 2))
        choose_selection(trial, true);

    struct buffer buffer = raw_buffer(trial);
    buffer.records = TRIAL_BYTES;
    return check_buffer(trial, &buffer);
}

TEST(every_data_and_number_format)
{
    run_trials("*_format_xyzw|*_format_d16_xyzw|buffer_*_format_x|*_d16_hi_x",
               DATA_FORMATS * NUMBER_FORMATS, every_format);
}

/* The sources disagree on whether the immediate also moves the LDS address. */
static bool load_to_lds(struct trial *trial)
{
    choose_format(trial);
    struct buffer buffer = raw_buffer(trial);

    buffer.lds = true;
    buffer.records -= buffer.immediate;
    buffer.immediate = 0;
    return check_buffer(trial, &buffer);
}

TEST(loads_to_lds)
{
    run_trials("buffer_load_ubyte|buffer_load_ushort|buffer_load_dword|buffer_load_format_x", 6,
               load_to_lds);
}

/* CLRX. */
static bool store_from_lds(struct trial *trial)
{
    const struct buffer buffer = {.add_tid = true, .stride = 4, .records = 4096, .soffset = 32};
    uint32_t m0 = 4 * trial_pick(trial, 256);

    write_descriptor(trial, &buffer);
    trial->chip->rig->sgpr[SGPR_M0] = m0;
    foreach_lane (lane, trial->exec)
        add_lane(trial, &buffer, lane)->data = lds_dword(trial, m0 + 4 * lane);
    return trial_check(trial, "%s s[0:3], s4 lds", trial->name);
}

TEST(stores_from_lds)
{
    run_trials("buffer_store_lds_dword", 4, store_from_lds);
}
