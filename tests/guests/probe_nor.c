/* The NOR flash over SPI2, as firmware drives it. */
#include "tests/guests/probe.h"

enum { SELECT_PIN = 11, CLOCK_PIN = 13, OUT_PIN = 15 };
enum {
    PAGE_PROGRAM = 0x02,
    READ = 0x03,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    SECTOR_ERASE = 0xd8
};

static uint32_t exchange(uint32_t value, uint32_t bytes)
{
    uint32_t answer = 0;

    while (bytes-- > 0) {
        answer = answer << 8 | spi_exchange(SPI2, (uint8_t)(value >> 8 * bytes));
    }
    return answer;
}

static uint32_t transaction(uint32_t header, uint32_t header_bytes, uint32_t data,
                            uint32_t data_bytes)
{
    uint32_t answer = 0;

    RCC_APB1ENR |= APB1_SPI2;
    SPI_CR1(SPI2) = SPI_FASTEST_MASTER;
    pin_set_up(PORT_A, SELECT_PIN, PIN_OUTPUT, true);
    pin_set_up(PORT_B, CLOCK_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_B, OUT_PIN, PIN_ALTERNATE, true);
    pin_set(PORT_A, SELECT_PIN, false);
    exchange(header, header_bytes);
    answer = exchange(data, data_bytes);
    pin_set(PORT_A, SELECT_PIN, true);
    return answer;
}

CALLED void nor_wait(void)
{
    while (transaction(READ_STATUS, 1, 0, 1) & 1) {
    }
}

CALLED uint32_t nor_read(uint32_t address)
{
    return transaction(READ << 24 | address, 4, 0, 4);
}

CALLED void nor_program(uint32_t address, uint32_t word)
{
    transaction(WRITE_ENABLE, 1, 0, 0);
    transaction(PAGE_PROGRAM << 24 | address, 4, word, 4);
}

CALLED void nor_erase(uint32_t address)
{
    transaction(WRITE_ENABLE, 1, 0, 0);
    transaction((uint32_t)SECTOR_ERASE << 24 | address, 4, 0, 0);
}
