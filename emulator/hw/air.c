#include "emulator/hw/air.h"

#include <stdlib.h>

/* Longer than any frame. */
#define MEMORY_SPAN (20 * VTIME_MS)

/* Assumed: how much stronger a frame has to be than another on its channel, in dB. */
enum { MARGIN_OF_802154 = 3, MARGIN_OF_OTHERS = 9 };
enum { CHANNEL_HALF_WIDTH_MHZ = 1, FRAMES_AWAITING_MEDIUM = 32 };

#define EACH_FRAME(name, frames)                                                                   \
    for (guint at = 0;                                                                             \
         (frames) && at < (frames)->len && ((name) = &g_array_index(frames, AirFrame, at), true);  \
         at++)

static Antenna *antenna_of(Device *dev)
{
    Antenna *antennas = dev->board->state.antennas;
    const uint32_t index = (uint32_t)(dev - dev->board->devices);
    Antenna *antenna = antennas;

    while (antenna < antennas + BOARD_MAX_RADIOS - 1 && antenna->device &&
           antenna->device != index) {
        antenna++;
    }
    if (antenna->device && antenna->device != index) {
        device_not_modelled(dev, "more than %d radios on a board", BOARD_MAX_RADIOS);
    }
    antenna->device = index;
    return antenna;
}

static void note_change(Board *board)
{
    board->state.happened |= HAPPENED_AIR;
}

void air_send(Device *dev, const AirFrame *frame)
{
    Board *board = dev->board;

    if (board->air_listener && frame->phy < PHY_WIRE && frame->cut_at == VTIME_NEVER) {
        board->air_listener(board->air_context, air_frame_content(frame).bytes,
                            air_frame_content(frame).size);
    }
    if (board->air_received) {
        note_change(board);
    } else if (frame->cut_at == VTIME_NEVER) {
        air_capture(board, frame);
    }
    if (!board->air_received && board->air_sent->len == 2 * FRAMES_AWAITING_MEDIUM) {
        g_array_remove_range(board->air_sent, 0, FRAMES_AWAITING_MEDIUM);
    }
    g_array_append_vals(board->air_sent, frame, 1);
}

void air_cut(Device *dev, const AirFrame *frame)
{
    if (device_now(dev) + VTIME_US < frame->end) {
        AirFrame cut = *frame;

        cut.cut_at = device_now(dev);
        air_send(dev, &cut);
    }
}

static bool can_hear(const Antenna *antenna, const AirFrame *frame)
{
    const AirTuning *tuning = &antenna->tuning;

    return frame->phy == tuning->phy && frame->mhz == tuning->mhz &&
           frame->address_size == tuning->address_size && frame->dbm >= tuning->sensitivity &&
           frame->preamble_end >= antenna->since && frame->address_end > antenna->taken_until;
}

/* Of two that arrive together, the stronger. */
static const AirFrame *next_frame(const Board *board, const Antenna *antenna)
{
    const AirFrame *next = NULL;
    const AirFrame *frame = NULL;

    EACH_FRAME(frame, board->air_received)
    {
        if (can_hear(antenna, frame) &&
            (!next || frame->address_end < next->address_end ||
             (frame->address_end == next->address_end && frame->dbm > next->dbm))) {
            next = frame;
        }
    }
    return next;
}

static void schedule(Board *board, const Antenna *antenna)
{
    const AirFrame *next = antenna->is_listening ? next_frame(board, antenna) : NULL;

    device_schedule(&board->devices[antenna->device], antenna->tuning.timer,
                    next ? next->address_end + antenna->tuning.latency : VTIME_NEVER);
}

void air_listen(Device *dev, AirTuning tuning)
{
    Antenna *antenna = antenna_of(dev);

    antenna->tuning = tuning;
    antenna->is_listening = true;
    antenna->since = device_now(dev);
    antenna->taken_until = 0;
    schedule(dev->board, antenna);
    note_change(dev->board);
}

bool air_take(Device *dev, AirFrame *frame)
{
    Antenna *antenna = antenna_of(dev);
    const AirFrame *next = next_frame(dev->board, antenna);

    if (next) {
        *frame = *next;
        antenna->taken_until = next->address_end;
    }
    schedule(dev->board, antenna);
    return next != NULL;
}

void air_stop_listening(Device *dev)
{
    Antenna *antenna = antenna_of(dev);

    if (antenna->is_listening) {
        antenna->is_listening = false;
        schedule(dev->board, antenna);
    }
}

void air_will_ask(Device *dev, VTime when)
{
    antenna_of(dev)->asks_at = when;
    note_change(dev->board);
}

