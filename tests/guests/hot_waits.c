/* Waits whose turns are skipped. Each turn stores, and much of the SRAM changes between waits. */
#include "guest/board.h"
#include "guest/nrf52840dk/nrf52840.h"

#define APART __attribute__((noipa))
#define VTOR REGISTER(0xe000ed08)
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)

enum { PAGES = 12, PAGE_SIZE = 1024, CYCLES_PER_TICK = 20000, ON_WITH_INTERRUPT = 7 };

static volatile uint8_t pages[PAGES][PAGE_SIZE];
static volatile uint32_t ticks, last_seen;

static void on_tick(void)
{
    ticks++;
}

static APART uint32_t read_ticks(void)
{
    last_seen = ticks;
    return ticks;
}

int main(void)
{
    static void (*const vectors[16])(void) __attribute__((aligned(512))) = {[15] = on_tick};

    VTOR = (uint32_t)vectors;
    SYSTICK_RELOAD = CYCLES_PER_TICK;
    SYSTICK_CONTROL = ON_WITH_INTERRUPT;
    for (;;) {
        const uint32_t start = read_ticks();

        while (read_ticks() == start) {
        }
        for (uint32_t page = 0; page < PAGES; page++) {
            pages[page][0]++;
        }
    }
}
