/* Listens to the board: forwards its events to the client, and remembers what boots and power cuts
 * did to the cells. */
#ifndef WORKER_EVENTS_H
#define WORKER_EVENTS_H

#include "emulator/worker/worker.h"

typedef struct EventForwarder {
    BoardListener listener;
    Board *board;
    GByteArray *events; /* a REPLY_EVENTS */
    GByteArray *transfer;
    VTime transfer_start;
    bool is_answered;
    /* Each as large as all SRAM. */
    uint8_t *at_boot, *at_boot_before, *lost;
    bool has_seen_boot;
} EventForwarder;

EventForwarder *forwarder_attach(Board *board);
void forwarder_flush(EventForwarder *forwarder);

/* Gives each cell of a bank's `bytes` that the recovery loses its value in `fresh`. */
void recovery_apply(Board *board, const Recovery *recovery, const uint8_t *fresh, uint8_t *bytes);
/* Makes its sections of `lost` say which those are. */
void recovery_mark(Board *board, const Recovery *recovery, uint8_t *lost);

#endif
