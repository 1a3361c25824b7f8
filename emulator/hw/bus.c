#include "emulator/hw/bus.h"

#include <string.h>

#include "emulator/hw/rails.h"

/* A read of an unmodelled or unclocked register scores a point and any other access loses some, so
 * a loop that is interrupted still counts as spinning. Feeding a watchdog loses none. The wait
 * before giving up outlasts the usual one-second timeout of a driver. */
enum { SPIN_SCORE = 1000, SPIN_PENALTY = 8 };
#define SPIN_LONGEST_GAP (3 * VTIME_MS)
#define SPIN_TICK VTIME_MS /* reads are timed no finer, so that most can be skipped */
#define SPIN_TIMEOUT (1500 * VTIME_MS)

static BusRange gap_around(const Board *board, uint32_t address)
{
    uint32_t start = 0;
    uint32_t end = UINT32_MAX;

    for (const BusRange *range = board->ranges; range < board->ranges + board->range_count;
         range++) {
        if (range->base > address) {
            end = MIN(end, range->base);
        } else {
            start = MAX(start, range->base + range->size);
        }
    }
    return (BusRange){start, end - start, NULL};
}

static Device *find_device(Board *board, uint32_t address)
{
    BusRange *recent = bus_recent_range(board, address);

    if (address - recent->base < recent->size) {
        return recent->device;
    }
    if (address - board->recent_gap.base < board->recent_gap.size) {
        return NULL;
    }
    for (const BusRange *range = board->ranges; range < board->ranges + board->range_count;
         range++) {
        if (address - range->base < range->size) {
            /* Only modelled ones are remembered: the others may lie under them. */
            *recent = range->device->type->read ? *range : *recent;
            return range->device;
        }
    }
    board->recent_gap = gap_around(board, address);
    return NULL;
}

RegisterName bus_register_name(Board *board, uint32_t address)
{
    const Device *dev = find_device(board, address);
    g_auto(GStrv) words = g_strsplit(dev->type->registers ? dev->type->registers : "", " ", -1);
    RegisterName name;
    uint64_t offset = 0;

    address &= ~UINT32_C(3);
    g_snprintf(name.text, sizeof name.text, "%s+0x%x (0x%08x)", dev->name, address - dev->base,
               address);
    for (char **word = words; *word; word++) {
        if (**word == '@') {
            offset = g_ascii_strtoull(*word + 1, NULL, 16);
            continue;
        }
        if (offset == address - dev->base && **word != '-') {
            g_snprintf(name.text, sizeof name.text, "%s.%s (0x%08x)", dev->name, *word, address);
        }
        offset += 4;
    }
    return name;
}

static void log_unmodelled(Device *dev, uint32_t offset)
{
    /* Of a device with nothing modelled, the first register speaks for all. */
    const bool is_whole = !dev->type->read;
    const LogKey key = {dev->type, dev->base + (is_whole ? 0 : offset)};

    if (!dev->board->is_peeking && !board_has_logged(dev->board, key) &&
        !board_log_is_full(dev->board, LOG_NOT_MODELLED)) {
        board_log(dev->board, LOG_NOT_MODELLED, key, NULL, "%s reads as 0 and ignores writes%s",
                  bus_register_name(dev->board, dev->base + offset).text,
                  is_whole ? ", as does the rest of that device" : "");
    }
}

bool bus_may_be_spinning(const Board *board)
{
    const SpinWatch *spin = &board->state.spin;

    return spin->score && board->state.now - spin->last_read <= SPIN_LONGEST_GAP;
}

static void watch_for_spin(Board *board, uint32_t address, bool lacks_clock)
{
    SpinWatch *spin = &board->state.spin;
    const VTime now = board->state.now - board->state.now % SPIN_TICK;

    if (board->accessor != BY_SOFTWARE) {
        return;
    }
    if (spin->score == 0 || now - spin->last_read > SPIN_LONGEST_GAP) {
        *spin = (SpinWatch){.since = now};
    }
    spin->last_read = now;
    spin->score += spin->score < 2 * SPIN_SCORE;
    if (spin->score >= SPIN_SCORE && spin->address != address) {
        spin->address = address;
        spin->lacks_clock = lacks_clock;
        spin->place = board->cpu.place();
    }
    if (spin->score >= SPIN_SCORE && now - spin->since >= SPIN_TIMEOUT) {
        spin->since = now;
        board->state.happened |= HAPPENED_SPIN;
    } else if (spin->score == 2 * SPIN_SCORE) {
        board->steady_until = now + SPIN_TICK;
    }
}

