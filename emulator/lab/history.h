/* What a board has been seen to do. Each list keeps only its latest entries. */
#ifndef LAB_HISTORY_H
#define LAB_HISTORY_H

#include <glib.h>

#include "coldcell.h"

/* Each entry of a list starts with this. */
typedef struct {
    uint64_t serial;
    char *text;
} Entry;

typedef struct {
    Entry entry;
    bool is_log; /* the emulator's, and not the guest's */
} Line;

typedef struct {
    Entry entry;
    uint64_t number, first_number; /* from 1; that of the first seed like it */
} Seed;

/* Its text is the cause of a boot, or "". */
typedef struct {
    Entry entry;
    uint64_t since_ns;
    uint32_t mv;
} Level;

/* Its text is its meaning, a newline, and its bytes. */
typedef struct {
    Entry entry;
    uint64_t ns, times;
    uint8_t address_byte;
} Transfer;

typedef enum { LIST_LINES, LIST_SEEDS, LIST_LEVELS, LIST_TRANSFERS, LISTS } ListId;

typedef struct {
    GPtrArray *lists[LISTS];
    GString *console;     /* as it came, up to a limit */
    GString *open_line;   /* of the console */
    GRegex *seed_pattern; /* owned; set it before history_listen */
    uint64_t serial;
} History;

typedef struct {
    uint64_t serial;
    size_t console_size;
    char *open_line;
} HistoryMark;

void history_init(History *history);
void history_clear(History *history);
void history_listen(History *history, Coldcell *board);

/* NULL if the list is empty. */
void *history_latest(const History *history, ListId id);

void history_mark(const History *history, HistoryMark *mark);
void history_rewind(History *history, const HistoryMark *mark);

#endif
