/* The reads of unwritten SRAM so far, each by its instruction, call stack and variable. */
#ifndef FEATURES_INSPECT_UNWRITTEN_READS_H
#define FEATURES_INSPECT_UNWRITTEN_READS_H

#include "emulator/features/inspect/unwritten.h"

GArray *reads_new(void);

/* Counts one by the latest instruction, and gives its origin; 0 if it is not to be followed.
 * `whole_size` is 0 if some of what it read had been written. */
uint16_t reads_note(Inspector *inspector, uint32_t address, uint32_t whole_size, bool is_alone);
/* The latest instruction acts on what that read brought. */
void reads_use(Inspector *inspector, uint16_t origin);
/* A device sends out an unwritten byte: a copy that comes from that read, or with 0 no copy. */
void reads_send(Inspector *inspector, uint16_t origin, uint32_t address, const Device *by);

#endif
