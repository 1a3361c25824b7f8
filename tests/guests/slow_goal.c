/* A lock whose goal comes late. Each command refuses, unless a fault skips the branch. */
#include "guest/board.h"

static volatile uint32_t counter;
static volatile bool is_allowed;

__attribute__((noinline)) static void wait_long(void)
{
    for (counter = 0; counter < 50000; counter++) {
    }
}

__attribute__((noinline)) static void flood(void)
{
    static const char line[] = "................................................................\n";

    for (counter = 0; counter < 20000; counter++) {
        register uint32_t operation __asm__("r0") = 4; /* SYS_WRITE0 */
        register const char *text __asm__("r1") = line;

        __asm__ volatile("bkpt 0xab" : "+r"(operation) : "r"(text) : "memory");
    }
}

__attribute__((noinline)) static void open_lock(char command)
{
    if (command == 's') {
        wait_long();
    } else if (command == 'f') {
        flood();
    } else {
        console_print("denied\n");
    }
    console_print("OPEN\n");
}

__attribute__((noinline, used)) static bool permits(void)
{
    return is_allowed;
}

int main(void)
{
    console_start();
    console_print("ready\n");
    for (;;) {
        const char command = console_get();

        if (permits()) {
            open_lock(command);
        } else {
            console_print("denied\n");
        }
    }
}
