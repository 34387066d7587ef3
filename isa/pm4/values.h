/* What the numbers in the fields of registers stand for. */
#ifndef ISA_PM4_VALUES_H
#define ISA_PM4_VALUES_H

#include "isa/format.h"

enum {
    MAX_VIEWPORTS = 16,
    MAX_CLIP_PLANES = 6,
    CLIP_RECTANGLES = 4,
    MAX_PATCH_POINTS = 32,
    MAX_STAGE_LANES = 256,       /* in a group of LS, HS or merged waves */
    BASE_ALIGNMENT = 256,        /* of the addresses of code and surfaces */
    SCRATCH_WAVE_GRANULE = 1024, /* the unit of TMPRING_SIZE.WAVESIZE, in bytes */
    WIDTH_FRACTION = 8,          /* points and lines are sized by half their width, in 12.4 bits */
    SLOPE_FRACTION = 16,         /* PA_SU_POLY_OFFSET's scales count sixteenths of a pixel */
    SURFACE_TILE_SIDE = 8,       /* the unit of a target's pitch and height before gfx9 */
    ROP3_COPY = 0xcc,
};

/* VGT_PRIMITIVE_TYPE */
enum primitive_type {
    PRIMITIVE_NONE,
    PRIMITIVE_POINT_LIST,
    PRIMITIVE_LINE_LIST,
    PRIMITIVE_LINE_STRIP,
    PRIMITIVE_TRIANGLE_LIST,
    PRIMITIVE_TRIANGLE_FAN,
    PRIMITIVE_TRIANGLE_STRIP,
    PRIMITIVE_PATCH = 9,
    PRIMITIVE_LINE_LIST_ADJACENCY,
    PRIMITIVE_LINE_STRIP_ADJACENCY,
    PRIMITIVE_TRIANGLE_LIST_ADJACENCY,
    PRIMITIVE_TRIANGLE_STRIP_ADJACENCY,
    PRIMITIVE_RECTANGLE_LIST = 17, /* three corners of each */
    PRIMITIVE_LINE_LOOP,
    PRIMITIVE_QUAD_LIST,
    PRIMITIVE_QUAD_STRIP,
    PRIMITIVE_POLYGON,
    PRIMITIVE_TYPE_COUNT = 64,
};

enum index_type { INDEX_16, INDEX_32, INDEX_8 };

/* VGT_DRAW_INITIATOR.SOURCE_SELECT */
enum index_source { INDICES_FROM_MEMORY, INDICES_IMMEDIATE, INDICES_AUTOMATIC };

/* VGT_GS_MODE.MODE */
enum gs_mode { GS_OFF, GS_PRIMITIVE_ID_ONLY, GS_ON = 3 };

/* VGT_SHADER_STAGES_EN: what the ES and the VS are given. */
enum export_source { ES_OFF, ES_DOMAIN, ES_VERTEX };
enum vertex_source { VS_VERTEX, VS_DOMAIN, VS_COPY };

/* VGT_TF_PARAM's TYPE, PARTITIONING and TOPOLOGY */
enum tess_domain { DOMAIN_ISOLINES, DOMAIN_TRIANGLE, DOMAIN_QUAD };
enum tess_spacing { SPACING_EQUAL, SPACING_POWER_OF_TWO, SPACING_ODD, SPACING_EVEN };
enum tess_output { TESS_POINTS, TESS_LINES, TESS_CLOCKWISE, TESS_COUNTERCLOCKWISE };

enum polygon_mode { POLYGON_POINT, POLYGON_LINE, POLYGON_FILL };

/* PA_SC_EDGERULE: the edges whose pixels are inside. A line's rule has the first two in these bits.
 */
enum { EDGE_BOTTOM = 1, EDGE_TOP = 2, EDGE_RIGHT = 4, EDGE_LEFT = 8 };

/* PA_SC_LINE_STIPPLE.AUTO_RESET_CNTL */
enum stipple_reset { STIPPLE_NEVER_RESETS, STIPPLE_EACH_PRIMITIVE, STIPPLE_EACH_STRIP };

/* SPI_INTERP_CONTROL_0: what replaces a channel of a point sprite's attribute. */
enum sprite_select { SPRITE_ZERO, SPRITE_ONE, SPRITE_S, SPRITE_T, SPRITE_KEEP };

