/* The store is the last page of the chip's own flash. APPROTECT covers it, and so erase-all takes
 * it along; the NOR would be left for whoever then reads the cells. */
#include "guest/nrf52840dk/nrf52840dk.h"

enum { STORE = 0xff000 };

void board_store_read(uint32_t offset, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = ((const volatile uint8_t *)STORE)[offset + i];
    }
}

static void wait_until_ready(void)
{
    while (!NVMC_READY) {
    }
}

void board_store_replace(const void *bytes, size_t size)
{
    NVMC_CONFIG = NVMC_ERASES;
    NVMC_ERASEPAGE = STORE;
    wait_until_ready();
    NVMC_CONFIG = NVMC_WRITES;
    for (uint32_t done = 0; done < size; done += 4) {
        uint32_t word = 0;

        for (uint32_t i = done + 4; i-- > done;) {
            word = word << 8 | (i < size ? ((const uint8_t *)bytes)[i] : 0xffU);
        }
        REGISTER(STORE + done) = word;
        wait_until_ready();
    }
    NVMC_CONFIG = NVMC_READS;
}
