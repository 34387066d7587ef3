/* Mappings of outside memory, as a kernel driver makes them. */
#include <sys/mman.h>

#include "isa/descriptor.h"
#include "sim/check/check.h"
#include "tests/sim/rig.h"
#include "util/random.h"

#define LOW UINT64_C(0x200000000)
#define HIGH UINT64_C(0xffff800000100000)
#define PAGE ((uint64_t)GPU_PAGE_BYTES)

enum { HOST_PAGES = 16, PAGE_WORDS = GPU_PAGE_BYTES / 4, GUARD_BYTES = 64 * 1024 };

/* Word n holds n, and the host faults just past the end. */
static uint32_t *host_pages(void)
{
    uint32_t *words =
        mmap(NULL, HOST_PAGES * PAGE + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(words != MAP_FAILED && !mprotect(words, HOST_PAGES * PAGE, PROT_READ | PROT_WRITE),
            "no host memory");
    for (uint32_t i = 0; i < HOST_PAGES * PAGE_WORDS; i++)
        words[i] = i;
    return words;
}

static uint32_t *page_of(uint32_t *host, uint64_t page)
{
    return host + page * PAGE_WORDS;
}

static void on_both_engines(void (*test)(struct rig *rig, uint32_t *host))
{
    for (enum rig_engine engine = RIG_FAST; engine <= RIG_ACCURATE; engine++) {
        struct rig *rig = rig_create("vega10", engine);
        uint32_t *host = host_pages();
        test(rig, host);
        rig_destroy(rig);
        munmap(host, HOST_PAGES * PAGE + GUARD_BYTES);
    }
}

static void map(struct rig *rig, uint64_t address, uint64_t pages, void *host, uint32_t flags)
{
    REQUIRE(memory_map_host(&rig->gpu->memory, address, pages * PAGE, host, flags, "buffer",
                            &rig->error),
            "%s", rig->error.message);
}

/* s[0:1] is the address and s[4:7] its V#; v[0:1] is the address and v2 the offset of each lane. */
static void aim(struct rig *rig, uint64_t address, uint32_t stride)
{
    const struct buffer_descriptor buffer = {.address = canonical_address(address),
                                             .num_records = UINT32_MAX,
                                             .format = {DFMT_32, NFMT_UINT}};

    buffer_descriptor_pack(GFX9, &buffer, &rig->sgpr[4]);
    rig_set_sgpr64(rig, 0, address);
    rig_ramp(rig, 0, (uint32_t)address, stride);
    rig_ramp(rig, 1, (uint32_t)(address >> 32), 0);
    rig_ramp(rig, 2, 0, stride);
}

static const char *const loads[] = {
    "flat_load_dword v3, v[0:1]",
    "global_load_dword v3, v2, s[0:1]",
    "buffer_load_dword v3, v2, s[4:7], 0 offen",
};
static const char *const stores[] = {
    "flat_store_dword v[0:1], v2",
    "global_store_dword v2, v2, s[0:1]",
    "buffer_store_dword v2, v2, s[4:7], 0 offen",
    "global_atomic_add v2, v2, s[0:1]",
    "buffer_atomic_add v2, v2, s[4:7], 0 offen",
    "s_store_dword s0, s[0:1], 0 glc",
};

static void expect_loads(struct rig *rig, uint64_t address, uint32_t first, uint32_t last)
{
    aim(rig, address, 4);
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        rig_run(rig, "v_mov_b32 v3, -1; %s; s_load_dword s8, s[0:1], 0; s_waitcnt 0", loads[i]);
        CHECK(rig->vgpr[3][0] == first && rig->vgpr[3][63] == last && rig->sgpr[8] == first,
              "%s gave %u to %u", loads[i], rig->vgpr[3][0], rig->vgpr[3][63]);
    }
}

static void read_to_the_last_byte(struct rig *rig, uint32_t *host)
{
    const uint32_t end = HOST_PAGES * PAGE_WORDS;

    map(rig, LOW, HOST_PAGES, host, 0);
    expect_loads(rig, LOW + 4 * (uint64_t)(end - 64), end - 64, end - 1);
    aim(rig, LOW + HOST_PAGES * PAGE - 4, 4);
    rig_set_sgpr64(rig, SGPR_EXEC, 1);
    rig_run(rig, "global_load_dword v3, v2, s[0:1]; global_load_ubyte v4, v2, s[0:1] offset:3\n"
                 "s_waitcnt 0");
    CHECK_EQUAL(rig->vgpr[3][0], end - 1);
    CHECK(!rig_try(rig, "global_load_dword v3, v2, s[0:1] offset:1"), "it read past the end");
}

TEST(outside_memory_needs_nothing_after_its_end)
{
    on_both_engines(read_to_the_last_byte);
}

static void span_two_mappings(struct rig *rig, uint32_t *host)
{
    map(rig, LOW, 1, page_of(host, 5), MAPPING_PADDED);
    map(rig, LOW + PAGE, 1, host, MAPPING_PADDED);
    expect_loads(rig, LOW + PAGE - 128, 6 * PAGE_WORDS - 32, 31);

    aim(rig, LOW + PAGE - 4, 0);
    rig_run(rig, "global_load_dwordx4 v[4:7], v2, s[0:1]; s_load_dwordx4 s[8:11], s[0:1], 0\n"
                 "s_waitcnt 0; global_store_dwordx2 v2, v[6:7], s[0:1]");
    CHECK(rig->vgpr[4][9] == 6 * PAGE_WORDS - 1 && rig->vgpr[7][9] == 2, "the vector load");
    CHECK(rig->sgpr[8] == 6 * PAGE_WORDS - 1 && rig->sgpr[11] == 2, "the scalar load");
    CHECK(page_of(host, 6)[-1] == 1 && host[0] == 2 && *page_of(host, 6) == 6 * PAGE_WORDS,
          "the store");
}

