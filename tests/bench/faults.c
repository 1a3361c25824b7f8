/* Every instruction of a function of 10,000 is skipped in turn, against starting stock QEMU. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/bench/bench.h"

enum { TRIALS = 40000, RESTARTS = 5 };

static char *write_campaign(bool uses_snapshots)
{
    g_autofree char *text =
        g_strdup_printf("coldcell: 1\nmachine: m3\n"
                        "firmware: '" BUILD_FOLDER "/tests/faults/m3-faulted.elf'\n"
                        "setup: [{send: b}, {run_to: churn}]\n"
                        "steps: [{run_to: finished}, {read: {at: total, into: sum}},\n"
                        "        {record: {sum: sum}}]\ntrials: 4\n"
                        "faults: {inject: skip, sample: %d, fail_on: [], snapshots: %s}\n",
                        TRIALS, uses_snapshots ? "true" : "false");
    char *path = NULL;

    close(g_file_open_tmp("faults-XXXXXX.yaml", &path, NULL));
    g_file_set_contents(path, text, -1, NULL);
    return path;
}

static void bench_campaign(const char *title, bool uses_snapshots, Goal goal)
{
    g_autofree char *path = write_campaign(uses_snapshots);
    /* The last trial is there only if the function is as long as it is meant to be. */
    g_autofree char *last =
        g_strdup_printf("'" BUILD_FOLDER "/coldcell' test '%s' --trial %d", path, TRIALS);
    g_autofree char *all = g_strdup_printf("'" BUILD_FOLDER "/coldcell' test '%s' --jobs 1", path);
    g_autofree char *detail = NULL;
    double stock[ROUNDS] = {0};
    double ours[ROUNDS];

    measure_command(last);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t restart = 0; restart < RESTARTS; restart++) {
            stock[round] += measure_stock_qemu("nothing").seconds / RESTARTS;
        }
        ours[round] = measure_command(all).seconds / TRIALS;
    }
    g_unlink(path);
    detail = g_strdup_printf("%.0f a second, %.1f a second", 1 / median(ours), 1 / median(stock));
    report(title, median(stock) / median(ours), goal, 500, detail);
}

void bench_faults(void)
{
    bench_campaign("fault trials / stock restarts", true, AT_LEAST);
    bench_campaign("the same without snapshots", false, NO_GOAL);
}
