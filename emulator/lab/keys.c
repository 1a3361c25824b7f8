/* What each key does, and the help that says so. */
#include "emulator/lab/ui.h"

#define MOMENT_NS 16000000
enum { PAN_POINTS = 64, LONGEST_TYPED = 4096 };

static const char *const help[][2] = {
    {"The board", NULL},
    {"p", "switch the power off, or on"},
    {"c", "cut the power, for the off time"},
    {"d", "dip the supply, for the off time"},
    {"r", "press reset"},
    {"a", "age the chip, with what RAM holds"},
    {"o O", "a shorter, a longer off time"},
    {"l L", "a lower, a higher dip"},
    {"v V", "a lower, a higher supply"},
    {"t T", "colder, warmer"},
    {"y Y", "less, more to age by"},
    {"k K", "another chip; this starts over"},
    {"Time", NULL},
    {"space", "pause, or go on"},
    {".", "go on for one frame"},
    {"n", "play the scenario's next step"},
    {"[ ]", "slower, faster"},
    {"Esc", "undo the running step"},

    {"The map", NULL},
    {"1 … 5", "value, chance, change, retention, wear"},
    {"+ - 0", "zoom in, out, to fit; or the wheel"},
    {"arrows", "move; or drag"},
    {"PgUp PgDn", "another 256 KiB"},
    {"Typing", NULL},
    {"Enter", "a line for the console"},
    {":", "any step, as in  expect: ^ready"},
    {"Esc", "stop typing"},
    {"The rest", NULL},
    {"Tab", "steps, I2C, memory bus"},
    {"w", "write what you did as a scenario"},
    {"s", "save a screenshot"},
    {"? F1", "this help"},
    {"q", "quit"},
};
enum { HELP_ROWS = 18, HELP_ROW_HEIGHT = 22, HELP_COLUMN = 400, HELP_KEYS = 96 };

void panel_help(Ui *ui, Box window)
{
    const int32_t height = HELP_ROWS * HELP_ROW_HEIGHT + 6 * GAP;
    const Box box = box_inset(window, (window.width - 2 * HELP_COLUMN - 6 * GAP) / 2,
                              (window.height - height) / 2);

    canvas_dim(&ui->canvas);
    canvas_fill(&ui->canvas, box, COLOUR_PANEL);
    canvas_outline(&ui->canvas, box, window, COLOUR_SKY);
    for (int32_t i = 0; i < (int32_t)G_N_ELEMENTS(help); i++) {
        Box row = {box.x + 3 * GAP + i / HELP_ROWS * HELP_COLUMN,
                   box.y + 3 * GAP + i % HELP_ROWS * HELP_ROW_HEIGHT, HELP_COLUMN, HELP_ROW_HEIGHT};

        if (help[i][1]) {
            canvas_text(&ui->canvas, box_take_left(&row, HELP_KEYS), FACE_MONO, COLOUR_YELLOW,
                        help[i][0]);
            canvas_text(&ui->canvas, row, FACE_PLAIN, COLOUR_TEXT, help[i][1]);
        } else {
            canvas_text(&ui->canvas, row, FACE_BOLD, COLOUR_SKY, help[i][0]);
        }
    }
}

static void send_line(Ui *ui)
{
    g_autoptr(GString) quoted = g_string_new(ui->typed->str);

    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "${", "$${", 0);
    experiment_do(ui->experiment, "send: \"%s\\n\"", quoted->str);
}

static void type(Ui *ui, gunichar key)
{
    GString *typed = ui->typed;

    if (key == KEY_ENTER && ui->typing == TYPING_INPUT) {
        send_line(ui);
    } else if (key == KEY_ENTER && typed->len) {
        experiment_do(ui->experiment, "%s", typed->str);
    }
    if (key == KEY_ENTER || key == KEY_ESCAPE) {
        ui->typing = key == KEY_ENTER && ui->typing == TYPING_INPUT ? TYPING_INPUT : TYPING_NOTHING;
        g_string_truncate(typed, 0);
    } else if (key == KEY_BACKSPACE && typed->len) {
        g_string_truncate(typed, (size_t)(g_utf8_prev_char(typed->str + typed->len) - typed->str));
    } else if (g_unichar_isprint(key) && (key < KEY_ENTER || key > KEY_PAGE_DOWN) &&
               typed->len < LONGEST_TYPED) {
        g_string_append_unichar(typed, key);
    }
}

