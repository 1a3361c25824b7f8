/* The supply, and what follows from it: resets, standby and the SRAM's rails. */
#ifndef HW_POWER_H
#define HW_POWER_H

#include "emulator/hw/board.h"

/* Starts the supply toward `mv`, which it reaches after `ramp`. With no ramp, it falls only as
 * fast as the board's load drains its capacitors. */
void board_set_supply(Board *board, uint32_t mv, VTime ramp);
/* A cut that leaves nothing in RAM at the present temperature, or else a day's. */
VTime board_cold_cut_time(const Board *board);
void board_set_temperature(Board *board, float celsius);

/* Does nothing on a board without enough supply to start. */
void board_reset(Board *board, ResetCause cause);

/* Completes writes to non-volatile memory, and takes the supply away. */
void board_shut_down(Board *board);

/* Resets and changes of supply wait while an instruction is under way; the CPU's driver calls
 * board_settle between instructions. */
static inline bool board_is_unsettled(const Board *board)
{
    const BoardState *state = &board->state;

    return state->wants_reset || state->wants_standby ||
           (G_UNLIKELY(state->supply.mv < board->machine->resets_below_mv) &&
            state->mode != POWER_OFF);
}

void board_settle(Board *board);

/* For the rest of hw/. */
void board_ramp_step(Board *board);
void board_clear_domains(Board *board, Reset reset);
void device_clear_domains(Device *dev, Reset reset);

#endif
