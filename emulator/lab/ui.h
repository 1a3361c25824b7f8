/* All that the window shows and remembers. Panels are redrawn for each frame, and act on the
 * mouse as they are drawn. */
#ifndef LAB_UI_H
#define LAB_UI_H

#include "emulator/lab/lab.h"
#include "emulator/lab/map.h"
#include "emulator/lab/theme.h"

typedef struct {
    int32_t x, y; /* in pixels */
    int32_t wheel;
    int32_t dragged_x, dragged_y;
    int32_t pressed_x, pressed_y;
    bool has_clicked;
} Mouse;

typedef enum {
    DIAL_OFF_TIME,
    DIAL_DIP,
    DIAL_SUPPLY,
    DIAL_TEMPERATURE,
    DIAL_AGE,
    DIAL_CHIP,
    DIAL_SPEED,
    DIALS
} DialId;
typedef enum { TAB_STEPS, TAB_I2C, TAB_MEMORY_BUS, TABS } TabId;
typedef enum { TYPING_NOTHING, TYPING_INPUT, TYPING_STEP } Typing;

typedef struct {
    const LabSettings *settings;
    Experiment *experiment;
    Map map;
    Canvas canvas;
    Mouse mouse;

    size_t off_time, dip, age; /* each is a place in its dial's list */
    TabId tab;
    int32_t scrolled[TABS], console_scrolled, seeds_scrolled; /* in lines, back from the end */
    uint32_t bus_offset, bus_line; /* the first that is shown, and the chosen one */
    bool shows_help;
    Typing typing;
    GString *typed;
    char *message;
    bool is_warning;

    bool is_stale; /* something has changed since it was drawn */
    bool wants_screenshot, is_closing;
} Ui;

bool ui_open(Ui *ui, const LabSettings *settings, ColdcellStatus *status, char **error_text);
void ui_close(Ui *ui);
/* Starts over on another chip. */
void ui_change_chip(Ui *ui, uint64_t chip);
void ui_show_message(Ui *ui, bool is_warning, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ui_draw(Ui *ui);
/* Only some boards have the last tab. */
uint32_t ui_tab_count(const Ui *ui);
/* The state of the board as one line, to be freed. */
char *ui_status(const Ui *ui);

/* widgets.c */
bool mouse_is_over(const Ui *ui, Box box);
/* Each of these uses the event up. */
bool mouse_clicked(Ui *ui, Box box);
int32_t mouse_wheeled(Ui *ui, Box box);
bool widget_button(Ui *ui, Box box, const char *label, bool is_on);
/* One as wide as its label, taken off the left of `row`. */
bool widget_tab(Ui *ui, Box *row, const char *label, bool is_on);
void widget_lamp(const Ui *ui, Box box, bool is_lit);
/* Returns its inside. `title` may be NULL. */
Box widget_panel(Ui *ui, Box box, const char *title);
/* The first of `count` lines to show in that box, as the wheel scrolls them. */
size_t widget_scroll(Ui *ui, Box box, size_t count, int32_t *back);
/* With three figures and a unit, to be freed. */
char *duration_text(uint64_t ns);

/* dials.c */
void dials_reset(Ui *ui);
const char *dial_name(DialId id);
char *dial_text(const Ui *ui, DialId id);
void dial_turn(Ui *ui, DialId id, int32_t notches);
void ui_toggle_power(Ui *ui);
void ui_cut(Ui *ui);
void ui_dip(Ui *ui);
void ui_age(Ui *ui);

/* keys.c. Keys with no character have these, from Unicode's private use. */
// clang-format off
enum {
    KEY_ENTER = 0xe000, KEY_ESCAPE, KEY_BACKSPACE, KEY_TAB, KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN,
    KEY_PAGE_UP, KEY_PAGE_DOWN,
};
// clang-format on
void ui_press(Ui *ui, gunichar key);
/* For a button that stands for a key. It ends any typing, which would take the key as text. */
void ui_click(Ui *ui, gunichar key);
void panel_help(Ui *ui, Box window);

/* files.c */
void ui_save_scenario(Ui *ui);
void ui_save_screenshot(Ui *ui);

void panel_map(Ui *ui, Box box);
void panel_controls(Ui *ui, Box *column);
void panel_displays(Ui *ui, Box *column);
void panel_parts(Ui *ui, Box *column);
void panel_seeds(Ui *ui, Box box);
void panel_console(Ui *ui, Box box);
void panel_supply(Ui *ui, Box box);
void panel_steps(Ui *ui, Box box);
void panel_i2c(Ui *ui, Box box);
void panel_memory_bus(Ui *ui, Box box);
void panel_bus_tools(Ui *ui, Box row);

/* The smallest region of that kind that holds the byte, or NULL. */
const ColdcellRegion *region_at(const Ui *ui, ColdcellRegionKind kind, uint32_t offset);
uint32_t address_of(const Ui *ui, uint32_t offset);

enum { GAP = 8, ROW_HEIGHT = 26, ROW_STEP = ROW_HEIGHT + GAP / 2, WHEEL_LINES = 3, BUS_LINE = 16 };

#endif
