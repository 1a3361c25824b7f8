#include "tests/bench/bench.h"

static double time_bare(const char *guest)
{
    g_autofree char *command = g_strdup_printf(
        "'" BUILD_FOLDER "/tests/bare-unicorn' '" BUILD_FOLDER "/tests/guests/bench-%s.elf'",
        guest);

    return measure_command(command).seconds;
}

static void bench_guest(const char *guest)
{
    g_autofree char *brief = g_strconcat(guest, "-briefly", NULL);
    g_autofree char *speed = g_strdup_printf("Unicorn engine (%s) / bare Unicorn", guest);
    g_autofree char *cost = g_strdup_printf("time with the read check (%s) / without", guest);
    g_autofree char *speed_detail = NULL;
    g_autofree char *cost_detail = NULL;
    double bare[ROUNDS];
    double ours[ROUNDS];
    double checked[ROUNDS];
    uint64_t instructions = 0;

    for (uint32_t round = 0; round < ROUNDS; round++) {
        const double start_up = measure_coldcell("nothing", "--engine unicorn").seconds;
        const Measure run = measure_coldcell(brief, "--engine unicorn");

        bare[round] = time_bare(brief) - time_bare("nothing");
        ours[round] = run.seconds - start_up;
        checked[round] = measure_coldcell(brief, "--check uninitialised").seconds - start_up;
        instructions = run.instructions;
    }
    speed_detail = g_strdup_printf("%.0f M instructions in %.2f s, %.2f s",
                                   (double)instructions / 1e6, median(ours), median(bare));
    cost_detail = g_strdup_printf("%.2f s, %.2f s", median(checked), median(ours));
    report(speed, median(bare) / median(ours), AT_LEAST, 0.8, speed_detail);
    report(cost, median(checked) / median(ours), AT_MOST, 5, cost_detail);
}

void bench_unicorn(void)
{
    bench_guest("hash");
    bench_guest("sort");
}
