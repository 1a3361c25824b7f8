/* The window, worked as a student works it. */
#include "emulator/lab/theme.h"
#include "emulator/runner/coldcell.h"
#include "tests/lab/screen.h"

enum { ZERO = 0x0a1626, ONE = 0xd8eefc, KEPT = 0x9ad7fa, LOST = 0x3a1704, ALWAYS = 0xfee838 };
/* The M3's map, at a pixel to a cell. */
enum { COLUMNS = 1024, ROWS = 512, CELLS = COLUMNS * ROWS };

static const Box map = {16, 100, COLUMNS, ROWS};
static const Box screen = {0, 0, SCREEN_WIDTH, SCREEN_HEIGHT};
static const Box controls = {1056, 44, 376, 230};
static const Box seeds = {1056, 256, 376, 110};
static const Box tabs = {360, 700, 680, 160};

static double share_of(uint32_t colour)
{
    return (double)count_colour(map, colour) / CELLS;
}

static void quit(void)
{
    act("key q");
    assert_int_equal(run_status(), 0);
}

static const char *save(void)
{
    act("key w");
    await(g_file_test("lab-1.yaml", G_FILE_TEST_EXISTS));
    return read_file("lab-1.yaml", NULL);
}

static void keep_text(void *text, const char *bytes, size_t size)
{
    g_string_append_len(text, bytes, (gssize)size);
}

/* SRAM after the saved steps, on a board that no window has watched. */
static const uint8_t *replay(const char *saved, GString *console)
{
    ColdcellOptions *options = coldcell_options_new();
    Coldcell *board = NULL;
    size_t size = 0;
    const uint8_t *sram = NULL;

    g_setenv("COLDCELL_WORKERS", BUILD_FOLDER, TRUE);
    coldcell_options_set(options, "scenario", "lab-1.yaml");
    assert_int_equal(coldcell_open(options, &board), COLDCELL_OK);
    coldcell_on_console(board, keep_text, console);
    assert_int_equal(coldcell_set_up(board), COLDCELL_OK);
    assert_int_equal(coldcell_step(board, strstr(saved, "steps:\n") + strlen("steps:\n")),
                     COLDCELL_OK);
    sram = coldcell_sram(board, &size);
    sram = scratch(g_memdup2(sram, size), g_free);
    coldcell_close(board);
    coldcell_options_free(options);
    return sram;
}

/* Below the rows that have outlines and labels. */
static bool shows(const uint8_t *sram)
{
    for (int32_t cell = 64 * COLUMNS; cell < CELLS; cell++) {
        if (pixel_at(map.x + cell % COLUMNS, map.y + cell / COLUMNS) !=
            (sram[cell / 8] >> cell % 8 & 1 ? ONE : ZERO)) {
            return false;
        }
    }
    return true;
}

static void freeze_and_cut(void)
{
    await_title("m3 · chip 1 · on · 3.3 V · 25 °C · boot 1 · running");
    for (const char *const *degrees = (const char *[]){" 0 °C", "-20 °C", "-40 °C", NULL}; *degrees;
         degrees++) {
        act("key t");
        await_title(*degrees);
    }
    act("key O O c");
    await_title("boot 2");
}

TEST(a_cold_cut_shows_in_each_view_and_the_saved_run_gives_the_same_cells_and_console)
{
    g_autoptr(GString) console = g_string_new(NULL);
    const char *saved = NULL;
    const uint8_t *sram = NULL;

    open_lab("--console console.txt");
    freeze_and_cut();
    act("key 4");
    await(share_of(KEPT) > 0.1 && share_of(LOST) > 0.01);
    act("key 2");
    await(share_of(ALWAYS) > 0.2 && share_of(KEPT) == 0);
    act("key Return h i Return Escape 1 r");
    await_title("boot 3");
    await(count_colour(seeds, COLOUR_ORANGE) > 0);
    act("key space");
    await_title("paused");
    saved = save();
    assert_contains(saved, "  - temperature: -40C\n");
    assert_contains(saved, "  - power_cycle: 50ms\n");
    assert_contains(saved, "  - send: \"hi\\n\"\n");
    sram = replay(saved, console);
    await(shows(sram));
    quit();
    assert_string_equal(read_file("console.txt", NULL), console->str);
    assert_string_equal(output_of("coldcell test lab-1.yaml --log log >/dev/null && cat log"),
                        console->str);
}
