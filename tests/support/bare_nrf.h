/* An nRF52840 DK with no CPU, for the functions of bare_board.h. */
#ifndef TESTS_SUPPORT_BARE_NRF_H
#define TESTS_SUPPORT_BARE_NRF_H

#include "tests/support/bare_board.h"

#define PERIPHERAL(id) (UINT32_C(0x40000000) + (id)*0x1000)

enum {
    POWER = PERIPHERAL(0),
    UARTE0 = PERIPHERAL(2),
    SERIAL0 = PERIPHERAL(3),
    SERIAL1 = PERIPHERAL(4),
    GPIOTE = PERIPHERAL(6),
    SAADC = PERIPHERAL(7),
    TIMER0 = PERIPHERAL(8),
    TIMER1 = PERIPHERAL(9),
    RTC0 = PERIPHERAL(11),
    TEMP = PERIPHERAL(12),
    RNG = PERIPHERAL(13),
    ECB = PERIPHERAL(14),
    WDT = PERIPHERAL(16),
    EGU0 = PERIPHERAL(20),
    PWM0 = PERIPHERAL(28),
    NVMC = PERIPHERAL(30),
    PPI = PERIPHERAL(31),
    QSPI = PERIPHERAL(41),
    SERIAL3 = PERIPHERAL(47),
    P0 = 0x50000000,
    P1 = 0x50000300,
    UICR = 0x10001000,
};
enum { SHORTS = 0x200, INTENSET = 0x304, INTENCLR = 0x308, ENABLE = 0x500 };
enum { RESETREAS = POWER + 0x400, SYSTEMOFF = POWER + 0x500, PIN_CNF = 0x700 };

/* `option` is NAME=VALUE, or NULL. */
void power_up_nrf(const char *option);

void trigger(uint32_t task);
/* Whether the event has come; it is cleared. */
bool take_event(uint32_t event);
/* Fails unless the event comes within `most`. Returns when, and clears it. */
double microseconds_until(uint32_t event, VTime most);
void connect_ppi(uint32_t channel, uint32_t event, uint32_t task);

void put_hex(uint32_t address, const char *hex);
const char *hex_at(uint32_t address, uint32_t size);

#endif
