/* The store is the NOR flash, and its sectors are the NOR's subsectors. */
#include "guest/m3/m3.h"

enum { SELECT_PIN = 11, CLOCK_PIN = 13, OUT_PIN = 15, WRITE_PROTECT_PIN = 6, HOLD_PIN = 9 };
enum {
    PAGE_PROGRAM = 0x02,
    READ = 0x03,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    SUBSECTOR_ERASE = 0x20
};
enum { PAGE = 256, STATUS_BUSY = 1 };

static void begin(uint8_t command)
{
    pin_set(PORT_A, SELECT_PIN, false);
    spi_exchange(SPI2, command);
}

static void begin_at(uint8_t command, uint32_t address)
{
    begin(command);
    for (uint32_t shift = 24; shift > 0; shift -= 8) {
        spi_exchange(SPI2, (uint8_t)(address >> (shift - 8)));
    }
}

static void end(void)
{
    pin_set(PORT_A, SELECT_PIN, true);
}

static void wait_until_ready(void)
{
    begin(READ_STATUS);
    while (spi_exchange(SPI2, 0) & STATUS_BUSY) {
    }
    end();
}

/* A reset of ours may have come in the middle of a write. */
static void open_store(void)
{
    RCC_APB1ENR |= APB1_SPI2;
    pin_set_up(PORT_A, SELECT_PIN, PIN_OUTPUT, true);
    pin_set_up(PORT_B, CLOCK_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_B, OUT_PIN, PIN_ALTERNATE, true);
    pin_set_up(PORT_C, WRITE_PROTECT_PIN, PIN_OUTPUT, true);
    pin_set_up(PORT_C, HOLD_PIN, PIN_OUTPUT, true);
    SPI_CR1(SPI2) = SPI_FASTEST_MASTER;
    wait_until_ready();
}

void board_store_read(uint32_t offset, void *bytes, size_t size)
{
    open_store();
    begin_at(READ, offset);
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = spi_exchange(SPI2, 0);
    }
    end();
}

static void write(uint8_t command, uint32_t address, const uint8_t *bytes, size_t size)
{
    begin(WRITE_ENABLE);
    end();
    begin_at(command, address);
    for (size_t i = 0; i < size; i++) {
        spi_exchange(SPI2, bytes[i]);
    }
    end();
    wait_until_ready();
}

void board_sector_replace(uint32_t sector, const void *bytes, size_t size)
{
    open_store();
    write(SUBSECTOR_ERASE, sector * BOARD_SECTOR_SIZE, NULL, 0);
    for (uint32_t done = 0; done < size; done += PAGE) {
        write(PAGE_PROGRAM, sector * BOARD_SECTOR_SIZE + done, (const uint8_t *)bytes + done,
              size - done < PAGE ? size - done : PAGE);
    }
}

void board_store_replace(const void *bytes, size_t size)
{
    board_sector_replace(0, bytes, size);
}
