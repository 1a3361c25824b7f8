/* The store is the NOR flash. */
#include "guest/nrf52840dk/nrf52840dk.h"

enum { SELECT_PIN = 17, CLOCK_PIN = 19, FIRST_DATA_PIN = 20, DATA_PINS = 4, AT_8_MHZ = 3 << 28 };
enum { PAGE = 256 };

/* This waits for the NOR: a reset of ours may have come in the middle of a write. */
static void open_store(void)
{
    QSPI(QSPI_PSEL_SCK) = CLOCK_PIN;
    QSPI(QSPI_PSEL_CSN) = SELECT_PIN;
    for (uint32_t line = 0; line < DATA_PINS; line++) {
        QSPI(QSPI_PSEL_IO + 4 * line) = FIRST_DATA_PIN + line;
    }
    QSPI(QSPI_IFCONFIG1) |= AT_8_MHZ;
    QSPI(QSPI_ENABLE) = 1;
    run_task(&QSPI(QSPI_ACTIVATE), &QSPI(QSPI_READY));
}

void board_store_read(uint32_t offset, void *bytes, size_t size)
{
    open_store();
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = ((const volatile uint8_t *)QSPI_WINDOW)[offset + i];
    }
}

void board_sector_replace(uint32_t sector, const void *bytes, size_t size)
{
    _Alignas(4) uint8_t page[PAGE];

    open_store();
    QSPI(QSPI_ERASE_PTR) = sector * BOARD_SECTOR_SIZE;
    run_task(&QSPI(QSPI_ERASESTART), &QSPI(QSPI_READY));
    for (uint32_t done = 0; done < size; done += PAGE) {
        for (uint32_t i = 0; i < PAGE; i++) {
            page[i] = done + i < size ? ((const uint8_t *)bytes)[done + i] : 0xff;
        }
        QSPI(QSPI_WRITE_DST) = sector * BOARD_SECTOR_SIZE + done;
        QSPI(QSPI_WRITE_SRC) = (uint32_t)page;
        QSPI(QSPI_WRITE_CNT) = PAGE;
        run_task(&QSPI(QSPI_WRITESTART), &QSPI(QSPI_READY));
    }
}

void board_store_replace(const void *bytes, size_t size)
{
    board_sector_replace(0, bytes, size);
}
