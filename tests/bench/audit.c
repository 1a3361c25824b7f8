#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "tests/bench/bench.h"

enum { AUDIT_ROUNDS = 3, RESTARTS = 10 };

static double time_audit(const char *build, const char *flags)
{
    g_autofree char *command = g_strdup_printf("'" BUILD_FOLDER "/coldcell' audit '" SOURCE_FOLDER
                                               "/scenarios/targets/m3-%s.yaml' --jobs 1 %s",
                                               build, flags);
    g_autofree char *output = NULL;
    const double start = seconds_now();
    int status = 0;

    if (!g_spawn_command_line_sync(command, &output, NULL, &status, NULL) || !WIFEXITED(status) ||
        WEXITSTATUS(status) > 1) {
        (void)fprintf(stderr, "bench: %s failed\n", command);
        exit(2);
    }
    return seconds_now() - start;
}

void bench_audit(void)
{
    static const char *const builds[] = {"weak", "hardened"};

    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autofree char *title = g_strdup_printf("audit (%s) / stock restart", builds[i]);
        g_autofree char *detail = NULL;
        double audit = 0;
        double stock = 0;

        for (uint32_t round = 0; round < AUDIT_ROUNDS; round++) {
            audit += time_audit(builds[i], "--set guesses=1") / AUDIT_ROUNDS;
            for (uint32_t restart = 0; restart < RESTARTS; restart++) {
                stock += measure_stock_qemu("nothing").seconds / (AUDIT_ROUNDS * RESTARTS);
            }
        }
        detail = g_strdup_printf("%.1f s, %.1f ms", audit, stock * 1e3);
        report(title, audit / stock, AT_MOST, 500, detail);
    }
}
