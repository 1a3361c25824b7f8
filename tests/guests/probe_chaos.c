/* A guest that acts at random. */
#include "tests/guests/probe.h"
#include "tests/guests/random.h"

enum { CODE_HALFWORDS = 2048 };

NOINIT static uint16_t code[CODE_HALFWORDS];

static uint32_t some_address(void)
{
    static const uint32_t bases[] = {
        0x40021000, 0x40007000, 0x40002800, 0x40006c00, 0x40010000, 0x40010400, 0x40010800,
        0x40011000, 0x40013800, 0x40003800, 0x40022000, 0x40000000, 0x42420000, 0x22080000,
        0x20004000, 0x08000100, 0xe000e000, 0xe000e100, 0xe000e200, 0xe000e400, 0xe000ed00,
        0xe000ed80, 0xe000ede0, 0xe000ef00, 0x1ffff7e0, 0x2000ffe0, 0x0807ffe0, 0xe0042000,
        0x40012c00, 0x40012c2c, 0x4000002c, 0x40000400, 0x40000c00, 0x40012400, 0x4001242c,
        0x40012800, 0x40020000, 0x4002002c, 0x40020058, 0x40020400, 0x40005400, 0x40013000,
        0x40023000, 0x40002c00, 0x40003000, 0x40010c00, 0x1ffff800, 0xe0001000, 0xe0000000,
    };

    return bases[next_random() % (sizeof bases / sizeof *bases)] + next_random() % 0x2c;
}

static void go_on_elsewhere(uint32_t *frame)
{
    enum { REGISTERS = 5, PC = 6, XPSR = 7 };

    for (uint32_t i = 0; i < REGISTERS; i++) {
        frame[i] = next_random() % 4 ? some_address() & ~UINT32_C(3) : next_random();
    }
    frame[PC] = (uintptr_t)&code[next_random() % CODE_HALFWORDS];
    frame[XPSR] = next_random() % 16 ? BIT(24) : next_random();
}

static void start_chaos(void)
{
    seed_random();
    start_ticks(1000 + next_random() % 4000, SYSTICK_INTERRUPTS);
}

CALLED void run_random_code(void)
{
    start_chaos();
    for (uint32_t i = 0; i < CODE_HALFWORDS; i++) {
        code[i] = (uint16_t)next_random();
    }
    on_fault = go_on_elsewhere;
    INSTRUCTION("udf 0");
}

static void skip_instruction(uint32_t *frame)
{
    enum { PC = 6, FIRST_WIDE = 0xe800 };

    frame[PC] += *(const uint16_t *)frame[PC] >= FIRST_WIDE ? 4 : 2;
}

CALLED void poke_random_registers(void)
{
    start_chaos();
    on_fault = skip_instruction;
    RCC_AHBENR = RCC_APB1ENR = RCC_APB2ENR = UINT32_MAX;
    for (;;) {
        const uint32_t address = some_address();
        const uint32_t number = next_random() % 2 ? next_random() : BIT(next_random() % 32);
        const uint32_t value = next_random() % 8 ? number : some_address(); /* for DMA */

        switch (next_random() % 8) {
        case 0:
            *(volatile uint8_t *)address = (uint8_t)value;
            break;
        case 1:
            random_state += *(volatile uint16_t *)address;
            break;
        case 2:
            REGISTER(address & ~UINT32_C(3)) = value;
            break;
        default:
            REGISTER(address & ~UINT32_C(3)) |= value;
        }
    }
}
