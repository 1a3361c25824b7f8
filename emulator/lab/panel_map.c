/* The map, with its tabs, its outlines and what the mouse is over. */
#include "emulator/lab/ui.h"

enum { LEGEND_WIDTH = 72, LABEL_HEIGHT = 17, MOST_LABELS = 64 };

const ColdcellRegion *region_at(const Ui *ui, ColdcellRegionKind kind, uint32_t offset)
{
    const ColdcellDescription *description = ui->experiment->description;
    const ColdcellRegion *found = NULL;

    for (size_t i = 0; i < description->region_count; i++) {
        const ColdcellRegion *region = &description->regions[i];

        if (region->kind == kind && offset - region->offset < region->size &&
            (!found || region->size < found->size)) {
            found = region;
        }
    }
    return found;
}

uint32_t address_of(const Ui *ui, uint32_t offset)
{
    const ColdcellRegion *bank = region_at(ui, COLDCELL_BANK, offset);

    return bank ? bank->address + offset - bank->offset : 0;
}

static Box points_of(const Ui *ui, Box cells)
{
    const Box pixels = map_pixels_of(&ui->map, cells);
    const int32_t scale = ui->canvas.scale;

    return (Box){pixels.x / scale - 1, pixels.y / scale - 1, (pixels.width + scale - 1) / scale + 2,
                 (pixels.height + scale - 1) / scale + 2};
}

/* A part of a row, whole rows, and a part of a row. Returns the first of those that it has. */
static Box outline(const Ui *ui, const ColdcellRegion *region, Box area, uint32_t colour)
{
    const Map *map = &ui->map;
    const int64_t start = (int64_t)region->offset - (int64_t)map->page * map->page_bytes;
    const int32_t end = 8 * (int32_t)CLAMP(start + region->size, 0, map->size);
    Box first = {0};

    for (int32_t cell = 8 * (int32_t)CLAMP(start, 0, map->size); cell < end;) {
        const int32_t column = cell % map->columns;
        const Box cells = {column, cell / map->columns, MIN(map->columns - column, end - cell),
                           column ? 1 : MAX((end - cell) / map->columns, 1)};

        canvas_outline(&ui->canvas, points_of(ui, cells), area, colour);
        first = first.width ? first : box_clip(points_of(ui, cells), area);
        cell += cells.width * cells.height;
    }
    return first;
}

/* Assets first, and each label only where no other is. */
static void draw_regions(const Ui *ui, Box area)
{
    const ColdcellDescription *description = ui->experiment->description;
    struct {
        Box box;
        const ColdcellRegion *region;
    } labels[MOST_LABELS];
    size_t count = 0;

    for (size_t i = description->region_count;
         i-- > 0 && description->regions[i].kind != COLDCELL_BANK;) {
        const ColdcellRegion *region = &description->regions[i];
        const ColdcellRegion *asset =
            region->kind == COLDCELL_SYMBOL ? region_at(ui, COLDCELL_ASSET, region->offset) : NULL;
        const Box first =
            asset && asset->size == region->size
                ? (Box){0}
                : outline(ui, region, area,
                          region->kind == COLDCELL_ASSET ? COLOUR_VERMILION : COLOUR_GREEN);
        const int32_t width = canvas_measure(&ui->canvas, FACE_MONO, region->name) + GAP;
        Box label = {MIN(first.x, area.x + area.width - width),
                     first.y + (first.height < 2 * LABEL_HEIGHT ? first.height : 0), width,
                     LABEL_HEIGHT};
        bool is_free = first.width > 0 && count < MOST_LABELS;

        for (size_t j = 0; is_free && j < count; j++) {
            is_free = box_clip(label, labels[j].box).width == 0;
        }
        if (is_free) {
            labels[count].box = box_clip(label, area);
            labels[count++].region = region;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const bool is_asset = labels[i].region->kind == COLDCELL_ASSET;

        canvas_fill(&ui->canvas, labels[i].box, is_asset ? 0x8f3f00 : 0x00573f);
        canvas_text(&ui->canvas, box_inset(labels[i].box, GAP / 2, 0), FACE_MONO, 0xffffff,
                    labels[i].region->name);
    }
}

static void draw_legend(const Ui *ui, Box row)
{
    const Canvas *canvas = &ui->canvas;
    const MapView *view = &map_views[ui->map.view];
    Box scale;

    canvas_text(canvas, box_take_right(&row, canvas_measure(canvas, FACE_PLAIN, view->high)),
                FACE_PLAIN, COLOUR_FAINT, view->high);
    scale = box_inset(box_take_right(&row, LEGEND_WIDTH + 2 * GAP), GAP, 7);
    canvas_outline(canvas, box_inset(scale, -1, -1), box_inset(scale, -1, -1), COLOUR_KEY_HOVERED);
    for (uint32_t i = 0; i < LEGEND_WIDTH; i++) {
        canvas_fill(canvas, box_take_left(&scale, 1),
                    map_colour(ui->map.view, i * 255 / (LEGEND_WIDTH - 1)));
    }
    canvas_text(canvas, box_take_right(&row, canvas_measure(canvas, FACE_PLAIN, view->low)),
                FACE_PLAIN, COLOUR_FAINT, view->low);
}

static void describe_page(const Ui *ui, Box row)
{
    static const char *const counted[VIEWS] = {
        [VIEW_VALUE] = "are 1", [VIEW_CHANGE] = "have changed", [VIEW_RETENTION] = "were lost"};
    const Map *map = &ui->map;
    const char *what = counted[map->view];
    g_autofree char *share =
        what ? g_strdup_printf("; %.2f %% of the cells %s", 100 * map_share_of_ones(map), what)
             : NULL;
    const bool is_foreseen = what && ui->experiment->state.power != COLDCELL_POWER_ON;

    canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_FAINT,
                 "%u KiB from 0x%08x, %d bytes to a row%s%s", map->size >> 10,
                 address_of(ui, map->page * map->page_bytes), map->columns / 8, share ? share : "",
                 is_foreseen ? ", if power came back now" : "");
}

