/* The 2.4 GHz radio (section 6.20): its states, and each event at its time within a packet. */
#include "machines/chips/nrf52/radio.h"

#include <string.h>

// clang-format off
enum {
    TXEN = 0x00, RXEN = 0x04, START = 0x08, STOP = 0x0c, DISABLE = 0x10, RSSISTART = 0x14,
    RSSISTOP = 0x18, BCSTART = 0x1c, BCSTOP = 0x20, EDSTART = 0x24, EDSTOP = 0x28, CCASTART = 0x2c,
    CCASTOP = 0x30,

    READY = 0x100, ADDRESS = 0x104, PAYLOAD = 0x108, END = 0x10c, DISABLED = 0x110,
    DEVMATCH = 0x114, DEVMISS = 0x118, RSSIEND = 0x11c, BCMATCH = 0x128, CRCOK = 0x130,
    CRCERROR = 0x134, FRAMESTART = 0x138, EDEND = 0x13c, EDSTOPPED = 0x140, CCAIDLE = 0x144,
    CCABUSY = 0x148, CCASTOPPED = 0x14c, TXREADY = 0x154, RXREADY = 0x158, MHRMATCH = 0x15c,
    SYNC = 0x168, PHYEND = 0x16c, ALL_EVENTS = 0xcfff4ff,
};
typedef enum { IS_DISABLED, RXRU, RXIDLE, RX, RXDISABLE, TXRU = 9, TXIDLE, TX, TXDISABLE } State;

static const NrfRegister registers[] = {
    {.offset = CRCSTATUS}, {RXMATCH, 0, 0, 4, 4}, {PACKETPTR, .writable = UINT32_MAX},
    {FREQUENCY, 0x17f, .at_reset = 2}, {TXPOWER, .writable = 0xff}, {MODE, .writable = 0xf},
    {PCNF0, .writable = 0x67df010f}, {PCNF1, .writable = 0x307ffff}, {BASE0, UINT32_MAX, 0, 4, 4},
    {TXADDRESS, .writable = 7}, {RXADDRESSES, .writable = 0xff}, {CRCCNF, .writable = 0x303},
    {CRCPOLY, 0xffffff, 0, 2, 4}, {TIFS, .writable = 0x3ff}, {.offset = RSSISAMPLE},
    {.offset = STATE}, {DATAWHITEIV, 0x3f, .at_reset = 0x40}, {BCC, .writable = UINT32_MAX},
    {DAB, UINT32_MAX, 0, 8, 4}, {DAP, 0xffff, 0, 9, 4}, {MHRMATCHCONF, UINT32_MAX, 0, 2, 4},
    {MODECNF0, 0x301, .at_reset = 0x200}, {SFD, 0xff, .at_reset = IEEE802154_SFD},
    {EDCNT, .writable = 0x1fffff}, {EDSAMPLE, .writable = 0xff},
    {CCACTRL, 0xffffff07, .at_reset = 0x052d0000},
    /* Undocumented trims, which stacks write for errata. */
    {0x450, UINT32_MAX, 0, 2, 4}, {0x540, .writable = UINT32_MAX}, {0x568, .writable = UINT32_MAX},
    {0x574, UINT32_MAX, 0, 7, 4}, {0x700, UINT32_MAX, 0, 64, 4},
    {0},
};

static const NrfShortcut shortcuts[] = {
    {0, READY, START}, {1, END, DISABLE}, {2, DISABLED, TXEN}, {3, DISABLED, RXEN},
    {4, ADDRESS, RSSISTART}, {5, END, START}, {6, ADDRESS, BCSTART}, {8, DISABLED, RSSISTOP},
    {11, RXREADY, CCASTART}, {17, CCAIDLE, STOP}, {12, CCAIDLE, TXEN}, {13, CCABUSY, DISABLE},
    {14, FRAMESTART, BCSTART}, {15, READY, EDSTART}, {16, EDEND, DISABLE}, {18, TXREADY, START},
    {19, RXREADY, START}, {20, PHYEND, DISABLE}, {21, PHYEND, START}, {0},
};

