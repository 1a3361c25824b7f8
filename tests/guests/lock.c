/* A lock that stays shut unless a fault sets `is_allowed`. Each command is another way to open. */
#include "guest/board.h"

static volatile uint32_t counter, alarms;
static volatile bool is_allowed;
static volatile uint32_t is_saving NOINIT;

enum { SAVING = 0x5a71296 };

__attribute__((noinline)) static void delay(void)
{
    for (counter = 0; counter < 4000; counter++) {
    }
}

__attribute__((noinline)) static void raise_alarm(void)
{
    alarms++;
}

__attribute__((noinline)) static bool read_permission(void)
{
    return is_allowed;
}

/* These two have a symbol, but only their inlined copies run. */
__attribute__((always_inline, used)) static inline bool permits(void)
{
    counter = 0;
    return read_permission();
}

__attribute__((always_inline, used)) static inline void unlock(void)
{
    console_print("OPEN\n");
}

__attribute__((noinline)) static void run_command(char command)
{
    const bool opens = permits();

    if (command == 's') {
        is_saving = SAVING;
        delay();
        is_saving = 0;
    }
    console_print(opens && command == 'q' ? "welcome\n" : "denied\n");
    if (command == 'q') {
        console_get();
    }
    if (opens) {
        raise_alarm();
        delay();
        unlock();
    }
}

int main(void)
{
    console_start();
    console_print("ready\n");
    if (is_saving == SAVING) {
        __builtin_trap();
    }
    for (;;) {
        run_command(console_get());
    }
}
