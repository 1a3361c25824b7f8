/* Lines of external memory, as the CPU reads them and as a probe does, and tools to tamper with
 * them. Each tool is steps that an attacker on the bus may take. */
#include "emulator/lab/ui.h"

enum { ADDRESS_COLUMN = 64, SYMBOL_COLUMN = 104, MOST_ROWS = 64 };

static void go_to_next_variable(Ui *ui)
{
    const ColdcellDescription *description = ui->experiment->description;
    uint32_t next = UINT32_MAX;
    uint32_t first = UINT32_MAX;

    for (size_t i = 0; i < description->region_count; i++) {
        const uint32_t line =
            description->regions[i].offset - description->regions[i].offset % BUS_LINE;

        if (description->regions[i].kind == COLDCELL_SYMBOL) {
            first = MIN(first, line);
            next = line > ui->bus_line ? MIN(next, line) : next;
        }
    }
    if (first != UINT32_MAX) {
        ui->bus_offset = ui->bus_line = next == UINT32_MAX ? first : next;
    }
}

void panel_bus_tools(Ui *ui, Box row)
{
    Experiment *experiment = ui->experiment;
    const uint32_t address = address_of(ui, ui->bus_line);

    box_take_left(&row, 3 * GAP);
    if (widget_tab(ui, &row, "Next symbol", false)) {
        go_to_next_variable(ui);
    }
    if (widget_tab(ui, &row, "Copy line", false)) {
        experiment_do(experiment, "read: {at: 0x%x, size: %d, via: bus, into: line}", address,
                      BUS_LINE);
    }
    if (widget_tab(ui, &row, "Paste line", false)) {
        experiment_do(experiment, "write: {at: 0x%x, from: line, via: bus}", address);
    }
}

static void flip_bit(Ui *ui, uint32_t offset)
{
    const uint32_t address = address_of(ui, offset);

    experiment_do(ui->experiment, "read: {at: 0x%x, size: 1, via: bus, into: byte}", address);
    experiment_do(ui->experiment, "write: {at: 0x%x, from: \"byte ^ '01'\", via: bus}", address);
}

/* Returns the byte that was clicked, or -1. */
static int32_t draw_bytes(Ui *ui, Box box, const uint8_t *bytes, uint32_t colour, bool is_live)
{
    const int32_t width = canvas_measure(&ui->canvas, FACE_MONO, "00");
    int32_t clicked = -1;

    for (int32_t i = 0; i < BUS_LINE; i++) {
        const Box cell = box_take_left(&box, width);

        if (is_live && mouse_is_over(ui, cell)) {
            canvas_fill(&ui->canvas, cell, COLOUR_BLUE);
        }
        canvas_print(&ui->canvas, cell, FACE_MONO, colour, "%02x", bytes[i]);
        clicked = is_live && mouse_clicked(ui, cell) ? i : clicked;
        box_take_left(&box, i % 4 == 3 ? GAP / 2 : 0);
    }
    return clicked;
}

static void draw_line(Ui *ui, Box row, uint32_t offset, const uint8_t *read, const uint8_t *stored)
{
    const ColdcellRegion *symbol = region_at(ui, COLDCELL_SYMBOL, offset);
    const Box whole = row;
    int32_t flipped = -1;

    if (offset == ui->bus_line) {
        canvas_fill(&ui->canvas, row, COLOUR_KEY);
    }
    canvas_print(&ui->canvas, box_take_left(&row, ADDRESS_COLUMN), FACE_MONO, COLOUR_FAINT, "%08x",
                 address_of(ui, offset));
    canvas_print(&ui->canvas, box_take_left(&row, SYMBOL_COLUMN), FACE_MONO, COLOUR_TEXT,
                 symbol ? "%s+%u" : "%s", symbol ? symbol->name : "",
                 symbol ? offset - symbol->offset : 0);
    draw_bytes(ui, box_take_left(&row, row.width / 2), read, COLOUR_SKY, false);
    flipped = draw_bytes(ui, row, stored, COLOUR_ORANGE, true);
    if (flipped >= 0) {
        flip_bit(ui, offset + (uint32_t)flipped);
    }
    ui->bus_line = flipped >= 0 || mouse_clicked(ui, whole) ? offset : ui->bus_line;
}

void panel_memory_bus(Ui *ui, Box box)
{
    Box heading = box_take_top(&box, LINE_HEIGHT);
    const uint32_t size = BUS_LINE * (uint32_t)MIN(box.height / LINE_HEIGHT, MOST_ROWS);
    const int64_t wanted = (int64_t)ui->bus_offset - (int64_t)mouse_wheeled(ui, box) * 2 * BUS_LINE;
    uint8_t read[BUS_LINE * MOST_ROWS] = {0};
    size_t sram_size = 0;
    const uint8_t *stored = coldcell_sram(ui->experiment->board, &sram_size);

    ui->bus_offset = (uint32_t)CLAMP(wanted, 0, (int64_t)sram_size - size);
    coldcell_cells(ui->experiment->board, COLDCELL_CELLS_READ, ui->bus_offset, size, read);
    box_take_left(&heading, ADDRESS_COLUMN + SYMBOL_COLUMN);
    canvas_text(&ui->canvas, box_take_left(&heading, heading.width / 2), FACE_BOLD, COLOUR_FAINT,
                "THE CPU READS");
    canvas_text(&ui->canvas, heading, FACE_BOLD, COLOUR_FAINT, "THE BUS HAS; CLICK TO FLIP");
    for (uint32_t at = 0; at < size; at += BUS_LINE) {
        draw_line(ui, box_take_top(&box, LINE_HEIGHT), ui->bus_offset + at, read + at,
                  stored + ui->bus_offset + at);
    }
}
