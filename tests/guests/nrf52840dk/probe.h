/* The nRF52840 DK's guest for the tests. Scenarios call its functions; `coldcell run` picks one by
 * a typed letter. */
#ifndef TESTS_GUESTS_NRF52840DK_PROBE_H
#define TESTS_GUESTS_NRF52840DK_PROBE_H

#include "guest/nrf52840dk/nrf52840dk.h"

#define CALLED __attribute__((noinline, used))
#define INSTRUCTION(text) __asm__ volatile("" text ::: "memory")
#define SCB_CFSR REGISTER(0xe000ed28)

enum { FRAME_LR = 5, FRAME_PC = 6, FRAME_XPSR = 7 };

/* What the shared handlers do next, if set. */
extern void (*volatile on_tick)(void);
extern void (*volatile on_fault)(uint32_t *frame);

void start_ticks(uint32_t cycles);
uint32_t sum_series(uint32_t terms, uint32_t cycles);
void poll_secure_element(void);

#endif
