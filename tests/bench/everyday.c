/* Firmware that waits, switches tasks or bangs pins, against stock QEMU that counts instructions.
 */
#include "tests/bench/bench.h"

/* Stock QEMU's SysTick runs at 24 MHz, and an instruction takes 64 ns. */
#define STOCK_FLAGS "-icount shift=6,sleep=off"
#define STOCK_INSTRUCTIONS_PER_TICK (60000 / 24e6 / 64e-9)

static void bench_work(const char *title, const char *guest, uint32_t ticks, double goal)
{
    g_autofree char *detail = NULL;
    double stock[ROUNDS];
    double ours[ROUNDS];

    for (uint32_t round = 0; round < ROUNDS; round++) {
        const Measure run = measure_guest_alone(guest, "");

        ours[round] = (double)run.instructions / run.seconds;
        stock[round] =
            ticks * STOCK_INSTRUCTIONS_PER_TICK / time_stock_guest_alone(guest, STOCK_FLAGS);
    }
    detail = g_strdup_printf("%.0f M instructions a second, %.0f M", median(ours) / 1e6,
                             median(stock) / 1e6);
    report(title, median(ours) / median(stock), AT_LEAST, goal, detail);
}

void bench_everyday(void)
{
    bench_work("a delay on the tick / stock, -icount", "delay", 30000, 30);
    bench_work("a spinning idle task / stock, -icount", "idle", 30000, 30);
    bench_work("switching tasks / stock, -icount", "switches", 2000, 3);
    bench_work("bit-banging / stock, -icount", "pins", 500, 8);
}
