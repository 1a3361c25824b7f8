/* A loop whose first block is one instruction, and whose region is more than QEMU can take. */
#include "guest/board.h"
#include "guest/nrf52840dk/nrf52840.h"

enum { TURNS = 20000, FPU_ON = 0xf << 20, INEXACT = 1 << 4 };

static uint32_t words[16];

uint32_t add_threes(uint32_t sum, uint32_t count, uint32_t *place);
__asm__(".text; .fpu fpv4-sp-d16; .thumb_func; add_threes: cbnz r1, 1f; bx lr\n"
        "1: .rept 200; vldm r2, {s0-s15}; vstm r2, {s0-s15}; .endr\n"
        "add r0, #3; sub r1, #1; b add_threes");

volatile uint32_t total;

int main(void)
{
    SCB_CPACR = FPU_ON;
    /* Until the FPU has raised a flag, each of its instructions runs alone. */
    __asm__ volatile("isb; .fpu fpv4-sp-d16; vmsr fpscr, %0" : : "r"(INEXACT));
    total = add_threes(0, TURNS, words);
    for (;;) {
    }
}
