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
    char value[128];    /* for that option; or what its code says */
    char text[288];
} LogEntry;

/* Each kind has room of its own, so that a flood of one hides no other. */
enum { LOG_MAX_OF_A_KIND = 200, LOG_MAX_ENTRIES = LOG_KINDS * (LOG_MAX_OF_A_KIND + 1) };

const char *log_kind_name(LogKind kind);

bool board_has_logged(const Board *board, LogKey key);
/* Whether it has said that it leaves out more of that kind. */
bool board_log_is_full(const Board *board, LogKind kind);
/* With no `place`, it is where the CPU is; a notice has none. */
void board_log(Board *board, LogKind kind, LogKey key, const CodePlace *place, const char *format,
               ...) G_GNUC_PRINTF(5, 6);
void board_log_hint(Board *board, LogKey key, LogHint hint, const char *text);
/* A notice with a code of its own, and a value for programs to use. */
void board_log_advice(Board *board, LogKey key, const char *code, const char *value,
                      const char *text);

#endif
