/* What the nRF52840 DK's support offers beyond board.h. */
#ifndef GUEST_NRF52840DK_NRF52840DK_H
#define GUEST_NRF52840DK_NRF52840DK_H

#include "guest/board.h"
#include "guest/cortex_m/startup.h"
#include "guest/nrf52840dk/nrf52840.h"

/* Triggers the task, and waits for the event. */
static inline void run_task(volatile uint32_t *task, volatile uint32_t *event)
{
    *event = 0;
    __asm__ volatile("" ::: "memory"); /* EasyDMA reads and writes RAM meanwhile */
    *task = 1;
    while (!*event) {
    }
    __asm__ volatile("" ::: "memory");
}

#endif