/* In SPI_PS_INPUT_CNTL.OFFSET: DEFAULT_VAL in place of a parameter or, with FLAT_SHADE, each
 * vertex's own value. */
enum { PARAMETER_IS_SPECIAL = 0x20 };

enum position_format { POSITION_NONE, POSITION_4_COMPONENTS = 4 };

/* SPI_BARYC_CNTL.POS_FLOAT_LOCATION */
enum sample_place { AT_CENTRE, AT_CENTROID, AT_SAMPLE };

/* PA_SC_AA_CONFIG.DETAIL_TO_EXPOSED_MODE: how coverage becomes a mask of fewer samples. */
enum exposure { EXPOSE_LOW_OR_FOLDED, EXPOSE_LOW, EXPOSE_FOLDED };

/* DB_SHADER_CONTROL.Z_ORDER */
enum depth_order { LATE_Z, EARLY_THEN_LATE_Z, RE_Z, EARLY_THEN_RE_Z };

/* DB_Z_INFO.FORMAT. DEPTH_UNORM24 leaves the top byte of its dwords alone. */
enum depth_format { DEPTH_NONE, DEPTH_UNORM16, DEPTH_UNORM24, DEPTH_FLOAT32 };

/* Those from STENCIL_REPLACE_WITH_OPERAND on, but STENCIL_INVERT, take STENCILOPVAL. */
enum stencil_op {
    STENCIL_KEEP,
    STENCIL_ZERO,
    STENCIL_ONES,
    STENCIL_REPLACE,
    STENCIL_REPLACE_WITH_OPERAND,
    STENCIL_INCREMENT_CLAMP,
    STENCIL_DECREMENT_CLAMP,
    STENCIL_INVERT,
    STENCIL_INCREMENT_WRAP,
    STENCIL_DECREMENT_WRAP,
    STENCIL_AND,
    STENCIL_OR,
    STENCIL_XOR,
    STENCIL_NAND,
    STENCIL_NOR,
    STENCIL_XNOR,
};

/* CB_COLOR_CONTROL.MODE */
enum color_mode {
    CB_DISABLE,
    CB_NORMAL,
    CB_ELIMINATE_FAST_CLEAR,
    CB_RESOLVE,
    CB_DECOMPRESS,
    CB_FMASK_DECOMPRESS,
    CB_DCC_DECOMPRESS,
};

/* The second source is the shader's export to MRT 1. */
enum blend_factor {
    BLEND_ZERO,
    BLEND_ONE,
    BLEND_SRC_COLOR,
    BLEND_ONE_MINUS_SRC_COLOR,
    BLEND_SRC_ALPHA,
    BLEND_ONE_MINUS_SRC_ALPHA,
    BLEND_DST_ALPHA,
    BLEND_ONE_MINUS_DST_ALPHA,
    BLEND_DST_COLOR,
    BLEND_ONE_MINUS_DST_COLOR,
    BLEND_SRC_ALPHA_SATURATE,
    BLEND_CONSTANT_COLOR = 13,
    BLEND_ONE_MINUS_CONSTANT_COLOR,
    BLEND_SRC1_COLOR,
    BLEND_ONE_MINUS_SRC1_COLOR,
    BLEND_SRC1_ALPHA,
    BLEND_ONE_MINUS_SRC1_ALPHA,
    BLEND_CONSTANT_ALPHA,
    BLEND_ONE_MINUS_CONSTANT_ALPHA,
    BLEND_FACTOR_COUNT,
};

enum blend_op { BLEND_ADD, BLEND_SUBTRACT, BLEND_MIN, BLEND_MAX, BLEND_REVERSE_SUBTRACT };

struct blend_equation {
    enum blend_factor source, destination;
    enum blend_op op;
};

/* CB_COLOR_INFO.NUMBER_TYPE is an enum number_format, but for this one. */
enum { COLOR_NUMBER_SRGB = 6 };

/* CB_COLOR_ATTRIB.RESOURCE_TYPE */
enum resource_type { RESOURCE_1D, RESOURCE_2D, RESOURCE_3D };

enum color_swap { SWAP_STANDARD, SWAP_ALTERNATE, SWAP_REVERSED, SWAP_ALTERNATE_REVERSED, SWAPS };

/* The dst_sel of a T# that reads a colour target of this format and COMP_SWAP. */
void color_swap_select(enum data_format format, enum color_swap swap, uint8_t select[4]);

#endif
