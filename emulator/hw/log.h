/* What the board has to say about its guest. Each thing is said once. */
#ifndef HW_LOG_H
#define HW_LOG_H

#include "emulator/hw/device.h"

typedef enum {
    LOG_NOT_MODELLED, /* our gap */
    LOG_MISUSE,       /* the guest's mistake */
    LOG_FAULT,
    LOG_NOTICE,
    LOG_KINDS,
} LogKind;

typedef struct {
    uint32_t pc;
    /* The link register, which helps when the pc is wild. Without its low bit, and less 2, it lies
     * within the call. */
    uint32_t caller;
} CodePlace;

/* Two entries with equal keys say the same thing. */
typedef struct {
    const void *topic;
    uint64_t detail;
} LogKey;

typedef struct {
    LogKey key;
    LogKind kind;
    VTime time;
    CodePlace place;
    const char *code;   /* never reworded; that of its kind, unless there is a finer one */
    const char *option; /* a board option that would help, or NULL */
    char value[16];     /* for that option */
    char text[160];
} LogEntry;

/* Each kind has room of its own, so that a flood of one hides no other. */
enum { LOG_MAX_OF_A_KIND = 200, LOG_MAX_ENTRIES = LOG_KINDS * (LOG_MAX_OF_A_KIND + 1) };

const char *log_kind_name(LogKind kind);

bool board_has_logged(const Board *board, LogKey key);
/* With no `place`, it is where the CPU is; a notice has none. */
void board_log(Board *board, LogKind kind, LogKey key, const CodePlace *place, const char *format,
               ...) G_GNUC_PRINTF(5, 6);
void board_log_hint(Board *board, LogKey key, LogHint hint, const char *text);

#endif
