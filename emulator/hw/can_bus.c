/* Frames are as in Bosch's CAN specification 2.0, part B. */
#include "emulator/hw/can_bus.h"

#include <string.h>

#include "emulator/hw/capture.h"

/* After the CRC: two delimiters, the acknowledgement, the frame's end and the intermission. An
 * error frame takes the place of the last eleven. */
enum { TAIL_BITS = 13, ERROR_BITS = 8, CRC_BITS = 15, CRC_POLYNOMIAL = 0x4599, LONGEST_RUN = 5 };
enum { RATE_TOLERANCE_PERCENT = 1 }; /* assumed; the true one depends on the bit's segments */

typedef enum { NOBODY_SENDS, CONTROLLER_SENDS, CONTROLLER_SENDS_TO_ITSELF, NODE_SENDS } Sender;

enum { OWN_TIMER, OTHERS_TIMER, BUS_TIMERS };

/* What wired buses tell each other. With no `end`, it only says who listens. */
typedef struct {
    CanFrame frame;
    VTime start, end, bit_time;
    bool has_node, is_own;
    uint32_t board;
} Offer;

#define ANY_RATE ((VTime)1) /* the bit time of a node that follows the sender */

typedef struct {
    CanNode node;
    Sender sender;
    CanFrame frame;
    bool is_unacknowledged; /* the node's frame; it is repeated once that can change */

    /* Of a wired bus. */
    VTime listeners[CAN_MOST_BOARDS]; /* the bit time of each other board that acknowledges */
    VTime offered_at;
    Offer winner; /* the latest frame that has got the bus */
} CanBus;

typedef struct {
    uint32_t count, run, crc;
    bool last;
} BitCounter;

static void count_bits(BitCounter *counter, uint32_t value, uint32_t width)
{
    while (width-- > 0) {
        const bool bit = value >> width & 1;

        counter->crc =
            (counter->crc << 1 ^ (counter->crc >> (CRC_BITS - 1) != bit ? CRC_POLYNOMIAL : 0)) &
            (BIT(CRC_BITS) - 1);
        counter->run = bit == counter->last ? counter->run + 1 : 1;
        counter->last = bit;
        counter->count++;
        if (counter->run == LONGEST_RUN) {
            *counter = (BitCounter){counter->count + 1, 1, counter->crc, !bit};
        }
    }
}

uint32_t can_frame_priority(const CanFrame *frame)
{
    return frame->is_extended
               ? frame->id >> 18 << 21 | 3 << 19 | (frame->id & 0x3ffff) << 1 | frame->is_remote
               : frame->id << 21 | (uint32_t)frame->is_remote << 20;
}

/* With the stuffed ones. */
static uint32_t frame_bits(const CanFrame *frame)
{
    BitCounter counter = {0};

    count_bits(&counter, 0, 1);
    count_bits(&counter, can_frame_priority(frame) >> (frame->is_extended ? 0 : 20),
               frame->is_extended ? 32 : 12);
    count_bits(&counter, frame->length_code, 6);
    for (uint32_t i = 0; i < can_frame_size(frame); i++) {
        count_bits(&counter, frame->bytes[i], 8);
    }
    count_bits(&counter, counter.crc, CRC_BITS);
    return counter.count + TAIL_BITS;
}

uint32_t machine_can_bus(const Machine *machine)
{
    return machine_device_of_type(machine, &can_bus);
}

CanNode *can_bus_node(const Device *dev)
{
    return device_state(dev);
}

uint32_t can_bus_bit_rate(const Device *dev)
{
    const VTime bit_time = device_input(dev, CAN_BUS_IN_BIT_TIME);

    return bit_time ? (uint32_t)((VTIME_SECOND + bit_time / 2) / bit_time) : 0;
}

static bool is_within_tolerance(uint64_t own, uint64_t other)
{
    return (MAX(own, other) - MIN(own, other)) * 100 <= own * RATE_TOLERANCE_PERCENT;
}

static bool rates_agree(const Device *dev)
{
    const uint32_t own = can_bus_node(dev)->bit_rate;

    return !own || is_within_tolerance(own, can_bus_bit_rate(dev));
}

static bool bit_times_agree(VTime own, VTime other)
{
    return own == ANY_RATE || is_within_tolerance(own, other);
}

static CanOutcome outcome_of_controller(const Device *dev)
{
    const CanBus *bus = device_state(dev);
    CanOutcome outcome = bus->node.is_absent ? CAN_UNACKNOWLEDGED
                         : rates_agree(dev)  ? CAN_ACKNOWLEDGED
                                             : CAN_GARBLED;

    for (uint32_t i = 0; dev->board->has_wired_can && i < CAN_MOST_BOARDS; i++) {
        if (bus->listeners[i] && outcome != CAN_GARBLED) {
            outcome = bit_times_agree(bus->listeners[i], device_input(dev, CAN_BUS_IN_BIT_TIME))
                          ? CAN_ACKNOWLEDGED
                          : CAN_GARBLED;
        }
    }
    return bus->sender == CONTROLLER_SENDS_TO_ITSELF ? CAN_UNACKNOWLEDGED : outcome;
}

