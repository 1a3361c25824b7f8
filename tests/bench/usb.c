#include "tests/bench/bench.h"

/* With start-up and enumeration. */
static void bench_gadget(const char *board, bool streams, uint32_t seconds, double goal)
{
    g_autofree char *command = g_strdup_printf(
        COLDCELL " run '" BUILD_FOLDER "/tests/guests/usb/%s-gadget.elf' --stats --machine %s "
                 "--option console=usb --time %us %s",
        board, board, seconds, streams ? "--step \"send: '*'\"" : "");
    g_autofree char *title =
        g_strdup_printf("%s USB on %s / real time", streams ? "saturated" : "idle", board);
    g_autofree char *detail = NULL;
    double took[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        took[round] = measure_command(command).seconds;
    }
    detail = g_strdup_printf("%u s in %.2f s", seconds, median(took));
    report(title, seconds / median(took), AT_LEAST, goal, detail);
}

void bench_usb(void)
{
    static const char *const boards[] = {"m3", "nrf52840dk"};

    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        bench_gadget(boards[i], false, 100, 100);
        bench_gadget(boards[i], true, 3, 5);
    }
}
