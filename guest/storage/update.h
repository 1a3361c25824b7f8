/* What the M3's bootloader and its application share. An update waits in the download slot, and a
 * journal says whether it is still to be copied to the slot that runs. */
#ifndef GUEST_STORAGE_UPDATE_H
#define GUEST_STORAGE_UPDATE_H

#include "guest/m3/m3.h"

enum { RUNNING_SLOT = 0x08010000, DOWNLOAD_SLOT = 0x08020000, SLOT_BYTES = 2048 };

/* The journal is a row of entries, each opened and then closed. The last one counts. */
bool journal_is_open(void);
void journal_open(void);
void journal_close(void);

void slot_install(void);
_Noreturn void slot_start(void);

#endif
