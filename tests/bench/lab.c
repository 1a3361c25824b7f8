#include <stdlib.h>

#include "tests/bench/bench.h"

#define UNDER_XVFB "xvfb-run -a -s '-screen 0 1440x900x24 -nolisten tcp' "
#define LAB "\"" BUILD_FOLDER "/coldcell\" lab --machine nrf52840dk"
#define FRAME_MS (1000.0 / 60)

enum { PAUSED_SECONDS = 5 };

static double frame_ms(const char *keys)
{
    g_autofree char *command = g_strdup_printf(
        UNDER_XVFB "sh -c 'xdotool mousemove 700 20; (sleep 0.6; xdotool key %s) & " LAB
                   " --measure 180'",
        keys);
    g_autofree char *printed = output_of_command(command);

    return strtod(printed, NULL);
}

/* CPU time of the window's process and its worker, while nothing happens. */
static double paused_share(void)
{
    g_autofree char *command = g_strdup_printf(
        UNDER_XVFB "sh -c '" LAB " --paused & lab=$!; sleep 1; "
                   "spent() { cat /proc/$lab/task/*/schedstat /proc/$(pgrep -P $lab)/schedstat | "
                   "awk \"{ sum += \\$1 } END { print sum }\" OFMT=%%.0f; }; "
                   "spent; sleep %d; spent; kill $lab'",
        PAUSED_SECONDS);
    g_autofree char *printed = output_of_command(command);
    char *second = NULL;
    const double before = strtod(printed, &second);

    return (strtod(second, NULL) - before) / 1e9 / PAUSED_SECONDS;
}

void bench_lab(void)
{
    static const struct {
        const char *title, *keys;
    } cases[] = {{"lab frame, running / 60 Hz frame", "1"},
                 {"lab frame, in a cut / 60 Hz frame", "t t t O O c"}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *detail = NULL;
        double work[ROUNDS];

        for (uint32_t round = 0; round < ROUNDS; round++) {
            work[round] = frame_ms(cases[i].keys);
        }
        detail = g_strdup_printf("%.2f ms, with 256 KiB live", median(work));
        report(cases[i].title, median(work) / FRAME_MS, AT_MOST, 0.25, detail);
    }
    report("CPU time of a paused lab / real time", paused_share(), AT_MOST, 0.01,
           "window and worker");
}
