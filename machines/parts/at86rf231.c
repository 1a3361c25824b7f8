/* Atmel AT86RF231 radio for 802.15.4. Figures are the datasheet's. */
#include <string.h>

#include "emulator/hw/air.h"
#include "emulator/hw/spi_bus.h"
#include "machines/parts/mac_frame.h"
#include "machines/parts/parts.h"

/* Reset is active low, and is assumed to be pulled up. */
enum { RADIO_OUT_IRQ };
enum { RADIO_IN_RESET = PART_IN_PIN + 1, RADIO_IN_SLP_TR, RADIO_INPUTS };

// clang-format off
enum {
    TRX_STATUS = 0x01, TRX_STATE, TRX_CTRL_0, TRX_CTRL_1, PHY_TX_PWR, PHY_RSSI, PHY_ED_LEVEL,
    PHY_CC_CCA, CCA_THRES, TRX_CTRL_2 = 0x0c, IRQ_MASK = 0x0e, IRQ_STATUS, RX_SYN = 0x15,
    XAH_CTRL_1 = 0x17, FTN_CTRL, PLL_CF = 0x1a, PLL_DCU, PART_NUM, MAN_ID_1 = 0x1f, SHORT_ADDR_0,
    PAN_ID_0 = 0x22, IEEE_ADDR_0 = 0x24, XAH_CTRL_0 = 0x2c, CSMA_SEED_0, CSMA_SEED_1, CSMA_BE,
    REGISTERS = 0x40,
};
/* As TRX_STATUS spells them; those that are also commands have the same numbers in TRX_STATE. */
typedef enum {
    P_ON = 0x00, BUSY_RX, BUSY_TX, RX_ON = 0x06, TRX_OFF = 0x08, PLL_ON = 0x09, SLEEP = 0x0f,
    BUSY_RX_AACK = 0x11, BUSY_TX_ARET, RX_AACK_ON = 0x16, TX_ARET_ON = 0x19, IN_TRANSITION = 0x1f,
} State;

static const uint8_t initial[REGISTERS] = {
    [TRX_CTRL_0] = 0x19, 0x20, 0xc0, 0x00, 0xff, 0x2b, 0xc7, 0xb7, 0xa7, 0x00, 0x03,
    [0x11] = 0x02, 0xf0, [FTN_CTRL] = 0x58, 0x55, 0x57, 0x20, 0x03, 0x02, 0x1f, 0x00,
    0xff, 0xff, 0xff, 0xff, [XAH_CTRL_0] = 0x38, 0xea, 0x42, 0x53,
};
static const int8_t powers_dbm[] = {3, 3, 2, 2, 1, 1, 0, -1, -2, -3, -4, -5, -7, -9, -12, -17};
// clang-format on

enum { TX_START = 0x02, FORCE_TRX_OFF = 0x03, FORCE_PLL_ON = 0x04, STATE_MASK = 0x1f };
enum { IRQ_PLL_LOCK = BIT(0), IRQ_RX_START = BIT(2), IRQ_TRX_END = BIT(3) };
enum { IRQ_CCA_DONE_OR_AWAKE = BIT(4), IRQ_ADDRESS_MATCH = BIT(5) };
enum { CTRL_1_IRQ_LOW = BIT(0), CTRL_1_SHOWS_MASKED = BIT(1), CTRL_1_ADDS_FCS = BIT(5) };
enum { RX_SAFE_MODE = 0x80, RX_PDT_DIS = 0x80, RX_CRC_VALID = 0x80, OTHER_RATES = 0x03 };
enum { PROMISCUOUS = BIT(1), QUICK_ACK = BIT(2) };
enum { IS_COORDINATOR = BIT(3), SENDS_NO_ACK = BIT(4), SETS_PENDING = BIT(5) };
enum { FLOOR_DBM = -91, SENSITIVITY_DBM = -101, HIGHEST_LEVEL = 84, WITHOUT_CSMA = 7 };
enum {
    STATUS_CCA_DONE = 0x80,
    STATUS_CHANNEL_CLEAR = 0x40,
    CCA_REQUEST = 0x80,
    STARTS_CALIBRATION = 0x80,
    RANDOM_BITS = 0x60
};
typedef enum { SUCCESS, DATA_PENDING, WILL_ACK, CHANNEL_BUSY, NO_ACK = 5, INVALID = 7 } Result;
enum { ACCESS_REGISTER = 0x80, ACCESS_WRITES = 0x40, ACCESS_FRAME = 0x20, FRAME_BUFFER = 128 };
enum { STATE_TIMER, MEASURE_TIMER, FRAME_TIMER, SEARCH_TIMER, RADIO_TIMERS };

