#include "guest/flash.h"
#include "guest/m3/m3.h"

enum { FIRST_PAGE = 0x0807f000, PAGE_BYTES = 2048 };

const volatile uint32_t *flash_page(uint32_t page)
{
    return &REGISTER(FIRST_PAGE + page * PAGE_BYTES);
}

static void unlock(uint32_t operation)
{
    FLASH_KEYR = FLASH_KEY_1;
    FLASH_KEYR = FLASH_KEY_2;
    FLASH_CR = operation;
}

static void wait_until_done(void)
{
    while (FLASH_SR & FLASH_BUSY) {
    }
}

void flash_erase(uint32_t page)
{
    unlock(FLASH_PER);
    FLASH_AR = FIRST_PAGE + page * PAGE_BYTES;
    FLASH_CR = FLASH_PER | FLASH_START;
    wait_until_done();
    FLASH_CR = FLASH_LOCK;
}

void flash_program(uint32_t page, uint32_t index, uint32_t word)
{
    volatile uint16_t *halves = (volatile uint16_t *)&flash_page(page)[index];

    unlock(FLASH_PG);
    for (uint32_t half = 0; half < 2; half++) {
        halves[half] = (uint16_t)(word >> 16 * half);
        wait_until_done();
    }
    FLASH_CR = FLASH_LOCK;
}
