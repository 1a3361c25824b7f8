#include "tests/guests/probe.h"

void (*volatile on_tick)(void);
void (*volatile on_interrupt)(void);
void (*volatile on_fault)(uint32_t *frame);
volatile uint32_t ticks, interrupts;

NOINIT uint32_t kept;
uint32_t initialised = 0x12345678;

void systick_handler(void)
{
    ticks++;
    if (on_tick) {
        on_tick();
    }
}

void interrupt_handler(void)
{
    interrupts++;
    if (on_interrupt) {
        on_interrupt();
    }
}

CALLED static void handle_fault(uint32_t *frame)
{
    if (!on_fault) {
        for (;;) {
        }
    }
    on_fault(frame);
}

__attribute__((naked)) void fault_handler(void)
{
    __asm__("mov r0, sp\n b handle_fault");
}

void start_ticks(uint32_t cycles, uint32_t mode)
{
    SYSTICK_CSR = 0;
    SYSTICK_RVR = cycles - 1;
    SYSTICK_CVR = 0;
    ticks = 0;
    SYSTICK_CSR = mode;
}

CALLED uint32_t weigh(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e, uint32_t f)
{
    return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

CALLED void say(const char *text)
{
    console_print(text);
}

CALLED static void echo(char character)
{
    console_put(character);
}

static void run_command(char letter)
{
    switch (letter) {
    case 'F':
        load_from_nowhere();
        break;
    case 'J':
        jump_to_nowhere();
        break;
    case 'L':
        lock_up();
        break;
    case 'S':
        spin_on_sdio();
        break;
    case 'P':
        poll_sdio_briefly();
        break;
    case 'M':
        print_markup();
        break;
    case 'H':
        try_host_file();
        break;
    case 'W':
        start_watchdog(1000);
        break;
    case 'B':
        meet_bkpt();
        break;
    case 'X':
    case 'Y':
        exit_with(letter == 'Y' ? 7 : 0);
        break;
    case 'R':
        console_flush();
        board_reset();
    case 'Z':
        console_flush();
        board_standby(3600 * 1000);
    default:
        echo(letter);
    }
}

int main(void)
{
    console_start();
    console_print("ready\r\n");
    for (;;) {
        run_command(console_get());
    }
}