uint32_t device_read_unmodelled(Device *dev, uint32_t offset)
{
    const SpinWatch *spin = &dev->board->state.spin;

    if (spin->address != dev->base + offset) {
        log_unmodelled(dev, offset);
    }
    dev->board->steady_until = 0;
    dev->board->read_was_unmodelled = true;
    watch_for_spin(dev->board, dev->base + offset, false);
    return 0;
}

void device_write_unmodelled(Device *dev, uint32_t offset)
{
    log_unmodelled(dev, offset);
}

void device_steady_until(Device *dev, VTime when)
{
    dev->board->steady_until = when;
}

static void count_useful_access(Board *board)
{
    SpinWatch *spin = &board->state.spin;

    spin->score -= board->accessor == BY_SOFTWARE ? MIN(spin->score, SPIN_PENALTY) : 0;
}

static uint32_t read_device(Device *dev, uint32_t offset)
{
    Board *board = dev->board;
    uint32_t word = 0;

    if (!dev->type->read) {
        return device_read_unmodelled(dev, offset);
    }
    if (device_lacks_clock(dev)) {
        device_misused(dev, "read while its clock is off, which gives 0");
        watch_for_spin(board, dev->base + offset, true);
        return 0;
    }
    board->read_was_unmodelled = false;
    word = dev->type->read(dev, offset);
    if (board->state.spin.score && !board->read_was_unmodelled) {
        count_useful_access(board);
        board->steady_until = 0; /* until the score is gone, each read counts */
    }
    return word;
}

static void write_device(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    if (!dev->type->is_counting_down) {
        count_useful_access(dev->board);
    }
    if (!dev->type->write) {
        device_write_unmodelled(dev, offset);
    } else if (device_lacks_clock(dev)) {
        device_misused(dev, "written while its clock is off, which does nothing");
    } else if (!device_input(dev, IN_RESET)) {
        dev->type->write(dev, offset, value, lanes);
    }
}

static uint32_t size_mask(uint32_t size)
{
    return UINT32_MAX >> (32 - 8 * size);
}

bool bus_bars_flash(const Board *board, uint32_t offset, uint32_t size)
{
    for (uint32_t line = CPU_IN_FLASH_HOLE; line < CPU_IN_EVENT; line++) {
        const uint64_t hole = device_input(board->devices, line);

        if (MAX(hole >> 32, offset) < MIN((hole >> 32) + (uint32_t)hole, offset + size)) {
            return true;
        }
    }
    return device_input(board->devices, CPU_IN_FLASH_BARRED);
}

static uint32_t register_at(const Device *dev, uint32_t address)
{
    return (address - dev->base) & (dev->type->has_byte_registers ? UINT32_MAX : ~UINT32_C(3));
}

static uint32_t lane_shift(const Device *dev, uint32_t address, uint32_t size)
{
    if (dev->type->has_byte_registers) {
        return 0;
    }
    return 8 * (dev->board->machine->cpu.is_big_endian ? (0 - size - address) % 4 : address % 4);
}

static bool read_plain(Board *board, uint32_t address, uint32_t size, uint32_t *value)
{
    Device *dev = find_device(board, address);
    const MemorySpec *memory = NULL;

    if (dev) {
        *value = read_device(dev, register_at(dev, address)) >> lane_shift(dev, address, size) &
                 size_mask(size);
        return true;
    }
    address = machine_unalias(board->machine, address);
    memory = machine_memory_at(board->machine, address, size);
    *value = 0;
    if (!memory ||
        (memory->kind == MEMORY_FLASH && bus_bars_flash(board, address - memory->base, size))) {
        return false;
    }
    rails_read(board_memory(board, memory), address - memory->base, value, size);
    *value = machine_order(board->machine, *value, size);
    return true;
}

