/* The board that an audit or a draft runs, with errors as GErrors. */
#ifndef AUDIT_AUDIT_BOARD_H
#define AUDIT_AUDIT_BOARD_H

#include "emulator/client/options.h"
#include "emulator/features/target/asset.h"

/* Healthy firmware runs this long, which is enough for a spin to show. */
enum { MIN_UPTIME_SECONDS = 2 };

typedef struct {
    Coldcell *handle;
    const Machine *machine;
    const uint8_t *ram; /* live */
    size_t ram_size;
    bool boot_has_ended; /* or failed, while its console was last captured */
} AuditBoard;

/* It never writes a stored state. */
bool audit_board_open(AuditBoard *board, const ColdcellOptions *options, GError **error);
void audit_board_close(AuditBoard *board);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AuditBoard, audit_board_close)

bool audit_board_step(AuditBoard *board, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Runs on from `ready`, and comes back. */
bool audit_board_stays_up(AuditBoard *board, GError **error);
/* A variable as text; "" if it is not set. */
char *audit_board_text(AuditBoard *board, const char *name);
GBytes *audit_board_bytes(AuditBoard *board, const char *name);

typedef struct {
    uint32_t offset, size; /* in RAM; size 0: none */
} Region;

/* As in "0x20000000:32"; NULL for none. */
char *region_format(const Machine *machine, Region region);
/* `text` may be NULL. */
Region region_parse(const Machine *machine, const char *text);
Region region_of_asset(const Machine *machine, const Asset *asset);

/* For the bank that holds so many bytes into RAM. */
uint32_t ram_address(const Machine *machine, uint32_t offset);
/* False if RAM does not hold all of it. */
bool ram_offset(const Machine *machine, uint32_t address, uint32_t size, uint32_t *offset);

#endif
