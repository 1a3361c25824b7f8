/* What our own front ends may do with a board, beyond coldcell.h. */
#ifndef RUNNER_CLIENT_BOARD_H
#define RUNNER_CLIENT_BOARD_H

#include "emulator/runner/client/link.h"
#include "emulator/runner/coldcell.h"

const Machine *client_machine(const Coldcell *board);
/* A board whose stored state, if it has one, is read and never written. */
ColdcellStatus client_open_copy(const ColdcellOptions *options, Coldcell **board);
/* Frees it, if there is one, and stores nothing. */
void client_discard(Coldcell *board);

/* Takes the request. `reply` is empty after an error. */
ColdcellStatus client_ask(Coldcell *board, GByteArray *request, Reader *reply);
ColdcellStatus client_tell(Coldcell *board, RequestKind kind, uint64_t number);

/* From the poll callback: a board that needs input has been given something else to go on with. */
void client_nudge(Coldcell *board);
/* Whether it has been, or has been sent input, in this call of the callback. */
bool client_is_nudged(const Coldcell *board);

/* What its devices have counted, as lines. */
char *client_summary(Coldcell *board);

/* Before the board is powered; `recorder` must outlive it. */
void client_record(Coldcell *board, Recorder *recorder);

#endif
