/* What a card's size costs a campaign that cuts the power under it. */
#include "tests/bench/bench.h"

static double time_campaign(const char *size)
{
    g_autofree char *command = g_strdup_printf(
        COLDCELL " test bundled:scenarios/faults/sd-sound.yaml --jobs 1 --set size=%s", size);
    const double start = seconds_now();

    g_free(output_of_command(command));
    return seconds_now() - start;
}

void bench_parts(void)
{
    g_autofree char *detail = NULL;
    double small[ROUNDS];
    double large[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        small[round] = time_campaign("4MiB");
        large[round] = time_campaign("32GiB");
    }
    detail = g_strdup_printf("%.2f s and %.2f s", median(large), median(small));
    report("cuts under a card of 32 GiB / of 4 MiB", median(large) / median(small), AT_MOST, 1.2,
           detail);
}