/* As Zephyr's controller has measured them; the sensitivities are the specification's. */
static const struct {
    uint32_t ramp_ns, ramp_with_tifs_ns, send_delay_ns, receive_delay_ns, disable_ns;
    int8_t sensitivity;
} timings[] = {
    [PHY_802154] = {129000, 130000, 1000, 22000, 21000, -100},
    [PHY_1M]     = {129500, 140100,  600,  9400,  6000,  -95},
    [PHY_2M]     = {129500, 145000,  600,  5000,  4000,  -92},
    [PHY_CODED]  = {129500, 119000,  600, 29600,  6000, -103},
};
// clang-format on

enum { FAST_RAMP_NS = 40100, RSSI_NS = 250, EARLY_LISTENING_NS = 4000 };
enum { RECEIVER_OFF_NS = 63 }; /* assumed: one clock, so that no loop through the PPI stops time */
enum { DISABLES_AT_END = BIT(1) | BIT(20), TURNS_AROUND = BIT(2) | BIT(3) };
enum { ED_FLOOR_DBM = -93, CCA_ED = 0, CCA_CARRIER, CCA_BOTH, CCA_EITHER };
enum { DEVICE_ADDRESS_BITS = 48, MHR_BITS = 32 };
enum { STATE_TIMER, PACKET_TIMER, SEARCH_TIMER, COUNTER_TIMER, ENERGY_TIMER, RSSI_TIMER, TIMERS };

#define ENERGY_PERIOD (128 * VTIME_US)

/* In the order in which they come. */
typedef enum { NO_PACKET, AT_FIRST_BIT, AT_ADDRESS, AT_LENGTH, AT_MATCH, AT_PAYLOAD, AT_END } Stage;

typedef struct {
    NrfCommon common;
    bool is_off;
    State state;
    uint32_t mode; /* these as of TXEN or RXEN */
    uint16_t mhz;
    uint32_t pointer; /* these as of START */
    AirCrc crc;

    Stage stage;
    AirFrame frame;
    RadioPacket packet;
    uint32_t stored; /* bytes of it that are in RAM */
    VTime last_bit;  /* of the latest packet, on air */

    bool is_counting;
    VTime counts_from;
    uint32_t measurement; /* EDSTART, CCASTART or 0 */
    uint32_t periods_left;
    int32_t energy;
} NrfRadio;

#define TIMING(radio, name) vtime_from_ns(timings[radio_phy((radio)->mode)].name)

static bool is_receiving(const NrfRadio *radio)
{
    return radio->state == RX && radio->stage != NO_PACKET;
}

/* When the radio is through with so many bits after the address. */
static VTime time_of_bit(const NrfRadio *radio, uint32_t bit)
{
    const VTime on_air = radio->frame.data_start + bit * radio->frame.bit_time;

    return radio->state == RX ? on_air + TIMING(radio, receive_delay_ns)
                              : on_air - TIMING(radio, send_delay_ns);
}

/* RAM gets the bytes that have come at each event, and whenever firmware writes to the radio. */
static void store_received(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const RadioPacket *packet = &radio->packet;
    uint32_t bits = 0;
    uint32_t size = 0;

    if (!is_receiving(radio) || device_now(dev) < time_of_bit(radio, 0)) {
        return;
    }
    bits = (uint32_t)((device_now(dev) - time_of_bit(radio, 0)) / radio->frame.bit_time);
    size =
        bits < packet->header_end ? bits / 8 : packet->ram_header + (bits - packet->header_end) / 8;
    size = MIN(size, packet->ram_size);
    if (size > radio->stored) {
        nrf_dma_write(dev, radio->pointer + radio->stored, packet->ram + radio->stored,
                      size - radio->stored);
        radio->stored = size;
    }
}

static void schedule_counter(Device *dev)
{
    const NrfRadio *radio = device_state(dev);
    const VTime due = radio->counts_from + nrf_get(dev, BCC) * radio->frame.bit_time;

    device_schedule(dev, COUNTER_TIMER,
                    radio->is_counting && due > device_now(dev) ? due : VTIME_NEVER);
}

