/* The air, as one board's radios meet it. A frame is known whole from its first bit. The medium
 * (emulator/medium) takes what the board sends, brings it what it hears, and keeps it from running
 * past what it could yet hear. Without a medium, frames go into the capture, and the
 * latest wait for one. */
#ifndef HW_AIR_H
#define HW_AIR_H

#include "emulator/hw/board.h"
#include "emulator/util/bytes.h"

/* The last two are no radios: a byte on a wire between two serial ports, and news of a CAN bus. */
typedef enum { PHY_802154, PHY_1M, PHY_2M, PHY_CODED, PHY_WIRE, PHY_CAN } Phy;

enum { AIR_MOST_BYTES = 272, AIR_SILENCE_DBM = -127 };
enum { IEEE802154_SFD = 0xa7, IEEE802154_MOST_BYTES = 127, IEEE802154_FCS_BYTES = 2 };
enum { BLE_ADDRESS_BYTES = 4, BLE_CRC_BYTES = 3, BLE_CRC_POLYNOMIAL = 0x65b };
#define BLE_ADVERTISING_ADDRESS UINT32_C(0x8e89bed6)

/* No receiver is affected by a change on the air sooner than this. */
#define AIR_LAG (16 * VTIME_US)

typedef struct {
    VTime start, end;
    VTime preamble_end; /* a receiver has to be listening by then */
    VTime address_end, data_start, bit_time;
    VTime cut_at; /* VTIME_NEVER unless its sender has stopped early */
    uint64_t address;
    uint32_t sender; /* which the medium sets */
    uint32_t bits;
    int32_t dbm; /* as sent, or as heard */
    uint16_t mhz;
    uint8_t phy, address_size;
    uint8_t whitening; /* its first value, or 0 */
    bool is_ble;
    /* All that follows the address, before whitening. A byte's lowest bit is the first. */
    uint8_t bytes[AIR_MOST_BYTES];
} AirFrame;

static inline uint16_t ieee802154_mhz(uint32_t channel)
{
    return (uint16_t)(2405 + 5 * (channel - 11));
}

typedef struct {
    uint32_t bits, polynomial, value;
} AirCrc;

/* Takes in the bits from `first` up to `end`. */
void air_crc_add(AirCrc *crc, const uint8_t *bytes, uint32_t first, uint32_t end);
void air_frame_add_crc(AirFrame *frame, const AirCrc *crc);
/* Takes the lowest `count` bits, from the lowest on unless `is_big_endian`. */
void air_frame_add(AirFrame *frame, uint32_t value, uint32_t count, bool is_big_endian);
/* Once it has all its bits. A `bit_time` that is set stays. */
void air_frame_set_start(AirFrame *frame, VTime start);
VTime phy_bit_time(Phy phy);

/* `bytes` lack the length. The FCS is added if `adds_fcs`. */
AirFrame ieee802154_frame(uint32_t channel, const uint8_t *bytes, uint32_t size, bool adds_fcs);
bool ieee802154_fcs_is_good(const AirFrame *frame);
uint32_t ieee802154_channel(uint32_t mhz);
uint16_t ble_mhz(uint32_t channel);
uint32_t ble_channel(uint32_t mhz);

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
} AirContent;

/* What scripts see of it: without 802.15.4's length and FCS, and without BLE's CRC. */
AirContent air_frame_content(const AirFrame *frame);
/* In Nordic's own modes, the MHz above 2400, or below that above 2360. */
uint32_t air_frame_channel(const AirFrame *frame);

void air_send(Device *dev, const AirFrame *frame);
/* Does nothing if the frame has ended. */
void air_cut(Device *dev, const AirFrame *frame);

/* The device's timer fires as each frame's address arrives, and air_take then gives that frame. */
void air_listen(Device *dev, AirTuning tuning);
bool air_take(Device *dev, AirFrame *frame);
void air_stop_listening(Device *dev);

/* A radio says beforehand when it will next ask one of the two questions below. */
void air_will_ask(Device *dev, VTime when);
/* False if it was cut short, or another frame has drowned it. */
bool air_is_intact(const Board *board, const AirFrame *frame);
/* The strongest signal in the latest `span`, in dBm. */
int32_t air_energy(const Device *dev, uint16_t mhz, VTime span);
/* The same for a radio that is listening, without notice: what it has been able to hear by now. */
int32_t air_level(Device *dev, uint16_t mhz);

/* For the medium. */
void air_deliver(Board *board, const AirFrame *frame);
bool air_frame_is_intact_among(const GArray *frames, const AirFrame *frame, VTime known_until);
/* Keeps them in order, replaces one that has been cut, and forgets the oldest. */
void air_frames_insert(GArray *frames, const AirFrame *frame, VTime now);
/* How long after a frame's start a radio could first notice it; VTIME_NEVER if none listens. */
VTime air_notice_time(const Board *board);
VTime air_next_question(const Board *board);
void air_capture(const Board *board, const AirFrame *frame);

#endif
