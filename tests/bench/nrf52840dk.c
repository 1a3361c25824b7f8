#include "tests/bench/bench.h"

static void bench_boots(void)
{
    enum { BOOTS = 3000, RESTARTS = 5 };
    g_autofree char *flags = g_strdup_printf("--option wake_timer=1s --boots %d", BOOTS);
    g_autofree char *detail = NULL;
    double stock[ROUNDS] = {0};
    double ours[ROUNDS];
    Measure run = {0};

    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t restart = 0; restart < RESTARTS; restart++) {
            stock[round] += measure_stock_qemu("nothing").seconds / RESTARTS;
        }
        run = measure_nrf52840dk("bench-boot", flags);
        ours[round] = run.seconds / BOOTS;
    }
    detail = g_strdup_printf("%.0f a second of %" G_GUINT64_FORMAT " instructions, %.1f a second",
                             1 / median(ours), run.instructions / BOOTS, 1 / median(stock));
    report("nRF52840 boots / stock restarts", median(stock) / median(ours), AT_LEAST, 50, detail);
}

static void bench_idling(void)
{
    enum { SECONDS = 20 };
    g_autofree char *flags = g_strdup_printf("--step 'send: E' --time %ds", SECONDS);
    g_autofree char *detail = NULL;
    double took[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        took[round] = measure_nrf52840dk("probe", flags).seconds;
    }
    detail = g_strdup_printf("%d s in %.2f s, with start-up", SECONDS, median(took));
    report("idling in WFE / real time", SECONDS / median(took), AT_LEAST, 1, detail);
}

void bench_nrf52840dk(void)
{
    bench_boots();
    bench_idling();
}
