/* The only way from the board to the SRAM model: it hears of rails and temperature, never of
 * resets. */
#ifndef HW_RAILS_H
#define HW_RAILS_H

#include "emulator/hw/board.h"

/* Accounts for the time since the last call, then derives each rail from the supply and the power
 * mode. A bank whose rail is back takes its power-up values where it has lost its own. */
void rails_update(Board *board);

/* Does to the SRAM what so long in its present state would do. The board's clock stays put. */
void rails_age(Board *board, VTime span);

/* A bit for each section of that memory that is switched off, whether or not it keeps its data. */
uint64_t rails_sections_off(const Memory *memory);
/* As anything on the chip's bus does. Such a section reads as 0 and ignores writes (assumed). */
void rails_read(const Memory *memory, uint32_t offset, void *bytes, uint32_t size);
void rails_write(Memory *memory, uint32_t offset, const void *bytes, uint32_t size);

/* These two change nothing. The first visits what would recover if the power came back now. */
void rails_predict_loss(const Board *board, uint32_t index, void (*visit)(void *, const Recovery *),
                        void *context);
void rails_power_up_values(Board *board, uint32_t index, const SramNoise *noise, uint8_t *bytes);

#endif
