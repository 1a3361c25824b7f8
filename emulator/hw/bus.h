/* Loads and stores of 1, 2 or 4 bytes, aligned, at the board's current time. False is a bus fault.
 */
#ifndef HW_BUS_H
#define HW_BUS_H

#include "emulator/hw/board.h"

static inline BusRange *bus_recent_range(Board *board, uint32_t address)
{
    return &board->recent_ranges[(address >> 10) * UINT32_C(0x9e3779b9) >> (32 - BUS_RECENT_BITS)];
}

static inline bool device_lacks_clock(const Device *dev)
{
    return !device_input(dev, IN_CLOCK) & dev->is_clocked;
}

/* The usual access is to a whole register of a running device that has been used before. */
static inline bool bus_is_usual(const Board *board, const BusRange *range, uint32_t address,
                                uint32_t size)
{
    const uint32_t offset = address - range->base;

    return offset < range->size && !((size ^ 4) | offset % 4 | board->state.spin.score) &&
           !device_lacks_clock(range->device);
}

/* For the two that follow, when the access is not the usual one. */
bool bus_read_any(Board *board, uint32_t address, uint32_t size, uint32_t *value);
bool bus_write_any(Board *board, uint32_t address, uint32_t size, uint32_t value);

static inline bool bus_read(Board *board, uint32_t address, uint32_t size, uint32_t *value)
{
    const BusRange *range = bus_recent_range(board, address);

    board->steady_until = 0;
    if (G_UNLIKELY(!bus_is_usual(board, range, address, size))) {
        return bus_read_any(board, address, size, value);
    }
    board->read_was_unmodelled = false;
    *value = range->device->type->read(range->device, address - range->base);
    return true;
}

static inline bool bus_write(Board *board, uint32_t address, uint32_t size, uint32_t value)
{
    const BusRange *range = bus_recent_range(board, address);
    Device *dev = range->device;

    if (G_UNLIKELY(!bus_is_usual(board, range, address, size) || !dev->type->write ||
                   device_input(dev, IN_RESET))) {
        return bus_write_any(board, address, size, value);
    }
    dev->type->write(dev, address - range->base, value, UINT32_MAX);
    return true;
}

/* Whether nothing on the chip can read some of that range, by its offset in flash. */
bool bus_bars_flash(const Board *board, uint32_t offset, uint32_t size);

/* A read that leaves no trace in any device. It fails on what is not modelled. */
bool bus_peek(Board *board, uint32_t address, uint32_t size, uint32_t *value);

typedef struct {
    char text[64];
} RegisterName;

/* As in "TIM2.CNT (0x40000024)". */
RegisterName bus_register_name(Board *board, uint32_t address);

/* Whether the guest has just read a register that cannot answer, and little else. */
bool bus_may_be_spinning(const Board *board);

#endif
