/* What coverage, a check and a trace cost, in times a plain run. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "tests/bench/bench.h"

/* A trace has about 90 bytes for each instruction, so it is of only the start of a run. */
#define TRACED "--time 400ms"

static double time_instruction(const char *guest, const char *flags)
{
    const Measure run = measure_guest_alone(guest, flags);

    return run.seconds / (double)run.instructions;
}

static void bench_guest(const char *guest, const char *output)
{
    g_autofree char *coverage = g_strdup_printf("--coverage '%s'", output);
    g_autofree char *trace = g_strdup_printf("--trace '%s' " TRACED, output);
    const struct {
        const char *name, *flags;
        double goal;
    } kinds[] = {{"coverage", coverage, 1.5},
                 {"the uninitialised check", "--check uninitialised", 4},
                 {"a full trace", trace, 100}};
    double plain[ROUNDS];
    double ours[G_N_ELEMENTS(kinds)][ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        plain[round] = time_instruction(guest, "");
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
            ours[i][round] = time_instruction(guest, kinds[i].flags);
            g_unlink(output);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *title = g_strdup_printf("%s (%s) / plain", kinds[i].name, guest);
        g_autofree char *detail = g_strdup_printf("%.2f ns an instruction, %.2f ns",
                                                  median(ours[i]) * 1e9, median(plain) * 1e9);

        report(title, median(ours[i]) / median(plain), AT_MOST, kinds[i].goal, detail);
    }
}

void bench_instrumentation(void)
{
    g_autofree char *output = NULL;

    close(g_file_open_tmp("bench-XXXXXX", &output, NULL));
    bench_guest("hash", output);
    bench_guest("sort", output);
    bench_guest("switches", output);
}