/* What a busy radio is doing until FRAME_TIMER. */
typedef enum {
    BACKING_OFF,
    CHECKING_CHANNEL,
    ABOUT_TO_SEND,
    SENDING,
    AWAITING_ACK,
    RECEIVING_ACK,
    RECEIVING_HEADER,
    RECEIVING,
    ABOUT_TO_ACK,
    SENDING_ACK,
} Activity;

#define BYTE_TIME (32 * VTIME_US)
#define WAKE_TIME (380 * VTIME_US)
#define PLL_TIME (110 * VTIME_US)
#define MEASURE_TIME (140 * VTIME_US)
#define SYMBOL_TIME (16 * VTIME_US)
#define CHECK_TIME (8 * SYMBOL_TIME)
#define BACKOFF_UNIT (20 * SYMBOL_TIME)
#define ACK_WAIT_TIME (864 * VTIME_US)

typedef struct {
    uint8_t registers[REGISTERS];
    uint8_t frame[FRAME_BUFFER + 1]; /* its length first, and LQI behind it */
    State state, next_state;
    VTime changes_at;
    uint8_t next_interrupts;
    uint32_t received; /* bytes since it was selected */
    uint8_t command, address;
    bool has_been_selected;

    Activity activity;
    AirFrame on_air;
    bool is_protected; /* its buffer, by RX_SAFE_MODE */
    uint32_t retries, backoffs;
    VTime ack_deadline;
} Radio;

static void drive_interrupt(Device *dev)
{
    const Radio *radio = device_state(dev);
    const bool is_raised = radio->registers[IRQ_STATUS] & radio->registers[IRQ_MASK];
    const bool is_high = is_raised != (radio->registers[TRX_CTRL_1] & CTRL_1_IRQ_LOW);

    /* Firmware for other boards has its own use for the pin. */
    device_output(dev, RADIO_OUT_IRQ,
                  !radio->has_been_selected ? PIN_FLOATING
                  : is_high                 ? PIN_HIGH
                                            : PIN_LOW);
}

static void interrupt(Device *dev, uint8_t causes)
{
    uint8_t *registers = ((Radio *)device_state(dev))->registers;

    registers[IRQ_STATUS] |=
        causes & (registers[TRX_CTRL_1] & CTRL_1_SHOWS_MASKED ? 0xff : registers[IRQ_MASK]);
    drive_interrupt(dev);
}

static uint32_t channel_of(const Radio *radio)
{
    return radio->registers[PHY_CC_CCA] & 0x1f;
}

static bool is_busy(const Radio *radio)
{
    return radio->state == BUSY_TX || radio->state == BUSY_TX_ARET || radio->state == BUSY_RX ||
           radio->state == BUSY_RX_AACK;
}

static bool is_listening(const Radio *radio)
{
    return radio->state == RX_ON || radio->state == RX_AACK_ON;
}

static void listen_for_frames(Device *dev)
{
    const Radio *radio = device_state(dev);
    const int32_t threshold = radio->registers[RX_SYN] & 0x0f;

    air_listen(dev, (AirTuning){.timer = SEARCH_TIMER,
                                .latency = BYTE_TIME, /* it has the length by then */
                                .mhz = ieee802154_mhz(channel_of(radio)),
                                .phy = PHY_802154,
                                .address_size = 1,
                                .sensitivity = (int8_t)(threshold ? FLOOR_DBM + 3 * (threshold - 1)
                                                                  : SENSITIVITY_DBM)});
}

