/* All that the window shows and remembers. Panels are drawn anew for each frame, and act on the
 * mouse as they are drawn. */
#ifndef LAB_DESK_H
#define LAB_DESK_H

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
    GRegex *seed_pattern;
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
} Desk;

bool desk_open(Desk *desk, const LabSettings *settings, ColdcellStatus *status, char **complaint);
void desk_close(Desk *desk);
/* Starts over on another chip. */
void desk_change_chip(Desk *desk, uint64_t chip);
void desk_say(Desk *desk, bool is_warning, const char *format, ...) G_GNUC_PRINTF(3, 4);
void desk_draw(Desk *desk);
/* How the board stands, in a line, to be freed. */
char *desk_status(const Desk *desk);

/* widgets.c */
bool mouse_is_over(const Desk *desk, Box box);
/* Each of these uses the event up. */
bool mouse_clicked(Desk *desk, Box box);
int32_t mouse_wheeled(Desk *desk, Box box);
bool widget_button(Desk *desk, Box box, const char *label, bool is_on);
/* One as wide as its label, taken off the left of `row`. */
bool widget_tab(Desk *desk, Box *row, const char *label, bool is_on);
/* Returns its inside. `title` may be NULL. */
Box widget_panel(Desk *desk, Box box, const char *title);
/* The first of `count` lines to show in that box, heeding the wheel. */
size_t widget_scroll(Desk *desk, Box box, size_t count, int32_t *back);

/* dials.c */
void dials_reset(Desk *desk);
const char *dial_name(DialId id);
char *dial_text(const Desk *desk, DialId id);
void dial_turn(Desk *desk, DialId id, int32_t notches);
void desk_toggle_power(Desk *desk);
void desk_cut(Desk *desk);
void desk_dip(Desk *desk);
void desk_age(Desk *desk);

/* keys.c. Keys with no character have these, from Unicode's private use. */
// clang-format off
enum {
    KEY_ENTER = 0xe000, KEY_ESCAPE, KEY_BACKSPACE, KEY_TAB, KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN,
    KEY_PAGE_UP, KEY_PAGE_DOWN,
};
// clang-format on
void desk_press(Desk *desk, gunichar key);
void panel_help(Desk *desk, Box window);

/* files.c */
void desk_save_scenario(Desk *desk);
void desk_save_screenshot(Desk *desk);

void panel_map(Desk *desk, Box box);
void panel_controls(Desk *desk, Box *column);
void panel_seeds(Desk *desk, Box box);
void panel_console(Desk *desk, Box box);
void panel_supply(Desk *desk, Box box);
void panel_steps(Desk *desk, Box box);
void panel_i2c(Desk *desk, Box box);
void panel_memory_bus(Desk *desk, Box box);
void panel_bus_tools(Desk *desk, Box row);

/* The smallest region of that kind that holds the byte, or NULL. */
const ColdcellRegion *region_at(const Desk *desk, ColdcellRegionKind kind, uint32_t offset);
uint32_t address_of(const Desk *desk, uint32_t offset);

enum { GAP = 8, ROW_HEIGHT = 26, BUS_LINE = 16 };

#endif
