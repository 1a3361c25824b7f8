/* A guest that spends its time polling a busy secure element, on each board. */
#include <stdlib.h>

#include "tests/bench/bench.h"

enum { VIRTUAL_SECONDS = 10 };

/* The guest would print only if a signature failed. */
static double time_signing(const char *board)
{
    g_autofree char *command = g_strdup_printf("'" BUILD_FOLDER "/coldcell' run '" BUILD_FOLDER
                                               "/tests/atecc/%s-signing.elf' --machine %s "
                                               "--option atecc=riot --time %ds",
                                               board, board, VIRTUAL_SECONDS);
    g_autofree char *printed = NULL;
    const double start = seconds_now();
    int status = 0;

    if (!g_spawn_command_line_sync(command, &printed, NULL, &status, NULL) || status != 0 ||
        *printed) {
        g_printerr("failed: %s\n", command);
        exit(2);
    }
    return seconds_now() - start;
}

void bench_secure_element(void)
{
    static const char *const boards[] = {"m3", "nrf52840dk"};

    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        g_autofree char *title = g_strdup_printf("polling an ATECC / real time, %s", boards[i]);
        g_autofree char *detail = NULL;
        double seconds[ROUNDS];

        for (uint32_t round = 0; round < ROUNDS; round++) {
            seconds[round] = time_signing(boards[i]);
        }
        detail = g_strdup_printf("%d s in %.2f s", VIRTUAL_SECONDS, median(seconds));
        report(title, VIRTUAL_SECONDS / median(seconds), AT_LEAST, 1, detail);
    }
}