static void enter(Device *dev, State state)
{
    Radio *radio = device_state(dev);

    if (is_busy(radio) && (radio->activity == SENDING || radio->activity == SENDING_ACK)) {
        air_cut(dev, &radio->on_air);
    }
    device_schedule(dev, FRAME_TIMER, VTIME_NEVER);
    radio->state = state;
    radio->is_protected &= is_listening(radio);
    if (is_listening(radio)) {
        listen_for_frames(dev);
    } else {
        air_stop_listening(dev);
    }
}

static void change_state(Device *dev, State meanwhile, State next, VTime after, uint8_t causes)
{
    Radio *radio = device_state(dev);

    enter(dev, meanwhile);
    radio->next_state = next;
    radio->next_interrupts = causes;
    radio->changes_at = device_now(dev) + after;
    device_schedule(dev, STATE_TIMER, meanwhile == next ? VTIME_NEVER : radio->changes_at);
}

static void keep_busy(Device *dev, Activity activity, VTime until)
{
    ((Radio *)device_state(dev))->activity = activity;
    device_schedule(dev, FRAME_TIMER, until);
}

static void set_result(Radio *radio, Result result)
{
    radio->registers[TRX_STATE] =
        (uint8_t)((radio->registers[TRX_STATE] & STATE_MASK) | result << 5);
}

static uint8_t level_of(int32_t dbm)
{
    return (uint8_t)CLAMP(dbm - FLOOR_DBM, 0, HIGHEST_LEVEL);
}

static int32_t energy(const Device *dev)
{
    return air_energy(dev, ieee802154_mhz(channel_of(device_state(dev))), CHECK_TIME);
}

/* Modes 0 and 2 take any frame for a busy channel; 1 and 3 only one above the threshold. */
static bool is_channel_clear(const Device *dev)
{
    const uint8_t *registers = ((const Radio *)device_state(dev))->registers;

    return registers[PHY_CC_CCA] & BIT(5)
               ? energy(dev) <= FLOOR_DBM + 2 * (registers[CCA_THRES] & 0x0f)
               : energy(dev) < SENSITIVITY_DBM;
}

static void put_on_air(Device *dev, Activity activity, const uint8_t *bytes, uint32_t size,
                       bool adds_fcs)
{
    Radio *radio = device_state(dev);

    radio->on_air = ieee802154_frame(channel_of(radio), bytes, size, adds_fcs);
    radio->on_air.dbm = (int32_t)powers_dbm[radio->registers[PHY_TX_PWR] & 0x0f];
    air_frame_set_start(&radio->on_air, device_now(dev));
    air_send(dev, &radio->on_air);
    keep_busy(dev, activity, radio->on_air.end);
}

static uint32_t allowed_backoffs(const Radio *radio)
{
    return radio->registers[XAH_CTRL_0] >> 1 & 7;
}

static void back_off(Device *dev)
{
    const Radio *radio = device_state(dev);
    const uint32_t exponents = radio->registers[CSMA_BE];
    const uint32_t exponent = MIN((exponents & 0x0f) + radio->backoffs, exponents >> 4);

    if (radio->state == BUSY_TX || allowed_backoffs(radio) == WITHOUT_CSMA) {
        keep_busy(dev, ABOUT_TO_SEND, device_now(dev) + SYMBOL_TIME);
    } else {
        keep_busy(dev, BACKING_OFF,
                  device_now(dev) + device_noise(dev) % BIT(exponent) * BACKOFF_UNIT);
    }
}

static void end_sending(Device *dev, Result result)
{
    Radio *radio = device_state(dev);

    if (radio->state == BUSY_TX_ARET) {
        set_result(radio, result);
    }
    enter(dev, radio->next_state);
    interrupt(dev, IRQ_TRX_END);
}

static void transmit(Device *dev)
{
    Radio *radio = device_state(dev);
    const State idle = radio->state;

    if (idle != PLL_ON && idle != TX_ARET_ON) {
        return;
    }
    if (radio->registers[TRX_CTRL_2] & OTHER_RATES) {
        device_not_modelled(dev, "rates above 250 kbit/s");
    }
    if (idle == TX_ARET_ON) {
        set_result(radio, INVALID);
    }
    radio->state = idle == PLL_ON ? BUSY_TX : BUSY_TX_ARET;
    radio->next_state = idle;
    radio->retries = radio->backoffs = 0;
    back_off(dev);
}

