/* The console as patterns see it, without CRs and escape codes, and the patterns that watch it. */
#ifndef SIM_TRANSCRIPT_H
#define SIM_TRANSCRIPT_H

#include "emulator/sim/scanner.h"
#include "emulator/util/escape.h"
#include "emulator/util/vtime.h"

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
    GString *text;
    size_t unread; /* where the last match ended */
    bool lost_unread;
    EscapeState escape;
    bool has_returned;   /* this line has had a CR */
    size_t after_return; /* bytes of text since */
    VTime quiet_at;      /* when the pause after the last byte becomes a silence */
    Watch expected;      /* no pattern: none */
    GArray *forbidden;

    WatchResult watch_result;
    Watch sighted;       /* without its scanner */
    GPtrArray *captures; /* GBytes: of each named group, or all of a forbidden match */
} Transcript;

void transcript_init(Transcript *transcript);
void transcript_copy(Transcript *to, const Transcript *from);
void transcript_clear(Transcript *transcript);

/* Returns whether the byte is text. */
bool transcript_put(Transcript *transcript, uint8_t byte, VTime sent_at);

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

void transcript_skip_unread(Transcript *transcript);
/* The guest was cut off: what it prints next starts a line. */
void transcript_break_line(Transcript *transcript);

/* The last few lines, safe to show. */
GPtrArray *transcript_tail(const Transcript *transcript);

#endif
