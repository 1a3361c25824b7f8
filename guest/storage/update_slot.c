#include "guest/storage/update.h"

#define VECTOR_TABLE_OFFSET REGISTER(0xe000ed08)

static void wait_for_flash(void)
{
    while (FLASH_SR & FLASH_BUSY) {
    }
}

void slot_install(void)
{
    const volatile uint16_t *from = (const volatile uint16_t *)DOWNLOAD_SLOT;
    volatile uint16_t *to = (volatile uint16_t *)RUNNING_SLOT;

    FLASH_KEYR = FLASH_KEY_1;
    FLASH_KEYR = FLASH_KEY_2;
    FLASH_AR = RUNNING_SLOT;
    FLASH_CR = FLASH_PER | FLASH_START;
    wait_for_flash();
    FLASH_CR = FLASH_PG;
    for (uint32_t i = 0; i < SLOT_BYTES / sizeof *to; i++) {
        if (from[i] != UINT16_MAX) {
            to[i] = from[i];
            wait_for_flash();
        }
    }
    FLASH_CR = FLASH_LOCK;
}

void slot_start(void)
{
    VECTOR_TABLE_OFFSET = RUNNING_SLOT;
    __asm__ volatile("msr msp, %0; bx %1"
                     :
                     : "r"(REGISTER(RUNNING_SLOT)), "r"(REGISTER(RUNNING_SLOT + 4)));
    __builtin_unreachable();
}