static void await_ack(Device *dev)
{
    Radio *radio = device_state(dev);

    if (device_now(dev) < radio->ack_deadline) {
        listen_for_frames(dev);
        keep_busy(dev, AWAITING_ACK, radio->ack_deadline);
    } else if (allowed_backoffs(radio) != WITHOUT_CSMA &&
               radio->retries++ < radio->registers[XAH_CTRL_0] >> 4U) {
        air_stop_listening(dev);
        radio->backoffs = 0;
        back_off(dev);
    } else {
        end_sending(dev, NO_ACK);
    }
}

static bool is_intact(const Device *dev)
{
    const Radio *radio = device_state(dev);

    return air_is_intact(dev->board, &radio->on_air) && ieee802154_fcs_is_good(&radio->on_air);
}

static bool is_for_us(const Radio *radio)
{
    const uint8_t *registers = radio->registers;

    return mac_frame_is_for(radio->on_air.bytes,
                            &(MacFilter){registers + PAN_ID_0, registers + SHORT_ADDR_0,
                                         registers + IEEE_ADDR_0, registers[CSMA_SEED_1] >> 6,
                                         registers[CSMA_SEED_1] & IS_COORDINATOR});
}

static void start_receiving(Device *dev)
{
    Radio *radio = device_state(dev);
    const AirFrame *frame = &radio->on_air;
    const bool wants_frames = is_listening(radio);

    if (!air_take(dev, &radio->on_air) || frame->address != IEEE802154_SFD ||
        !(frame->bytes[0] % FRAME_BUFFER) ||
        (wants_frames && (radio->is_protected || radio->registers[RX_SYN] & RX_PDT_DIS))) {
        return;
    }
    air_stop_listening(dev);
    air_will_ask(dev, frame->end);
    if (!wants_frames) {
        keep_busy(dev, RECEIVING_ACK, frame->end);
        return;
    }
    radio->next_state = radio->state;
    radio->state = radio->state == RX_ON ? BUSY_RX : BUSY_RX_AACK;
    memcpy(radio->frame, frame->bytes, 1U + frame->bytes[0] % FRAME_BUFFER);
    keep_busy(dev, RECEIVING_HEADER,
              MIN(frame->end, device_now(dev) + mac_frame_header_size(frame->bytes) * BYTE_TIME));
    interrupt(dev, IRQ_RX_START);
}

static void end_receiving(Device *dev)
{
    Radio *radio = device_state(dev);
    const uint8_t *registers = radio->registers;
    const bool is_good = is_intact(dev);
    const bool is_accepted = is_good && is_for_us(radio);
    const bool is_shown =
        radio->state == BUSY_RX || is_accepted || registers[XAH_CTRL_1] & PROMISCUOUS;

    radio->frame[1 + radio->frame[0] % FRAME_BUFFER] = is_good ? UINT8_MAX : 0;
    radio->registers[PHY_RSSI] = is_good ? RX_CRC_VALID : 0;
    radio->registers[PHY_ED_LEVEL] = level_of(radio->on_air.dbm);
    radio->is_protected = is_shown && is_good && registers[TRX_CTRL_2] & RX_SAFE_MODE;
    if (radio->state == BUSY_RX_AACK && is_accepted && radio->frame[1] & MAC_WANTS_ACK &&
        !(registers[CSMA_SEED_1] & SENDS_NO_ACK)) {
        set_result(radio, WILL_ACK);
        keep_busy(dev, ABOUT_TO_ACK,
                  device_now(dev) + (registers[XAH_CTRL_1] & QUICK_ACK ? 2 : 12) * SYMBOL_TIME);
    } else {
        if (radio->state == BUSY_RX_AACK) {
            set_result(radio, SUCCESS);
        }
        enter(dev, radio->next_state);
    }
    interrupt(dev, is_shown ? IRQ_TRX_END : 0);
}

