/* The rest of board.h. This board has no sensors, noise, regulator or read-out protection; what
 * stands in for each fails safe. */
#include "guest/or1200/or1200.h"

void cache_clean(void)
{
    for (uint32_t address = 0; address < LARGEST_CACHE; address += CACHE_LINE) {
        spr_write(SPR_DCBWR, address);
    }
}

/* There is no MPU to set. But until now, what was wiped may be wiped in the cache alone. */
void board_confine(void)
{
    cache_clean();
}

bool board_take_cold_flag(void)
{
    const uint32_t causes = RESET_CAUSE;

    RESET_CAUSE = causes;
    return causes & CAUSE_POWER_ON;
}

bool board_take_dip_flag(void)
{
    return false;
}

BoardEnvironment board_environment(void)
{
    return (BoardEnvironment){INT32_MIN, 0};
}

// NOLINTNEXTLINE(readability-non-const-parameter)
bool board_noise(__attribute__((unused)) uint8_t *bytes, __attribute__((unused)) size_t size)
{
    return false;
}

void board_protect_flash(void) {}

void board_store_read(uint32_t offset, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = BYTE_AT(FLASH_STORE + offset + i);
    }
}

void board_store_replace(const void *bytes, size_t size)
{
    FLASH_CONTROL = 1;
    FLASH_ERASE = FLASH_STORE;
    for (size_t i = 0; i < size; i++) {
        BYTE_AT(FLASH_STORE + i) = ((const uint8_t *)bytes)[i];
    }
    FLASH_CONTROL = 0;
}

void board_stop(uint32_t milliseconds)
{
    cache_clean();
    for (uint32_t passed = 0; passed < milliseconds; passed++) {
        spr_write(SPR_TTCR, 0);
        spr_write(SPR_TTMR, TTMR_RESTARTS | TTMR_INTERRUPTS | CPU_HZ / 1000);
        doze();
    }
    spr_write(SPR_TTMR, 0);
}

void board_reset(void)
{
    RESET_REQUEST = 1;
    for (;;) {
    }
}
