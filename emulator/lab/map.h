/* A page of SRAM as a picture: a cell after a cell, from bit 0 of the lowest address, in rows. */
#ifndef LAB_MAP_H
#define LAB_MAP_H

#include "emulator/lab/canvas.h"
#include "emulator/lab/experiment.h"

typedef enum { VIEW_VALUE, VIEW_CHANCE, VIEW_CHANGE, VIEW_RETENTION, VIEW_WEAR, VIEWS } ViewId;

typedef struct {
    const char *name;
    ColdcellLayer layer;
    uint32_t colours[3]; /* at the low end, the middle and the high end */
    const char *low, *high;
} MapView;

extern const MapView map_views[VIEWS];

typedef struct {
    ViewId view;
    uint32_t page, pages, page_bytes;
    int32_t columns, rows;
    int32_t zoom; /* a cell is 2 to this power pixels wide */
    bool is_fitted;
    double centre_x, centre_y; /* in cells */
    Box area;                  /* in pixels, as it was last drawn */

    uint32_t size; /* of the page that is in `cells` */
    uint8_t *cells;
    uint8_t *levels; /* those, as drawn when zoomed out */
    int32_t levels_zoom;
    char *fetched; /* says what they are of */
} Map;

void map_init(Map *map, uint32_t sram_size);
void map_clear(Map *map);

/* Asks the board again if it has changed. */
void map_fetch(Map *map, const Experiment *experiment);
void map_draw(Map *map, const Canvas *canvas, Box box);
uint32_t map_colour(ViewId view, uint32_t level);
/* The mean over the page, from 0 to 1, of a view that has a bit for each cell. */
double map_share_of_ones(const Map *map);

/* These are in pixels. The cell under that place stays there. */
void map_zoom(Map *map, int32_t steps, int32_t x, int32_t y);
void map_pan(Map *map, int32_t across, int32_t down);
Box map_pixels_of(const Map *map, Box cells);
/* Its number in the page, or -1. */
int32_t map_cell_at(const Map *map, int32_t x, int32_t y);

#endif
