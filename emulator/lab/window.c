/* The window, its events, and the pace of its frames. */
#include <SDL.h>
#include <stdio.h>

#include "emulator/lab/ui.h"

enum { USUAL_WIDTH = 1440, USUAL_HEIGHT = 900, LEAST_WIDTH = 960, LEAST_HEIGHT = 600 };
enum { FRAME_US = 16667, HIGH_DPI = 168 };

typedef struct {
    SDL_Window *window;
    SDL_Surface *own; /* drawn into if the window's pixels are of another kind; or NULL */
    uint32_t scale;   /* on top of the display's own */
    Ui ui;
} Window;

static gunichar key_of(SDL_Keycode code)
{
    static const struct {
        SDL_Keycode code;
        gunichar key;
    } keys[] = {
        {SDLK_RETURN, KEY_ENTER},        {SDLK_KP_ENTER, KEY_ENTER},
        {SDLK_ESCAPE, KEY_ESCAPE},       {SDLK_TAB, KEY_TAB},
        {SDLK_BACKSPACE, KEY_BACKSPACE}, {SDLK_LEFT, KEY_LEFT},
        {SDLK_RIGHT, KEY_RIGHT},         {SDLK_UP, KEY_UP},
        {SDLK_DOWN, KEY_DOWN},           {SDLK_PAGEUP, KEY_PAGE_UP},
        {SDLK_PAGEDOWN, KEY_PAGE_DOWN},  {SDLK_F1, '?'},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].code == code) {
            return keys[i].key;
        }
    }
    return 0;
}

static void press_each(Ui *ui, const char *text)
{
    for (; g_utf8_validate(text, -1, NULL) && *text; text = g_utf8_next_char(text)) {
        ui_press(ui, g_utf8_get_char(text));
    }
}

static void on_key(Ui *ui, SDL_Keysym key)
{
    if (key.sym == SDLK_v && key.mod & KMOD_CTRL && ui->typing) {
        char *pasted = SDL_GetClipboardText();

        press_each(ui, pasted);
        SDL_free(pasted);
    } else if (key_of(key.sym)) {
        ui_press(ui, key_of(key.sym));
    }
}

/* Some displays count the mouse in points, and some in pixels. */
static int32_t density(const Window *window)
{
    const SDL_Surface *surface = SDL_GetWindowSurface(window->window);
    int width = 1;

    SDL_GetWindowSize(window->window, &width, NULL);
    return surface ? MAX(surface->w / width, 1) : 1;
}

static void on_event(Window *window, const SDL_Event *event)
{
    Ui *ui = &window->ui;
    Mouse *mouse = &ui->mouse;
    const int32_t pixels = density(window);

    ui->is_stale = true;
    if (event->type == SDL_QUIT) {
        ui->is_closing = true;
    } else if (event->type == SDL_KEYDOWN) {
        on_key(ui, event->key.keysym);
    } else if (event->type == SDL_TEXTINPUT) {
        press_each(ui, event->text.text);
    } else if (event->type == SDL_MOUSEWHEEL) {
        mouse->wheel += event->wheel.y;
    } else if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT) {
        mouse->x = mouse->pressed_x = event->button.x * pixels;
        mouse->y = mouse->pressed_y = event->button.y * pixels;
        mouse->has_clicked = true;
    } else if (event->type == SDL_MOUSEMOTION) {
        const bool is_dragged = event->motion.state & SDL_BUTTON_LMASK;

        mouse->dragged_x += is_dragged ? event->motion.x * pixels - mouse->x : 0;
        mouse->dragged_y += is_dragged ? event->motion.y * pixels - mouse->y : 0;
        mouse->x = event->motion.x * pixels;
        mouse->y = event->motion.y * pixels;
    } else if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_LEAVE) {
        mouse->x = mouse->y = -1;
    }
}

static SDL_Surface *surface_to_draw_on(Window *window, SDL_Surface *shown)
{
    if (shown->format->format == SDL_PIXELFORMAT_RGB888) {
        return shown;
    }
    if (!window->own || window->own->w != shown->w || window->own->h != shown->h) {
        SDL_FreeSurface(window->own);
        window->own =
            SDL_CreateRGBSurfaceWithFormat(0, shown->w, shown->h, 32, SDL_PIXELFORMAT_RGB888);
    }
    return window->own;
}

static bool draw(Window *window, char **error_text)
{
    SDL_Surface *shown = SDL_GetWindowSurface(window->window);
    SDL_Surface *surface = shown ? surface_to_draw_on(window, shown) : NULL;
    const int32_t scale = (int32_t)window->scale * density(window);
    Canvas *canvas = &window->ui.canvas;
    g_autofree char *status = NULL;
    g_autofree char *title = NULL;

    if (scale != canvas->scale) {
        g_clear_pointer(&canvas->fonts, fonts_free);
        canvas->fonts = fonts_new(scale);
    }
    if (!surface || !canvas->fonts) {
        *error_text =
            g_strdup(surface ? "there is no font; install fonts-dejavu-core" : SDL_GetError());
        return false;
    }
    *canvas =
        (Canvas){surface->pixels, surface->w, surface->h, surface->pitch / 4, scale, canvas->fonts};
    ui_draw(&window->ui);
    if (surface != shown) {
        SDL_BlitSurface(surface, NULL, shown, NULL);
    }
    SDL_UpdateWindowSurface(window->window);
    status = ui_status(&window->ui);
    title = g_strconcat("coldcell lab: ", status, NULL);
    if (!g_str_equal(title, SDL_GetWindowTitle(window->window))) {
        SDL_SetWindowTitle(window->window, title);
    }
    return true;
}

