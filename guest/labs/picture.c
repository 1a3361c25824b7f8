#include "guest/labs/picture.h"

#include "guest/board.h"

/* The map's rows are 128 bytes long on the M3, and 256 on the nRF52840. */
#ifndef MAP_ROW_BYTES
#define MAP_ROW_BYTES 128
#endif

enum { DOTS_ACROSS = 64, DOTS_DOWN = 8, DOT_CELLS = MAP_ROW_BYTES * 8 / DOTS_ACROSS };

static const char dots[DOTS_DOWN][DOTS_ACROSS + 1] = {
    "                                                                ",
    "                   ##        ##                    ##      ##   ",
    "  ####    ####     ##     #####   ####    ####     ##      ##   ",
    " ##      ##  ##    ##    ##  ##  ##      ##  ##    ##      ##   ",
    " ##      ##  ##    ##    ##  ##  ##      ######    ##      ##   ",
    " ##      ##  ##    ##    ##  ##  ##      ##        ##      ##   ",
    "  ####    ####     ###    #####   ####    ####     ###     ###  ",
    "                                                                ",
};

NOINIT __attribute__((
    aligned(MAP_ROW_BYTES))) volatile uint16_t picture[DOTS_DOWN * DOT_CELLS][MAP_ROW_BYTES / 2];

void picture_draw(void)
{
    for (uint32_t row = 0; row < DOTS_DOWN * DOT_CELLS; row++) {
        for (uint32_t at = 0; at < MAP_ROW_BYTES / 2; at++) {
            picture[row][at] = dots[row / DOT_CELLS][at * 16 / DOT_CELLS] == '#' ? UINT16_MAX : 0;
        }
    }
}
