/* Which instruction last wrote each byte of SRAM, and each register. */
#ifndef FEATURES_INSPECT_WRITERS_H
#define FEATURES_INSPECT_WRITERS_H

#include "emulator/features/inspect/inspector.h"
#include "emulator/features/target/asset.h"

/* `pc` is odd for an instruction. The others are no instruction's. */
enum { WRITER_NONE = 0, WRITER_DMA = 2, WRITER_EXTERNAL = 4, WRITER_EXCEPTION = 6 };

typedef struct {
    uint32_t pc;
    uint32_t caller; /* 0 if none; for an exception, where it came */
} Writer;

typedef struct Writers {
    Writer registers[ARCHITECTURE_MOST_WORDS];
    GPtrArray *copies;              /* from secrets.h, as of the latest search */
    GBytes *assets[ASSETS_TO_NAME]; /* their values in the latest boot, or NULL before any */
    bool has_searched;              /* for a secret, in any boot */
    uint32_t size;
    Writer bytes[];
} Writers;

Writers *writers_new(uint32_t size);
Writers *writers_copy(const Writers *writers);
void writers_free(Writers *writers);

void writers_follow(Inspector *inspector, const CpuOperation *operation,
                    const RetiredInstruction *instruction);
void writers_move(Inspector *inspector, const CpuAccess *access, uint32_t number);
void writers_change(Inspector *inspector, SramRange range, bool is_lost);

CallSite writer_site(Writer writer);
/* "memcpy (string.c:4), called from main (main.c:9)", or "DMA". */
char *writer_describe(const Session *session, Writer writer);

#endif
