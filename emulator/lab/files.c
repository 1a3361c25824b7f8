/* What the window writes, into the working folder. No file is written over. */
#include "emulator/lab/desk.h"

static char *free_name(const char *extension)
{
    for (uint32_t number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("lab-%u.%s", number, extension);

        if (!g_file_test(name, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
            return g_steal_pointer(&name);
        }
    }
}

void desk_save_scenario(Desk *desk)
{
    g_autofree char *name = free_name("yaml");
    g_autofree char *text = experiment_scenario(desk->experiment);
    g_autoptr(GError) error = NULL;

    if (g_file_set_contents(name, text, -1, &error)) {
        desk_say(desk, false, "Wrote %s; `coldcell %s %s` %s it.", name,
                 *desk->experiment->about->goal ? "grade" : "test", name,
                 *desk->experiment->about->goal ? "checks" : "replays");
    } else {
        desk_say(desk, true, "%s", error->message);
    }
}

void desk_save_screenshot(Desk *desk)
{
    g_autofree char *name = free_name("png");
    const bool is_saved = canvas_save_png(&desk->canvas, name);

    desk_say(desk, !is_saved, is_saved ? "Wrote %s." : "%s cannot be written.", name);
}
