/* Glyphs, each drawn once by SDL_ttf from a font that fontconfig finds. */
#ifndef LAB_FONT_H
#define LAB_FONT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { FACE_PLAIN, FACE_BOLD, FACE_MONO, FACE_TITLE, FACES } Face;

typedef struct {
    int32_t width, height, advance;
    uint8_t coverage[];
} Glyph;

typedef struct Fonts Fonts;

/* NULL if there is no font. */
Fonts *fonts_new(int32_t scale);
void fonts_free(Fonts *fonts);
const Glyph *fonts_glyph(Fonts *fonts, Face face, gunichar letter);

#endif
