#include "tests/bench/bench.h"

void bench_nrf52840dk(void)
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
