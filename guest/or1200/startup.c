#include "guest/or1200/or1200.h"

enum { BUS_ERROR = 2 };

/* From the linker script. */
extern uint32_t bss_start[], bss_end[];

_Noreturn void start(void);

_Noreturn static void sleep_for_good(void)
{
    spr_write(SPR_TTMR, 0);
    spr_write(SPR_PICMR, 0);
    for (;;) {
        doze();
    }
}

__attribute__((weak)) void exception_handler(uint32_t vector)
{
    const bool is_violation = vector == BUS_ERROR && spr_read(SPR_GUARD_STATUS);

    console_start();
    console_print(is_violation ? "\nalarm;memory has been changed at " : "\nalarm;fault at ");
    console_print_word(spr_read(is_violation ? SPR_EEAR : SPR_EPCR));
    console_print("\n");
    sleep_for_good();
}

__attribute__((weak)) void before_startup(void) {}

/* The board has copied .data with the code. */
void start(void)
{
    const size_t bss_words = ((uintptr_t)bss_end - (uintptr_t)bss_start) / 4;

    before_startup();
    for (size_t i = 0; i < bss_words; i++) {
        bss_start[i] = 0;
    }
    main();
    sleep_for_good();
}

/* Nothing here can take SRAM's power away, so only a power cycle starts the program anew. */
void board_standby(__attribute__((unused)) uint32_t milliseconds)
{
    cache_clean();
    sleep_for_good();
}
