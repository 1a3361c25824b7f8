/* Colours, as 0xRRGGBB. The accents are Okabe and Ito's, which those who are colour-blind can tell
 * apart; and nothing is told by hue alone. */
#ifndef LAB_THEME_H
#define LAB_THEME_H

enum {
    COLOUR_BACKGROUND = 0x10141a,
    COLOUR_PANEL = 0x1a2029,
    COLOUR_WELL = 0x0b0e13,
    COLOUR_KEY = 0x2b3442,
    COLOUR_KEY_HOVERED = 0x3c485b,
    COLOUR_TEXT = 0xe4e9f0,
    COLOUR_FAINT = 0x94a0b2,
    COLOUR_SKY = 0x56b4e9,
    COLOUR_BLUE = 0x0072b2,
    COLOUR_ORANGE = 0xe69f00,
    COLOUR_YELLOW = 0xf0e442,
    COLOUR_GREEN = 0x009e73,
    COLOUR_VERMILION = 0xd55e00,
};

#endif
