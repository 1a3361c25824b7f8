/* When RAM is sampled, to wear its cells by what they hold. No write is watched: each sample stands
 * for all the powered time since the one before. */
#ifndef HW_AGING_H
#define HW_AGING_H

#include "emulator/hw/board.h"

/* Adds what typical use is missing for the chip to be as old as its options say. */
void aging_reach_configured_age(Board *board);

/* For rails.c, which calls them before it changes the bank's rail. */
void aging_account(Board *board, uint32_t bank, VTime span);
void aging_sample(Board *board, uint32_t bank);
void aging_sample_if_due(Board *board, uint32_t bank, bool will_be_up);

/* Sets the timer for the next sample. */
void aging_schedule(Board *board);

#endif
