/* An M3 with no CPU, driven by register access alone. */
#ifndef TESTS_SUPPORT_BARE_BOARD_H
#define TESTS_SUPPORT_BARE_BOARD_H

#include "emulator/hw/bus.h"
#include "emulator/hw/events.h"
#include "emulator/hw/power.h"
#include "emulator/hw/signals.h"
#include "tests/support/testing.h"

enum {
    RCC_CR = 0x40021000,
    RCC_CFGR = 0x40021004,
    RCC_CIR = 0x40021008,
    RCC_APB2RSTR = 0x4002100c,
    RCC_AHBENR = 0x40021014,
    RCC_APB2ENR = 0x40021018,
    RCC_APB1ENR = 0x4002101c,
    RCC_BDCR = 0x40021020,
    RCC_CSR = 0x40021024,
    AFIO_MAPR = 0x40010004,
    EXTI = 0x40010400,
    SPI1 = 0x40013000,
    SPI2 = 0x40003800,
    RAM = 0x20000000,
    PWR_CR = 0x40007000,
    PWR_CSR = 0x40007004,
    GPIOA = 0x40010800,
    GPIOB = 0x40010c00,
    GPIOC = 0x40011000,
};
enum {
    GPIO_CRL = 0,
    GPIO_CRH = 4,
    GPIO_IDR = 8,
    GPIO_ODR = 0xc,
    GPIO_BSRR = 0x10,
    GPIO_LCKR = 0x18
};
enum { PWR_PDDS = BIT(1), PWR_CWUF = BIT(2), PWR_CSBF = BIT(3), PWR_DBP = BIT(8) };

/* The board of the running test. */
extern Board *board;

void power_up_board(void);
/* The same, with every peripheral's clock on. */
void power_up_clocked_board(void);

uint32_t get(uint32_t address);
void set(uint32_t address, uint32_t value);
void pass(VTime span);
void hold_supply(uint32_t mv, VTime span);
void deep_sleep(bool sleeps);
bool interrupt_is_raised(uint32_t number);
/* `level` is a PinLevel, or PIN_VOLTAGE and millivolts. */
void drive(const char *pin, uint32_t level);
PinLevel level_of(const char *pin);
/* `mode` is four bits of CRL or CRH, for each of the pins, which are a word apart. This turns their
 * ports' clocks on. */
enum {
    CONFIG_ANALOG,
    CONFIG_OUTPUT = 3,
    CONFIG_INPUT,
    CONFIG_PULLED = 8,
    CONFIG_ALTERNATE = 11,
    CONFIG_ALTERNATE_OPEN_DRAIN = 15
};
void set_up_pins(const char *pins, uint32_t mode);
Memory *memory_named(const char *name);
double share_of_ones(const uint8_t *bytes, size_t size);
/* Bytes in and out as hex, on a port that is set to 4 MHz. */
const char *spi_transaction(uint32_t port, const char *select, const char *hex);

enum { DMA_ISR = 0x40020000, DMA_IFCR = 0x40020004 };
enum {
    DMA_INTERRUPTS = 0xe,
    DMA_FROM_MEMORY = BIT(4),
    DMA_CIRCULAR = BIT(5),
    DMA_HALF_WORDS = 0x500
};
/* A channel of DMA1, stepping through memory. */
void start_dma(uint32_t channel, uint32_t peripheral, uint32_t memory, uint32_t count,
               uint32_t mode);

/* From now on, the text that it returns grows with the console's, up to 63 bytes. */
const char *listen_to_console(void);

/* All entries, a line each. */
const char *board_log_text(void);

#endif
