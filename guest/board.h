/* What our firmware needs of any board. */
#ifndef GUEST_BOARD_H
#define GUEST_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start-up code leaves these variables as it finds them. */
#define NOINIT __attribute__((section(".noinit")))
/* The same, and far from the start of RAM, which bootloaders and programs wear most. */
#define PUF_REGION __attribute__((section(".puf")))

/* Runs before .data and .bss are set up, if the program defines it. */
void before_startup(void);
int main(void);

/* Whether the hardware says that SRAM has been without power since this was last called. */
bool board_take_cold_flag(void);
/* Whether software has dipped the supply since this was last called. */
bool board_take_dip_flag(void);

typedef struct {
    int32_t celsius;
    uint32_t supply_mv;
} BoardEnvironment;

BoardEnvironment board_environment(void);
/* Random bytes that do not come from SRAM. False if their source does not answer. */
bool board_noise(uint8_t *bytes, size_t size);

/* A few KiB of non-volatile memory, which reflashing leaves alone. */
void board_store_read(uint32_t offset, void *bytes, size_t size);
void board_store_replace(const void *bytes, size_t size);
/* That replaces its sector 0. A store in NOR flash has more, which board_store_read reaches too. */
enum { BOARD_SECTOR_SIZE = 4096 };
void board_sector_replace(uint32_t sector, const void *bytes, size_t size);
/* From the next reset on, flash is closed to debuggers, and on the M3 its code to writes. */
void board_protect_flash(void);
/* Until the next reset, the program can use only its stack, .data, .bss, the console and
 * board_standby. On a board with no MPU this does nothing. */
void board_confine(void);

/* Sleeps with SRAM powered. */
void board_stop(uint32_t milliseconds);
/* Takes SRAM's power away; the program starts anew when it wakes. The nRF52840 cannot time
 * this, and waits for a button. */
_Noreturn void board_standby(uint32_t milliseconds);
_Noreturn void board_reset(void);

void console_start(void);
void console_put(char character);
char console_get(void);
void console_flush(void);

void console_print(const char *text);
void console_print_word(uint32_t word);
void console_print_bytes(const uint8_t *bytes, size_t size);

#endif
