/* The CPU time and the memory of a default audit. */
#include <stdlib.h>
#include <sys/wait.h>

#include "tests/bench/bench.h"

enum { MOST_SECONDS = 30, MOST_MIB = 300, SAMPLE_US = 100000 };

/* Of the command and its workers together. */
static double resident_mib(GPid client)
{
    g_autofree char *command = g_strdup_printf("ps -o rss= -p %d --ppid %d", client, client);
    g_autofree char *listed = output_of_command(command);
    double kib = 0;

    for (char *line = listed; *line; line++) {
        kib += strtod(line, &line);
    }
    return kib / 1024;
}

static void measure_audit(const char *target)
{
    g_autofree char *path = g_strdup_printf(SOURCE_FOLDER "/scenarios/targets/%s.yaml", target);
    g_autofree char *time_title = g_strdup_printf("audit (%s), CPU seconds", target);
    g_autofree char *memory_title = g_strdup_printf("audit (%s), MiB", target);
    char *words[] = {BUILD_FOLDER "/coldcell", "audit", path, NULL};
    struct rusage usage = {0};
    GPid client = 0;
    double peak = 0;
    int status = -1;

    if (g_spawn_async(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, &client, NULL)) {
        while (wait4(client, &status, WNOHANG, &usage) == 0) {
            const double now = resident_mib(client);

            peak = MAX(peak, now);
            g_usleep(SAMPLE_US);
        }
    }
    require(WIFEXITED(status) && WEXITSTATUS(status) <= 1, time_title);
    report(time_title, cpu_seconds(&usage), AT_MOST, MOST_SECONDS, "");
    report(memory_title, peak, AT_MOST, MOST_MIB, "with its workers");
}

void bench_audit(void)
{
    measure_audit("m3-weak");
    measure_audit("m3-hardened");
    measure_audit("nrf52840dk-weak");
    measure_audit("nrf52840dk-hardened");
}
