/* coldcell machines */
#include <stdio.h>

#include "emulator/cli/cli.h"

enum { NAME_WIDTH = 14, LINE_WIDTH = 100 };

static void print_memories(const Machine *machine)
{
    static const char *const units[] = {"B", "KiB", "MiB"};

    (void)printf("\n  Memories\n");
    for (uint32_t i = 0; i < machine->memory_count; i++) {
        const MemorySpec *memory = &machine->memories[i];
        const uint32_t unit = (uint32_t)__builtin_ctz(memory->size | BIT(20)) / 10;

        (void)printf("    %-*s %u %s", NAME_WIDTH, memory->name, memory->size >> 10 * unit,
                     units[unit]);
        (void)printf(memory->kind == MEMORY_EXTERNAL ? ", external\n" : " at 0x%08x\n",
                     memory->base);
    }
}

static void print_pins_and_sensors(const Machine *machine)
{
    (void)fputs(machine->ports[0].prefix ? "\n  Pins\n   " : "", stdout);
    for (const PinPort *port = machine->ports; port->prefix; port++) {
        (void)printf(" %s0-%u", port->prefix, machine->devices[port->device].type->pins - 1);
    }
    (void)printf("%s%s", machine->ports[0].prefix ? "\n" : "",
                 machine->sensors[0].name ? "\n  Sensors, as they start\n" : "");
    for (const Sensor *sensor = machine->sensors; sensor->name; sensor++) {
        g_autofree char *values = g_strjoinv(", ", (char **)sensor->initial);

        (void)printf("    %-*s %s\n", NAME_WIDTH, sensor->name, values);
    }
}

/* Devices of one type are adjacent in the table, and share an entry. */
static void print_devices(const Machine *machine)
{
    const DeviceSpec *end = machine->devices + machine->device_count;

    (void)printf("\n  Modelled\n");
    for (const DeviceSpec *first = machine->devices, *last = first; first < end; first = ++last) {
        g_autofree char *name = NULL;

        while (last + 1 < end && last[1].type == first->type) {
            last++;
        }
        name = g_strjoin("-", first->name, last == first ? NULL : last->name, NULL);
        if (first->type->summary) {
            (void)printf("    %-*s %s\n", NAME_WIDTH, name, first->type->summary);
        }
        if (first->type->not_modelled) {
            (void)printf("    %-*s   not: %s\n", NAME_WIDTH, "", first->type->not_modelled);
        }
    }
}

static void print_unmodelled(const Machine *machine)
{
    int column = LINE_WIDTH;

    (void)printf(
        "\n  Not modelled: these read as 0, and the log names each register that a guest touches");
    for (uint32_t i = 0; i < machine->device_count; i++) {
        if (!machine->devices[i].type->summary) {
            column = column > LINE_WIDTH - NAME_WIDTH ? printf("\n   ") : column;
            column += printf(" %s", machine->devices[i].name);
        }
    }
    (void)printf("\n");
}

static ColdcellStatus list_machines(G_GNUC_UNUSED Invocation *call, G_GNUC_UNUSED GError **error)
{
    for (const Machine *const *machine = machines; *machine; machine++) {
        (void)printf("%s%s: %s\n\n  Options\n", machine == machines ? "" : "\n", (*machine)->name,
                     (*machine)->summary);
        for (const MachineOption *option = (*machine)->options; option->name; option++) {
            (void)printf("    %-*s %s (default %s)\n", NAME_WIDTH, option->name, option->help,
                         option->initial);
        }
        print_memories(*machine);
        print_pins_and_sensors(*machine);
        print_devices(*machine);
        print_unmodelled(*machine);
    }
    return COLDCELL_OK;
}

const Command command_machines = {
    .name = "machines",
    .summary = "List the boards, their options, and what each models",
    .description = "Lists the boards, their options, and what each models.",
    .examples = "coldcell machines | grep console",
    .run = list_machines,
};
