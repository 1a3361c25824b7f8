#include "guest/flash.h"
#include "guest/nrf52840dk/nrf52840dk.h"

enum { FIRST_PAGE = 0xfc000, PAGE_BYTES = 4096 };

const volatile uint32_t *flash_page(uint32_t page)
{
    return &REGISTER(FIRST_PAGE + page * PAGE_BYTES);
}

static void finish(void)
{
    while (!NVMC_READY) {
    }
    NVMC_CONFIG = NVMC_READS;
}

void flash_erase(uint32_t page)
{
    NVMC_CONFIG = NVMC_ERASES;
    NVMC_ERASEPAGE = FIRST_PAGE + page * PAGE_BYTES;
    finish();
}

void flash_program(uint32_t page, uint32_t index, uint32_t word)
{
    NVMC_CONFIG = NVMC_WRITES;
    REGISTER(FIRST_PAGE + page * PAGE_BYTES + index * sizeof word) = word;
    finish();
}
