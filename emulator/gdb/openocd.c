/* The `monitor` commands of OpenOCD that people and their editors send. Anyone on this host can
 * reach the port, so none of them reads or writes a file. */
#include <inttypes.h>

#include "emulator/gdb/stub.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

enum { MOST_UNITS = 4096, BYTES_IN_A_LINE = 32 };

/* `words` follow the command's name, and end with NULL. */
typedef bool Handler(GdbServer *server, char **words, uint32_t width);

static bool G_GNUC_PRINTF(2, 3) say(GdbServer *server, const char *format, ...)
{
    g_autofree char *line = NULL;
    va_list arguments;

    va_start(arguments, format);
    line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    gdb_print(server, line);
    return true;
}

static bool succeeded(GdbServer *server, ColdcellStatus status)
{
    return status == COLDCELL_OK || !say(server, "%s", coldcell_error());
}

/* Takes the next word. Without one, `number` stays as it is, unless it is needed. */
static bool take_number(GdbServer *server, char ***words, bool is_needed, uint64_t most,
                        uint64_t *number)
{
    g_autoptr(GError) error = NULL;

    if (!**words) {
        return !is_needed || !say(server, "a number is missing");
    }
    return parse_count(*(*words)++, 0, most, number, &error) || !say(server, "%s", error->message);
}

static bool display_memory(GdbServer *server, char **words, uint32_t width)
{
    g_autoptr(GString) line = g_string_new(NULL);
    uint64_t address = 0;
    uint64_t count = 1;
    bool is_done = take_number(server, &words, true, UINT32_MAX, &address) &&
                   take_number(server, &words, false, MOST_UNITS, &count);

    for (uint32_t i = 0; is_done && i < count; i++) {
        const uint32_t at = (uint32_t)address + i * width;
        uint64_t value = 0;

        is_done =
            succeeded(server, coldcell_read(server->board, COLDCELL_VIA_DEBUG, at, &value, width));
        if (i * width % BYTES_IN_A_LINE == 0) {
            g_string_printf(line, "0x%08x:", at);
        }
        g_string_append_printf(line, " %0*" PRIx64, 2 * (int)width,
                               gdb_guest_order(server, value, width));
        if (is_done && (i + 1 == count || (i + 1) * width % BYTES_IN_A_LINE == 0)) {
            gdb_print(server, line->str);
        }
    }
    return is_done;
}

static bool write_memory(GdbServer *server, char **words, uint32_t width)
{
    uint64_t address = 0;
    uint64_t value = 0;
    uint64_t count = 1;
    bool is_done = take_number(server, &words, true, UINT32_MAX, &address) &&
                   take_number(server, &words, true, UINT32_MAX >> (32 - 8 * width), &value) &&
                   take_number(server, &words, false, MOST_UNITS, &count);

    value = gdb_guest_order(server, value, width);
    for (uint32_t i = 0; is_done && i < count; i++) {
        is_done = succeeded(server, coldcell_write(server->board, COLDCELL_VIA_DEBUG,
                                                   (uint32_t)address + i * width, &value, width));
    }
    return is_done;
}

static bool show_register(GdbServer *server, const char *name)
{
    uint64_t value = 0;

    return succeeded(server, coldcell_read_register(server->board, name, &value)) &&
           say(server, "%s: 0x%08" PRIx64, name, value);
}

static bool use_registers(GdbServer *server, char **words, G_GNUC_UNUSED uint32_t width)
{
    const ColdcellRegister *const *each = coldcell_machine(server->board)->registers;
    const char *name = *words;
    uint64_t value = 0;

    for (; !name && *each; each++) {
        if (!show_register(server, (*each)->name)) {
            return false;
        }
    }
    if (name && *++words && !text_same(*words, "force") &&
        !(take_number(server, &words, true, UINT64_MAX, &value) &&
          succeeded(server, coldcell_write_register(server->board, name, value)))) {
        return false;
    }
    return !name || show_register(server, name);
}

static bool erase(GdbServer *server, uint64_t address, uint64_t size)
{
    const ColdcellMemory *flash = gdb_flash(server);

    if (address < flash->address || !size || size > flash->size ||
        address - flash->address > flash->size - size || (address | size) % flash->page_size) {
        return !say(server, "that is not whole pages of flash, which have %u bytes",
                    flash->page_size);
    }
    return succeeded(server, gdb_erase(server, (uint32_t)address, (uint32_t)size)) &&
           say(server, "erased %" PRIu64 " bytes at 0x%08" PRIx64, size, address);
}

static bool erase_addresses(GdbServer *server, char **words, G_GNUC_UNUSED uint32_t width)
{
    const ColdcellMemory *flash = gdb_flash(server);
    uint64_t address = 0;
    uint64_t size = 0;
    bool pads = false;

    for (; *words && (text_same(*words, "pad") || text_same(*words, "unlock")); words++) {
        pads |= text_same(*words, "pad");
    }
    if (!take_number(server, &words, true, UINT32_MAX, &address) ||
        !take_number(server, &words, true, UINT32_MAX, &size)) {
        return false;
    }
    size = size ? size : (uint64_t)flash->address + flash->size - address;
    if (pads) {
        size += address % flash->page_size;
        size += -size % flash->page_size;
        address -= address % flash->page_size;
    }
    return erase(server, address, size);
}

