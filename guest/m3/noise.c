/* Random bits from the radio's receiver. */
#include "guest/m3/m3.h"

enum { SLEEP_PIN = 2, SELECT_PIN = 4, CLOCK_PIN = 5, OUT_PIN = 7, RESET_PIN = 1 };
enum { READ = 0x80, WRITE = 0xc0, TRX_STATUS = 0x01, TRX_STATE = 0x02, PHY_RSSI = 0x06 };
enum { FORCE_TRX_OFF = 0x03, RX_ON = 0x06, TRX_OFF = 0x08, STATE_MASK = 0x1f, MOST_TRIES = 1000 };

static uint8_t exchange(uint8_t command, uint8_t value)
{
    pin_set(PORT_A, SELECT_PIN, false);
    spi_exchange(SPI1, command);
    value = spi_exchange(SPI1, value);
    pin_set(PORT_A, SELECT_PIN, true);
    return value;
}

static bool enter(uint8_t command, uint8_t state)
{
    for (uint32_t tries = 0; tries < MOST_TRIES; tries++) {
        exchange(WRITE | TRX_STATE, command);
        if ((exchange(READ | TRX_STATUS, 0) & STATE_MASK) == state) {
            return true;
        }
    }
    return false;
}

bool board_noise(uint8_t *bytes, size_t size)
{
    RCC_APB2ENR |= APB2_SPI1;
    pin_set_up(PORT_A, SELECT_PIN, PIN_OUTPUT, true);
    pin_set_up(PORT_A, SLEEP_PIN, PIN_OUTPUT, false);
    pin_set_up(PORT_A, CLOCK_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_A, OUT_PIN, PIN_ALTERNATE, true);
    /* No reset of ours reaches it, so it may be as an attacker left it. */
    pin_set_up(PORT_C, RESET_PIN, PIN_OUTPUT, false);
    SPI_CR1(SPI1) = SPI_FASTEST_MASTER;
    pin_set(PORT_C, RESET_PIN, true);
    if (!enter(FORCE_TRX_OFF, TRX_OFF) || !enter(RX_ON, RX_ON)) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t byte = 0;

        for (uint32_t pairs = 0; pairs < 4; pairs++) {
            byte = byte << 2 | (exchange(READ | PHY_RSSI, 0) >> 5 & 3U);
        }
        bytes[i] = (uint8_t)byte;
    }
    return enter(FORCE_TRX_OFF, TRX_OFF);
}