static void leave_packet(Device *dev)
{
    NrfRadio *radio = device_state(dev);

    if (radio->state == TX && radio->stage > AT_FIRST_BIT) {
        air_cut(dev, &radio->frame);
    }
    radio->stage = NO_PACKET;
    radio->is_counting = false;
    air_stop_listening(dev);
    device_schedule(dev, PACKET_TIMER, VTIME_NEVER);
    device_schedule(dev, COUNTER_TIMER, VTIME_NEVER);
    device_output(dev, RADIO_OUT_RECEIVING, false);
}

static void stop_measuring(Device *dev)
{
    ((NrfRadio *)device_state(dev))->measurement = 0;
    device_schedule(dev, ENERGY_TIMER, VTIME_NEVER);
}

static void ramp_up(Device *dev, State state)
{
    NrfRadio *radio = device_state(dev);
    const uint32_t frequency = nrf_get(dev, FREQUENCY);
    const bool keeps_gap =
        radio->common.shortcuts & DISABLES_AT_END && radio->common.shortcuts & TURNS_AROUND;
    VTime ready = device_now(dev);

    leave_packet(dev);
    stop_measuring(dev);
    radio->state = state;
    radio->mode = nrf_get(dev, MODE);
    radio->mhz = (uint16_t)((frequency & BIT(8) ? 2360 : 2400) + (frequency & 0x7f));
    ready += nrf_get(dev, MODECNF0) & 1 ? vtime_from_ns(FAST_RAMP_NS)
             : keeps_gap                ? TIMING(radio, ramp_with_tifs_ns)
                                        : TIMING(radio, ramp_ns);
    if (keeps_gap && radio->last_bit) {
        const VTime lead =
            state == TXRU ? TIMING(radio, send_delay_ns) : vtime_from_ns(EARLY_LISTENING_NS);

        ready = MAX(ready, radio->last_bit + nrf_get(dev, TIFS) * VTIME_US - lead);
    }
    device_schedule(dev, STATE_TIMER, ready);
}

static void start(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    AirFrame own = {0};

    radio->pointer = nrf_get(dev, PACKETPTR);
    radio->crc =
        (AirCrc){8 * (nrf_get(dev, CRCCNF) & 3), nrf_get(dev, CRCPOLY), nrf_get(dev, CRCINIT)};
    radio->state = radio->state == TXIDLE ? TX : RX;
    if (radio->state == TX) {
        radio->stage = AT_FIRST_BIT;
        device_schedule(dev, PACKET_TIMER, device_now(dev) + TIMING(radio, send_delay_ns));
        return;
    }
    radio_address_frame(dev, radio->mode, 0, &own);
    air_listen(dev, (AirTuning){.timer = SEARCH_TIMER,
                                .latency = TIMING(radio, receive_delay_ns),
                                .mhz = radio->mhz,
                                .phy = own.phy,
                                .address_size = own.address_size,
                                .sensitivity = timings[own.phy].sensitivity});
}

static void measure_period(Device *dev)
{
    device_schedule(dev, ENERGY_TIMER, device_now(dev) + ENERGY_PERIOD);
    air_will_ask(dev, device_now(dev) + ENERGY_PERIOD);
}

static void disable(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const bool was_sending = radio->state >= TXRU;

    if (radio->state != TXDISABLE) {
        leave_packet(dev);
        stop_measuring(dev);
        radio->state = was_sending ? TXDISABLE : radio->state ? RXDISABLE : IS_DISABLED;
        device_schedule(dev, STATE_TIMER,
                        device_now(dev) + (was_sending ? TIMING(radio, disable_ns)
                                                       : vtime_from_ns(RECEIVER_OFF_NS)));
    }
}

