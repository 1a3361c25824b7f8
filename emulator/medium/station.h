/* The script as a node: what it has received, what it is about to send, and the capture. */
#ifndef MEDIUM_STATION_H
#define MEDIUM_STATION_H

#include "emulator/medium/central.h"

enum { STATION_KEPT_FRAMES = 1024 };

struct Station {
    GArray *uncaptured; /* in order; a board that is behind may yet send earlier ones */
    GArray *received;   /* likewise, as it receives them; the oldest make room */
    uint32_t read;      /* how many of those the steps have taken */
    GArray *named;      /* by the number of a variable */
    bool keeps_frames;  /* only if a step can ask for them */
    bool is_waiting;    /* a step is, for the next frame */
    bool has_news;
    Central central;
};

Station *station_new(bool keeps_frames);
Station *station_copy(const Station *station);
void station_free(Station *station);

void station_deliver(Station *station, const Board *board, const AirFrame *frame, int32_t dbm);
/* The next frame that no step has taken, or NULL. */
const AirFrame *station_next(const Station *station);
/* Takes that. False, with `frame` as it was, if it has not come through whole. */
bool station_take(Station *station, AirFrame *frame);
/* Zeros at first. */
AirFrame *station_named_frame(Station *station, uint32_t variable);
/* Captures the frames that have begun before that time. */
void station_capture(Station *station, const Board *board, VTime until);
/* When it has to act, and how soon after a frame's start it wants to know of it. */
VTime station_due(const Station *station);
VTime station_notice(const Station *station);
/* True if it has done or received something that a step may be waiting for. */
bool station_act(Station *station, Member *member);

#endif
