/* `sram analyze` and `sram reproduce`, as whole programs. */
#include <stdio.h>

#include "tests/bench/bench.h"

enum { DEVICES = 708, FEW_READOUTS = 700 };

static char *folder;

/* Its output. Exits if it fails. */
static char *shell(const char *command)
{
    char *out = NULL;
    int status = 0;

    require(g_spawn_sync(folder, (char *[]){"/bin/sh", "-c", (char *)command, NULL}, NULL,
                         G_SPAWN_DEFAULT, NULL, NULL, &out, NULL, &status, NULL) &&
                status == 0,
            command);
    return out;
}

typedef struct {
    double seconds, mib;
} Cost;

/* GNU time stands between, as a child's peak would start from this program's. */
static Cost cost_of(const char *arguments)
{
    g_autofree char *command =
        g_strdup_printf("/usr/bin/time -f %%M " COLDCELL " sram %s 2>&1 >/dev/null", arguments);
    const double start = seconds_of_children();
    g_autofree char *kib = shell(command);

    return (Cost){seconds_of_children() - start, g_ascii_strtod(kib, NULL) / 1024};
}

static void bench_fleet(void)
{
    g_autofree char *make = g_strdup_printf("for c in $(seq %d); do " COLDCELL
                                            " sram dump --chip $c --out fleet/$c || exit; done",
                                            DEVICES);
    g_autofree char *detail = NULL;
    double ours[ROUNDS];
    double numpy[ROUNDS];

    g_free(shell(make));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        g_autofree char *theirs = shell("OPENBLAS_NUM_THREADS=1 /usr/bin/python3 '" SOURCE_FOLDER
                                        "/tests/bench/analyze_with_numpy.py' fleet/*");
        g_autofree char *distance = NULL;
        char *rest = NULL;

        numpy[round] = g_ascii_strtod(theirs, &rest);
        ours[round] = cost_of("analyze fleet/* --json fleet.json").seconds;
        distance = shell("sed -n 's/^ \"inter_hd\"://p' fleet.json");
        if (ABS(g_ascii_strtod(distance, NULL) - g_ascii_strtod(rest, NULL)) > 1e-6) {
            report("distances that differ from NumPy's", 1, AT_MOST, 0, "");
        }
    }
    detail = g_strdup_printf("%.2f s, %.2f s of CPU", median(ours), median(numpy));
    report("analysing 708 devices / NumPy", median(numpy) / median(ours), AT_LEAST, 7, detail);
}

static void bench_readouts(void)
{
    g_autofree char *make = g_strdup_printf(COLDCELL " sram dump --count %d --out few && " COLDCELL
                                                     " sram dump --count %d --out many",
                                            FEW_READOUTS, 10 * FEW_READOUTS);
    g_autofree char *time_detail = NULL;
    g_autofree char *memory_detail = NULL;
    double seconds[2][ROUNDS];
    double mib[2][ROUNDS];

    g_free(shell(make));
    for (uint32_t round = 0; round < 2 * ROUNDS; round++) {
        const Cost cost = cost_of(round % 2 ? "analyze many" : "analyze few");

        seconds[round % 2][round / 2] = cost.seconds;
        mib[round % 2][round / 2] = cost.mib;
    }
    time_detail = g_strdup_printf("%.2f s, %.3f s of CPU", median(seconds[1]), median(seconds[0]));
    memory_detail = g_strdup_printf("%.1f MiB, %.1f MiB", median(mib[1]), median(mib[0]));
    report("time of 7,000 readouts / 700", median(seconds[1]) / median(seconds[0]), AT_MOST, 11,
           time_detail);
    report("memory of 7,000 readouts / 700", median(mib[1]) / median(mib[0]), AT_MOST, 1.05,
           memory_detail);
}

void bench_analysis(void)
{
    g_autofree char *detail = NULL;
    Cost cost;

    folder = g_dir_make_tmp("coldcell-bench-XXXXXX", NULL);
    g_assert(folder);
    bench_fleet();
    bench_readouts();
    cost = cost_of("reproduce --html paper.html");
    detail = g_strdup_printf("with its figures; it took %.1f s of CPU", cost.seconds);
    report("peak MiB of sram reproduce", cost.mib, AT_MOST, 1024, detail);
    g_free(shell("rm -r fleet fleet.json few many paper.html"));
    (void)remove(folder);
    g_free(folder);
}
