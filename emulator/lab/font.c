#include "emulator/lab/font.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>

enum { MOST_GLYPHS = 4096 };

struct Fonts {
    TTF_Font *faces[FACES];
    GHashTable *glyphs[FACES];
};

static TTF_Font *open_face(const char *name, int32_t pixels)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    FcResult result = FcResultNoMatch;
    FcPattern *found = NULL;
    FcChar8 *file = NULL;
    TTF_Font *font = NULL;

    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    found = FcFontMatch(NULL, wanted, &result);
    if (found && FcPatternGetString(found, FC_FILE, 0, &file) == FcResultMatch) {
        font = TTF_OpenFont((const char *)file, pixels);
    }
    g_clear_pointer(&found, FcPatternDestroy);
    FcPatternDestroy(wanted);
    return font;
}

Fonts *fonts_new(int32_t scale)
{
    static const struct {
        const char *name;
        int32_t points;
    } faces[FACES] = {
        [FACE_PLAIN] = {"DejaVu Sans,sans", 13},
        [FACE_BOLD] = {"DejaVu Sans,sans:bold", 12},
        [FACE_MONO] = {"DejaVu Sans Mono,monospace", 12},
        [FACE_TITLE] = {"DejaVu Sans,sans:bold", 17},
    };
    Fonts *fonts = TTF_Init() == 0 ? g_new0(Fonts, 1) : NULL;

    for (Face face = 0; fonts && face < FACES; face++) {
        fonts->glyphs[face] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        fonts->faces[face] = open_face(faces[face].name, faces[face].points * scale);
        if (!fonts->faces[face]) {
            g_clear_pointer(&fonts, fonts_free);
        }
    }
    return fonts;
}

void fonts_free(Fonts *fonts)
{
    for (Face face = 0; face < FACES; face++) {
        g_clear_pointer(&fonts->faces[face], TTF_CloseFont);
        g_clear_pointer(&fonts->glyphs[face], g_hash_table_unref);
    }
    g_free(fonts);
    TTF_Quit();
}

static Glyph *draw_glyph(TTF_Font *font, gunichar letter)
{
    SDL_Surface *drawn = TTF_RenderGlyph32_Blended(font, letter, (SDL_Color){255, 255, 255, 255});
    const size_t width = drawn ? (size_t)drawn->w : 0;
    const size_t height = drawn ? (size_t)drawn->h : 0;
    Glyph *glyph = g_malloc0(sizeof *glyph + width * height);

    glyph->width = (int32_t)width;
    glyph->height = (int32_t)height;
    TTF_GlyphMetrics32(font, letter, NULL, NULL, NULL, NULL, &glyph->advance);
    for (size_t y = 0; y < height; y++) {
        const uint32_t *row = (const void *)((uint8_t *)drawn->pixels + y * (size_t)drawn->pitch);

        for (size_t x = 0; x < width; x++) {
            glyph->coverage[y * width + x] = (uint8_t)(row[x] >> 24);
        }
    }
    SDL_FreeSurface(drawn);
    return glyph;
}

const Glyph *fonts_glyph(Fonts *fonts, Face face, gunichar letter)
{
    Glyph *glyph = g_hash_table_lookup(fonts->glyphs[face], GUINT_TO_POINTER(letter));

    if (!glyph) {
        if (g_hash_table_size(fonts->glyphs[face]) == MOST_GLYPHS) {
            g_hash_table_remove_all(fonts->glyphs[face]);
        }
        glyph = draw_glyph(fonts->faces[face], letter);
        g_hash_table_insert(fonts->glyphs[face], GUINT_TO_POINTER(letter), glyph);
    }
    return glyph;
}
