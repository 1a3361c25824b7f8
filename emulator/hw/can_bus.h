/* A CAN bus, with the chip's controller on it and one other node. That one acknowledges and keeps
 * the guest's frames, and sends those that it is given. Whole frames pass, each in the time that
 * its bits take. It may be wired to other boards' buses. */
#ifndef HW_CAN_BUS_H
#define HW_CAN_BUS_H

#include "emulator/hw/air.h"
#include "emulator/hw/machine.h"

enum { CAN_MOST_BYTES = 8, CAN_LAST_ID = 0x7ff, CAN_LAST_EXTENDED_ID = 0x1fffffff };

typedef struct {
    uint32_t id;
    bool is_extended, is_remote;
    uint8_t length_code; /* 9 to 15 stand for 8 bytes */
    uint8_t bytes[CAN_MOST_BYTES];
} CanFrame;

static inline uint32_t can_frame_size(const CanFrame *frame)
{
    return frame->is_remote ? 0 : MIN(frame->length_code, CAN_MOST_BYTES);
}

/* The bits that arbitration compares; the lower wins. */
uint32_t can_frame_priority(const CanFrame *frame);

typedef enum {
    CAN_ACKNOWLEDGED,
    CAN_UNACKNOWLEDGED,
    CAN_LOST_ARBITRATION,
    CAN_GARBLED,
    CAN_DEFERRED
} CanOutcome;

/* The type of the device that CAN_BUS_OUT_ACTIVITY leads to. */
typedef struct {
    DeviceType device;
    /* The frame that it would start now, if any. `reaches_bus` is false if it stays in the chip. */
    bool (*offer)(Device *dev, CanFrame *frame, bool *reaches_bus);
    /* What came of that. */
    void (*sent)(Device *dev, CanOutcome outcome);
    /* Another node's frame, or NULL for one at another rate. False if it is not listening. */
    bool (*receive)(Device *dev, const CanFrame *frame);
} CanControllerType;

extern const DeviceType can_bus;
enum {
    CAN_BUS_IN_BIT_TIME = IN_FIRST, /* the controller's; 0 while it takes no part */
    CAN_BUS_IN_READY,               /* a pulse: it may now have a frame, or be listening */
    CAN_BUS_INPUTS,
};
enum { CAN_BUS_OUT_ACTIVITY, CAN_BUS_OUTPUTS }; /* a pulse as the other node starts a frame */

enum { CAN_KEPT_FRAMES = 256 };

/* The other node. HAPPENED_CAN tells of each frame that it has sent or kept. */
typedef struct {
    bool is_absent;
    uint32_t bit_rate; /* 0 follows the controller */
    bool has_frame;    /* to send */
    CanFrame frame;
    uint32_t first_kept, kept_count; /* the oldest make room */
    CanFrame kept[CAN_KEPT_FRAMES];
} CanNode;

/* The bus's index among the devices, or 0 if the machine has none. */
uint32_t machine_can_bus(const Machine *machine);
CanNode *can_bus_node(const Device *dev);
void can_bus_set_node(Device *dev, bool is_present, uint32_t bit_rate);
/* The node repeats it until the controller has heard it. */
void can_bus_send(Device *dev, const CanFrame *frame);
bool can_bus_take(Device *dev, CanFrame *frame);
/* The controller's, or 0. */
uint32_t can_bus_bit_rate(const Device *dev);

/* Wired buses tell each other of each frame that they start, and of who listens. All of them, the
 * sender too, hear that this much later, which is before any frame ends, and decide alike. */
#define CAN_NEWS_DELAY (40 * VTIME_US)
enum { CAN_MOST_BOARDS = 64 };
void can_bus_wire(Device *dev);
void can_bus_deliver(Device *dev, const AirFrame *news, bool is_own);

#endif
