/* Reaches KiB of SRAM that nothing has touched, each in another way, and prints what they hold. */
#include "tests/guests/common.h"

#define VTOR REGISTER(0xe000ed08)
#define KIB(n) (0x20000000 + 1024 * (n))

static void show(uint32_t word)
{
    console_print_word(word);
    console_put('\n');
}

static void finish(uint32_t r0, uint32_t r1)
{
    show(r0);
    show(r1);
    console_flush();
    semihost(SYS_EXIT, (const void *)APPLICATION_EXIT);
}

static __attribute__((naked)) void return_to_process_stack(void)
{
    __asm__("mvn lr, #2; bx lr");
}

int main(void)
{
    static void (*const vectors[16])(void)
        __attribute__((aligned(512))) = {[11] = return_to_process_stack};
    uint32_t low = 0;
    uint32_t high = 0;

    console_start();
    show(REGISTER(KIB(20)));
    __asm__ volatile("ldr %0, [%1]" : "=r"(low) : "r"(KIB(22) - 2));
    show(low);
    __asm__ volatile("ldrd %0, %1, [%2]" : "=&r"(low), "=&r"(high) : "r"(KIB(24) - 4));
    show(low ^ high);
    REGISTER(KIB(26)) = 0;
    show(REGISTER(KIB(26)) + REGISTER(KIB(26) + 4));
    for (uint32_t bit = 0; bit < 32; bit++) {
        low = low << 1 | REGISTER(0x22000000 + 32 * 1024 * 28 + 4 * bit);
    }
    show(low);

    /* Only the end of this frame is written, and that is in the next KiB. */
    REGISTER(KIB(31)) = (uint32_t)finish & ~UINT32_C(1);
    REGISTER(KIB(31) + 4) = BIT(24);
    VTOR = (uint32_t)vectors;
    __asm__ volatile("msr psp, %0; svc 0" : : "r"(KIB(31) - 24) : "memory");
    return 1;
}