static void radio_task(Device *dev, uint32_t task)
{
    NrfRadio *radio = device_state(dev);
    const State state = radio->state;
    const bool is_receiver_on = state == RXIDLE || state == RX;

    if (radio->is_off) {
        return;
    }
    if (task == TXEN && (state == IS_DISABLED || is_receiver_on)) {
        ramp_up(dev, TXRU);
    } else if (task == RXEN && (state == IS_DISABLED || state == TXIDLE)) {
        ramp_up(dev, RXRU);
    } else if (task == START && (state == TXIDLE || state == RXIDLE)) {
        start(dev);
    } else if (task == STOP && (state == TX || state == RX)) {
        leave_packet(dev);
        radio->state = state == TX ? TXIDLE : RXIDLE;
    } else if (task == DISABLE) {
        disable(dev);
    } else if (task == RSSISTART && is_receiver_on) {
        device_schedule(dev, RSSI_TIMER, device_now(dev) + vtime_from_ns(RSSI_NS));
    } else if (task == BCSTOP || (task == BCSTART && radio->stage > AT_FIRST_BIT)) {
        radio->is_counting = task == BCSTART;
        radio->counts_from = MAX(device_now(dev), time_of_bit(radio, 0));
        schedule_counter(dev);
    } else if ((task == EDSTART || task == CCASTART) && is_receiver_on) {
        radio->measurement = task;
        radio->periods_left = task == EDSTART ? nrf_get(dev, EDCNT) : 0;
        radio->energy = AIR_SILENCE_DBM;
        measure_period(dev);
    } else if ((task == EDSTOP && radio->measurement == EDSTART) ||
               (task == CCASTOP && radio->measurement == CCASTART)) {
        stop_measuring(dev);
        nrf_event(dev, task == EDSTOP ? EDSTOPPED : CCASTOPPED);
    }
}

static uint8_t energy_level(int32_t dbm)
{
    return (uint8_t)CLAMP(dbm - ED_FLOOR_DBM, 0, 127);
}

static void end_period(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const uint32_t control = nrf_get(dev, CCACTRL);
    const uint32_t measurement = radio->measurement;
    bool is_loud = false;
    bool has_carrier = false;

    radio->energy = MAX(radio->energy, air_energy(dev, radio->mhz, ENERGY_PERIOD));
    if (radio->periods_left) {
        radio->periods_left--;
        measure_period(dev);
        return;
    }
    radio->measurement = 0;
    if (measurement == EDSTART) {
        *nrf_word(dev, EDSAMPLE) = energy_level(radio->energy);
        nrf_event(dev, EDEND);
        return;
    }
    is_loud = energy_level(radio->energy) > (control >> 8 & 0xff);
    has_carrier = radio->energy >= timings[PHY_802154].sensitivity;
    nrf_event(dev,
              ((control & 7) == CCA_CARRIER || (control & 7) == CCA_EITHER ? has_carrier : is_loud)
                  ? CCABUSY
                  : CCAIDLE);
}

static uint32_t match_bit(const NrfRadio *radio)
{
    return radio->mode == IEEE802154 ? MHR_BITS : radio->packet.header_end + DEVICE_ADDRESS_BITS;
}

static void go_to(Device *dev, Stage stage)
{
    NrfRadio *radio = device_state(dev);
    const RadioPacket *packet = &radio->packet;
    const AirFrame *frame = &radio->frame;

    if (stage == AT_MATCH && (radio->state == TX || match_bit(radio) > packet->payload_end)) {
        stage = AT_PAYLOAD;
    }
    radio->stage = stage;
    device_schedule(dev, PACKET_TIMER,
                    stage == AT_ADDRESS
                        ? time_of_bit(radio, 0) - (frame->data_start - frame->address_end)
                        : time_of_bit(radio, stage == AT_LENGTH    ? packet->length_end
                                             : stage == AT_MATCH   ? match_bit(radio)
                                             : stage == AT_PAYLOAD ? packet->payload_end
                                                                   : packet->end));
}