static bool write_plain(Board *board, uint32_t address, uint32_t size, uint32_t value)
{
    Device *dev = find_device(board, address);
    const MemorySpec *memory = NULL;

    if (dev) {
        write_device(dev, register_at(dev, address),
                     (value & size_mask(size)) * (UINT32_MAX / size_mask(size)),
                     size_mask(size) << lane_shift(dev, address, size));
        return true;
    }
    address = machine_unalias(board->machine, address);
    memory = machine_memory_at(board->machine, address, size);
    value = machine_order(board->machine, value, size);
    if (memory && memory->controller) {
        dev = &board->devices[memory->controller];
        return dev->type->store(dev,
                                &(MemoryAccess){board->accessor, board_memory(board, memory),
                                                address - memory->base, size, (uint8_t *)&value});
    }
    if (memory) {
        rails_write(board_memory(board, memory), address - memory->base, &value, size);
    }
    return memory != NULL;
}

/* Turns a bit-band alias into the unit that holds its bit. */
static bool find_bit(const Board *board, uint32_t *address, uint32_t size, uint32_t *bit)
{
    for (uint32_t i = 0; i < MACHINE_MAX_BIT_BANDS; i++) {
        const BitBand *band = &board->machine->bit_bands[i];
        const uint32_t offset = *address - band->alias;

        if (offset / 32 < band->size) {
            *address = (band->base + offset / 32) & ~(size - 1);
            *bit = offset / 4 & (8 * size - 1);
            return true;
        }
    }
    return false;
}

bool bus_read_any(Board *board, uint32_t address, uint32_t size, uint32_t *value)
{
    uint32_t bit = 0;
    const bool is_bit = find_bit(board, &address, size, &bit);
    const bool answered = read_plain(board, address, size, value);

    *value = is_bit ? *value >> bit & 1 : *value;
    return answered;
}

bool bus_write_any(Board *board, uint32_t address, uint32_t size, uint32_t value)
{
    uint32_t bit = 0;
    uint32_t unit = 0;

    if (!find_bit(board, &address, size, &bit)) {
        return write_plain(board, address, size, value);
    }
    return read_plain(board, address, size, &unit) &&
           write_plain(board, address, size, merge_bits(unit, value << bit, BIT(bit)));
}

/* DMA sits outside the CPU, so it has no bit-banding and no private bus. */
static bool transfer(Board *board, uint32_t address, uint32_t size, uint32_t *value, bool is_write)
{
    bool answered = false;

    board->accessor = BY_DMA;
    answered = address < CPU_PRIVATE_BUS && (is_write ? write_plain(board, address, size, *value)
                                                      : read_plain(board, address, size, value));
    board->accessor = BY_SOFTWARE;
    return answered;
}

bool device_load(Device *dev, uint32_t address, uint32_t size, uint32_t *value)
{
    return transfer(dev->board, address, size, value, false);
}

bool device_store(Device *dev, uint32_t address, uint32_t size, uint32_t value)
{
    return transfer(dev->board, address, size, &value, true);
}

void device_note_sent(const Device *dev, uint32_t address, uint32_t size)
{
    SramListener *listener = dev->board->sram_listener;
    const Machine *machine = dev->board->machine;
    const MemorySpec *sram = listener ? machine_memory(machine, MEMORY_SRAM) : NULL;

    if (sram && machine_memory_at(machine, machine_unalias(machine, address), size) == sram) {
        listener->sent(listener, machine_unalias(machine, address) - sram->base, size, dev);
    }
}

Accessor device_accessor(const Device *dev)
{
    return dev->board->accessor;
}

bool bus_peek(Board *board, uint32_t address, uint32_t size, uint32_t *value)
{
    const BoardState state = board->state;
    g_autofree uint8_t *devices = g_memdup2(board->device_states, board->device_states_size);
    bool answered = false;

    board->is_peeking = true;
    board->read_was_unmodelled = false;
    answered = bus_read(board, address, size, value) && !board->read_was_unmodelled;
    board->is_peeking = false;
    board->state = state;
    memcpy(board->device_states, devices, board->device_states_size);
    return answered;
}
