/* TWIM1 on P0.27 and P0.26. */
#include "guest/i2c.h"
#include "guest/nrf52840dk/nrf52840dk.h"

#define TWIM(offset) REGISTER(0x40004000 + (offset))
enum { STARTRX = 0x000, STARTTX = 0x008, STOP = 0x014, STOPPED = 0x104, ERROR = 0x124 };
enum { SHORTS = 0x200, ERRORSRC = 0x4c4, ENABLE = 0x500, PSEL_SCL = 0x508, PSEL_SDA = 0x50c };
enum { FREQUENCY = 0x524, RXD_PTR = 0x534, TXD_PTR = 0x544, MAXCNT_AFTER_PTR = 4, ADDRESS = 0x588 };
enum { STOP_AFTER_LAST_BYTE = BIT(9) | BIT(12), AS_TWIM = 6, AT_100_KHZ = 0x01980000 };
enum { SCL_PIN = 27, SDA_PIN = 26, PIN_OPEN_DRAIN = 0x600 };

void i2c_start(void)
{
    P0_PIN_CNF(SCL_PIN) = PIN_OPEN_DRAIN | PIN_PULLED_UP;
    P0_PIN_CNF(SDA_PIN) = PIN_OPEN_DRAIN | PIN_PULLED_UP;
    TWIM(PSEL_SCL) = SCL_PIN;
    TWIM(PSEL_SDA) = SDA_PIN;
    TWIM(FREQUENCY) = AT_100_KHZ;
    TWIM(SHORTS) = STOP_AFTER_LAST_BYTE;
    TWIM(ENABLE) = AS_TWIM;
}

static bool transfer(uint32_t task, uint32_t pointer, uint8_t address, uintptr_t bytes, size_t size)
{
    TWIM(ADDRESS) = address;
    TWIM(pointer) = bytes;
    TWIM(pointer + MAXCNT_AFTER_PTR) = size;
    TWIM(STOPPED) = 0;
    TWIM(ERROR) = 0;
    __asm__ volatile("" ::: "memory"); /* EasyDMA reads and writes RAM meanwhile */
    TWIM(task) = 1;
    while (!TWIM(STOPPED) && !TWIM(ERROR)) {
    }
    __asm__ volatile("" ::: "memory");
    if (!TWIM(ERROR)) {
        return true;
    }
    /* After an error it keeps the bus until it is told to stop. */
    TWIM(STOP) = 1;
    while (!TWIM(STOPPED)) {
    }
    TWIM(ERRORSRC) = TWIM(ERRORSRC);
    return false;
}

bool i2c_write(uint8_t address, const uint8_t *bytes, size_t size)
{
    return transfer(STARTTX, TXD_PTR, address, (uintptr_t)bytes, size);
}

bool i2c_read(uint8_t address, uint8_t *bytes, size_t size)
{
    return transfer(STARTRX, RXD_PTR, address, (uintptr_t)bytes, size);
}
