/* Faults at every instruction of a function of 10,000, with snapshots and pruning and without. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/bench/bench.h"

static double time_campaign(const char *fault, const char *shortcuts)
{
    g_autofree char *text = g_strdup_printf(
        "coldcell: 1\nmachine: m3\n"
        "firmware: '" BUILD_FOLDER "/tests/faults/m3-faulted.elf'\n"
        "setup: [{send: b}, {run_to: churn}]\n"
        "steps: [{run_to: finished, within: 10ms}, {read: {at: total, into: sum}},\n"
        "        {record: {sum: sum}}]\n"
        "faults: {inject: %s, fail_on: [], snapshots: %s, prune: %s}\n",
        fault, shortcuts, shortcuts);
    g_autofree char *path = NULL;
    g_autofree char *command = NULL;
    double seconds = 0;

    close(g_file_open_tmp("faults-XXXXXX.yaml", &path, NULL));
    g_file_set_contents(path, text, -1, NULL);
    command = g_strdup_printf(COLDCELL " test '%s' --jobs 1", path);
    seconds = measure_command(command).seconds;
    g_unlink(path);
    return seconds;
}

static void bench_campaign(const char *title, const char *fault, Goal goal, double limit)
{
    g_autofree char *detail = NULL;
    double with[ROUNDS];
    double without[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        with[round] = time_campaign(fault, "true");
        without[round] = time_campaign(fault, "false");
    }
    detail = g_strdup_printf("%.3f s, %.3f s", median(with), median(without));
    report(title, median(without) / median(with), goal, limit, detail);
}

void bench_faults(void)
{
    bench_campaign("register flips / no snapshots or pruning",
                   "{kind: flip, register: all, bits: 3}", AT_LEAST, 4);
    bench_campaign("skips / the same", "skip", NO_GOAL, 0);
}
