#include "emulator/lab/canvas.h"

#include <cairo.h>
#include <string.h>

Box box_take_top(Box *box, int32_t height)
{
    const Box strip = {box->x, box->y, box->width, CLAMP(height, 0, MAX(box->height, 0))};

    box->y += strip.height;
    box->height -= strip.height;
    return strip;
}

Box box_take_bottom(Box *box, int32_t height)
{
    Box strip = *box;

    *box = box_take_top(&strip, strip.height - height);
    return strip;
}

Box box_take_left(Box *box, int32_t width)
{
    const Box strip = {box->x, box->y, CLAMP(width, 0, MAX(box->width, 0)), box->height};

    box->x += strip.width;
    box->width -= strip.width;
    return strip;
}

Box box_take_right(Box *box, int32_t width)
{
    Box strip = *box;

    *box = box_take_left(&strip, strip.width - width);
    return strip;
}

Box box_inset(Box box, int32_t across, int32_t down)
{
    return (Box){box.x + across, box.y + down, MAX(box.width - 2 * across, 0),
                 MAX(box.height - 2 * down, 0)};
}

Box box_clip(Box box, Box within)
{
    const int32_t x = MAX(box.x, within.x);
    const int32_t y = MAX(box.y, within.y);
    const int32_t width = MIN(box.x + box.width, within.x + within.width) - x;
    const int32_t height = MIN(box.y + box.height, within.y + within.height) - y;

    return width > 0 && height > 0 ? (Box){x, y, width, height} : (Box){0};
}

bool box_holds(Box box, int32_t x, int32_t y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

Box canvas_pixels_of(const Canvas *canvas, Box box)
{
    const int32_t scale = canvas->scale;

    return box_clip((Box){box.x * scale, box.y * scale, box.width * scale, box.height * scale},
                    (Box){0, 0, canvas->width, canvas->height});
}

uint32_t colour_mix(uint32_t from, uint32_t to, uint32_t of_255)
{
    const uint32_t share = of_255 + (of_255 >> 7);
    const uint32_t outer = (from & 0xff00ff) * (256 - share) + (to & 0xff00ff) * share;
    const uint32_t green = (from & 0xff00) * (256 - share) + (to & 0xff00) * share;

    return (outer >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

static uint32_t *row_of(const Canvas *canvas, int32_t y)
{
    return canvas->pixels + (ptrdiff_t)y * canvas->pitch;
}

void canvas_fill(const Canvas *canvas, Box box, uint32_t colour)
{
    const Box area = canvas_pixels_of(canvas, box);
    uint32_t *first = row_of(canvas, area.y) + area.x;

    for (int32_t x = 0; x < area.width; x++) {
        first[x] = colour;
    }
    for (int32_t y = 1; y < area.height; y++) {
        memcpy(row_of(canvas, area.y + y) + area.x, first, (size_t)area.width * sizeof *first);
    }
}

void canvas_outline(const Canvas *canvas, Box box, Box within, uint32_t colour)
{
    const Box edges[] = {{box.x, box.y, box.width, 1},
                         {box.x, box.y + box.height - 1, box.width, 1},
                         {box.x, box.y, 1, box.height},
                         {box.x + box.width - 1, box.y, 1, box.height}};

    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++) {
        canvas_fill(canvas, box_clip(edges[i], within), colour);
    }
}

void canvas_dim(const Canvas *canvas)
{
    for (int32_t y = 0; y < canvas->height; y++) {
        for (uint32_t *at = row_of(canvas, y); at < row_of(canvas, y) + canvas->width; at++) {
            *at = *at >> 2 & 0x3f3f3f;
        }
    }
}

static const Glyph *next_glyph(const Canvas *canvas, Face face, const char **text)
{
    const gunichar letter = g_utf8_get_char_validated(*text, -1);
    const bool is_valid = g_unichar_validate(letter);

    *text = is_valid ? g_utf8_next_char(*text) : *text + 1;
    return fonts_glyph(canvas->fonts, face, is_valid && g_unichar_isprint(letter) ? letter : 0xb7);
}

static void put_glyph(const Canvas *canvas, const Glyph *glyph, int32_t left, Box area,
                      uint32_t colour)
{
    const int32_t top = area.y + (area.height - glyph->height) / 2;
    const Box shown = box_clip((Box){left, top, glyph->width, glyph->height}, area);

    for (int32_t y = shown.y; y < shown.y + shown.height; y++) {
        const uint8_t *coverage = glyph->coverage + (ptrdiff_t)(y - top) * glyph->width;
        uint32_t *row = row_of(canvas, y);

        for (int32_t x = shown.x; x < shown.x + shown.width; x++) {
            if (coverage[x - left]) {
                row[x] = colour_mix(row[x], colour, coverage[x - left]);
            }
        }
    }
}

int32_t canvas_text(const Canvas *canvas, Box box, Face face, uint32_t colour, const char *text)
{
    const Box area = canvas_pixels_of(canvas, box);
    int32_t width = 0;

    while (*text && width < area.width) {
        const Glyph *glyph = next_glyph(canvas, face, &text);

        put_glyph(canvas, glyph, area.x + width, area, colour);
        width += glyph->advance;
    }
    return width / canvas->scale;
}

int32_t canvas_print(const Canvas *canvas, Box box, Face face, uint32_t colour, const char *format,
                     ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return canvas_text(canvas, box, face, colour, text);
}

int32_t canvas_measure(const Canvas *canvas, Face face, const char *text)
{
    int32_t width = 0;

    while (*text && width < canvas->width) {
        width += next_glyph(canvas, face, &text)->advance;
    }
    return (width + canvas->scale - 1) / canvas->scale;
}

char **canvas_wrap(const Canvas *canvas, Face face, const char *text, int32_t width)
{
    GPtrArray *lines = g_ptr_array_new();

    do {
        const char *end = text;
        const char *space = NULL;

        for (int32_t used = 0; *end;) {
            const char *next = end;

            used += next_glyph(canvas, face, &next)->advance;
            if (used > width * canvas->scale && end > text) {
                end = space ? space : end;
                break;
            }
            space = *end == ' ' ? next : space;
            end = next;
        }
        g_ptr_array_add(lines, g_strndup(text, (size_t)(end - text)));
        text = end;
    } while (*text);
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

bool canvas_save_png(const Canvas *canvas, const char *path)
{
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((uint8_t *)canvas->pixels, CAIRO_FORMAT_RGB24,
                                            canvas->width, canvas->height, 4 * canvas->pitch);
    const bool is_saved = cairo_surface_write_to_png(surface, path) == CAIRO_STATUS_SUCCESS;

    cairo_surface_destroy(surface);
    return is_saved;
}
