#include "emulator/hw/board.h"

#include "emulator/hw/aging.h"
#include "emulator/hw/air.h"
#include "emulator/hw/events.h"
#include "emulator/hw/part.h"
#include "emulator/hw/ports.h"
#include "emulator/hw/power.h"
#include "sram_model/allocate.h"
#include "sram_model/keyed_random.h"

static void no_cpu_reset(void) {}

static void no_cpu_input(G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED bool level) {}

static void no_cpu_forget_code(G_GNUC_UNUSED uint32_t address, G_GNUC_UNUSED uint32_t size) {}

static CodePlace no_cpu_place(void)
{
    return (CodePlace){0};
}

static void add_devices(Board *board)
{
    const Machine *machine = board->machine;
    size_t offsets[MACHINE_MAX_DEVICES] = {0};
    uint32_t inputs = 0;
    uint32_t pins = 0;

    g_assert(machine->device_count <= MACHINE_MAX_DEVICES);
    board->timer_count = BOARD_OWN_TIMERS;
    for (uint32_t i = 0; i < machine->device_count; i++) {
        const DeviceSpec *spec = &machine->devices[i];

        board->devices[i] = (Device){
            .type = spec->type,
            .name = spec->name,
            .base = spec->base,
            .variant = spec->variant,
            .board = board,
            .version = &board->device_versions[i],
            .inputs = &board->state.inputs[inputs],
            .now = &board->state.now,
            .first_timer = board->timer_count,
            .first_pin = pins,
        };
        inputs += MAX(spec->type->inputs, IN_FIRST);
        pins += spec->type->pins;
        g_assert(inputs <= BOARD_MAX_INPUTS && pins <= BOARD_MAX_PINS);
        g_assert(board->timer_count + spec->type->timers <= BOARD_MAX_TIMERS);
        for (uint32_t timer = 0; timer < spec->type->timers; timer++) {
            board->timer_owner[board->timer_count++] = (uint8_t)i;
        }
        offsets[i] = board->device_states_size;
        board->device_states_size += (spec->type->state_size + 7) / 8 * 8;
        if (spec->size) {
            board->ranges[board->range_count++] =
                (BusRange){spec->base, spec->size, &board->devices[i]};
        }
    }
    for (uint32_t i = 0; i < machine->part_count; i++) {
        board->devices[machine->parts[i].device].part = &machine->parts[i];
    }
    if (machine->boot_flash) {
        board->devices[machine->boot_flash->device].part = machine->boot_flash;
    }
    board->device_states = g_malloc0(board->device_states_size);
    for (uint32_t i = 0; i < machine->device_count; i++) {
        board->devices[i].state = board->device_states + offsets[i];
    }
}

uint32_t machine_sram_offset(const Machine *machine, const MemorySpec *bank)
{
    uint32_t offset = 0;

    for (const MemorySpec *spec = machine->memories; spec < bank; spec++) {
        offset += spec->kind == MEMORY_SRAM ? spec->size : 0;
    }
    return offset;
}

uint32_t machine_sram_size(const Machine *machine)
{
    return machine_sram_offset(machine, machine->memories + machine->memory_count);
}

static void add_memories(Board *board, uint8_t *sram)
{
    const Machine *machine = board->machine;

    if (!sram) {
        sram = board->storage_to_free =
            g_aligned_alloc0(1, machine_sram_size(machine), MEMORY_SAVE_PAGE);
    }
    for (uint32_t i = 0; i < machine->memory_count; i++) {
        memory_init(&board->memories[i], &machine->memories[i], board, sram);
        board->state.rails[i].outage = sram_outage_endless();
        sram += machine->memories[i].kind == MEMORY_SRAM ? machine->memories[i].size : 0;
    }
}

static void set_sensors(Board *board)
{
    for (const Sensor *sensor = board->machine->sensors; sensor->name; sensor++) {
        for (uint32_t axis = 0; sensor->initial[axis]; axis++) {
            int64_t value = 0;

            parse_sensed(sensor->initial[axis], sensor->quantity, &value, NULL);
            board_drive(board, sensor->device, sensor->input + axis, (uint64_t)value);
        }
    }
}

Board *board_new(const Machine *machine, uint8_t *sram)
{
    Board *board = g_new0(Board, 1);
    const BoardConfig config = config_default(machine);

    board->machine = machine;
    board->cpu = (CpuPort){no_cpu_reset, no_cpu_input, no_cpu_forget_code, .place = no_cpu_place};
    board->log = g_array_new(FALSE, FALSE, sizeof(LogEntry));
    board->air_sent = g_array_new(FALSE, FALSE, sizeof(AirFrame));
    board->state.next_timer = VTIME_NEVER;
    for (uint32_t i = 0; i < BOARD_MAX_TIMERS; i++) {
        board->state.timers[i] = VTIME_NEVER;
    }
    board->state.supply.lost_all = true;
    board->accessor = BY_SOFTWARE;
    add_devices(board);
    board_connect_devices(board);
    add_memories(board, sram);
    board_configure(board, &config, NULL);
    board_clear_domains(board, (Reset){RESET_LOCAL, DOMAIN_ALL});
    set_sensors(board);
    return board;
}

