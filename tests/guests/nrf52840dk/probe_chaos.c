/* A guest that acts at random. */
#include "tests/guests/nrf52840dk/probe.h"
#include "tests/guests/random.h"

enum { CODE_HALFWORDS = 2048, FPU_INSTRUCTION = 0xec00 };

NOINIT static uint16_t code[CODE_HALFWORDS];

/* Of the MPU, the FPU, the ACL, RAM's switches, and memory. */
static uint32_t some_address(void)
{
    static const uint32_t bases[] = {0xe000ed88, 0xe000ed9c, 0xe000ef30, 0xe000ed00,
                                     0x4001e800, 0x40000900, 0x4001e500, 0x2003fff0,
                                     0x00820000, 0x000ffff0, 0x10001200, 0x12000000};

    return bases[next_random() % (sizeof bases / sizeof *bases)] + next_random() % 8 * 4;
}

static void go_on_elsewhere(uint32_t *frame)
{
    for (uint32_t i = 0; i < FRAME_LR; i++) {
        frame[i] = next_random() % 2 ? some_address() : next_random() >> next_random() % 32;
    }
    frame[FRAME_PC] = (uintptr_t)&code[next_random() % CODE_HALFWORDS];
    frame[FRAME_XPSR] = BIT(24);
}

CALLED void run_random_code(void)
{
    seed_random();
    start_ticks(1000 + next_random() % 4000);
    for (uint32_t i = 0; i < CODE_HALFWORDS; i += 2) {
        const bool is_for_fpu = next_random() % 2;

        code[i] = (uint16_t)(is_for_fpu ? FPU_INSTRUCTION + next_random() % 0x300 : next_random());
        code[i + 1] = (uint16_t)(is_for_fpu ? (next_random() & 0xf1ff) | 0xa00 : next_random());
    }
    on_fault = go_on_elsewhere;
    INSTRUCTION("udf 0");
}
