#include "emulator/cli/sram_output.h"

#include "emulator/image/dump.h"
#include "emulator/report/plot.h"

/* `--json *.bin` is an easy slip, and must not cost a dump. */
static bool check_is_no_dump(const char *path, GError **error)
{
    g_autoptr(Dump) dump = cli_would_replace(path) ? dump_read(path, NULL) : NULL;

    return !dump || dump->why_not ||
           bad_input(error, "%s: it looks like a dump, and will not be written over", path);
}

bool sram_output_open(SramOutput *output, GError **error)
{
    output->text = stdout;
    for (uint32_t i = 0; i < OUTPUT_KINDS; i++) {
        const char *path = g_strcmp0(output->paths[i], "-") == 0 ? "/dev/stdout" : output->paths[i];

        if (path && !output_open(&output->files[i], path, error)) {
            return false;
        }
        output->text = g_strcmp0(path, "/dev/stdout") == 0 ? stderr : output->text;
    }
    return true;
}

bool sram_output_check(SramOutput *output, GError **error)
{
    bool sound = !output->paths[OUTPUT_HTML] || plot_check(error);

    for (uint32_t i = 0; sound && i < OUTPUT_KINDS; i++) {
        const char *path = output->paths[i];
        OutputFile file = {0};

        /* A pipe or a device is opened only once. */
        if (path && (!g_file_test(path, G_FILE_TEST_EXISTS) ||
                     g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))) {
            sound = g_str_equal(path, "-") ||
                    (check_is_no_dump(path, error) && output_open(&file, path, error));
            output_discard(&file);
        }
    }
    return sound;
}

bool sram_output_commit(SramOutput *output, GError **error)
{
    bool sound = true;

    for (uint32_t i = 0; sound && i < OUTPUT_KINDS; i++) {
        sound = !output->files[i].stream || output_commit(&output->files[i], error);
    }
    return sound;
}

void sram_output_clear(SramOutput *output)
{
    for (uint32_t i = 0; i < OUTPUT_KINDS; i++) {
        output_discard(&output->files[i]);
    }
}