TEST(an_access_spans_neighbouring_mappings)
{
    on_both_engines(span_two_mappings);
}

static void use_a_high_alias(struct rig *rig, uint32_t *host)
{
    map(rig, HIGH, 1, host, 0);
    map(rig, LOW, 1, host, 0);
    expect_loads(rig, HIGH, 0, 63);
    expect_loads(rig, canonical_address(HIGH), 0, 63);
    aim(rig, HIGH, 4);
    rig->vgpr[1][63] &= 0xffff;
    rig_run(rig, "flat_store_dword v[0:1], v2");
    expect_loads(rig, LOW, 0, 4 * 63);

    aim(rig, LOW | UINT64_C(0x0100000000000000), 4);
    CHECK(!rig_try(rig, "%s", loads[0]), "high bits that are no sign extension were dropped");
    aim(rig, LOW | SIGN_EXTENSION, 4);
    CHECK(!rig_try(rig, "%s", loads[0]), "an address in the lower half was sign-extended");
}

TEST(aliases_and_sign_extended_addresses_reach_the_same_bytes)
{
    on_both_engines(use_a_high_alias);
}

static void store_to_read_only(struct rig *rig, uint32_t *host)
{
    mprotect(host, HOST_PAGES * PAGE, PROT_READ);
    map(rig, LOW, 1, host, MAPPING_READ_ONLY);
    expect_loads(rig, LOW, 0, 63);
    for (size_t i = 0; i < COUNT_OF(stores); i++) {
        CHECK(!rig_try(rig, "%s; s_waitcnt 0; %s", loads[1], stores[i]), "%s passed", stores[i]);
        CHECK_CONTAINS(rig->error.message, "read-only");
    }
}

TEST(a_store_to_a_read_only_mapping_faults)
{
    on_both_engines(store_to_read_only);
}

static void use_a_sparse_range(struct rig *rig, uint32_t *host)
{
    CHECK(memory_map_sparse(&rig->gpu->memory, LOW, UINT64_C(1) << 36, "sparse", &rig->error), "%s",
          rig->error.message);
    map(rig, LOW + PAGE, 1, host, 0);
    aim(rig, LOW, 4);
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        rig_run(rig, "%s; s_waitcnt 0; s_store_dword s0, s[0:1], 0", stores[i]);
    expect_loads(rig, LOW, 0, 0);

    aim(rig, LOW + PAGE - 128, 4);
    rig_run(rig, "%s", stores[0]);
    expect_loads(rig, LOW + PAGE - 128, 0, 4 * 63);
    expect_loads(rig, LOW + 2 * PAGE, 0, 0);
    CHECK_EQUAL(gpu_finding_count(rig->gpu), 0);
}

TEST(a_sparse_range_reads_zeros_and_drops_stores)
{
    on_both_engines(use_a_sparse_range);
}

enum { TABLE_PAGES = 64, UNMAPPED = -1, SPARSE = -2 };

static void change_pages(struct memory *memory, struct random *random, uint32_t *host,
                         int32_t table[TABLE_PAGES])
{
    const uint32_t count = 1 + random_below(random, 8), kind = random_below(random, 4);
    const uint32_t first = random_below(random, TABLE_PAGES - count + 1);
    const uint32_t from = random_below(random, HOST_PAGES - count + 1);
    const uint64_t address = HIGH + first * PAGE, size = count * PAGE;
    struct error error;

    CU_ASSERT_TRUE(kind == 0   ? memory_unmap(memory, address, size, &error)
                   : kind == 1 ? memory_map_sparse(memory, address, size, "sparse", &error)
                               : memory_map_host(memory, address, size, page_of(host, from), 0,
                                                 "host", &error));
    for (uint32_t i = 0; i < count; i++)
        table[first + i] = kind == 0 ? UNMAPPED : kind == 1 ? SPARSE : (int32_t)(from + i);
}

static uint32_t word_in(int32_t entry, uint32_t word)
{
    return entry == SPARSE ? 0 : (uint32_t)entry * PAGE_WORDS + word;
}

TEST(random_changes_agree_with_a_page_table)
{
    struct memory memory = {0};
    struct random random = {1};
    struct error error;
    uint32_t *host = host_pages(), words[2];
    int32_t table[TABLE_PAGES];

    CU_ASSERT_TRUE(memory_map(&memory, HIGH, TABLE_PAGES * PAGE, "zeros", &error));
    for (uint32_t page = 0; page < TABLE_PAGES; page++)
        table[page] = SPARSE;
    for (uint32_t round = 0; round < 500; round++) {
        change_pages(&memory, &random, host, table);
        for (uint32_t page = 1; page < TABLE_PAGES; page++) {
            const bool mapped = table[page - 1] != UNMAPPED && table[page] != UNMAPPED;
            REQUIRE(memory_read(&memory, HIGH + page * PAGE - 4, words, sizeof words) == mapped &&
                        (!mapped || (words[0] == word_in(table[page - 1], PAGE_WORDS - 1) &&
                                     words[1] == word_in(table[page], 0))),
                    "page %u in round %u", page, round);
        }
    }
    CU_ASSERT_FALSE(memory_unmap(&memory, HIGH + 64, PAGE, &error));
    CU_ASSERT_TRUE(memory_unmap(&memory, HIGH, TABLE_PAGES * PAGE, &error));
    CHECK_EQUAL(memory.allocations.count, 0);
    memory_free(&memory);
    munmap(host, HOST_PAGES * PAGE + GUARD_BYTES);
}