static bool press_for_map(Ui *ui, gunichar key)
{
    Map *map = &ui->map;
    const int32_t far = PAN_POINTS * ui->canvas.scale;

    if (key >= '1' && key < '1' + VIEWS) {
        map->view = key - '1';
    } else if (key == '+' || key == '=' || key == '-') {
        map_zoom(map, key == '-' ? -1 : 1, map->area.x + map->area.width / 2,
                 map->area.y + map->area.height / 2);
    } else if (key == '0') {
        map->is_fitted = true;
    } else if (key >= KEY_LEFT && key <= KEY_DOWN) {
        map_pan(map, far * ((key == KEY_RIGHT) - (key == KEY_LEFT)),
                far * ((key == KEY_DOWN) - (key == KEY_UP)));
    } else if (key == KEY_PAGE_UP || key == KEY_PAGE_DOWN) {
        map->page = (map->page + (key == KEY_PAGE_UP ? map->pages - 1 : 1)) % map->pages;
    } else {
        return false;
    }
    return true;
}

static bool press_for_dial(Ui *ui, gunichar key)
{
    static const char keys[DIALS][3] = {
        [DIAL_OFF_TIME] = "oO", [DIAL_DIP] = "lL",  [DIAL_SUPPLY] = "vV", [DIAL_TEMPERATURE] = "tT",
        [DIAL_AGE] = "yY",      [DIAL_CHIP] = "kK", [DIAL_SPEED] = "[]"};

    for (DialId id = 0; id < DIALS; id++) {
        if (key == (gunichar)keys[id][0] || key == (gunichar)keys[id][1]) {
            dial_turn(ui, id, key == (gunichar)keys[id][0] ? -1 : 1);
            return true;
        }
    }
    return false;
}

static void press_for_board(Ui *ui, gunichar key)
{
    Experiment *experiment = ui->experiment;

    switch (key) {
    case 'p':
        ui_toggle_power(ui);
        break;
    case 'c':
        ui_cut(ui);
        break;
    case 'd':
        ui_dip(ui);
        break;
    case 'a':
        ui_age(ui);
        break;
    case 'r':
        experiment_do(experiment, "reset: pin");
        break;
    case ' ':
        experiment_pause(experiment, experiment_is_busy(experiment));
        break;
    case '.':
        experiment_run_briefly(experiment, MOMENT_NS);
        break;
    case 'n':
        experiment_play_next(experiment);
        break;
    case KEY_ESCAPE:
        ui_show_message(ui, false, "%s",
                        experiment_cancel(experiment) ? "The step is undone." : "");
        break;
    default:
        break;
    }
}

void ui_press(Ui *ui, gunichar key)
{
    ui->is_stale = true;
    if (ui->typing) {
        type(ui, key);
    } else if (key == 's') {
        ui->wants_screenshot = true;
    } else if (ui->shows_help || key == '?') {
        ui->shows_help = !ui->shows_help;
    } else if (key == KEY_ENTER || key == ':') {
        ui->typing = key == ':' ? TYPING_STEP : TYPING_INPUT;
    } else if (key == KEY_TAB) {
        ui->tab = (ui->tab + 1) % ui_tab_count(ui);
    } else if (key == 'w') {
        ui_save_scenario(ui);
    } else if (key == 'q') {
        ui->is_closing = true;
    } else if (!press_for_map(ui, key) && !press_for_dial(ui, key)) {
        ui_show_message(ui, false, "%s", "");
        press_for_board(ui, key);
    }
}

void ui_click(Ui *ui, gunichar key)
{
    ui->typing = TYPING_NOTHING;
    ui_press(ui, key);
}
