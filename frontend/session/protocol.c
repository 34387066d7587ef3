#include "frontend/session/protocol.h"

static void add_hits(struct hit_counts *sum, struct hit_counts part, uint64_t factor)
{
    sum->hits += factor * part.hits;
    sum->misses += factor * part.misses;
}

static void add_statistics(struct statistics *sum, const struct statistics *part, int sign)
{
    const uint64_t factor = (uint64_t)sign;

    sum->launches += factor * part->launches;
    sum->cycles += factor * part->cycles;
    add_hits(&sum->l1, part->l1, factor);
    add_hits(&sum->l2, part->l2, factor);
    add_hits(&sum->scalar_cache, part->scalar_cache, factor);
    add_hits(&sum->instruction_cache, part->instruction_cache, factor);
    sum->dram_read_bytes += factor * part->dram_read_bytes;
    sum->dram_written_bytes += factor * part->dram_written_bytes;
    sum->lds_conflict_cycles += factor * part->lds_conflict_cycles;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum->breakdown[cause] += factor * part->breakdown[cause];
}

void totals_add(struct totals_message *sum, const struct totals_message *part, int sign)
{
    const uint64_t factor = (uint64_t)sign;

    sum->counts.instructions += factor * part->counts.instructions;
    sum->counts.waves += factor * part->counts.waves;
    sum->counts.out_of_range += factor * part->counts.out_of_range;
    add_statistics(&sum->statistics, &part->statistics, sign);
}
