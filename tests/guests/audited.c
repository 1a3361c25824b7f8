/* A firmware for the audit to get wrong. Its settings are rewritten in flash. */
#include "guest/board.h"
#include "guest/puf/sha256.h"

enum { SHARES_CELLS = 1, HALTS_WHEN_WARM = 2, HANGS_WHEN_WARM = 4, MOCKS_WHEN_WARM = 8 };
enum { WARNS_WHEN_WARM = 16 };
enum { SEED_CELLS = 64, SECURE_CELLS = 256 };

const volatile uint32_t quirks __attribute__((section(".rodata")));

PUF_REGION static volatile uint8_t cells[SECURE_CELLS + SEED_CELLS];
uint32_t seed;
uint8_t secure_seed[SHA256_SIZE];

static void make_seeds(void)
{
    const uint32_t from = quirks & SHARES_CELLS ? 0 : SECURE_CELLS;
    Sha256 hash;

    for (uint32_t i = 0; i < SEED_CELLS; i++) {
        seed = seed * 31 + cells[from + i];
    }
    sha256_start(&hash);
    sha256_add(&hash, (const void *)cells, SECURE_CELLS);
    sha256_finish(&hash, secure_seed);
}

int main(void)
{
    const uint32_t when_warm = board_take_cold_flag() ? 0 : quirks;
    uint32_t state = 0;

    console_start();
    console_print(when_warm & (HALTS_WHEN_WARM | WARNS_WHEN_WARM) ? "stale\n" : "");
    if (when_warm & (HALTS_WHEN_WARM | HANGS_WHEN_WARM)) {
        return 0;
    }
    if (when_warm & MOCKS_WHEN_WARM) {
        console_print("nonce </p><script>alert(1)</script>]]>&\"\x1b[2J\x1b]0;x\a\x9b\b\t=1+1\n");
    }
    make_seeds();
    state = seed;
    for (uint32_t i = 0; i < 2; i++) {
        state = state * 1664525 + 1013904223;
        console_print("nonce ");
        console_print_word(state);
        console_print("\n");
    }
    console_print("up\n");
    return 0;
}