static void acknowledge(Device *dev)
{
    const Radio *radio = device_state(dev);
    const bool has_more = radio->registers[CSMA_SEED_1] & SETS_PENDING &&
                          mac_frame_asks_for_data(radio->on_air.bytes);
    const uint8_t ack[] = {MAC_ACK | (has_more ? MAC_HAS_MORE : 0), 0, radio->on_air.bytes[3]};

    put_on_air(dev, SENDING_ACK, ack, sizeof ack, true);
}

static void send_buffer(Device *dev)
{
    const Radio *radio = device_state(dev);
    const uint32_t size = radio->frame[0] % FRAME_BUFFER;
    const bool adds_fcs =
        radio->registers[TRX_CTRL_1] & CTRL_1_ADDS_FCS && size >= IEEE802154_FCS_BYTES;

    put_on_air(dev, SENDING, radio->frame + 1, size - (adds_fcs ? IEEE802154_FCS_BYTES : 0),
               adds_fcs);
}

static void end_activity(Device *dev)
{
    Radio *radio = device_state(dev);
    const uint8_t *received = radio->on_air.bytes;

    switch (radio->activity) {
    case BACKING_OFF:
        air_will_ask(dev, device_now(dev) + CHECK_TIME);
        keep_busy(dev, CHECKING_CHANNEL, device_now(dev) + CHECK_TIME);
        break;
    case CHECKING_CHANNEL:
        if (is_channel_clear(dev)) {
            keep_busy(dev, ABOUT_TO_SEND, device_now(dev) + SYMBOL_TIME);
        } else if (radio->backoffs++ < allowed_backoffs(radio)) {
            back_off(dev);
        } else {
            end_sending(dev, CHANNEL_BUSY);
        }
        break;
    case ABOUT_TO_SEND:
        send_buffer(dev);
        break;
    case SENDING:
        radio->ack_deadline = device_now(dev) + ACK_WAIT_TIME;
        if (radio->state == BUSY_TX_ARET && radio->frame[1] & MAC_WANTS_ACK) {
            await_ack(dev);
        } else {
            end_sending(dev, SUCCESS);
        }
        break;
    case RECEIVING_ACK:
        if (is_intact(dev) && (received[1] & MAC_TYPE) == MAC_ACK &&
            received[3] == radio->frame[3]) {
            end_sending(dev, received[1] & MAC_HAS_MORE ? DATA_PENDING : SUCCESS);
        } else {
            await_ack(dev);
        }
        break;
    case AWAITING_ACK:
        await_ack(dev);
        break;
    case RECEIVING_HEADER:
        keep_busy(dev, RECEIVING, radio->on_air.end);
        interrupt(dev, is_for_us(radio) ? IRQ_ADDRESS_MATCH : 0);
        break;
    case RECEIVING:
        end_receiving(dev);
        break;
    case ABOUT_TO_ACK:
        acknowledge(dev);
        break;
    default:
        set_result(radio, SUCCESS);
        enter(dev, radio->next_state);
    }
}

static void execute_command(Device *dev, uint8_t command)
{
    Radio *radio = device_state(dev);
    const bool is_off = radio->state == P_ON || radio->state == TRX_OFF;
    const State goal = command == FORCE_TRX_OFF  ? TRX_OFF
                       : command == FORCE_PLL_ON ? PLL_ON
                                                 : command;

    if (command == TX_START) {
        transmit(dev);
    } else if (goal != TRX_OFF && goal != PLL_ON && goal != RX_ON && goal != RX_AACK_ON &&
               goal != TX_ARET_ON) {
        return;
    } else if (goal == command && (is_busy(radio) || radio->state == IN_TRANSITION)) {
        radio->next_state = goal;
    } else if (is_off && goal != TRX_OFF) {
        change_state(dev, IN_TRANSITION, goal, PLL_TIME, IRQ_PLL_LOCK);
    } else {
        change_state(dev, goal, goal, 0, 0);
    }
}

