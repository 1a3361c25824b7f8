/* Loads and stores of 1, 2 or 4 bytes, aligned, at the board's current time. False is a bus fault.
 */
#ifndef HW_BUS_H
#define HW_BUS_H

#include "emulator/hw/board.h"

bool bus_read(Board *board, uint32_t address, uint32_t size, uint32_t *value);
bool bus_write(Board *board, uint32_t address, uint32_t size, uint32_t value);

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