static bool erase_sectors(GdbServer *server, char **words, G_GNUC_UNUSED uint32_t width)
{
    const ColdcellMemory *flash = gdb_flash(server);
    uint64_t first = 0;
    uint64_t last = flash->size / flash->page_size - 1;

    return take_number(server, &words, true, 0, &(uint64_t){0}) &&
           take_number(server, &words, true, last, &first) &&
           ((*words && text_same(*words, "last")) ||
            take_number(server, &words, true, last, &last)) &&
           erase(server, flash->address + first * flash->page_size,
                 (last + 1 - first) * flash->page_size);
}

#define WITHOUT_WORDS GdbServer *server, G_GNUC_UNUSED char **words, G_GNUC_UNUSED uint32_t width

static bool erase_flash(WITHOUT_WORDS)
{
    return erase(server, gdb_flash(server)->address, gdb_flash(server)->size);
}

static bool erase_all(WITHOUT_WORDS)
{
    return gdb_run_step(server, "erase: all");
}

static bool lock(WITHOUT_WORDS)
{
    return gdb_run_step(server, "write: {at: 0x1ffff800, bytes: 00ff, via: debug}");
}

static bool unlock(WITHOUT_WORDS)
{
    return gdb_run_step(server, "write: {at: 0x1ffff800, bytes: a55a, via: debug}");
}

static bool reset(WITHOUT_WORDS)
{
    return gdb_reset(server);
}

static bool show_flash(WITHOUT_WORDS)
{
    const ColdcellMemory *flash = gdb_flash(server);

    return say(server, "#0 : %s at 0x%08x, size 0x%08x, in pages of %u bytes", flash->name,
               flash->address, flash->size, flash->page_size);
}

static bool show_target(WITHOUT_WORDS)
{
    return say(server, "%s: halted", coldcell_machine(server->board)->name);
}

static bool show_version(WITHOUT_WORDS)
{
    return say(server, "coldcell %s", coldcell_version());
}

static bool leave_to_gdb(WITHOUT_WORDS)
{
    return say(server, "the board runs at GDB's own `continue` or `stepi`");
}

static bool refuse_file(WITHOUT_WORDS)
{
    return !say(server, "the server opens no files; use GDB's `load`, `restore` or `dump`");
}

static bool shut_down(WITHOUT_WORDS)
{
    server->is_killed = true;
    return true;
}

static bool echo(GdbServer *server, char **words, G_GNUC_UNUSED uint32_t width)
{
    g_autofree char *line = g_strjoinv(" ", words);

    return say(server, "%s", line);
}

static const struct {
    const char *name, *second;
    Handler *handle;
    uint32_t width;
} commands[] = {
    {"mdw", NULL, display_memory, 4},
    {"mdh", NULL, display_memory, 2},
    {"mdb", NULL, display_memory, 1},
    {"mww", NULL, write_memory, 4},
    {"mwh", NULL, write_memory, 2},
    {"mwb", NULL, write_memory, 1},
    {"reg", .handle = use_registers},
    {"flash", "erase_address", .handle = erase_addresses},
    {"flash", "erase_sector", .handle = erase_sectors},
    {"flash", "banks", .handle = show_flash},
    {"flash", "list", .handle = show_flash},
    {"flash", "info", .handle = show_flash},
    {"flash", "probe", .handle = show_flash},
    {"flash", "write_image", .handle = refuse_file},
    {"stm32f1x", "mass_erase", .handle = erase_flash},
    {"stm32f1x", "lock", .handle = lock},
    {"stm32f1x", "unlock", .handle = unlock},
    {"nrf5", "mass_erase", .handle = erase_all},
    {"nrf52_recover", .handle = erase_all},
    {"soft_reset_halt", .handle = reset},
    {"targets", .handle = show_target},
    {"poll", .handle = show_target},
    {"version", .handle = show_version},
    {"resume", .handle = leave_to_gdb},
    {"step", .handle = leave_to_gdb},
    {"program", .handle = refuse_file},
    {"load_image", .handle = refuse_file},
    {"dump_image", .handle = refuse_file},
    {"verify_image", .handle = refuse_file},
    {"shutdown", .handle = shut_down},
    {"echo", .handle = echo},
};

/* These set up a probe or wait for a halt, so there is nothing to do. */
static const char *const without_effect[] = {
    "halt",        "wait_halt",   "init",         "sleep",    "arm",
    "adapter",     "adapter_khz", "reset_config", "cortex_m", "debug_level",
    "tpiu",        "itm",         "rtt",          "gdb_sync", "gdb_breakpoint_override",
    "semihosting", "transport",   "swo",          "gdb",      NULL,
};

bool gdb_openocd_command(GdbServer *server, char **words, bool *is_done)
{
    for (size_t i = 0; *words && i < G_N_ELEMENTS(commands); i++) {
        const char *second = commands[i].second;

        if (text_same(words[0], commands[i].name) &&
            (!second || (words[1] && text_same(words[1], second)))) {
            *is_done = commands[i].handle(server, words + (second ? 2 : 1), commands[i].width);
            return true;
        }
    }
    *is_done = *words && g_strv_contains(without_effect, *words);
    return *is_done;
}
