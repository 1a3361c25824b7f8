#include "tests/bench/bench.h"

#define GUEST "'" BUILD_FOLDER "/tests/or1200/bench-%s.elf'"

static Measure ours_on(const char *guest)
{
    g_autofree char *command =
        g_strdup_printf(COLDCELL " run --machine or1200 "
                                 "--option memguard=paper --sram zero --stats " GUEST,
                        guest);

    return measure_command(command);
}

static double stock_on(const char *guest)
{
    g_autofree char *command =
        g_strdup_printf("qemu-system-or1k -M virt -nodefaults -display none -kernel " GUEST, guest);

    return measure_command(command).seconds;
}

/* Each side's start-up is taken off. */
void bench_or1200(void)
{
    g_autofree char *detail = NULL;
    double stock[ROUNDS];
    double ours[ROUNDS];
    Measure run = {0};

    for (uint32_t round = 0; round < ROUNDS; round++) {
        run = ours_on("quicksort");
        ours[round] = run.seconds - ours_on("nothing").seconds;
        stock[round] = stock_on("quicksort") - stock_on("nothing");
    }
    detail = g_strdup_printf("%.0f M instructions in %.2f s, %.2f s",
                             (double)run.instructions / 1e6, median(ours), median(stock));
    report("or1200 with caches and guard / stock", median(stock) / median(ours), AT_LEAST, 0.1,
           detail);
}
