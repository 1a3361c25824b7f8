/* Drawing into pixels. Places are in points, each of `scale` by `scale` pixels. */
#ifndef LAB_CANVAS_H
#define LAB_CANVAS_H

#include "emulator/lab/font.h"

typedef struct {
    int32_t x, y, width, height;
} Box;

typedef struct {
    uint32_t *pixels;
    int32_t width, height, pitch; /* in pixels */
    int32_t scale;
    Fonts *fonts;
} Canvas;

enum { LINE_HEIGHT = 17 };

/* Each takes a strip off `box`, and returns it. */
Box box_take_top(Box *box, int32_t height);
Box box_take_bottom(Box *box, int32_t height);
Box box_take_left(Box *box, int32_t width);
Box box_take_right(Box *box, int32_t width);
Box box_inset(Box box, int32_t across, int32_t down);
Box box_clip(Box box, Box within);
bool box_holds(Box box, int32_t x, int32_t y);

/* As pixels, and no more than are on the canvas. */
Box canvas_pixels_of(const Canvas *canvas, Box box);
uint32_t colour_mix(uint32_t from, uint32_t to, uint32_t of_255);

void canvas_fill(const Canvas *canvas, Box box, uint32_t colour);
void canvas_outline(const Canvas *canvas, Box box, Box within, uint32_t colour);
void canvas_dim(const Canvas *canvas);

/* One line, at the box's left and middle, and cut off at its edge. Any bytes will do: what is no
 * printable character is drawn as a dot. Returns its width. */
int32_t canvas_text(const Canvas *canvas, Box box, Face face, uint32_t colour, const char *text);
int32_t canvas_print(const Canvas *canvas, Box box, Face face, uint32_t colour, const char *format,
                     ...) G_GNUC_PRINTF(5, 6);
int32_t canvas_measure(const Canvas *canvas, Face face, const char *text);
/* As lines that are no wider than that, for g_strfreev. */
char **canvas_wrap(const Canvas *canvas, Face face, const char *text, int32_t width);

bool canvas_save_png(const Canvas *canvas, const char *path);

#endif
