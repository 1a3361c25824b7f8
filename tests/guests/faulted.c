/* What the tests of fault campaigns strike at. Each command is one character. */
#include "guest/board.h"

#ifdef __arm__
// NOLINTNEXTLINE(performance-no-int-to-ptr)
#define SYSTICK ((volatile uint32_t *)0xe000e010)
#endif

enum { WORDS = 8, BENCH_ROUNDS = 910 }; /* 10,000 instructions on the M3 */

uint32_t words[WORDS];
volatile uint32_t ticks, total;
const volatile uint32_t constant = 0x11223344;

void systick_handler(void)
{
    ticks++;
}

__attribute__((noinline)) void sort(void)
{
    uint32_t state = constant;

    for (uint32_t sorted = 0; sorted < WORDS; sorted++) {
        uint32_t place = sorted;

        state = state * 69069 + (state & 16 ? 1 : 3);
        for (; place > 0 && words[place - 1] > state; place--) {
            words[place] = words[place - 1];
        }
        words[place] = state;
    }
}

/* With an interrupt every so often, where there is a SysTick. */
__attribute__((noinline)) void work(void)
{
    uint32_t sum = 0;

#ifdef __arm__
    SYSTICK[1] = 96;
    SYSTICK[0] = 7;
#endif
    sort();
#ifdef __arm__
    SYSTICK[0] = 0;
#endif
    for (uint32_t i = 0; i < WORDS; i++) {
        sum = sum * 31 + words[i];
    }
    total = sum;
}

__attribute__((noinline)) void count_to_ten(void)
{
    total = 0;
    for (volatile uint32_t i = 0; i < 10; i++) {
        total++;
    }
}

__attribute__((noinline)) void churn(void)
{
    uint32_t state = 1;

    for (uint32_t round = 0; round < BENCH_ROUNDS; round++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        words[round % WORDS] += state;
    }
    total = words[0];
}

__attribute__((noinline)) void finished(void)
{
    __asm__ volatile("");
}

static void print_stored(void)
{
    uint8_t bytes[4];

    board_store_read(0, bytes, sizeof bytes);
    console_print("stored ");
    console_print_bytes(bytes, sizeof bytes);
    console_print("\n");
}

static void run_command(char command)
{
    const uint8_t bytes[4] = {(uint8_t)command, (uint8_t)command, (uint8_t)command,
                              (uint8_t)command};

    if (command == 'w') {
        work();
    } else if (command == 'c') {
        count_to_ten();
    } else if (command == 'b') {
        churn();
    } else if (command == 'r') {
        print_stored();
    } else {
        board_store_replace(bytes, sizeof bytes);
    }
}

int main(void)
{
    console_start();
    print_stored();
    for (;;) {
        run_command(console_get());
        finished();
        console_print_word(total);
        console_print(";\n");
    }
}
