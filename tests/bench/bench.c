#include "tests/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

static uint32_t misses;

double seconds_now(void)
{
    return (double)g_get_monotonic_time() / 1e6;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

void report(const char *what, double value, Goal goal, double limit, const char *detail)
{
    const bool misses_goal =
        (goal == AT_LEAST && value < limit) || (goal == AT_MOST && value > limit);
    g_autofree char *wanted = goal == NO_GOAL
                                  ? g_strdup("")
                                  : g_strdup_printf("%s %g", goal == AT_LEAST ? ">=" : "<=", limit);

    misses += misses_goal;
    (void)printf("%-42s %7.2f  %-8s %-6s %s\n", what, value, wanted, misses_goal ? "MISSED" : "",
                 detail);
    (void)fflush(stdout);
}

/* With names, only those run. */
int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } benchmarks[] = {
        {"boots", bench_boots},
        {"boards", bench_boards},
        {"compute", bench_computing},
        {"waiting", bench_waiting},
        {"instrumentation", bench_instrumentation},
        {"audit", bench_audit},
        {"faults", bench_faults},
        {"secure-element", bench_secure_element},
        {"parts", bench_parts},
        {"hifive1b", bench_hifive1b},
        {"or1200", bench_or1200},
        {"nrf52840dk", bench_nrf52840dk},
        {"sampler", bench_sampler},
        {"conditions", bench_conditions},
        {"analysis", bench_analysis},
        {"memory", bench_memory},
        {"lab", bench_lab},
        {"scale", bench_scale},
        {"growth", bench_growth},
        {"cryptocell", bench_cryptocell},
        {"usb", bench_usb},
        {"python", bench_python},
        {"everyday", bench_everyday},
        {"renode", bench_renode},
        {"radio", bench_radio},
    };
    int chosen = 0;

    (void)printf("%-42s %7s  %-15s %s\n", "", "result", "goal", "ours, baseline");
    for (size_t i = 0; i < G_N_ELEMENTS(benchmarks); i++) {
        if (count == 1 || g_strv_contains((const char *const *)words + 1, benchmarks[i].name)) {
            benchmarks[i].run();
            chosen++;
        }
    }
    for (size_t i = 0; chosen < count - 1 && i < G_N_ELEMENTS(benchmarks); i++) {
        (void)fprintf(stderr, "%s %s", i ? "" : "bench: the names are", benchmarks[i].name);
    }
    if (chosen < count - 1) {
        (void)fputc('\n', stderr);
        return 2;
    }
    return misses > 0;
}
