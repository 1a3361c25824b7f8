/* What our own front ends may do with a board, beyond coldcell.h. */
#ifndef CLIENT_BOARD_H
#define CLIENT_BOARD_H

#include <signal.h>

#include "coldcell.h"
#include "emulator/client/link.h"

const Machine *client_machine(const Coldcell *board);
/* A board whose stored state, if it has one, is read and never written. */
ColdcellStatus client_open_copy(const ColdcellOptions *options, Coldcell **board);
/* Frees it, if there is one, and stores nothing. */
void client_discard(Coldcell *board);

/* Takes the request. `reply` is empty after an error. */
ColdcellStatus client_ask(Coldcell *board, GByteArray *request, Reader *reply);
ColdcellStatus client_tell(Coldcell *board, RequestKind kind, uint64_t number);

/* Once that is set, a step ends early and fails. */
void client_watch_interrupt(Coldcell *board, const volatile sig_atomic_t *interrupted);

/* As coldcell_run, for a stretch of a longer run: its end is no time to judge the guest. */
ColdcellStatus client_run_on(Coldcell *board, uint64_t nanoseconds, ColdcellStop *stop);
/* Judges the guest as the end of a run does. */
ColdcellStatus client_judge(Coldcell *board);

/* From the poll callback: a board that needs input has been given something else to go on with. */
void client_nudge(Coldcell *board);
/* Whether it has been, or has been sent input, in this call of the callback. */
bool client_is_nudged(const Coldcell *board);

/* What its devices have counted, as lines. */
char *client_summary(Coldcell *board);

/* Before the board is powered; `recorder` must outlive it. */
void client_record(Coldcell *board, Recorder *recorder);

#endif
