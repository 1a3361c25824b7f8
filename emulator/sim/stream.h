/* What one serial port has sent: as it came, and as text without CRs and escape codes. Reading
 * either view also reads the same stretch of the other. */
#ifndef SIM_STREAM_H
#define SIM_STREAM_H

#include "emulator/sim/pattern.h"
#include "emulator/util/escape.h"

typedef enum { VIEW_TEXT, VIEW_BYTES, STREAM_VIEWS } StreamView;

enum { STREAM_KEPT_BEHIND = 2 << 10 }; /* for look-behind and the tail */

typedef struct {
    GString *views[STREAM_VIEWS]; /* NULL until it is opened */
    size_t unread[STREAM_VIEWS];  /* where the last match ended */
    GString *is_text;             /* 0 or 1 for each byte */
    uint64_t hash;                /* of all its bytes */
    EscapeState escape;
    bool has_returned;   /* this line has had a CR */
    size_t after_return; /* bytes of text since */
    VTime quiet_at;      /* when the pause after the last byte becomes a silence */
} Stream;

void stream_open(Stream *stream);
void stream_assign(Stream *to, const Stream *from);
void stream_clear(Stream *stream);

void stream_append(Stream *stream, uint8_t byte, bool is_text);
/* It never goes back. */
void stream_read_to(Stream *stream, StreamView view, size_t offset);
void stream_skip_unread(Stream *stream);
/* Drops that many from the start of a view, which have been read. */
void stream_drop(Stream *stream, StreamView view, size_t count);

bool stream_is_in_line(const Stream *stream);
/* The last few lines, safe to show; bytes are in hex. Each starts with the name, if there is one.
 */
GPtrArray *stream_tail(const Stream *stream, StreamView view, const char *name);

#endif
