/* A guest that spends its time polling a busy secure element, on each board. */
#include "tests/bench/bench.h"

enum { VIRTUAL_SECONDS = 10 };

/* The guest would print only if a signature failed. */
static double time_signing(const char *board)
{
    g_autofree char *command =
        g_strdup_printf(COLDCELL " run '" BUILD_FOLDER "/tests/atecc/%s-signing.elf' --machine %s "
                                 "--option atecc=riot --time %ds",
                        board, board, VIRTUAL_SECONDS);
    const double start = seconds_now();
    g_autofree char *printed = output_of_command(command);

    require(!*printed, command);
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
