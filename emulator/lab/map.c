#include "emulator/lab/map.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "emulator/lab/theme.h"

enum { LARGEST_PAGE = 256 << 10, FARTHEST = -3, NEAREST = 5, SPACED_FROM = 3, NO_LEVELS = 1 };

const MapView map_views[VIEWS] = {
    [VIEW_VALUE] = {"Value", COLDCELL_CELLS_VALUE, {0x0a1626, 0x4d7ba0, 0xd8eefc}, "0", "1"},
    /* From the ends and the middle of cividis. */
    [VIEW_CHANCE] =
        {"Chance of 1", COLDCELL_CELLS_CHANCE, {0x00224e, 0x7d7c78, 0xfee838}, "never", "always"},
    [VIEW_CHANGE] = {"Change",
                     COLDCELL_CELLS_CHANGED,
                     {0x0a1626, 0xb88420, 0xffd070},
                     "as at the last boot",
                     "changed"},
    [VIEW_RETENTION] = {"Retention",
                        COLDCELL_CELLS_LOST,
                        {0x9ad7fa, 0x6a6f80, 0x3a1704},
                        "kept in the cut",
                        "lost"},
    [VIEW_WEAR] =
        {"Wear", COLDCELL_CELLS_WEAR, {COLOUR_SKY, 0x161b22, 0xffb52e}, "toward 0", "toward 1"},
};

static bool has_bits(const Map *map)
{
    return map_views[map->view].layer < COLDCELL_CELLS_CHANCE;
}

void map_init(Map *map, uint32_t sram_size)
{
    const uint32_t page_bytes = MIN(sram_size, LARGEST_PAGE);
    const int32_t columns = page_bytes > LARGEST_PAGE / 2 ? 2048 : 1024;

    *map = (Map){.pages = (sram_size + page_bytes - 1) / page_bytes,
                 .page_bytes = page_bytes,
                 .columns = columns,
                 .rows = (int32_t)(8 * page_bytes) / columns,
                 .is_fitted = true,
                 .cells = g_malloc0(8 * (size_t)page_bytes),
                 .levels = g_malloc0(2 * (size_t)page_bytes)};
}

void map_clear(Map *map)
{
    g_free(map->cells);
    g_free(map->levels);
    g_free(map->fetched);
}

void map_fetch(Map *map, const Experiment *experiment)
{
    const ColdcellState *state = &experiment->state;
    g_autofree char *wanted = g_strdup_printf(
        "%d %u %" PRIu64 " %" PRIu64 " %g", map->view, map->page, experiment->description->chip,
        has_bits(map) ? experiment->changes : state->wear_version, state->celsius);
    const uint32_t offset = map->page * map->page_bytes;
    size_t sram_size = 0;

    if (g_strcmp0(wanted, map->fetched) == 0) {
        return;
    }
    coldcell_sram(experiment->board, &sram_size);
    map->size = MIN(map->page_bytes, (uint32_t)sram_size - offset);
    map->rows = (int32_t)(8 * map->size) / map->columns;
    coldcell_cells(experiment->board, map_views[map->view].layer, offset, map->size, map->cells);
    map->levels_zoom = NO_LEVELS;
    g_free(map->fetched);
    map->fetched = g_steal_pointer(&wanted);
}

uint32_t map_colour(ViewId view, uint32_t level)
{
    const uint32_t *colours = map_views[view].colours + level / 128;

    return colour_mix(colours[0], colours[1], level % 128 * 255 / 127);
}