static void broadcast(Device *dev, VTime end)
{
    CanBus *bus = device_state(dev);
    const VTime now = device_now(dev);
    const Offer offer = {bus->frame, now, end, device_input(dev, CAN_BUS_IN_BIT_TIME),
                         .has_node = !bus->node.is_absent};
    AirFrame news = {
        .phy = PHY_CAN, .start = now, .end = now + CAN_NEWS_DELAY, .cut_at = VTIME_NEVER};

    if (dev->board->has_wired_can) {
        bus->offered_at = end ? now : bus->offered_at;
        memcpy(news.bytes, &offer, sizeof offer);
        air_send(dev, &news);
    }
}

void can_bus_wire(Device *dev)
{
    dev->board->has_wired_can = true;
    can_bus_set_node(dev, false, 0);
}

void can_bus_set_node(Device *dev, bool is_present, uint32_t bit_rate)
{
    can_bus_node(dev)->is_absent = !is_present;
    can_bus_node(dev)->bit_rate = bit_rate;
    broadcast(dev, 0);
}

static void arbitrate(Device *dev)
{
    CanBus *bus = device_state(dev);
    Device *controller = device_wired_to(dev, CAN_BUS_OUT_ACTIVITY);
    const CanControllerType *type = (const CanControllerType *)controller->type;
    const VTime bit_time = device_input(dev, CAN_BUS_IN_BIT_TIME);
    const bool node_offers = bus->node.has_frame && !bus->is_unacknowledged;
    bool reaches_bus = false;

    if (device_now(dev) < bus->winner.end) {
        device_schedule(dev, OWN_TIMER, bus->winner.end);
        return;
    }
    if (node_offers) {
        device_pulse(dev, CAN_BUS_OUT_ACTIVITY);
    }
    if (bit_time && type->offer(controller, &bus->frame, &reaches_bus)) {
        bus->sender = reaches_bus ? CONTROLLER_SENDS : CONTROLLER_SENDS_TO_ITSELF;
    }
    if (bit_time && node_offers &&
        (!bus->sender ||
         (reaches_bus && can_frame_priority(&bus->node.frame) < can_frame_priority(&bus->frame)))) {
        const bool has_beaten = bus->sender;

        bus->sender = NODE_SENDS;
        bus->frame = bus->node.frame;
        if (has_beaten) {
            type->sent(controller, CAN_LOST_ARBITRATION);
        }
    }
    if (bus->sender) {
        const bool fails = bus->sender == CONTROLLER_SENDS && outcome_of_controller(dev);
        const VTime end =
            device_now(dev) + (frame_bits(&bus->frame) + (fails ? ERROR_BITS : 0)) * bit_time;

        device_schedule(dev, OWN_TIMER, end);
        if (bus->sender != CONTROLLER_SENDS_TO_ITSELF) {
            broadcast(dev, end);
        }
    }
}

static void capture(Device *dev, const CanFrame *frame)
{
    struct {
        uint32_t id;
        uint8_t size, padding[3], bytes[CAN_MOST_BYTES];
    } record = {GUINT32_TO_BE(frame->id | (uint32_t)frame->is_extended << 31 |
                              (uint32_t)frame->is_remote << 30),
                .size = MIN(frame->length_code, CAN_MOST_BYTES)};

    memcpy(record.bytes, frame->bytes, can_frame_size(frame));
    device_capture(dev, LINK_SOCKETCAN, &record, sizeof record);
    dev->board->state.happened |= HAPPENED_CAN;
}

static void keep(Device *dev, const CanFrame *frame)
{
    CanNode *node = can_bus_node(dev);

    if (node->kept_count == CAN_KEPT_FRAMES) {
        can_bus_take(dev, &(CanFrame){0});
    }
    node->kept[(node->first_kept + node->kept_count++) % CAN_KEPT_FRAMES] = *frame;
    capture(dev, frame);
}

bool can_bus_take(Device *dev, CanFrame *frame)
{
    CanNode *node = can_bus_node(dev);

    if (!node->kept_count) {
        return false;
    }
    *frame = node->kept[node->first_kept];
    node->first_kept = (node->first_kept + 1) % CAN_KEPT_FRAMES;
    node->kept_count--;
    return true;
}

static void end_frame(Device *dev)
{
    CanBus *bus = device_state(dev);
    Device *controller = device_wired_to(dev, CAN_BUS_OUT_ACTIVITY);
    const CanControllerType *type = (const CanControllerType *)controller->type;
    const CanOutcome outcome = outcome_of_controller(dev);

    if (bus->sender != NODE_SENDS) {
        if (outcome == CAN_ACKNOWLEDGED) {
            keep(dev, &bus->frame);
        }
        type->sent(controller, outcome);
    } else if (!type->receive(controller, rates_agree(dev) ? &bus->frame : NULL)) {
        bus->is_unacknowledged = true;
    } else if (rates_agree(dev)) {
        bus->node.has_frame = false;
        capture(dev, &bus->frame);
    }
    bus->sender = NOBODY_SENDS;
}

