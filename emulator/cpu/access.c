#include "emulator/cpu/access.h"

#include <string.h>

#include "emulator/cpu/architecture.h"
#include "emulator/hw/bus.h"
#include "emulator/hw/power.h"
#include "emulator/hw/rails.h"
#include "emulator/util/error.h"

enum { MAX_REGISTER_BYTES = 1024 };

bool access_locate(const Machine *machine, Access *access, GError **error)
{
    const uint32_t address = access->memory && !access->memory->alias
                                 ? access->place
                                 : machine_unalias(machine, access->place);
    const MemorySpec *memory =
        access->memory ? access->memory : machine_memory_at(machine, address, 1);

    if (!memory) {
        return (access->size <= MAX_REGISTER_BYTES && machine_has_register(machine, address)) ||
               bad_input(error, "%s has no memory or register at 0x%08x", machine->name, address);
    }
    access->memory = memory;
    access->view = address != access->place ? VIEW_OF_CELLS : access->view;
    access->place = address - (address >= memory->base ? memory->base : 0);
    return (access->place < memory->size && access->size <= memory->size - access->place) ||
           bad_input(error, "%u bytes at 0x%08x run past the end of %s", access->size, address,
                     memory->name);
}

void system_attach_debugger(System *system, bool attaches)
{
    system->board->state.has_debugger = attaches;
    device_output(system->board->devices, CPU_OUT_DEBUGGER, attaches);
}

bool system_debug_port_is_open(const Board *board, GError **error)
{
    return !device_input(board->devices, CPU_IN_DEBUG_PORT_LOCKED) ||
           check_failed(error, "the debug port is under %s; only `erase: all` opens it",
                        board->machine->debug_lock);
}

/* A debugger that stays has the whole board halted, and outlives whatever a real link would not. */
static bool reach_debug_port(Board *board, const Access *access, GError **error)
{
    const BoardState *state = &board->state;
    Device *cpu = board->devices;
    const bool is_up =
        state->mode == POWER_ON || (state->mode == POWER_STANDBY && state->standby_keeps_sram);

    if (!system_debug_port_is_open(board, error)) {
        return false;
    }
    if (state->has_debugger) {
        return is_up || !access->memory || access->memory->kind != MEMORY_SRAM ||
               cannot_run(error, "SRAM has no power");
    }
    if (!is_up) {
        return cannot_run(error, "the debug port has no power; reset or wake the chip first");
    }
    if (!device_input(cpu, IN_CLOCK) && !device_input(cpu, CPU_IN_DEBUG_CLOCK)) {
        return cannot_run(
            error, "the debug port has no clock in this sleep; reset or wake the chip first");
    }
    if (device_input(cpu, CPU_IN_DEBUG_PORT_OFF)) {
        return check_failed(error,
                            "the firmware has turned the debug port off until the next reset");
    }
    device_pulse(cpu, CPU_OUT_DEBUGGER);
    return true;
}

bool system_reach_cpu(System *system, GError **error)
{
    return reach_debug_port(system->board, &(Access){.by = BY_DEBUGGER}, error) &&
           (system->board->state.mode == POWER_ON || cannot_run(error, "the CPU has no power"));
}

static bool reach(Board *board, const Access *access, GError **error)
{
    switch (access->by) {
    case BY_DEBUGGER:
        return reach_debug_port(board, access, error);
    case BY_SOFTWARE:
        return board->state.mode == POWER_ON ||
               cannot_run(error, "no code runs: the CPU has no power");
    case BY_BUS_PROBE:
        return (access->memory &&
                (access->memory->kind == MEMORY_EXTERNAL || access->memory->is_off_chip)) ||
               check_failed(error, "a probe on a bus cannot reach inside the chip");
    default:
        return true;
    }
}