static void describe_cell(Ui *ui, Box row, Box area, int32_t number)
{
    const Map *map = &ui->map;
    const uint32_t offset = map->page * map->page_bytes + (uint32_t)number / 8;
    const ColdcellRegion *symbol = region_at(ui, COLDCELL_SYMBOL, offset);
    const ColdcellRegion *asset = region_at(ui, COLDCELL_ASSET, offset);
    g_autofree char *name =
        symbol ? g_strdup_printf("  %s+%u", symbol->name, offset - symbol->offset) : NULL;
    ColdcellCell cell = {0};

    coldcell_cell(ui->experiment->board, 8 * offset + (uint32_t)number % 8, &cell);
    canvas_outline(&ui->canvas,
                   points_of(ui, (Box){number % map->columns, number / map->columns, 1, 1}), area,
                   COLOUR_YELLOW);
    canvas_print(&ui->canvas, row, FACE_MONO, COLOUR_TEXT,
                 "0x%08x bit %d  is %d  chance of 1: %.4f  %s  %s in the cut  wear %+.3f%s%s%s",
                 address_of(ui, offset), number % 8, cell.value, cell.chance,
                 cell.is_changed ? "changed" : "unchanged", cell.is_lost ? "lost" : "kept",
                 cell.drift, name ? name : "", asset ? "  asset " : "", asset ? asset->name : "");
}

static void zoom_and_pan(Ui *ui, Box area)
{
    const Mouse *mouse = &ui->mouse;
    const int32_t notches = mouse_wheeled(ui, area);

    if (notches) {
        map_zoom(&ui->map, notches, mouse->x, mouse->y);
    }
    if ((mouse->dragged_x || mouse->dragged_y) &&
        box_holds(ui->map.area, mouse->pressed_x, mouse->pressed_y)) {
        map_pan(&ui->map, -mouse->dragged_x, -mouse->dragged_y);
    }
}

void panel_map(Ui *ui, Box box)
{
    Map *map = &ui->map;
    Box area = widget_panel(ui, box, NULL);
    Box tabs = box_take_top(&area, ROW_HEIGHT);
    const Box caption = box_take_bottom(&area, LINE_HEIGHT);
    int32_t hovered = -1;

    for (ViewId view = 0; view < VIEWS; view++) {
        map->view =
            widget_tab(ui, &tabs, map_views[view].name, view == map->view) ? view : map->view;
    }
    box_take_left(&tabs, 2 * GAP);
    for (int32_t i = 0; map->pages > 1 && i < 2; i++) {
        if (widget_tab(ui, &tabs, i ? "▼" : "▲", false)) {
            ui_click(ui, i ? KEY_PAGE_DOWN : KEY_PAGE_UP);
        }
    }
    draw_legend(ui, tabs);
    area = box_inset(area, -GAP / 2, GAP / 2);
    zoom_and_pan(ui, area);
    map_fetch(map, ui->experiment);
    map_draw(map, &ui->canvas, area);
    draw_regions(ui, area);
    hovered = mouse_is_over(ui, area) ? map_cell_at(map, ui->mouse.x, ui->mouse.y) : -1;
    if (hovered >= 0) {
        describe_cell(ui, caption, area, hovered);
    } else {
        describe_page(ui, caption);
    }
}