static void send(Device *dev)
{
    NrfRadio *radio = device_state(dev);

    radio->frame = (AirFrame){.mhz = radio->mhz, .dbm = (int8_t)nrf_get(dev, TXPOWER)};
    radio_address_frame(dev, radio->mode, nrf_get(dev, TXADDRESS), &radio->frame);
    radio_pack(dev, radio->pointer, radio->crc, &radio->packet, &radio->frame);
    air_frame_set_start(&radio->frame, device_now(dev));
    air_send(dev, &radio->frame);
}

static void search(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const uint32_t enabled = radio->mode == IEEE802154 ? 1 : nrf_get(dev, RXADDRESSES);
    AirFrame own = {0};

    if (!air_take(dev, &radio->frame)) {
        return;
    }
    for (uint32_t logical = 0; logical < LOGICAL_ADDRESSES; logical++) {
        radio_address_frame(dev, radio->mode, logical, &own);
        if (enabled & BIT(logical) && own.address == radio->frame.address) {
            air_stop_listening(dev);
            radio_unpack(dev, radio->crc, &radio->frame, &radio->packet);
            radio->stored = 0;
            *nrf_word(dev, RXMATCH) = logical;
            *nrf_word(dev, PDUSTAT) = radio->packet.is_too_long |
                                      (radio->frame.bit_time < phy_bit_time(own.phy) ? 2U : 0);
            device_output(dev, RADIO_OUT_RECEIVING, true);
            air_will_ask(dev, time_of_bit(radio, radio->packet.end));
            go_to(dev, AT_ADDRESS);
            return;
        }
    }
}

static void match_header(Device *dev)
{
    const NrfRadio *radio = device_state(dev);
    const uint8_t *ram = radio->packet.ram;
    const uint8_t *address = ram + (radio->mode == IEEE802154 ? 0 : radio->packet.ram_header);
    const uint32_t listed = nrf_get(dev, DACNF);
    uint32_t word = 0;

    memcpy(&word, address, sizeof word);
    if (radio->mode == IEEE802154) {
        if (nrf_get(dev, MHRMATCHMAS) &&
            !((word ^ nrf_get(dev, MHRMATCHCONF)) & nrf_get(dev, MHRMATCHMAS))) {
            nrf_event(dev, MHRMATCH);
        }
        return;
    }
    for (uint32_t i = 0; i < LOGICAL_ADDRESSES; i++) {
        if (listed & BIT(i) && word == nrf_get(dev, DAB + 4 * i) &&
            (address[4] | (uint32_t)address[5] << 8) == nrf_get(dev, DAP + 4 * i) &&
            (ram[0] >> 6 & 1) == (listed >> (8 + i) & 1)) {
            *nrf_word(dev, DAI) = i;
            nrf_event(dev, DEVMATCH);
            return;
        }
    }
    nrf_event(dev, DEVMISS);
}

/* With no CRC to show it, damage is in the payload itself. */
static void judge_packet(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    RadioPacket *packet = &radio->packet;
    const bool is_intact = air_is_intact(dev->board, &radio->frame);
    const uint8_t quality = energy_level(radio->frame.dbm);

    if (!is_intact && packet->ram_size > packet->ram_header) {
        const uint8_t damaged = (uint8_t)~packet->ram[packet->ram_size - 1];

        nrf_dma_write(dev, radio->pointer + packet->ram_size - 1, &damaged, 1);
    }
    if (radio->mode == IEEE802154 && radio->crc.bits) {
        nrf_dma_write(dev, radio->pointer + packet->ram_size, &quality, 1);
    }
    *nrf_word(dev, RXCRC) = packet->received_crc;
    *nrf_word(dev, CRCSTATUS) = !radio->crc.bits || (is_intact && packet->has_good_crc);
}

static void end_packet(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const bool has_received = radio->state == RX;

    if (has_received) {
        judge_packet(dev);
    }
    radio->last_bit = radio->frame.end;
    radio->state = has_received ? RXIDLE : TXIDLE;
    leave_packet(dev);
    if (has_received) {
        nrf_event(dev, nrf_get(dev, CRCSTATUS) ? CRCOK : CRCERROR);
    }
    nrf_event(dev, END);
    nrf_event(dev, PHYEND);
}

