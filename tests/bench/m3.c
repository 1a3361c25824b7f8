/* The M3 as it boots, computes and waits. */
#include "tests/bench/bench.h"

void bench_boots(void)
{
    enum { RESTARTS = 5, BOOTS = 10000 };
    g_autofree char *flags = g_strdup_printf("--boots %d", BOOTS);
    g_autofree char *waking = g_strconcat("--option wake_timer=1s ", flags, NULL);
    g_autofree char *detail = NULL;
    g_autofree char *nrf_detail = NULL;
    double stock[ROUNDS] = {0};
    double m3[ROUNDS];
    double nrf[ROUNDS];
    Measure run = {0};

    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t restart = 0; restart < RESTARTS; restart++) {
            stock[round] += measure_stock_qemu("nothing", "").seconds / RESTARTS;
        }
        run = measure_coldcell("boot", flags);
        m3[round] = run.seconds / BOOTS;
        nrf[round] = measure_nrf52840dk("bench-boot", waking).seconds / BOOTS;
    }
    detail = g_strdup_printf("%.0f a second of %" G_GUINT64_FORMAT " instructions, %.1f a second",
                             1 / median(m3), run.instructions / BOOTS, 1 / median(stock));
    nrf_detail = g_strdup_printf("%.0f a second, %.0f", 1 / median(nrf), 1 / median(m3));
    report("boots / stock restarts", median(stock) / median(m3), AT_LEAST, 200, detail);
    report("nRF52840 boots / the M3's", median(m3) / median(nrf), AT_LEAST, 0.9, nrf_detail);
}

/* Each side's start-up is taken off. */
static void bench_compute(const char *guest)
{
    g_autofree char *title = g_strdup_printf("compute speed (%s) / stock, no -icount", guest);
    g_autofree char *detail = NULL;
    g_autofree char *counting_detail = NULL;
    double stock[ROUNDS];
    double counting[ROUNDS];
    double ours[ROUNDS];
    uint64_t instructions = 0;

    for (uint32_t round = 0; round < ROUNDS; round++) {
        const Measure run = measure_guest_alone(guest, "");

        ours[round] = run.seconds;
        stock[round] = time_stock_guest_alone(guest, "");
        counting[round] = time_stock_guest_alone(guest, "-icount shift=4,sleep=off");
        if (round > 0 && run.instructions != instructions) {
            report("instruction counts that differ", 1, AT_MOST, 0, guest);
        }
        instructions = run.instructions;
    }
    detail = g_strdup_printf("%.0f M instructions in %.2f s, %.2f s", (double)instructions / 1e6,
                             median(ours), median(stock));
    counting_detail = g_strdup_printf("%.2f s, %.2f s", median(ours), median(counting));
    report(title, median(stock) / median(ours), AT_LEAST, 1.2, detail);
    report("the same / stock, -icount", median(counting) / median(ours), AT_LEAST, 2.2,
           counting_detail);
}

void bench_waiting(void)
{
    const double polled_seconds = 2;
    g_autofree char *poll_detail = NULL;
    g_autofree char *sleep_detail = NULL;
    double polling[ROUNDS];
    double hour[ROUNDS];
    double second[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        polling[round] = measure_coldcell("poll", "").seconds;
        hour[round] = measure_coldcell("sleep", "--time 1h").seconds;
        second[round] = measure_coldcell("sleep", "--time 1s").seconds;
    }
    poll_detail = g_strdup_printf("%.0f s at 72 MHz in %.2f s", polled_seconds, median(polling));
    report("polling SysTick / real time", polled_seconds / median(polling), AT_LEAST, 1,
           poll_detail);
    sleep_detail = g_strdup_printf("%.1f ms, %.1f ms, with start-up", median(hour) * 1e3,
                                   median(second) * 1e3);
    report("cost of sleeping an hour / a second", median(hour) / median(second), AT_MOST, 1.25,
           sleep_detail);
}

void bench_memory(void)
{
    const double start = seconds_now();
    g_autofree char *detail = NULL;
    double mib[2] = {0};

    measure_memory("boot", 1000, 100000, mib);
    detail = g_strdup_printf("client and worker; the run took %.1f s", seconds_now() - start);
    report("peak MiB in 100,000 boots", mib[1], AT_MOST, 100, detail);
    report("that peak / the peak at boot 1,000", mib[1] / mib[0], AT_MOST, 1.01, "");
}

void bench_computing(void)
{
    bench_compute("hash");
    bench_compute("sort");
}