static bool is_same(const AirFrame *a, const AirFrame *b)
{
    return a->sender == b->sender && a->start == b->start;
}

static bool overlaps(const AirFrame *frame, uint16_t mhz, VTime from, VTime to)
{
    return abs(frame->mhz - mhz) <= CHANNEL_HALF_WIDTH_MHZ && frame->start < to &&
           MIN(frame->end, frame->cut_at) > from;
}

static VTime earlier(VTime time, VTime span)
{
    return time - MIN(time, span);
}

bool air_frame_is_intact_among(const GArray *frames, const AirFrame *frame, VTime known_until)
{
    const int32_t margin = frame->phy == PHY_802154 ? MARGIN_OF_802154 : MARGIN_OF_OTHERS;
    const VTime until = MIN(frame->end, known_until);
    const AirFrame *other = NULL;

    EACH_FRAME(other, frames)
    {
        if (is_same(other, frame) ? other->cut_at < until
                                  : other->dbm > frame->dbm - margin &&
                                        overlaps(other, frame->mhz, frame->preamble_end, until)) {
            return false;
        }
    }
    return true;
}

bool air_is_intact(const Board *board, const AirFrame *frame)
{
    return air_frame_is_intact_among(board->air_received, frame,
                                     earlier(board->state.now, AIR_LAG));
}

static int32_t strongest(const Board *board, uint16_t mhz, VTime to, VTime span)
{
    int32_t dbm = AIR_SILENCE_DBM;
    const AirFrame *frame = NULL;

    EACH_FRAME(frame, board->air_received)
    {
        dbm = overlaps(frame, mhz, earlier(to, span), to) ? MAX(dbm, frame->dbm) : dbm;
    }
    return dbm;
}

int32_t air_energy(const Device *dev, uint16_t mhz, VTime span)
{
    return strongest(dev->board, mhz, earlier(device_now(dev), AIR_LAG), span);
}

/* The shortest preamble and the address, less the most by which a run may overshoot. */
static VTime notice_time(const Antenna *antenna)
{
    const AirTuning *tuning = &antenna->tuning;
    AirFrame empty = {.phy = tuning->phy, .address_size = tuning->address_size};

    air_frame_set_start(&empty, 0);
    return empty.address_end + tuning->latency - VTIME_US;
}

int32_t air_level(Device *dev, uint16_t mhz)
{
    const Antenna *antenna = antenna_of(dev);

    return antenna->is_listening
               ? strongest(dev->board, mhz,
                           earlier(device_now(dev), notice_time(antenna) + VTIME_US), 0)
               : AIR_SILENCE_DBM;
}

void air_frames_insert(GArray *frames, const AirFrame *frame, VTime now)
{
    const AirFrame *all = NULL;
    guint old = 0;
    guint place = 0;

    while (old < frames->len && g_array_index(frames, AirFrame, old).end + MEMORY_SPAN < now) {
        old++;
    }
    g_array_remove_range(frames, 0, old);
    all = (const AirFrame *)frames->data;
    for (place = frames->len; place > 0; place--) {
        const AirFrame *before = &all[place - 1];

        if (is_same(before, frame) && frame->cut_at != VTIME_NEVER) {
            g_array_index(frames, AirFrame, place - 1).cut_at = frame->cut_at;
            return;
        }
        if (before->start < frame->start ||
            (before->start == frame->start && before->sender <= frame->sender)) {
            break;
        }
    }
    if (frame->cut_at == VTIME_NEVER) {
        g_array_insert_vals(frames, place, frame, 1);
    }
}

void air_deliver(Board *board, const AirFrame *frame)
{
    /* A board that is far behind the sender is not listening, and will not ask about the past. */
    air_frames_insert(board->air_received, frame,
                      MAX(board->state.now, earlier(frame->start, 2 * MEMORY_SPAN)));
    for (uint32_t i = 0; i < BOARD_MAX_RADIOS; i++) {
        if (board->state.antennas[i].is_listening) {
            schedule(board, &board->state.antennas[i]);
        }
    }
}

VTime air_notice_time(const Board *board)
{
    VTime least = VTIME_NEVER;

    for (uint32_t i = 0; i < BOARD_MAX_RADIOS; i++) {
        if (board->state.antennas[i].is_listening) {
            least = MIN(least, notice_time(&board->state.antennas[i]));
        }
    }
    return least;
}

VTime air_next_question(const Board *board)
{
    VTime next = VTIME_NEVER;

    for (uint32_t i = 0; i < BOARD_MAX_RADIOS; i++) {
        const VTime asks_at = board->state.antennas[i].asks_at;

        next = asks_at > board->state.now ? MIN(next, asks_at) : next;
    }
    return next;
}
