/* The only way from the board to the SRAM model: it hears of rails and temperature, never of
 * resets. */
#ifndef CORE_RAILS_H
#define CORE_RAILS_H

#include "emulator/core/board.h"

/* Accounts for the time since the last call, then derives each rail from the supply and the power
 * mode. A bank whose rail is back takes its power-up values where it has lost its own. */
void rails_update(Board *board);

/* Does to the SRAM what so long in its present state would do. The board's clock stays put. */
void rails_age(Board *board, VTime span);

/* These two change nothing. The first visits what would recover if the power came back now. */
void rails_foresee(const Board *board, uint32_t index, void (*visit)(void *, const Recovery *),
                   void *context);
void rails_power_up_values(Board *board, uint32_t index, const SramNoise *noise, uint8_t *bytes);

#endif
