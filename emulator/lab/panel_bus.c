/* Lines of external memory, as the CPU reads them and as a probe does, and tools to tamper with
 * them. Each tool is steps that an attacker on the bus may take. */
#include "emulator/lab/desk.h"

enum { ADDRESS_COLUMN = 64, SYMBOL_COLUMN = 104, MOST_ROWS = 64 };

static void go_to_next_variable(Desk *desk)
{
    const ColdcellDescription *about = desk->experiment->about;
    uint32_t next = UINT32_MAX;
    uint32_t first = UINT32_MAX;

    for (size_t i = 0; i < about->region_count; i++) {
        const uint32_t line = about->regions[i].offset - about->regions[i].offset % BUS_LINE;

        if (about->regions[i].kind == COLDCELL_SYMBOL) {
            first = MIN(first, line);
            next = line > desk->bus_line ? MIN(next, line) : next;
        }
    }
    if (first != UINT32_MAX) {
        desk->bus_offset = desk->bus_line = next == UINT32_MAX ? first : next;
    }
}

void panel_bus_tools(Desk *desk, Box row)
{
    Experiment *experiment = desk->experiment;
    const uint32_t address = address_of(desk, desk->bus_line);

    box_take_left(&row, 3 * GAP);
    if (widget_tab(desk, &row, "Next symbol", false)) {
        go_to_next_variable(desk);
    }
    if (widget_tab(desk, &row, "Copy line", false)) {
        experiment_do(experiment, "read: {at: 0x%x, size: %d, via: bus, into: line}", address,
                      BUS_LINE);
    }
    if (widget_tab(desk, &row, "Paste line", false)) {
        experiment_do(experiment, "write: {at: 0x%x, from: line, via: bus}", address);
    }
}

static void flip_bit(Desk *desk, uint32_t offset)
{
    const uint32_t address = address_of(desk, offset);

    experiment_do(desk->experiment, "read: {at: 0x%x, size: 1, via: bus, into: byte}", address);
    experiment_do(desk->experiment, "write: {at: 0x%x, from: \"byte ^ '01'\", via: bus}", address);
}

/* Returns the byte that was clicked, or -1. */
static int32_t draw_bytes(Desk *desk, Box box, const uint8_t *bytes, uint32_t colour, bool is_live)
{
    const int32_t width = canvas_measure(&desk->canvas, FACE_MONO, "00");
    int32_t clicked = -1;

    for (int32_t i = 0; i < BUS_LINE; i++) {
        const Box cell = box_take_left(&box, width);

        if (is_live && mouse_is_over(desk, cell)) {
            canvas_fill(&desk->canvas, cell, COLOUR_BLUE);
        }
        canvas_print(&desk->canvas, cell, FACE_MONO, colour, "%02x", bytes[i]);
        clicked = is_live && mouse_clicked(desk, cell) ? i : clicked;
        box_take_left(&box, i % 4 == 3 ? GAP / 2 : 0);
    }
    return clicked;
}

static void draw_line(Desk *desk, Box row, uint32_t offset, const uint8_t *read,
                      const uint8_t *stored)
{
    const ColdcellRegion *symbol = region_at(desk, COLDCELL_SYMBOL, offset);
    const Box whole = row;
    int32_t flipped = -1;

    if (offset == desk->bus_line) {
        canvas_fill(&desk->canvas, row, COLOUR_KEY);
    }
    canvas_print(&desk->canvas, box_take_left(&row, ADDRESS_COLUMN), FACE_MONO, COLOUR_FAINT,
                 "%08x", address_of(desk, offset));
    canvas_print(&desk->canvas, box_take_left(&row, SYMBOL_COLUMN), FACE_MONO, COLOUR_TEXT,
                 symbol ? "%s+%u" : "%s", symbol ? symbol->name : "",
                 symbol ? offset - symbol->offset : 0);
    draw_bytes(desk, box_take_left(&row, row.width / 2), read, COLOUR_SKY, false);
    flipped = draw_bytes(desk, row, stored, COLOUR_ORANGE, true);
    if (flipped >= 0) {
        flip_bit(desk, offset + (uint32_t)flipped);
    }
    desk->bus_line = flipped >= 0 || mouse_clicked(desk, whole) ? offset : desk->bus_line;
}

void panel_memory_bus(Desk *desk, Box box)
{
    Box heading = box_take_top(&box, LINE_HEIGHT);
    const uint32_t size = BUS_LINE * (uint32_t)MIN(box.height / LINE_HEIGHT, MOST_ROWS);
    const int64_t wanted =
        (int64_t)desk->bus_offset - (int64_t)mouse_wheeled(desk, box) * 2 * BUS_LINE;
    uint8_t read[BUS_LINE * MOST_ROWS] = {0};
    size_t sram_size = 0;
    const uint8_t *stored = coldcell_sram(desk->experiment->board, &sram_size);

    desk->bus_offset = (uint32_t)CLAMP(wanted, 0, (int64_t)sram_size - size);
    coldcell_cells(desk->experiment->board, COLDCELL_CELLS_READ, desk->bus_offset, size, read);
    box_take_left(&heading, ADDRESS_COLUMN + SYMBOL_COLUMN);
    canvas_text(&desk->canvas, box_take_left(&heading, heading.width / 2), FACE_BOLD, COLOUR_FAINT,
                "THE CPU READS");
    canvas_text(&desk->canvas, heading, FACE_BOLD, COLOUR_FAINT, "THE BUS HAS; CLICK TO FLIP");
    for (uint32_t at = 0; at < size; at += BUS_LINE) {
        draw_line(desk, box_take_top(&box, LINE_HEIGHT), desk->bus_offset + at, read + at,
                  stored + desk->bus_offset + at);
    }
}
