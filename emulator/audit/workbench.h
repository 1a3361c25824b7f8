/* One board under examination, with errors as GErrors. */
#ifndef AUDIT_WORKBENCH_H
#define AUDIT_WORKBENCH_H

#include "emulator/client/options.h"

/* Firmware that is well runs this long, which is enough for a spin to show. */
enum { WORKBENCH_UP_SECONDS = 2 };

typedef struct {
    Coldcell *board;
    const Machine *machine;
    const uint8_t *ram; /* live */
    size_t ram_size;
    bool boot_has_ended; /* or gone wrong, while the survey last listened to one */
} Workbench;

/* It never writes a stored state. */
bool workbench_open(Workbench *bench, const ColdcellOptions *options, GError **error);
void workbench_close(Workbench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbench, workbench_close)

bool workbench_step(Workbench *bench, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A variable, spelt; "" if it is not set. */
char *workbench_text(Workbench *bench, const char *name);
GBytes *workbench_bytes(Workbench *bench, const char *name);

/* For the bank that holds so many bytes into RAM. */
uint32_t ram_address(const Machine *machine, uint32_t offset);
/* False if RAM does not hold all of it. */
bool ram_offset(const Machine *machine, uint32_t address, uint32_t size, uint32_t *offset);

#endif
