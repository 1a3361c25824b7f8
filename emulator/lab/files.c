/* What the window writes, into the working folder. No file is written over. */
#include "emulator/lab/ui.h"

static char *free_name(const char *extension)
{
    for (uint32_t number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("lab-%u.%s", number, extension);

        if (!g_file_test(name, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
            return g_steal_pointer(&name);
        }
    }
}

void ui_save_scenario(Ui *ui)
{
    g_autofree char *name = free_name("yaml");
    g_autofree char *text = experiment_scenario(ui->experiment);
    g_autoptr(GError) error = NULL;

    if (g_file_set_contents(name, text, -1, &error)) {
        ui_show_message(ui, false, "Wrote %s; `coldcell %s %s` %s it.", name,
                        *ui->experiment->description->goal ? "grade" : "test", name,
                        *ui->experiment->description->goal ? "checks" : "replays");
    } else {
        ui_show_message(ui, true, "%s", error->message);
    }
}

void ui_save_screenshot(Ui *ui)
{
    g_autofree char *name = free_name("png");
    const bool is_saved = canvas_save_png(&ui->canvas, name);

    ui_show_message(ui, !is_saved, is_saved ? "Wrote %s." : "%s cannot be written.", name);
}