void board_free(Board *board)
{
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        memory_clear(&board->memories[i]);
        sram_bank_free(board->banks[i]);
        sram_wear_unref(board->wear[i]);
    }
    g_aligned_free(board->storage_to_free);
    g_bytes_unref(board->sram_dump);
    g_array_unref(board->log);
    g_array_unref(board->air_sent);
    port_inputs_clear(board->port_input);
    g_free(board->device_states);
    g_free(board->connections);
    g_free(board);
}

void board_configure(Board *board, const BoardConfig *config, GBytes *sram_dump)
{
    const bool same_cells =
        config->profile == board->config.profile && config->chip == board->config.chip;

    for (uint32_t i = 0; i < board->machine->memory_count && same_cells; i++) {
        if (board->banks[i]) {
            sram_bank_trim(board->banks[i]);
        }
    }
    sram_free_released();
    for (uint32_t i = 0; i < board->machine->memory_count && !same_cells; i++) {
        const MemorySpec *spec = &board->machine->memories[i];

        if (spec->kind == MEMORY_SRAM) {
            lazy_sram_sample(board->memories[i].lazy, 0, spec->size);
            sram_bank_free(board->banks[i]);
            board->banks[i] = sram_bank_new(
                config->profile, config->chip,
                (SramPlace){i, machine_sram_offset(board->machine, spec), spec->size});
        }
    }
    g_bytes_unref(board->sram_dump);
    board->sram_dump = sram_dump ? g_bytes_ref(sram_dump) : NULL;
    board->config = *config;
    board->state.celsius = config->celsius;
    board->state.noise.seed = config->seed;
    aging_reach_configured_age(board);
}

Memory *board_memory(Board *board, const MemorySpec *spec)
{
    return &board->memories[spec - board->machine->memories];
}

const uint8_t *board_sram(const Board *board)
{
    const uint8_t *first = NULL;

    for (uint32_t i = board->machine->memory_count; i-- > 0;) {
        if (board->memories[i].lazy) {
            first = memory_contents(&board->memories[i]);
        }
    }
    return first;
}

const uint8_t *board_bytes_at(const Board *board, uint32_t address, uint32_t size)
{
    for (uint32_t i = 0; i < board->machine->memory_count; i++) {
        const MemorySpec *spec = &board->machine->memories[i];
        const uint32_t offset = spec->has_alias ? MIN(address - spec->base, address - spec->alias)
                                                : address - spec->base;

        if (offset < spec->size && size <= spec->size - offset && spec->kind < MEMORY_EXTERNAL) {
            return memory_map(&board->memories[i], offset, size);
        }
    }
    return NULL;
}

bool board_is_watched(const Board *board)
{
    for (const Device *dev = board->devices; dev < board->devices + board->machine->device_count;
         dev++) {
        if (dev->type->is_counting_down && dev->type->is_counting_down(dev)) {
            return true;
        }
    }
    return false;
}

Memory *device_memory(const Device *dev, uint32_t index)
{
    return &dev->board->memories[index];
}

uint64_t device_chip(const Device *dev)
{
    return dev->board->config.chip;
}

uint64_t device_option(const Device *dev, uint32_t index)
{
    return dev->board->config.options[index];
}

uint32_t device_supply_mv(const Device *dev)
{
    return dev->board->state.supply.mv;
}

float device_celsius(const Device *dev)
{
    return dev->board->state.celsius;
}

uint64_t device_noise(const Device *dev)
{
    const SramNoise *noise = &dev->board->state.noise;
    /* Adding one part changes no other's noise. */
    const uint64_t device =
        dev->part ? g_str_hash(dev->name) : (uint64_t)(dev - dev->board->devices);
    const uint64_t parts[] = {noise->seed, noise->trial, noise->power_up, device, device_now(dev)};
    uint64_t key = random_chip_key(RANDOM_DEVICE_NOISE, device_chip(dev));

    dev->board->state.has_drawn_noise = true;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        key = random_subkey(key, parts[i]);
    }
    return key;
}

bool device_cpu_runs_from(const Device *dev, const Memory *memory)
{
    const Board *board = dev->board;

    return machine_unalias(board->machine, board->cpu.place().pc) - memory->spec->base <
           memory->spec->size;
}
