#include "tests/lab/screen.h"

#include <signal.h>
#include <sys/wait.h>

/* Only a test that is failing ever waits this long. */
enum { TICK_US = 50000, MOST_TRIES = 1200 };

static GPid server;
static GMappedFile *frame_buffer;

static void stop_server(G_GNUC_UNUSED void *data)
{
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    g_clear_pointer(&frame_buffer, g_mapped_file_unref);
    g_unsetenv("DISPLAY");
}

void wait_before_retry(uint32_t tries, const char *condition)
{
    if (tries == MOST_TRIES) {
        fail_msg("never: %s; the title is '%s'; %s", condition, window_title(),
                 read_file("err", NULL));
    }
    g_usleep(TICK_US);
}

static void start_server(void)
{
    const char *words[] = {"bash", "-c",
                           text_of("exec Xvfb -displayfd 1 -screen 0 %dx%dx24 -nolisten tcp "
                                   "-noreset -fbdir . >>display 2>err",
                                   SCREEN_WIDTH, SCREEN_HEIGHT),
                           NULL};

    write_file("display", "");
    assert_true(g_spawn_async(NULL, (char **)words, NULL,
                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &server,
                              NULL));
    scratch(&server, stop_server);
    for (uint32_t tries = 0; !strchr(read_file("display", NULL), '\n'); tries++) {
        wait_before_retry(tries, "a display");
    }
    g_setenv("DISPLAY", g_strchomp(text_of(":%s", read_file("display", NULL))), TRUE);
    g_unsetenv("WAYLAND_DISPLAY");
    g_unsetenv("SDL_VIDEODRIVER");
    g_unsetenv("GDK_SCALE");
    frame_buffer = g_mapped_file_new("Xvfb_screen0", FALSE, NULL);
    assert_non_null(frame_buffer);
}

void open_lab(const char *arguments)
{
    start_server();
    act("mousemove 700 20");
    start_command(text_of("lab %s", arguments));
    await_title("coldcell lab: ");
    /* With no window manager, the keys go where the mouse has moved to. */
    act("mousemove 701 20");
}

void act(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    output_of("xdotool %s", (char *)scratch(g_strdup_vprintf(format, arguments), g_free));
    va_end(arguments);
}

void type_step(const char *step)
{
    act("type --delay 1 %s", (char *)scratch(g_shell_quote(text_of(":%s", step)), g_free));
    act("key Return");
}

const char *window_title(void)
{
    return shell("eval $(xdotool getmouselocation --shell); LC_ALL=C.UTF-8 xdotool getwindowname "
                 "$WINDOW")
        .out;
}

/* The server keeps its screen as an XWD file, which ends with the pixels. */
uint32_t pixel_at(int32_t x, int32_t y)
{
    const char *pixels = g_mapped_file_get_contents(frame_buffer) +
                         g_mapped_file_get_length(frame_buffer) -
                         sizeof(uint32_t[SCREEN_HEIGHT][SCREEN_WIDTH]);
    uint32_t pixel = 0;

    memcpy(&pixel, pixels + sizeof pixel * (size_t)(y * SCREEN_WIDTH + x), sizeof pixel);
    return pixel & 0xffffff;
}

uint32_t count_colour(Box box, uint32_t colour)
{
    uint32_t count = 0;

    for (int32_t y = box.y; y < box.y + box.height; y++) {
        for (int32_t x = box.x; x < box.x + box.width; x++) {
            count += pixel_at(x, y) == colour;
        }
    }
    return count;
}
