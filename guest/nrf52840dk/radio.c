/* RADIO in its 802.15.4 mode. Filtering, acknowledging and retrying are left to software. */
#include "guest/radio.h"
#include "guest/nrf52840dk/nrf52840dk.h"

enum { IEEE802154 = 15, LENGTH_COUNTS_FCS = 0x6000008, FCS_AFTER_LENGTH = 0x202, FCS = 0x11021 };
enum { CCA_THEN_SEND = BIT(11) | BIT(12) | BIT(13) | BIT(18), ON_END = BIT(3), ACK = 2 };
enum { TRIES = 4, BUSY_TRIES = 5, BACKOFF_US = 320, ACK_WAIT_US = 864, BUSY_LEVEL = 20 };
enum { TURNAROUND_US = 192, RAMP_US = 129, RECEIVER_DELAY_US = 22 };
enum { ALARM, STOPWATCH }; /* timers */

static uint16_t own_address;
static RadioFrame received;
static uint32_t backoff_state;

static void set_timer(uint32_t timer, uint32_t microseconds)
{
    TIMER(timer, TIMER_CC) = microseconds;
    TIMER(timer, TIMER_CLEAR) = 1;
    TIMER(timer, TIMER_COMPARE) = 0;
    NVIC_ICPR = BIT(TIMER0_INTERRUPT + timer);
}

static void sleep_until(volatile uint32_t *event, volatile uint32_t *other)
{
    for (NVIC_ICPR = BIT(RADIO_INTERRUPT); !*event && !*other;) {
        __asm__ volatile("wfe" ::: "memory");
    }
    __asm__ volatile("" ::: "memory");
}

static void delay(uint32_t microseconds)
{
    set_timer(STOPWATCH, microseconds);
    sleep_until(&TIMER(STOPWATCH, TIMER_COMPARE), &TIMER(STOPWATCH, TIMER_COMPARE));
}

static void begin(uint32_t task, uint32_t shortcuts, const void *packet)
{
    RADIO(RADIO_SHORTS) = 0;
    run_task(&RADIO(RADIO_DISABLE), &RADIO(RADIO_DISABLED));
    RADIO(RADIO_DISABLED) = RADIO(RADIO_END) = 0;
    RADIO(RADIO_PACKETPTR) = (uint32_t)packet;
    RADIO(RADIO_SHORTS) = shortcuts;
    RADIO(task) = 1;
}

static void listen(void)
{
    begin(RADIO_RXEN, READY_START, &received);
}

void radio_start(uint16_t address)
{
    backoff_state = own_address = address;
    run_task(&CLOCK_HFCLKSTART, &CLOCK_HFCLKSTARTED);
    for (uint32_t timer = ALARM; timer <= STOPWATCH; timer++) {
        TIMER(timer, TIMER_BITMODE) = 3;
        TIMER(timer, TIMER_INTENSET) = BIT(16);
        TIMER(timer, TIMER_START) = 1;
    }
    SCB_SCR |= SCR_SEVONPEND;
    RADIO(RADIO_MODE) = IEEE802154;
    RADIO(RADIO_FREQUENCY) = 5 * (RADIO_CHANNEL - 10);
    RADIO(RADIO_PCNF0) = LENGTH_COUNTS_FCS;
    RADIO(RADIO_PCNF1) = sizeof(RadioFrame) - 1;
    RADIO(RADIO_CRCCNF) = FCS_AFTER_LENGTH;
    RADIO(RADIO_CRCPOLY) = FCS;
    RADIO(RADIO_CCACTRL) = BUSY_LEVEL << 8;
    RADIO(RADIO_INTENSET) = ON_END;
    listen();
}

static bool send_when_clear(const RadioFrame *frame)
{
    for (uint32_t tries = 0; tries < BUSY_TRIES; tries++) {
        backoff_state = backoff_state * 1664525 + 1013904223;
        delay(1 + BACKOFF_US * (backoff_state >> (tries ? 28 : 29)));
        begin(RADIO_RXEN, CCA_THEN_SEND, frame);
        delay(3 * RAMP_US);
        if (!RADIO(RADIO_DISABLED)) {
            sleep_until(&RADIO(RADIO_END), &RADIO(RADIO_END));
            return true;
        }
    }
    return false;
}

static bool is_acknowledged(const RadioFrame *frame)
{
    set_timer(STOPWATCH, ACK_WAIT_US);
    listen();
    sleep_until(&RADIO(RADIO_END), &TIMER(STOPWATCH, TIMER_COMPARE));
    return RADIO(RADIO_END) && RADIO(RADIO_CRCSTATUS) && (received.control & 7) == ACK &&
           received.sequence == frame->sequence;
}

bool radio_send(RadioFrame *frame, uint16_t to, uint32_t size)
{
    bool has_arrived = false;

    radio_address_frame(frame, own_address, to, size);
    for (uint32_t tries = 0; tries < TRIES && !has_arrived && send_when_clear(frame); tries++) {
        has_arrived = to == RADIO_BROADCAST || is_acknowledged(frame);
    }
    listen();
    return has_arrived;
}

bool radio_poll(RadioFrame *frame)
{
    static uint8_t ack[] = {3 + RADIO_FCS, ACK, 0, 0};
    bool is_for_us = false;

    if (!RADIO(RADIO_END)) {
        return false;
    }
    __asm__ volatile("" ::: "memory");
    is_for_us = RADIO(RADIO_CRCSTATUS) && radio_is_data(&received) && received.pan == RADIO_PAN &&
                (received.to == own_address || received.to == RADIO_BROADCAST);
    if (is_for_us && received.control & RADIO_WANTS_ACK) {
        ack[3] = received.sequence;
        delay(TURNAROUND_US - RAMP_US - RECEIVER_DELAY_US - 3);
        begin(RADIO_TXEN, READY_START, ack);
        sleep_until(&RADIO(RADIO_END), &RADIO(RADIO_END));
    }
    for (uint32_t i = 0; is_for_us && i <= (received.length & 0x7fU); i++) {
        ((uint8_t *)frame)[i] = ((const uint8_t *)&received)[i];
    }
    listen();
    return is_for_us;
}

void radio_set_alarm(uint32_t milliseconds)
{
    set_timer(ALARM, 1000 * milliseconds);
}

bool radio_sleep(void)
{
    sleep_until(&RADIO(RADIO_END), &TIMER(ALARM, TIMER_COMPARE));
    return !TIMER(ALARM, TIMER_COMPARE);
}
