/* A surface's metadata: CMASK, DCC or HTILE, whose elements are called keys here.
 *
 * The simulator never compresses, so a key says only that its pixels are cleared, or that they are
 * expanded: in memory as they are. Drivers clear a slice by filling all its keys. So slices lie as
 * on the chip, but the order of the keys within one does not matter, and they must all agree. */
#ifndef ISA_METADATA_H
#define ISA_METADATA_H

#include "isa/format.h"
#include "isa/surface.h"

enum metadata_kind {
    METADATA_CMASK,
    METADATA_CMASK_FMASK, /* the bits of CMASK about FMASK, which is cleared to zeros: one fragment
                           */
    METADATA_DCC,
    METADATA_HTILE_DEPTH,
    METADATA_HTILE_STENCIL
};

enum { DCC_BLOCK_BYTES = 256 }; /* of pixels, for each byte of DCC */

/* DCC's clear codes. Without the first, a colour and an alpha of zero or one. */
enum { DCC_CLEAR_TO_REGISTER = 0x20, DCC_ALPHA_IS_ONE = 0x40, DCC_COLOR_IS_ONE = 0x80 };

/* As registers or a T# describe it. */
struct metadata {
    enum metadata_kind kind;
    uint64_t address;              /* DCC's has the surface's pipe and bank swizzle */
    bool pipe_aligned, rb_aligned; /* gfx9 */
    bool is_linear;                /* CMASK before gfx9 */
    bool tc_compatible;            /* HTILE on gfx8 */
    uint32_t cmask_tiles; /* before gfx9: those of 128x128 pixels in a slice, or 0 for the least */
    uint64_t swizzle;     /* FMASK's, which the address of a TC-compatible CMASK may have on gfx8 */
    const struct surface *fmask; /* for CMASK, which follows it on gfx9 even with one sample */
};

/* gfx9 cuts each metablock into 1 << count_log2 runs, one for each pipe, render backend and
 * uncompressed fragment, which are 256 bytes apart. Where runs are shorter than that, those of the
 * following metablocks fill the gaps, so slices interleave. Both are 0 where they do not. */
struct key_runs {
    uint32_t bytes_log2, count_log2;
};

/* A slice is a layer with, on gfx9, all its levels. Thick tiles make one of several layers. */
struct metadata_slices {
    uint64_t address;
    uint32_t key_bytes, data_bytes; /* of each */
    uint32_t layers_log2;
    uint32_t used_bytes; /* the first so many of a slice's keys hold all that its pixels have */
    struct key_runs runs;
};

struct metadata_slices metadata_lay_out(const struct target *target,
                                        const struct metadata *metadata,
                                        const struct surface *surface,
                                        const struct surface_layout *layout);

/* Keys that follow each other when counted metablock by metablock. */
struct key_range {
    uint64_t offset, span; /* of the memory that holds them, from the slices' address */
    uint64_t start, end;   /* so counted, from that offset */
    struct key_runs runs;
};

/* That many bytes of keys, from the start of a slice. */
struct key_range metadata_range(const struct metadata_slices *slices, uint64_t slice,
                                uint64_t bytes);

enum key_state {
    KEYS_EXPANDED,
    KEYS_CLEARED,
    KEYS_COMPRESSED, /* by a real card */
    KEYS_MIXED,
};

/* Gives the state of some keys, and a dword of them that has it. With several samples, drivers
 * clear the keys of only the first ones, and that counts for all. `keys` is at the range's offset.
 */
enum key_state metadata_read(enum metadata_kind kind, const uint8_t *keys,
                             const struct key_range *range, bool multisampled, uint32_t *key);

void metadata_mark_expanded(enum metadata_kind kind, uint8_t *keys, const struct key_range *range);

/* Refuses KEYS_COMPRESSED or KEYS_MIXED by name. Returns false. */
bool metadata_refuse(enum metadata_kind kind, enum key_state state, uint32_t key,
                     struct error *error);

/* The element that a DCC clear code stands for. Alpha is the last channel, or else the first. */
void dcc_clear_element(struct element_format format, bool alpha_is_last, uint32_t code,
                       uint8_t element[MAX_ELEMENT_BYTES]);

#endif
