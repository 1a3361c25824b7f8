/* Campaigns with two jobs, and with a million trials. */
#include <sys/wait.h>

#include "tests/bench/bench.h"

static char *folder;

/* Returns the peak size of the largest process, in MiB. */
static double run_shell(const char *script)
{
    g_autofree char *command = g_strdup_printf("PATH='" BUILD_FOLDER "':$PATH; %s", script);
    char *words[] = {"sh", "-ec", command, NULL};
    struct rusage usage = {0};
    GPid process = 0;
    int status = 0;

    require(
        g_spawn_async(folder, words, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, &process, NULL) &&
            wait4(process, &status, 0, &usage) == process && status == 0,
        script);
    return (double)usage.ru_maxrss / 1024;
}

static double time_shell(const char *script)
{
    const double start = seconds_now();

    run_shell(script);
    return seconds_now() - start;
}

static void write_scenario(uint32_t trials, const char *span)
{
    g_autofree char *path = g_build_filename(folder, "s.yaml", NULL);
    g_autofree char *text = g_strdup_printf(
        "coldcell: 1\nmachine: m3\nfirmware: '" BUILD_FOLDER "/tests/guests/bench-hash.elf'\n"
        "setup: [run: 1ms]\ntrials: %u\nsteps: [run: %s, read_time: now, record: {now: now}]\n"
        "require: min(now) > 0\n",
        trials, span);

    g_file_set_contents(path, text, -1, NULL);
}

static void bench_two_jobs(const char *title, uint32_t trials, const char *span)
{
    g_autofree char *apart = g_strdup_printf(
        "half='coldcell test s.yaml --jobs 1 --trials %u'; $half & $half; wait $!", trials / 2);
    g_autofree char *detail = NULL;
    double alone[ROUNDS];
    double jobs[ROUNDS];
    double processes[ROUNDS];
    double ratios[ROUNDS];

    write_scenario(trials, span);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        alone[round] = time_shell("coldcell test s.yaml --jobs 1");
        jobs[round] = time_shell("coldcell test s.yaml --jobs 2");
        processes[round] = time_shell(apart);
        ratios[round] = processes[round] / jobs[round];
    }
    detail = g_strdup_printf("speed-up %.2f, %.2f", median(alone) / median(jobs),
                             median(alone) / median(processes));
    report(title, median(ratios), AT_LEAST, 0.9, detail);
}

void bench_scale(void)
{
    folder = g_dir_make_tmp("coldcell-bench-XXXXXX", NULL);
    bench_two_jobs("two jobs / two processes, long trials", 10000, "15ms");
    bench_two_jobs("two jobs / two processes, short trials", 60000, "1500us");
    write_scenario(1000000, "10us");
    report("a million trials, MiB",
           run_shell("coldcell test s.yaml --jobs 2 --json r.json --junit r.xml --csv r.csv "
                     "--html r.html"),
           AT_MOST, 200, "the largest process");
    report(
        "the same as four shards, merged, MiB",
        run_shell("for i in 1 2 3 4; do coldcell test s.yaml --shard $i/4 --json shard-$i; done; "
                  "coldcell merge shard-* --json merged.json; cmp merged.json r.json"),
        AT_MOST, 200, "the largest process");
    run_shell("rm s.yaml r.* shard-* merged.json; rmdir \"$PWD\"");
    g_free(folder);
}