/* The ones of each 2, 4 or 8 bits of a word, in the place of those bits. */
static uint64_t count_in_fields(uint64_t word, int32_t width)
{
    word -= word >> 1 & 0x5555555555555555;
    word = width > 2 ? (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333) : word;
    return width > 4 ? (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f : word;
}

double map_share_of_ones(const Map *map)
{
    uint64_t ones = 0;

    for (uint32_t at = 0; at < map->size; at += sizeof ones) {
        uint64_t word = 0;

        memcpy(&word, map->cells + at, sizeof word);
        ones += count_in_fields(word, 8) * 0x0101010101010101 >> 56;
    }
    return (double)ones / (8.0 * map->size);
}

/* A level for each square of cells. A table gives a byte's share of up to four levels at once. */
static void shrink_bits(Map *map, int32_t side)
{
    const size_t row_bytes = (size_t)map->columns / 8;
    const uint32_t per_byte = 8 / (uint32_t)side;
    uint8_t *out = map->levels;
    uint32_t shares[256] = {0};

    for (uint32_t byte = 0; byte < 256; byte++) {
        for (uint32_t i = 0; i < per_byte; i++) {
            const uint32_t ones =
                (uint32_t)__builtin_popcount(byte >> i * (uint32_t)side & ((1U << side) - 1));

            shares[byte] |= ones * 255 / (uint32_t)(side * side) << 8 * i;
        }
    }
    for (int32_t row = 0; row < map->rows; row += side) {
        const uint8_t *top = map->cells + (size_t)row * row_bytes;

        for (size_t x = 0; x < row_bytes; x++, out += per_byte) {
            uint32_t sums = shares[top[x]] + shares[top[row_bytes + x]];

            for (size_t y = 2; y < (size_t)side; y++) {
                sums += shares[top[y * row_bytes + x]];
            }
            sums = GUINT32_TO_LE(sums);
            memcpy(out, &sums, sizeof sums);
        }
    }
}

static void shrink_bytes(Map *map, int32_t side)
{
    uint8_t *out = map->levels;

    for (int32_t row = 0; row < map->rows; row += side) {
        for (int32_t column = 0; column < map->columns; column += side) {
            int32_t sum = 0;

            for (int32_t i = 0; i < side * side; i++) {
                sum += map->cells[(row + i / side) * map->columns + column + i % side];
            }
            *out++ = (uint8_t)(sum / (side * side));
        }
    }
}

Box map_pixels_of(const Map *map, Box cells)
{
    const double size = ldexp(1, map->zoom);
    const int32_t left = map->area.x + map->area.width / 2 - (int32_t)floor(map->centre_x * size);
    const int32_t top = map->area.y + map->area.height / 2 - (int32_t)floor(map->centre_y * size);

    return (Box){left + (int32_t)(cells.x * size), top + (int32_t)(cells.y * size),
                 (int32_t)ceil(cells.width * size), (int32_t)ceil(cells.height * size)};
}

static Box whole_page(const Map *map)
{
    return map_pixels_of(map, (Box){0, 0, map->columns, map->rows});
}

int32_t map_cell_at(const Map *map, int32_t x, int32_t y)
{
    const Box page = whole_page(map);

    return box_holds(box_clip(page, map->area), x, y)
               ? (int32_t)ldexp(y - page.y, -map->zoom) * map->columns +
                     (int32_t)ldexp(x - page.x, -map->zoom)
               : -1;
}

void map_pan(Map *map, int32_t across, int32_t down)
{
    map->is_fitted = false;
    map->centre_x = CLAMP(map->centre_x + ldexp(across, -map->zoom), 0, map->columns);
    map->centre_y = CLAMP(map->centre_y + ldexp(down, -map->zoom), 0, map->rows);
}

void map_zoom(Map *map, int32_t steps, int32_t x, int32_t y)
{
    const int32_t across = x - map->area.x - map->area.width / 2;
    const int32_t down = y - map->area.y - map->area.height / 2;

    map->centre_x += ldexp(across, -map->zoom);
    map->centre_y += ldexp(down, -map->zoom);
    map->zoom = CLAMP(map->zoom + steps, FARTHEST, NEAREST);
    map_pan(map, -across, -down);
}

static void fit(Map *map)
{
    map->centre_x = map->columns / 2.0;
    map->centre_y = map->rows / 2.0;
    map->zoom = NEAREST;
    while (map->zoom > FARTHEST &&
           (whole_page(map).width > map->area.width || whole_page(map).height > map->area.height)) {
        map->zoom--;
    }
}

/* `x` and `y` are pixels from the page's corner. */
static void draw_row(const Map *map, const uint32_t *palette, int32_t x, int32_t y, int32_t width,
                     uint32_t *out)
{
    const int32_t zoom = map->zoom;
    const int32_t last = zoom >= SPACED_FROM ? (1 << zoom) - 1 : -1;
    const uint8_t *row = NULL;

    if (zoom < 0) {
        row = map->levels + (ptrdiff_t)y * (map->columns >> -zoom) + x;
        for (int32_t i = 0; i < width; i++) {
            out[i] = palette[row[i]];
        }
        return;
    }
    row = map->cells + (ptrdiff_t)(y >> zoom) * map->columns / (has_bits(map) ? 8 : 1);
    if (has_bits(map)) {
        for (int32_t i = 0; i < width; i++) {
            const uint32_t cell = (uint32_t)(x + i) >> zoom;

            out[i] = palette[-(row[cell / 8] >> cell % 8 & 1) & 255];
        }
    } else {
        for (int32_t i = 0; i < width; i++) {
            out[i] = palette[row[(x + i) >> zoom]];
        }
    }
    for (int32_t i = 0; last > 0 && i < width; i++) {
        out[i] = ((x + i) & last) == last || (y & last) == last ? COLOUR_PANEL : out[i];
    }
}

void map_draw(Map *map, const Canvas *canvas, Box box)
{
    uint32_t palette[256];
    Box page;
    Box shown;

    map->area = canvas_pixels_of(canvas, box);
    if (map->is_fitted) {
        fit(map);
    }
    if (map->zoom < 0 && map->levels_zoom != map->zoom) {
        (has_bits(map) ? shrink_bits : shrink_bytes)(map, 1 << -map->zoom);
        map->levels_zoom = map->zoom;
    }
    for (uint32_t level = 0; level < G_N_ELEMENTS(palette); level++) {
        palette[level] = map_colour(map->view, level);
    }
    page = whole_page(map);
    shown = box_clip(page, map->area);
    for (int32_t y = shown.y; y < shown.y + shown.height; y++) {
        draw_row(map, palette, shown.x - page.x, y - page.y, shown.width,
                 canvas->pixels + (ptrdiff_t)y * canvas->pitch + shown.x);
    }
}
