/* A client's end of one worker process. */
#ifndef CLIENT_LINK_H
#define CLIENT_LINK_H

#include "emulator/hw/config.h"
#include "emulator/protocol/protocol.h"
#include "emulator/protocol/transport.h"

/* Takes what is recorded as it comes. */
typedef struct Recorder {
    uint32_t wants[RECORDING_KINDS]; /* as for REQUEST_RECORD */
    void (*take)(struct Recorder *self, const Machine *machine, RecordingKind kind, Reader *piece);
} Recorder;

typedef struct {
    GPid process;
    int socket, sram_file, bell;
    const Machine *machine;
    const char *engine;
    Inbox inbox;
    char *cause_of_death;
    Recorder *recorder;
} Link;

Link *link_start(const BoardConfig *config, GError **error);
/* Kills the worker. */
void link_free(Link *link);
bool link_can_run(const Link *link, const BoardConfig *config);
/* Before its board is powered, and with no reply due. A dead worker shows at the next request. */
void link_record(Link *link, Recorder *recorder);

GByteArray *request_new(RequestKind kind);
/* Frees the request. A dead worker shows when its reply is read. */
void link_send(Link *link, GByteArray *request);

/* Waits for a reply, which lasts until the next. A REPLY_RECORDING has gone to the recorder, and a
 * REPLY_NEEDS_FILE has been answered. A REPLY_ERROR comes as an error, and so does the worker's
 * death, which also sets cause_of_death. */
bool link_receive(Link *link, ReplyKind *kind, Reader *reply, GError **error);

#endif