void access_unchecked(Board *board, const Access *access, uint8_t *bytes)
{
    Memory *memory = board_memory(board, access->memory);
    Device *controller = &board->devices[access->memory->controller];
    const MemoryAccess asked = {access->by, memory, access->place, access->size,
                                access->writes ? bytes : NULL};

    if (controller->type->serve && access->by != BY_BUS_PROBE && access->view != VIEW_OF_CELLS) {
        controller->type->serve(controller, &asked, access->view, bytes);
        return;
    }
    board->accessor = access->by;
    if (access->writes) {
        (access->by == BY_ORACLE ? memory_write : rails_write)(memory, access->place, bytes,
                                                               access->size);
    } else {
        (access->by == BY_ORACLE ? memory_read : rails_read)(memory, access->place, bytes,
                                                             access->size);
    }
    board->accessor = BY_SOFTWARE;
}

static bool access_memory(Board *board, const Access *access, uint8_t *bytes, GError **error)
{
    Memory *memory = board_memory(board, access->memory);
    Device *controller = &board->devices[access->memory->controller];
    const MemoryAccess asked = {access->by, memory, access->place, access->size,
                                access->writes ? bytes : NULL};
    const char *protection = access->by != BY_ORACLE && controller->type->admit
                                 ? controller->type->admit(controller, &asked)
                                 : NULL;

    if (protection) {
        return check_failed(error, "%s is under %s", access->memory->name, protection);
    }
    access_unchecked(board, access, bytes);
    return true;
}

static bool access_register(System *system, const Access *access, EngineAccess *unit)
{
    Board *board = system->board;
    uint32_t peeked = 0;
    bool requests_reset = false;

    if (system->engine->access_own_register &&
        system->engine->access_own_register(unit, access->writes, &requests_reset)) {
        if (requests_reset) {
            device_request_reset(board->devices, RESET_SOFTWARE);
        }
        return true;
    }
    if (!bus_peek(board, unit->address, unit->size, &peeked)) {
        return false;
    }
    if (access->writes) {
        return bus_write(board, unit->address, unit->size, unit->value);
    }
    unit->value = peeked;
    return access->by == BY_ORACLE || bus_read(board, unit->address, unit->size, &unit->value);
}

/* In the widest units that the address and size allow. */
static bool access_registers(System *system, const Access *access, uint8_t *bytes, GError **error)
{
    const uint32_t size = 1U << __builtin_ctz(access->place | access->size | 4);
    EngineAccess unit = {.size = size};
    bool answered = true;

    system->board->accessor = access->by;
    for (uint32_t done = 0; answered && done < access->size; done += size) {
        unit.address = access->place + done;
        memcpy(&unit.value, bytes + done, size);
        unit.value = machine_order(system->board->machine, unit.value, size);
        answered = access_register(system, access, &unit);
        unit.value = machine_order(system->board->machine, unit.value, size);
        memcpy(bytes + done, &unit.value, size);
    }
    system->board->accessor = BY_SOFTWARE;
    board_settle(system->board);
    return answered || bad_input(error, "the register at 0x%08x is not modelled", unit.address);
}

/* Code reaches an external memory, and writes a non-volatile one, through its controller. */
static bool pass_mpu(const System *system, const Access *asked, const Access *found, GError **error)
{
    const Machine *machine = system->board->machine;
    const Architecture *architecture = architecture_of(machine);
    const MemorySpec *memory = found->memory;
    const bool is_external = memory && memory->kind >= MEMORY_EXTERNAL;
    const uint32_t controller = memory ? machine->devices[memory->controller].base : 0;
    CpuState cpu;

    if (asked->by != BY_SOFTWARE || !architecture->forbids) {
        return true;
    }
    system->engine->save(&cpu);
    if (controller && (is_external || asked->writes) &&
        architecture->forbids(&cpu, controller, 4, true)) {
        return check_failed(error, "the MPU keeps software from %s, and so from %s",
                            machine->devices[memory->controller].name, memory->name);
    }
    return is_external ||
           !architecture->forbids(&cpu, asked->memory ? memory->base + found->place : asked->place,
                                  asked->size, asked->writes) ||
           check_failed(error, "the MPU, or a lack of privilege, keeps software from it");
}

bool system_access(System *system, Access access, uint8_t *bytes, GError **error)
{
    const Access asked = access;

    return access_locate(system->board->machine, &access, error) &&
           reach(system->board, &access, error) && pass_mpu(system, &asked, &access, error) &&
           (access.memory ? access_memory(system->board, &access, bytes, error)
                          : access_registers(system, &access, bytes, error));
}
