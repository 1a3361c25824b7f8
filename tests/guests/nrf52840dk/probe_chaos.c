/* A guest gone mad, differently in each trial: its dice are SRAM's noise. */
#include "tests/guests/nrf52840dk/probe.h"

enum { CODE_HALFWORDS = 2048, FPU_INSTRUCTION = 0xec00 };

PUF_REGION static volatile uint32_t noise[64];
NOINIT static uint16_t code[CODE_HALFWORDS];
static uint32_t dice;

static uint32_t roll(void)
{
    dice ^= dice << 13;
    dice ^= dice >> 17;
    dice ^= dice << 5;
    return dice;
}

/* Of the MPU, the FPU, the ACL, RAM's switches, and memory. */
static uint32_t some_address(void)
{
    static const uint32_t bases[] = {0xe000ed88, 0xe000ed9c, 0xe000ef30, 0xe000ed00,
                                     0x4001e800, 0x40000900, 0x4001e500, 0x2003fff0,
                                     0x00820000, 0x000ffff0, 0x10001200, 0x12000000};

    return bases[roll() % (sizeof bases / sizeof *bases)] + roll() % 8 * 4;
}

static void go_on_elsewhere(uint32_t *frame)
{
    for (uint32_t i = 0; i < FRAME_LR; i++) {
        frame[i] = roll() % 2 ? some_address() : roll() >> roll() % 32;
    }
    frame[FRAME_PC] = (uintptr_t)&code[roll() % CODE_HALFWORDS];
    frame[FRAME_XPSR] = BIT(24);
}

CALLED void run_random_code(void)
{
    for (uint32_t i = 0; i < sizeof noise / sizeof *noise; i++) {
        dice = dice * 31 + noise[i];
    }
    dice |= 1;
    start_ticks(1000 + roll() % 4000);
    for (uint32_t i = 0; i < CODE_HALFWORDS; i += 2) {
        const bool is_for_fpu = roll() % 2;

        code[i] = (uint16_t)(is_for_fpu ? FPU_INSTRUCTION + roll() % 0x300 : roll());
        code[i + 1] = (uint16_t)(is_for_fpu ? (roll() & 0xf1ff) | 0xa00 : roll());
    }
    on_fault = go_on_elsewhere;
    INSTRUCTION("udf 0");
}
