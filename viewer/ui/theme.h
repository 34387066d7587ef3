/* The colours, as 0xRRGGBB, and the measures that parts share, in layout units. */
#ifndef VIEWER_UI_THEME_H
#define VIEWER_UI_THEME_H

enum color {
    COLOR_WINDOW = 0x14161b,
    COLOR_WELL = 0x0d0e12, /* behind pictures */
    COLOR_PANEL = 0x1c1f26,
    COLOR_RAISED = 0x272b35,
    COLOR_HOVER = 0x333846,
    COLOR_BORDER = 0x2e333f,
    COLOR_SELECTED = 0x263956,

    COLOR_WHITE = 0xffffff,
    COLOR_TEXT = 0xdde1ea,
    COLOR_MUTED = 0x939bad,
    COLOR_FAINT = 0x606879,
    COLOR_ACCENT = 0x6cabff,
    COLOR_GOOD = 0x7ed69a,
    COLOR_GOOD_WASH = 0x1d3028,
    COLOR_BAD = 0xff8585,
    COLOR_BAD_WASH = 0x40232a,
    COLOR_WARNING = 0xf0c274,

    COLOR_KEYWORD = 0xc7a2f5,
    COLOR_FUNCTION = 0x86b9f7,
    COLOR_NUMBER = 0xe8b583,
};

enum {
    GAP = 8,
    PADDING = 12,
    RADIUS = 5,
    CONTROL_HEIGHT = 28,
    HEADER_HEIGHT = 28,
    TITLE_HEIGHT = 24,
    READOUT_HEIGHT = 48,
    ROW_HEIGHT = 18,
};

#endif