static void start_measuring(Device *dev)
{
    Radio *radio = device_state(dev);
    const bool is_about_to_listen = radio->state == IN_TRANSITION && radio->next_state == RX_ON;

    radio->registers[TRX_STATUS] = 0;
    if (is_listening(radio) || radio->state == BUSY_RX || is_about_to_listen) {
        const VTime done = MAX(device_now(dev), radio->changes_at) + MEASURE_TIME;

        device_schedule(dev, MEASURE_TIMER, done);
        air_will_ask(dev, done);
    }
}

static uint8_t read_register(Device *dev, uint8_t index)
{
    Radio *radio = device_state(dev);
    const uint8_t value = radio->registers[index];

    if (index == IRQ_STATUS) {
        radio->registers[IRQ_STATUS] = 0;
    }
    if (index == PHY_RSSI &&
        (is_listening(radio) || radio->state == BUSY_RX || radio->state == BUSY_RX_AACK)) {
        const int32_t dbm =
            is_busy(radio) ? radio->on_air.dbm : air_level(dev, ieee802154_mhz(channel_of(radio)));

        return (uint8_t)(value | (device_noise(dev) & RANDOM_BITS) | level_of(dbm) / 3);
    }
    return index == TRX_STATUS ? value | (uint8_t)radio->state : value;
}

static void write_register(Device *dev, uint8_t index, uint8_t value)
{
    Radio *radio = device_state(dev);
    uint8_t *registers = radio->registers;
    const bool retunes =
        index == RX_SYN || (index == PHY_CC_CCA && (value & 0x1f) != channel_of(radio));

    if (index == PHY_ED_LEVEL || (index == PHY_CC_CCA && value & CCA_REQUEST)) {
        start_measuring(dev);
    }
    if (index == TRX_STATE) {
        registers[TRX_STATE] = (uint8_t)merge_bits(registers[TRX_STATE], value, STATE_MASK);
        execute_command(dev, value & STATE_MASK);
    } else if (index == PHY_CC_CCA || index == FTN_CTRL || index == PLL_CF || index == PLL_DCU) {
        registers[index] = value & (uint8_t)~STARTS_CALIBRATION;
    } else if (index != TRX_STATUS && index != PHY_RSSI && index != PHY_ED_LEVEL &&
               index != IRQ_STATUS && (index < PART_NUM || index > MAN_ID_1)) {
        registers[index] = value;
    }
    if (retunes && is_listening(radio)) {
        listen_for_frames(dev);
    }
}

/* The first byte back shows the register that TRX_CTRL_1 picks. */
static uint8_t take_command(Device *dev, uint8_t command)
{
    Radio *radio = device_state(dev);
    const uint32_t shown = radio->registers[TRX_CTRL_1] >> 2 & 3;

    radio->command = command;
    radio->address = 0;
    radio->has_been_selected = true;
    if (shown == 3) {
        return radio->registers[IRQ_STATUS];
    }
    return shown ? read_register(dev, shown == 1 ? TRX_STATUS : PHY_RSSI) : 0;
}

static uint8_t take_data(Device *dev, uint32_t position, uint8_t byte)
{
    Radio *radio = device_state(dev);
    const bool writes = radio->command & ACCESS_WRITES;

    if (radio->command & ACCESS_REGISTER) {
        if (position == 1 && writes) {
            write_register(dev, radio->command % REGISTERS, byte);
        }
        return position == 1 && !writes ? read_register(dev, radio->command % REGISTERS) : 0;
    }
    if (position == 1 && !(radio->command & ACCESS_FRAME)) {
        radio->address = byte;
        if (byte >= FRAME_BUFFER) {
            radio->address = UINT8_MAX;
            device_not_modelled(dev, "the AES unit");
        }
    } else if (radio->address < FRAME_BUFFER && writes) {
        radio->frame[radio->address++] = byte;
    } else if (radio->address <= FRAME_BUFFER && !writes) {
        return radio->frame[radio->address++];
    }
    return 0;
}

/* No answer depends on the byte that comes in with it. */
static uint8_t peek(Device *dev)
{
    Radio *radio = device_state(dev);
    const Radio before = *radio;
    const bool writes = radio->received && radio->command & ACCESS_WRITES;
    const uint8_t answer = writes            ? 0
                           : radio->received ? take_data(dev, radio->received, 0)
                                             : take_command(dev, 0);

    *radio = before;
    return answer;
}

