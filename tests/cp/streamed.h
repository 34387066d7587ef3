/* Draws whose result is what stream-out writes. Nothing is rasterised. The shaders follow Mesa's
 * conventions for registers and rings, and each has 12 user SGPRs. */
#ifndef TESTS_CP_STREAMED_H
#define TESTS_CP_STREAMED_H

#include "isa/descriptor.h"
#include "tests/cp/stream.h"

enum { POINTS = 1, LINE_STRIP = 3, FAN = 5, STRIP = 6, PATCHES = 9, STRIP_ADJACENCY = 13 };
enum { PGM_VS = 0xb120, PGM_GS = 0xb220, PGM_ES = 0xb320, PGM_HS = 0xb420, PGM_LS = 0xb520 };
enum { USER_SGPRS = 12 << 1, OC_LDS_EN = 1 << 7, SO_BASE0_EN = 1 << 8, SO_EN = 1 << 12 };
enum { RSRC1 = 7 | 5 << 6, VGPR_COMP_CNT = 3 << 24 };
/* Places in bench.data, after the stream-out buffer. */
enum { BUFFER_DWORDS = 4000, FILLED = 4000, QUERY = 4008, STATISTICS = 4032 };

#define SET_UCONFIG(address, ...) PKT3(0x79, ((address) - 0x30000) / 4, __VA_ARGS__)
#define DRAW(count) PKT3(0x2d, count, 2)
#define SAMPLE(bench, event, place) PKT3(0x46, event, PM4_ADDRESS((bench)->address + 4 * (place)))

/* Stores v0 through s[0:3], by the stream-out SGPRs that follow the 12 of the user. */
#define STREAM_OUT                                                                  \
    "s_bfe_u32 s20, s12, 0x70010; s_add_u32 s21, s13, s14; s_lshl_b32 s21, s21, 2;" \
    "v_mbcnt_lo_u32_b32 v9, -1, 0; v_mbcnt_hi_u32_b32 v9, -1, v9;"                  \
    "v_cmp_gt_u32 vcc, s20, v9; s_and_saveexec_b64 s[22:23], vcc;"                  \
    "v_lshlrev_b32 v9, 2, v9; buffer_store_dword v0, v9, s[0:3], s21 offen;"        \
    "s_mov_b64 exec, s[22:23]; exp pos0 v0, v0, v0, v0 done"

struct machine {
    const char *chip;
    enum rig_engine engine;
};

/* Separate and merged stages, each on both engines. */
extern const struct machine machines[4];

/* At first the VS streams out each vertex's id. */
struct bench open_bench(const char *chip, enum rig_engine engine, uint32_t topology);
/* Expects no finding if `kind` is NULL. Otherwise one, whose stage and message have `message`. */
void close_bench(struct bench *bench, const char *kind, const char *message);

/* Gives each of these context registers random values, from a draw that works, and draws. That must
 * end, and give a reason if it fails. Closes the bench, whatever it found. */
void draw_with_random_registers(struct bench *bench, const uint32_t *addresses, uint32_t count);

bool is_merged(const struct bench *bench);
struct buffer_descriptor new_ring(struct bench *bench, uint32_t bytes);
/* Both take the address of a stage's PGM_LO. */
void set_code(struct bench *bench, uint32_t stage, const char *source);
void set_buffer(struct bench *bench, uint32_t stage, uint32_t sgpr,
                struct buffer_descriptor buffer);

uint32_t filled_dwords(struct bench *bench);
/* What the buffer holds, in hexadecimal. */
const char *streamed(struct bench *bench);

#endif
