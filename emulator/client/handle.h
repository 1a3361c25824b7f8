/* What coldcell.h keeps opaque of a board, for the files that carry its functions out. */
#ifndef CLIENT_HANDLE_H
#define CLIENT_HANDLE_H

#include "emulator/client/board.h"
#include "emulator/client/state_folder.h"

struct Coldcell {
    Link *link;
    StateFolder *state;
    uint8_t *sram;
    size_t sram_size;
    char *variable;
    void (*on_console)(void *, const char *, size_t);
    void (*on_log)(void *, const char *);
    bool (*on_poll)(void *, ColdcellInput);
    void (*on_event)(void *, const ColdcellEvent *);
    void *console_context, *log_context, *poll_context, *event_context;
    GPtrArray *described;                     /* the blocks of the latest description, or NULL */
    GPtrArray *early_log;                     /* from before there was a callback */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    bool was_nudged;
    bool is_a_copy;
};

void client_deliver_events(Coldcell *board, Reader *events);
/* Its answer lasts until the next such call. */
ColdcellStatus client_ask_for_text(Coldcell *board, RequestKind kind, const char *text,
                                   const char **answer);

#endif
