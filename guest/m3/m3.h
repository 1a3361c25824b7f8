/* What the M3's support offers beyond board.h. */
#ifndef GUEST_M3_M3_H
#define GUEST_M3_M3_H

#include "guest/board.h"
#include "guest/cortex_m/startup.h"
#include "guest/m3/stm32f103.h"

/* `mode` is its four bits of CRL or CRH. This turns the port's clock on. */
void pin_set_up(uint32_t port, uint32_t pin, uint32_t mode, bool is_high);
void pin_set(uint32_t port, uint32_t pin, bool is_high);
uint8_t spi_exchange(uint32_t spi, uint8_t byte);

/* Restarts the real-time clock, and sets its alarm. */
void rtc_alarm_in(uint32_t milliseconds);

#endif