static uint8_t radio_exchange(Device *dev, uint32_t frame)
{
    Radio *radio = device_state(dev);
    uint8_t answer = 0;

    if (!part_is_selected(dev) || !spi_frame_is_readable(dev, frame)) {
        return BUS_QUIET;
    }
    if (radio->state != SLEEP && device_input(dev, RADIO_IN_RESET) != PIN_LOW) {
        if (frame == SPI_PEEK) {
            return peek(dev);
        }
        answer = radio->received ? take_data(dev, radio->received, (uint8_t)frame)
                                 : take_command(dev, (uint8_t)frame);
        radio->received++;
        drive_interrupt(dev);
    }
    return answer;
}

static void radio_reset(Device *dev, Reset reset)
{
    Radio *radio = device_state(dev);

    enter(dev, radio->state == P_ON ? P_ON : TRX_OFF);
    if (reset.cause != RESET_LOCAL) {
        *radio = (Radio){0};
    }
    memcpy(radio->registers, initial, REGISTERS);
    for (uint32_t timer = 0; timer < RADIO_TIMERS; timer++) {
        device_schedule(dev, timer, VTIME_NEVER);
    }
    drive_interrupt(dev);
}

static void radio_timer(Device *dev, uint32_t timer)
{
    Radio *radio = device_state(dev);

    if (timer == MEASURE_TIMER) {
        radio->registers[TRX_STATUS] =
            STATUS_CCA_DONE | (is_channel_clear(dev) ? STATUS_CHANNEL_CLEAR : 0);
        radio->registers[PHY_ED_LEVEL] = level_of(energy(dev));
        interrupt(dev, IRQ_CCA_DONE_OR_AWAKE);
    } else if (timer == FRAME_TIMER) {
        end_activity(dev);
    } else if (timer == SEARCH_TIMER) {
        start_receiving(dev);
    } else {
        enter(dev, radio->next_state);
        interrupt(dev, radio->next_interrupts);
    }
}

static void radio_input(Device *dev, uint32_t line, uint64_t value)
{
    Radio *radio = device_state(dev);

    if (line == PART_IN_SELECT) {
        radio->is_protected &= !radio->received || (radio->command & 0xe0) != ACCESS_FRAME;
        radio->received = 0;
    } else if (line == RADIO_IN_RESET && value == PIN_LOW) {
        radio_reset(dev, (Reset){RESET_LOCAL, DOMAIN_PARTS});
    } else if (line == RADIO_IN_SLP_TR && value == PIN_HIGH && radio->state == TRX_OFF) {
        change_state(dev, SLEEP, SLEEP, 0, 0);
    } else if (line == RADIO_IN_SLP_TR && value == PIN_HIGH) {
        transmit(dev);
    } else if (line == RADIO_IN_SLP_TR && radio->state == SLEEP) {
        memset(radio->frame, 0, FRAME_BUFFER);
        change_state(dev, SLEEP, TRX_OFF, WAKE_TIME, IRQ_CCA_DONE_OR_AWAKE);
    }
}

static const DeviceType at86rf231 = {
    .summary = "sending, receiving, address filter, acknowledgements, back-off and retries",
    .not_modelled = "AES, rates above 250 kbit/s, slotted acknowledgements, antenna diversity",
    .state_size = sizeof(Radio),
    .inputs = RADIO_INPUTS,
    .outputs = 1,
    .timers = RADIO_TIMERS,
    .domains = DOMAIN_PARTS,
    .clears_itself = true,
    .reset = radio_reset,
    .timer = radio_timer,
    .input = radio_input,
    .exchange = radio_exchange,
};

static const PartPin pins[] = {
    {"irq", PIN_DRIVES, "Its interrupt"},
    {"reset", 0, "Resets it while low"},
    {"slp_tr", 0, "A rising edge sends a frame, or puts it to sleep"},
    {0},
};

const PartType at86rf231_types[] = {
    {"at86rf231", &at86rf231, NULL, PART_ON_SPI, .pins = pins},
    {0},
};
