/* Timers. Of two that are due together, the one of the earlier device fires first. */
#ifndef HW_EVENTS_H
#define HW_EVENTS_H

#include "emulator/hw/board.h"

enum { BOARD_TIMER_RAMP, BOARD_TIMER_WEAR, BOARD_OWN_TIMERS };

void board_schedule(Board *board, uint32_t timer, VTime when);

/* Whether any timer is set that could wake the CPU. */
bool board_expects_events(const Board *board);

/* Fires each timer up to then, at exactly its own time. */
void board_fire_timers(Board *board, VTime to);

static inline void board_advance(Board *board, VTime to)
{
    if (G_UNLIKELY(board->state.next_timer <= to)) {
        board_fire_timers(board, to);
    }
    board->state.now = to;
}

#endif
