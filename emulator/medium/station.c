#include "emulator/medium/station.h"

/* Shorter than any frame. */
#define NOTICE_TIME (24 * VTIME_US)

static GArray *frames_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(AirFrame));
}

Station *station_new(bool keeps_frames)
{
    Station *station = g_new0(Station, 1);

    station->uncaptured = frames_new();
    station->received = frames_new();
    station->named = frames_new();
    station->keeps_frames = keeps_frames;
    return station;
}

Station *station_copy(const Station *station)
{
    Station *copy = g_memdup2(station, sizeof *station);

    copy->uncaptured = g_array_copy(station->uncaptured);
    copy->received = g_array_copy(station->received);
    copy->named = g_array_copy(station->named);
    return copy;
}

void station_free(Station *station)
{
    g_array_unref(station->uncaptured);
    g_array_unref(station->received);
    g_array_unref(station->named);
    g_free(station);
}

void station_deliver(Station *station, const Board *board, const AirFrame *frame, int32_t dbm)
{
    AirFrame received = *frame;

    if (board->packet_listener) {
        air_frames_insert(station->uncaptured, frame, 0);
        station_capture(station, board, frame->start - MIN(frame->start, 2 * LONGEST_LEAD));
    }
    if (dbm == AIR_SILENCE_DBM || !station->keeps_frames) {
        return;
    }
    received.dbm = dbm;
    if (station->received->len == 2 * STATION_KEPT_FRAMES) {
        g_array_remove_range(station->received, 0, STATION_KEPT_FRAMES);
        station->read -= MIN(station->read, STATION_KEPT_FRAMES);
    }
    air_frames_insert(station->received, &received, 0);
    central_deliver(&station->central, &received);
    station->has_news |= station->is_waiting;
}

/* Those that can overlap the frame at that place: each board sends one at a time. */
static GArray neighbours(const Station *station, uint32_t place)
{
    const uint32_t first = place - MIN(place, NODES);

    return (GArray){station->received->data + first * sizeof(AirFrame),
                    MIN(station->received->len - first, 2 * NODES)};
}

const AirFrame *station_next(const Station *station)
{
    return station->read < station->received->len
               ? &g_array_index(station->received, AirFrame, station->read)
               : NULL;
}

bool station_take(Station *station, AirFrame *frame)
{
    const AirFrame *next = station_next(station);
    const GArray others = neighbours(station, station->read++);
    const bool is_whole = air_frame_is_intact_among(&others, next, next->end) &&
                          (next->phy != PHY_802154 || ieee802154_fcs_is_good(next));

    if (is_whole) {
        *frame = *next;
    }
    return is_whole;
}

AirFrame *station_named_frame(Station *station, uint32_t variable)
{
    g_array_set_size(station->named, MAX(station->named->len, variable + 1));
    return &g_array_index(station->named, AirFrame, variable);
}

void station_capture(Station *station, const Board *board, VTime until)
{
    guint count = 0;

    while (count < station->uncaptured->len &&
           g_array_index(station->uncaptured, AirFrame, count).start < until) {
        air_capture(board, &g_array_index(station->uncaptured, AirFrame, count++));
    }
    if (count) {
        g_array_remove_range(station->uncaptured, 0, count);
    }
}

VTime station_due(const Station *station)
{
    return station->has_news ? 0 : station->central.phase ? station->central.due : VTIME_NEVER;
}

VTime station_notice(const Station *station)
{
    return station->is_waiting || central_is_listening(&station->central) ? NOTICE_TIME
                                                                          : VTIME_NEVER;
}

bool station_act(Station *station, Member *member)
{
    const bool had_news = station->has_news;

    station->has_news = false;
    if (station->central.phase && station->central.due <= member->session->board->state.now) {
        const GArray recent = neighbours(station, station->received->len);

        central_act(&station->central, member, &recent);
        return true;
    }
    return had_news;
}
