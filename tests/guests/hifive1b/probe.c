/* Functions for scenarios to call, each of which tries one thing on the core. */
#include "tests/guests/hifive1b/semihosting.h"

#define CALLED __attribute__((noipa))

volatile uint32_t cause, value, ticks, cell[2], secret;
NOINIT volatile uint32_t never_written;
static const volatile uint32_t *const table = (const uint32_t *)0x20100000;

/* Goes on after the instruction, or after the call that could not be fetched. */
__attribute__((interrupt, aligned(4))) static void on_trap(void)
{
    const uint32_t pc = READ_CSR(mepc);

    cause = READ_CSR(mcause);
    value = READ_CSR(mtval);
    if (cause & BIT(31)) {
        ticks++;
        MTIMECMP(0) += 3;
        return;
    }
    WRITE_CSR(mepc, cause == 1 ? (uint32_t)__builtin_return_address(0)
                               : pc + (*(const uint16_t *)pc % 4 == 3 ? 4 : 2));
    WRITE_CSR(mstatus, READ_CSR(mstatus) | 3 << 11);
}

// NOLINTBEGIN(bugprone-macro-parentheses): asm takes only a bare string
#define TRY(name, code)                                                                            \
    CALLED uint32_t name(uint32_t a, uint32_t b)                                                   \
    {                                                                                              \
        uint32_t result = 0;                                                                       \
        cause = 0;                                                                                 \
        __asm__ volatile(code : "+&r"(result) : "r"(a), "r"(b) : "t0", "ra", "memory");            \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define AS_USER "csrw mstatus, zero\n la t0, 1f\n csrw mepc, t0\n mret\n 1: "

TRY(load, "lw %0, (%1)")
TRY(load_byte, "lb %0, (%1)")
TRY(load_past, "lw %0, 0(%1)\n lw %0, 8(%1)\n lw %0, 4(%1)\n lw %0, 12(%1)")
TRY(load_between, "lw %0, 0(%1)\n lw %0, 8(%1)\n lw %0, 2(%1)")
TRY(load_wider, "lb %0, 0(%1)\n lb %0, 8(%1)\n lw %0, 4(%1)")
TRY(load_moved, "mv t0, %1\n lw %0, 0(t0)\n addi t0, t0, 4\n lw %0, 0(t0)")
TRY(store, "sw %2, (%1)")
TRY(jump, "jalr %1")
TRY(reserve, "lr.w %0, (%1)")
TRY(add_atomically, "amoadd.w %0, %2, (%1)")
TRY(keep_least, "amomin.w %0, %2, (%1)")
TRY(read_time, "rdtime %0")
TRY(call_kernel, "ecall")
TRY(divide, "div %0, %1, %2")
TRY(divide_rest, "rem %0, %1, %2")
TRY(multiply_high, "mulhsu %0, %1, %2")
TRY(count_instructions, "csrr t0, minstret\n nop\n nop\n csrr %0, minstret\n sub %0, %0, t0")
TRY(load_as_user, AS_USER "lw %0, (%1)\n csrr t0, mscratch")
TRY(read_mode_as_user, AS_USER "csrr %0, mstatus")

CALLED uint32_t run_at(uint32_t (*code)(void))
{
    return code();
}

/* A user may execute flash, and only read `cell`. */
CALLED void protect(uint32_t more_bits)
{
    WRITE_CSR(pmpaddr0, (FLASH + (2 << 20) - 1) / 4);
    WRITE_CSR(pmpaddr1, (uintptr_t)cell / 4);
    WRITE_CSR(pmpcfg0, 0x1d | (0x11 | more_bits) << 8);
}

/* Four lines of the cache, after the one that it starts in. The function after it shares none. */
__attribute__((aligned(32))) CALLED uint32_t time_lines(void)
{
    const uint32_t start = READ_CSR(mcycle);

    __asm__ volatile(".rept 64\n c.nop\n .endr");
    return READ_CSR(mcycle) - start;
}

__attribute__((aligned(32))) CALLED void empty_cache(void)
{
    __asm__ volatile("fence.i");
}

CALLED uint32_t time_reads(uint32_t stride)
{
    const uint32_t start = READ_CSR(mcycle);

    for (uint32_t i = 0; i < 100; i++) {
        (void)table[i * stride];
    }
    return READ_CSR(mcycle) - start;
}

/* Mixes when each interrupt came into the result. */
CALLED uint32_t work_under_interrupts(void)
{
    uint32_t sum = 0;

    MTIMECMP(0) = MTIME(0) + 1;
    WRITE_CSR(mie, TIMER_INTERRUPT);
    __asm__ volatile("csrsi mstatus, 8");
    for (uint32_t i = 0; i < 300; i++) {
        sum = sum * 31 + ticks + table[i * 7 % 64] + (i % 50 ? 0 : time_lines());
        if (i % 50 == 0) {
            empty_cache();
        }
    }
    for (const uint32_t until = MTIME(0) + 20; MTIME(0) < until;) {
    }
    __asm__ volatile("wfi");
    WRITE_CSR(mie, 0);
    return sum + READ_CSR(mcycle);
}

CALLED uint32_t unmap_flash(void)
{
    QSPI(SPI_FCTRL) = 0;
    return time_lines();
}

CALLED void write_store(void)
{
    uint8_t zeros[256] = {0};

    board_store_replace(zeros, sizeof zeros);
}

CALLED void use_unwritten(void)
{
    if (never_written & 1) {
        ticks++;
    }
}

CALLED void crash_inside(void)
{
    REGISTER(0x40000000) = 1;
    ticks++;
}

CALLED void guard(void)
{
    if (secret == 0x1234) {
        console_print("open\n");
    }
    console_print("checked\n");
}

int main(void)
{
    const uint32_t first_handler = READ_CSR(mtvec);

    WRITE_CSR(mtvec, on_trap);
    console_start();
    console_print("ready\n");
    for (;;) {
        const char letter = console_get();

        if (letter == 'c' || letter == 'l') {
            WRITE_CSR(mtvec, letter == 'c' ? first_handler : 0);
            crash_inside();
        } else if (letter == 'u') {
            use_unwritten();
        } else if (letter == 'g') {
            guard();
        } else if (letter == 'w') {
            write_store();
            console_print("written\n");
        } else if (letter == 'i') {
            console_print_word(work_under_interrupts());
            console_print("\n");
        } else if (letter == 'x') {
            semihost(SYS_WRITE0, (uintptr_t) "bye\n");
            semihost(SYS_EXIT, APPLICATION_EXIT);
        }
    }
}
