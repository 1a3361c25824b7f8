#include "tests/bench/bench.h"

#define GUEST "'" BUILD_FOLDER "/tests/hifive1b/hifive1b-work.elf'"

static double ours_on(char letter)
{
    g_autofree char *command =
        g_strdup_printf(COLDCELL " run --sram zero --stats --step 'send: %c' " GUEST, letter);

    return measure_command(command).seconds;
}

static double stock_on(char letter)
{
    g_autofree char *command =
        g_strdup_printf("sh -c \"echo %c | qemu-system-riscv32 -M sifive_e,revb=true -nodefaults "
                        "-display none -serial stdio -semihosting -kernel " GUEST "\"",
                        letter);

    return measure_command(command).seconds;
}

/* Each side's start-up is taken off. */
static void compare(const char *title, char letter)
{
    g_autofree char *detail = NULL;
    double stock[ROUNDS];
    double ours[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        ours[round] = ours_on(letter) - ours_on('x');
        stock[round] = stock_on(letter) - stock_on('x');
    }
    detail = g_strdup_printf("%.2f s, %.2f s", median(ours), median(stock));
    report(title, median(stock) / median(ours), AT_LEAST, 1, detail);
}

void bench_hifive1b(void)
{
    compare("hifive1b sorting / stock", 's');
    compare("hifive1b hashing / stock", 'h');
}
