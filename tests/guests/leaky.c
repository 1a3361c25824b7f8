/* Makes a key from SRAM and wipes it, but for a copy in RAM and a word in a register. */
#include "guest/board.h"
#include "guest/puf/sha256.h"

PUF_REGION uint8_t cells[256];
uint8_t key[SHA256_SIZE];
volatile uint8_t outbox[48];

__attribute__((noinline)) void use_key(void)
{
    for (size_t i = 0; i < 16; i++) {
        outbox[8 + i] = key[16 + i]; /* copying */
    }
    __asm__ volatile("ldr r9, [%0, #4]" : : "r"(key) : "memory"); /* loading */
}

__attribute__((noinline)) static void wipe(volatile uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = 0;
    }
}

__attribute__((noinline)) static void make_key(void)
{
    Sha256 hash;

    sha256_start(&hash);
    sha256_add(&hash, cells, sizeof cells);
    sha256_finish(&hash, key);
}

__attribute__((noinline)) static void wipe_stack(void)
{
    uint8_t spent[1024];

    wipe(spent, sizeof spent);
}

int main(void)
{
    make_key();
    use_key();
    wipe(key, sizeof key);
    wipe_stack();
    console_start();
    console_print("ready\n");
    return 0;
}