static void end_others_frame(Device *dev)
{
    const CanBus *bus = device_state(dev);
    Device *controller = device_wired_to(dev, CAN_BUS_OUT_ACTIVITY);
    const VTime bit_time = device_input(dev, CAN_BUS_IN_BIT_TIME);

    if (bit_time) {
        ((const CanControllerType *)controller->type)
            ->receive(controller,
                      bit_times_agree(bit_time, bus->winner.bit_time) ? &bus->winner.frame : NULL);
    }
    keep(dev, &bus->winner.frame);
}

static void bus_timer(Device *dev, uint32_t timer)
{
    if (timer == OTHERS_TIMER) {
        end_others_frame(dev);
        return;
    }
    if (((const CanBus *)device_state(dev))->sender) {
        end_frame(dev);
    }
    arbitrate(dev);
}

/* One that has started late would have found the bus busy, and has lost nothing. */
static void give_way(Device *dev, const Offer *own, bool has_lost)
{
    CanBus *bus = device_state(dev);
    Device *controller = device_wired_to(dev, CAN_BUS_OUT_ACTIVITY);
    const Sender sender = bus->sender;

    if (own->is_own && sender && own->start == bus->offered_at) {
        bus->sender = NOBODY_SENDS;
        device_schedule(dev, OWN_TIMER, MAX(device_now(dev), bus->winner.end));
        if (sender == CONTROLLER_SENDS) {
            ((const CanControllerType *)controller->type)
                ->sent(controller, has_lost ? CAN_LOST_ARBITRATION : CAN_DEFERRED);
        }
    }
}

static bool are_alike(const CanFrame *a, const CanFrame *b)
{
    return can_frame_priority(a) == can_frame_priority(b) && a->length_code == b->length_code &&
           memcmp(a->bytes, b->bytes, can_frame_size(a)) == 0;
}

void can_bus_deliver(Device *dev, const AirFrame *news, bool is_own)
{
    CanBus *bus = device_state(dev);
    const Offer before = bus->winner;
    bool is_contest = false;
    Offer offer;

    memcpy(&offer, news->bytes, sizeof offer);
    offer.is_own = is_own;
    offer.board = news->sender;
    bus->listeners[offer.board] = is_own           ? 0
                                  : offer.bit_time ? offer.bit_time
                                                   : offer.has_node * ANY_RATE;
    if (!offer.end) {
        if (!offer.bit_time && before.board == offer.board && offer.start < before.end) {
            device_schedule(dev, OTHERS_TIMER, VTIME_NEVER);
        }
        return;
    }
    is_contest = offer.start < before.end && offer.start < before.start + VTIME_US;
    if (is_contest && are_alike(&offer.frame, &before.frame)) { /* they are one frame on the bus */
        bus->winner.is_own |= is_own;
        device_schedule(dev, OTHERS_TIMER, bus->winner.is_own ? VTIME_NEVER : before.end);
        return;
    }
    if (offer.start < before.end &&
        !(is_contest && can_frame_priority(&offer.frame) < can_frame_priority(&before.frame))) {
        give_way(dev, &offer, is_contest);
        return;
    }
    bus->winner = offer;
    device_schedule(dev, OTHERS_TIMER, is_own ? VTIME_NEVER : offer.end);
    if (is_contest) {
        give_way(dev, &before, true);
    }
    if (!is_own) {
        device_pulse(dev, CAN_BUS_OUT_ACTIVITY);
    }
}

static void try_soon(Device *dev)
{
    CanBus *bus = device_state(dev);

    bus->is_unacknowledged = false;
    if (!bus->sender) {
        device_schedule(dev, OWN_TIMER, device_now(dev) + device_input(dev, CAN_BUS_IN_BIT_TIME));
    }
}

void can_bus_send(Device *dev, const CanFrame *frame)
{
    can_bus_node(dev)->frame = *frame;
    can_bus_node(dev)->has_frame = true;
    try_soon(dev);
}

static void bus_input(Device *dev, uint32_t line, uint64_t value)
{
    if (line == CAN_BUS_IN_BIT_TIME) {
        broadcast(dev, 0);
    }
    if (value) {
        try_soon(dev);
    } else if (line == CAN_BUS_IN_BIT_TIME) {
        /* A frame that is cut off reaches nobody. */
        ((CanBus *)device_state(dev))->sender = NOBODY_SENDS;
        device_schedule(dev, OWN_TIMER, VTIME_NEVER);
    }
}

/* What one boot has sent says nothing of the next. */
static void bus_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    can_bus_node(dev)->kept_count = 0;
}

const DeviceType can_bus = {
    .summary = "a transceiver, and a second node that scripts control",
    .not_modelled = "single bits on the pins, damaged frames, the second node's error counters, "
                    "the silent mode of another board",
    .state_size = sizeof(CanBus),
    .inputs = CAN_BUS_INPUTS,
    .outputs = CAN_BUS_OUTPUTS,
    .timers = BUS_TIMERS,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .reset = bus_reset,
    .timer = bus_timer,
    .input = bus_input,
};