/* Up to a click or a key, so that each is seen with the board as the one before it left it. */
static void take_events(Window *window, int64_t until)
{
    Ui *ui = &window->ui;
    const bool is_at_rest = !ui->is_stale && !experiment_is_busy(ui->experiment);
    const int32_t wait_ms = (int32_t)((until - g_get_monotonic_time()) / 1000);
    SDL_Event event;

    if (is_at_rest) {
        SDL_WaitEvent(NULL);
    } else if (wait_ms > 0) {
        SDL_Delay((uint32_t)wait_ms);
    }
    while (!ui->mouse.has_clicked && SDL_PollEvent(&event)) {
        const guint waiting = ui->experiment->waiting.length;

        on_event(window, &event);
        if (ui->experiment->waiting.length > waiting || ui->experiment->wants_next ||
            ui->wants_screenshot) {
            break;
        }
    }
}

static bool show_frames(Window *window, char **error_text)
{
    Ui *ui = &window->ui;
    const uint64_t measured = ui->settings->measured_frames;
    int64_t start = g_get_monotonic_time();
    int64_t work = 0;

    for (uint64_t frame = 0; !ui->is_closing && (!measured || frame <= measured); frame++) {
        const int64_t before = start;

        start = g_get_monotonic_time();
        if (experiment_is_busy(ui->experiment)) {
            experiment_advance(ui->experiment,
                               1000 * (uint64_t)CLAMP(start - before, 1000, INT64_C(3) * FRAME_US));
            ui->is_stale = true;
        }
        if (ui->is_stale && !draw(window, error_text)) {
            return false;
        }
        work += frame ? g_get_monotonic_time() - start : 0;
        ui->is_stale |= measured > 0;
        take_events(window, start + FRAME_US);
    }
    if (measured) {
        (void)printf("%.3f ms a frame\n", (double)work / 1000 / (double)measured);
    }
    return true;
}

/* X11 leaves the scaling to programs. */
static uint32_t suggested_scale(void)
{
    const char *set = g_getenv("GDK_SCALE");
    float dpi = 0;

    if (!g_str_equal(SDL_GetCurrentVideoDriver(), "x11")) {
        return 1;
    }
    if (set) {
        return (uint32_t)CLAMP(g_ascii_strtoll(set, NULL, 10), 1, 4);
    }
    return SDL_GetDisplayDPI(0, NULL, &dpi, NULL) == 0 && dpi >= HIGH_DPI ? 2 : 1;
}

static bool open_window(Window *window, const LabSettings *settings)
{
    SDL_Rect room = {0, 0, INT32_MAX, INT32_MAX};
    int32_t scale = 0;

    window->scale = settings->scale ? settings->scale : suggested_scale();
    scale = (int32_t)window->scale;
    SDL_GetDisplayUsableBounds(0, &room);
    window->window =
        SDL_CreateWindow("coldcell lab", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         MIN(USUAL_WIDTH * scale, room.w), MIN(USUAL_HEIGHT * scale, room.h),
                         SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window->window) {
        SDL_SetWindowMinimumSize(window->window, MIN(LEAST_WIDTH * scale, room.w),
                                 MIN(LEAST_HEIGHT * scale, room.h));
    }
    return window->window != NULL;
}

/* SDL would fall back on a driver that shows nothing. */
static bool find_display(void)
{
    const bool is_named =
        g_getenv("SDL_VIDEODRIVER") || g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY");

    if (!g_getenv("SDL_VIDEODRIVER")) {
        SDL_SetHint(SDL_HINT_VIDEODRIVER, g_getenv("WAYLAND_DISPLAY") ? "wayland,x11" : "x11");
    }
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, g_getenv("WAYLAND_DISPLAY") ? "1" : "0");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    return is_named && SDL_Init(SDL_INIT_VIDEO) == 0;
}

static void keep_console(Ui *ui)
{
    const GString *console = ui->experiment->history.console;

    experiment_cancel(ui->experiment);
    if (ui->settings->console_file) {
        (void)fwrite(console->str, 1, console->len, ui->settings->console_file);
    }
}

ColdcellStatus lab_run(const LabSettings *settings, char **error_text)
{
    ColdcellStatus status = COLDCELL_CANNOT_RUN;
    Window window = {0};

    if (!find_display()) {
        *error_text = g_strdup("there is no display to open a window on; `coldcell test` and "
                               "`coldcell grade` do every lab without one");
        return status;
    }
    if (ui_open(&window.ui, settings, &status, error_text)) {
        if (!open_window(&window, settings)) {
            *error_text = g_strdup(SDL_GetError());
        }
        status = COLDCELL_CANNOT_RUN;
        if (window.window && show_frames(&window, error_text)) {
            keep_console(&window.ui);
            status = COLDCELL_OK;
        }
    }
    g_clear_pointer(&window.ui.canvas.fonts, fonts_free);
    ui_close(&window.ui);
    SDL_FreeSurface(window.own);
    g_clear_pointer(&window.window, SDL_DestroyWindow);
    SDL_Quit();
    return status;
}
