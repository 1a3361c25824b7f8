/* What the serial ports have sent, and the patterns that watch them. */
#ifndef SIM_TRANSCRIPT_H
#define SIM_TRANSCRIPT_H

#include "emulator/sim/scanner.h"
#include "emulator/sim/stream.h"

#define CONSOLE_SILENCE (10 * VTIME_MS)

typedef struct {
    Pattern *pattern;
    uint32_t line; /* of the step that set it */
    size_t from;
    bool is_undecided;
    bool has_listened; /* to a guest with power */
    Scanner *scanner;  /* while a long match is undecided; else NULL */
} Watch;

/* A later one overrides an earlier. */
typedef enum { SEEN_NOTHING, SEEN_EXPECTED, SEEN_FORBIDDEN, SEEN_TOO_COSTLY } WatchResult;

typedef struct {
    Stream streams[BOARD_PORTS];
    bool lost_unread;
    uint32_t watched_views; /* by any pattern so far: STREAM_VIEWS bits for each port */
    VTime quiet_at;         /* of the port that is expected to send, or else of the console */
    Watch expected;         /* no pattern: none */
    GArray *forbidden;

    WatchResult watch_result;
    Watch sighted;       /* without its scanner */
    GPtrArray *captures; /* GBytes: of each named group, or all of a forbidden match */
} Transcript;

void transcript_init(Transcript *transcript);
/* `to` has been initialised, and keeps its storage. */
void transcript_assign(Transcript *to, const Transcript *from);
/* Appends what tells it from that of another run, which began the same wait in the same state. */
void transcript_put_state(GByteArray *message, Transcript *transcript);
void transcript_clear(Transcript *transcript);

/* Returns whether the byte is text. */
bool transcript_put(Transcript *transcript, uint8_t byte, VTime sent_at);
/* The same, for any port. */
bool transcript_put_on(Transcript *transcript, uint32_t port, uint8_t byte, VTime sent_at);

/* Looks through the unread text, and then at each new byte. NULL stops looking. */
void transcript_expect(Transcript *transcript, Pattern *pattern);
void transcript_forbid(Transcript *transcript, Pattern *pattern, uint32_t line);

/* Puts back what a copy leaves out: the expectation of the transcript that it was made from. */
void transcript_resume(Transcript *transcript, const Watch *expected);
Watch watch_copy(const Watch *watch);
void watch_clear(Watch *watch);

void transcript_note_listening(Transcript *transcript);

bool transcript_is_in_line(const Transcript *transcript);
/* Whether some match waits for another byte; transcript_settle decides it without. */
bool transcript_is_undecided(const Transcript *transcript);
void transcript_settle(Transcript *transcript, TextEnd end);
/* The first time at which silence decides such a match, or VTIME_NEVER. */
VTime transcript_next_silence(const Transcript *transcript);
/* Settles the ports that are silent by now. */
void transcript_note_time(Transcript *transcript, VTime now);
/* Until when more may come of what a `never` watches: a line that has not ended, or a burst of
 * bytes. 0 if nothing is under way. */
VTime transcript_unfinished_until(const Transcript *transcript);

void transcript_skip_unread(Transcript *transcript);
/* At a wake: ends each line, which a match that is under way may span, and skips what is unread. */
void transcript_end_line(Transcript *transcript, VTime now);
/* The guest was cut off: what it prints next starts a line. */
void transcript_break_line(Transcript *transcript);

/* Stands for all that has come where patterns have looked, but for the console's text. */
uint64_t transcript_hash(const Transcript *transcript);
/* What that pattern looks through; NULL is the console's text. */
const GString *transcript_text(const Transcript *transcript, const Pattern *pattern);
size_t transcript_unread(const Transcript *transcript, const Pattern *pattern);
/* The last few lines of what the latest pattern looked through, safe to show. */
GPtrArray *transcript_tail(const Transcript *transcript);

#endif
