#include "tests/guests/nrf52840dk/probe.h"

#define WDT(offset) REGISTER(0x40010000 + (offset))
#define PDM_START REGISTER(0x4001d000)
#define PDM_STARTED REGISTER(0x4001d100)

void (*volatile on_tick)(void);
void (*volatile on_fault)(uint32_t *frame);

NOINIT uint32_t kept;
uint32_t initialised = 0x12345678;

void systick_handler(void)
{
    if (on_tick) {
        on_tick();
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
    __asm__("tst lr, #4\n ite eq\n moveq r0, sp\n mrsne r0, psp\n b handle_fault");
}

void start_ticks(uint32_t cycles)
{
    REGISTER(0xe000e014) = cycles - 1;
    REGISTER(0xe000e018) = 0;
    REGISTER(0xe000e010) = 7;
}

CALLED void start_watchdog(uint32_t milliseconds)
{
    WDT(0x504) = milliseconds * 32768 / 1000;
    WDT(0x000) = 1;
}

CALLED void lock_up(void)
{
    INSTRUCTION("cpsid f\n udf 0");
}

CALLED void erase_page(uint32_t address)
{
    NVMC_CONFIG = NVMC_ERASES;
    NVMC_ERASEPAGE = address;
}

CALLED void spin_on_microphone(void)
{
    run_task(&PDM_START, &PDM_STARTED);
}

static void run_command(char letter)
{
    switch (letter) {
    case 'A':
        spin_on_microphone();
        break;
    case 'L':
        lock_up();
        break;
    case 'P':
        for (;;) {
            poll_secure_element();
        }
    case 'E':
        for (;;) {
            board_stop(1);
        }
    case 'S':
        console_print("sum;");
        console_print_word(sum_series(3000, 0));
        break;
    case 'R':
        board_reset();
    case 'Z':
        board_standby(0);
    default:
        console_put(letter);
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