static void pass_stage(Device *dev)
{
    const NrfRadio *radio = device_state(dev);
    const Stage stage = radio->stage;

    if (stage == AT_END) {
        end_packet(dev);
        return;
    }
    if (stage == AT_FIRST_BIT) {
        send(dev);
    }
    go_to(dev, stage + 1);
    if (stage == AT_ADDRESS && radio->state == RX) {
        nrf_event(dev, SYNC);
    }
    if (stage == AT_MATCH) {
        match_header(dev);
    } else if (stage != AT_FIRST_BIT) {
        nrf_event(dev, stage == AT_ADDRESS ? ADDRESS : stage == AT_LENGTH ? FRAMESTART : PAYLOAD);
    }
}

static void settle_state(Device *dev)
{
    NrfRadio *radio = device_state(dev);
    const State was = radio->state;

    radio->state = was == TXRU ? TXIDLE : was == RXRU ? RXIDLE : IS_DISABLED;
    nrf_event(dev, radio->state ? READY : DISABLED);
    if (was == TXRU || was == RXRU) {
        nrf_event(dev, was == TXRU ? TXREADY : RXREADY);
    }
}

static void radio_timer(Device *dev, uint32_t timer)
{
    const NrfRadio *radio = device_state(dev);

    store_received(dev);
    switch (timer) {
    case STATE_TIMER:
        settle_state(dev);
        break;
    case PACKET_TIMER:
        pass_stage(dev);
        break;
    case SEARCH_TIMER:
        search(dev);
        break;
    case COUNTER_TIMER:
        nrf_event(dev, BCMATCH);
        break;
    case ENERGY_TIMER:
        end_period(dev);
        break;
    default:
        *nrf_word(dev, RSSISAMPLE) = (uint32_t)CLAMP(
            -(is_receiving(radio) ? radio->frame.dbm : air_level(dev, radio->mhz)), 0, 103);
        nrf_event(dev, RSSIEND);
    }
}

static void radio_reset(Device *dev, Reset reset)
{
    leave_packet(dev);
    memset(device_state(dev), 0, sizeof(NrfRadio));
    for (uint32_t timer = 0; timer < TIMERS; timer++) {
        device_schedule(dev, timer, VTIME_NEVER);
    }
    nrf_reset(dev, reset);
}

static uint32_t radio_read(Device *dev, uint32_t offset)
{
    const NrfRadio *radio = device_state(dev);

    if (offset != RADIO_POWER && offset != STATE) {
        return nrf_read(dev, offset);
    }
    device_steady_until(dev, VTIME_NEVER);
    return offset == STATE ? radio->state : !radio->is_off;
}

static void radio_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    NrfRadio *radio = device_state(dev);

    if (offset == RADIO_POWER && (radio->is_off || !(value & 1))) {
        radio_reset(dev, (Reset){RESET_LOCAL, DOMAIN_CORE});
        radio->is_off = !(value & 1);
    } else if (offset != RADIO_POWER) {
        nrf_write(dev, offset, value, lanes);
    }
    if (offset == BCC) {
        schedule_counter(dev);
    }
}

const NrfType nrf_radio = {
    .device =
        {
            .summary = "802.15.4, BLE and Nordic's modes, with shorts, CCA and the bit counter",
            .not_modelled = "a bare carrier, RATEBOOST, PLEN, the need for the crystal",
            .state_size = sizeof(NrfRadio),
            .inputs = NRF_INPUTS,
            .outputs = RADIO_OUTPUTS,
            .timers = TIMERS,
            .domains = DOMAIN_CORE,
            .clears_itself = true,
            .reset = radio_reset,
            .read = radio_read,
            .write = radio_write,
            .timer = radio_timer,
            .exchange = nrf_take_task,
        },
    .tasks = 2 * TASK(CCASTOP) - 1,
    .events = ALL_EVENTS,
    .registers = registers,
    .shortcuts = shortcuts,
    .task = radio_task,
    .catch_up = store_received,
};
