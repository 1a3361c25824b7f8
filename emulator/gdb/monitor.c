/* `monitor` commands. Each becomes a step of the scenario language. */
#include <string.h>

#include "emulator/gdb/stub.h"
#include "emulator/util/quantity.h"
#include "emulator/util/text.h"

/* Anyone on this host can reach the port, so no step that reads a file is among them. */
static const char *const steps[] = {"power_cycle", "supply", "temperature", "age",   "reset", "run",
                                    "pin",         "sensor", "send",        "erase", NULL};

static const char *const help[] = {
    "reset [pin|software|watchdog]   stops before the first instruction",
    "power off | on | cycle [1s]",
    "erase all                       opens a locked debug port",
    "supply 2.4V",
    "temperature -40C",
    "age 2y",
    "run 10ms                        lets time pass, with the power off too",
    "pin {PA0: high}",
    "sensor {light: 20lx}",
    "send \"help\\n\"",
    "time                            shows virtual time, instructions and boots",
    "After one that moves the CPU, `maintenance flush register-cache` shows where it is.",
};

static char *power_step(const ColdcellMachine *machine, const char *value)
{
    if (text_same(value, "on") || text_same(value, "off")) {
        return g_strdup_printf("supply: %umV", text_same(value, "on") ? machine->nominal_mv : 0);
    }
    if (g_ascii_strncasecmp(value, "cycle", strlen("cycle")) == 0) {
        value += strlen("cycle");
        return g_strconcat("power_cycle: ", *value ? value : "1s", NULL);
    }
    return NULL;
}

/* NULL if it is none. */
static char *step_for(const ColdcellMachine *machine, const char *name, const char *value)
{
    /* What debuggers' start-up scripts send to other servers. */
    static const char *const plain_resets[] = {"", "halt", "init", "run", NULL};

    if (text_same(name, "power")) {
        return power_step(machine, value);
    }
    if (text_same(name, "reset") && text_choose(value, plain_resets, "reset", NULL) >= 0) {
        value = "pin";
    } else if ((text_same(name, "power_cycle") || text_same(name, "power-cycle"))) {
        return g_strconcat("power_cycle: ", *value ? value : "1s", NULL);
    }
    return text_choose(name, steps, "command", NULL) < 0 ? NULL
                                                         : g_strconcat(name, ": ", value, NULL);
}

static void print_time(GdbServer *server)
{
    ColdcellStats stats;
    g_autofree char *line = NULL;

    coldcell_stats(server->board, &stats);
    line = g_strdup_printf("%s, %" G_GUINT64_FORMAT " instructions, %" G_GUINT64_FORMAT " boots",
                           format_duration(vtime_from_ns(stats.nanoseconds)).text,
                           stats.instructions, stats.boots);
    gdb_print(server, line);
}

static bool execute(GdbServer *server, char *command)
{
    char *value = command + strcspn(command, " :");
    g_autofree char *name = g_strndup(command, (size_t)(value - command));
    g_autofree char *step =
        step_for(coldcell_machine(server->board), name, value + strspn(value, " :"));

    if (step) {
        const bool is_done = coldcell_step(server->board, step) == COLDCELL_OK;

        if (!is_done) {
            gdb_print(server, coldcell_error());
        }
        return is_done;
    }
    if (text_same(name, "time")) {
        print_time(server);
    } else if (!text_same(name, "halt")) {
        for (size_t i = 0; i < G_N_ELEMENTS(help); i++) {
            gdb_print(server, help[i]);
        }
        return text_same(name, "help") || !*name;
    }
    return true;
}

void gdb_monitor(GdbServer *server, Cursor hex)
{
    g_autoptr(GBytes) bytes = text_unhex(hex.at, (size_t)(hex.end - hex.at));
    size_t size = 0;
    const char *given = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree char *command = text_printable(given ? given : "", size);

    /* A line break, of any kind, could start a second step. */
    if ((!bytes && hex.at < hex.end) || strlen(command) != size) {
        gdb_reply(server, GDB_MALFORMED);
    } else {
        gdb_reply(server, execute(server, g_strstrip(command)) ? "OK" : GDB_REFUSED);
    }
}
