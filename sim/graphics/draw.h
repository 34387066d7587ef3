/* The graphics pipeline, as the command processor starts it. */
#ifndef SIM_GRAPHICS_DRAW_H
#define SIM_GRAPHICS_DRAW_H

#include "isa/pm4/registers.h"
#include "sim/gpu.h"

/* What a draw packet adds to the registers. */
struct draw_packet {
    uint32_t count;
    uint64_t index_address; /* of the first index */
    uint32_t index_limit;   /* how many may be fetched; those beyond read as 0 */
};

/* Runs a draw to its end. */
bool draw_execute(struct gpu *gpu, const struct register_file *registers,
                  const struct draw_packet *packet, struct error *error);

/* The size of an index, by VGT_INDEX_TYPE. */
uint32_t draw_index_bytes(const struct register_file *registers);

#endif
