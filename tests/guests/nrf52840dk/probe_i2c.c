/* The secure element, through TWIM1 with no interrupts. */
#include "tests/guests/nrf52840dk/probe.h"

#define TWIM(offset) REGISTER(0x40004000 + (offset))

enum { STARTRX = 0x000, STARTTX = 0x008, STOP = 0x014, STOPPED = 0x104, NACK = 0x124 };
enum { RXD_PTR = 0x534, TXD_PTR = 0x544, STOPS_AT_THE_LAST = BIT(9) | BIT(12), CHIP = 0x60 };

uint8_t answer[67];
volatile uint32_t polls;

static bool transfer(uint32_t task, uint32_t address, const uint8_t *bytes, uint32_t size)
{
    const uint32_t pointer = task == STARTRX ? RXD_PTR : TXD_PTR;

    TWIM(0x588) = address;
    TWIM(pointer) = (uint32_t)bytes;
    TWIM(pointer + 4) = size;
    TWIM(STOPPED) = TWIM(NACK) = 0;
    TWIM(task) = 1;
    while (!TWIM(STOPPED)) {
        if (TWIM(NACK)) {
            run_task(&TWIM(STOP), &TWIM(STOPPED));
            return false;
        }
    }
    return true;
}

/* Wakes it, has it make a key, and asks without a pause until it answers. */
CALLED void poll_secure_element(void)
{
    static uint8_t make_key[] = {0x03, 0x07, 0x40, 0x04, 0x00, 0x00, 0x83, 0x87};
    static uint8_t sleep[] = {0x01};

    TWIM(0x508) = 27;
    TWIM(0x50c) = 26;
    TWIM(0x524) = 0x01980000;
    TWIM(0x200) = STOPS_AT_THE_LAST;
    TWIM(0x500) = 6;
    transfer(STARTTX, 0, sleep, 1);
    while (!transfer(STARTRX, CHIP, answer, 4)) {
    }
    transfer(STARTTX, CHIP, make_key, sizeof make_key);
    for (polls = 1; !transfer(STARTRX, CHIP, answer, sizeof answer); polls++) {
    }
    transfer(STARTTX, CHIP, sleep, 1);
}
