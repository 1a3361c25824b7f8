/* CLOCK, as a part of the device that it shares with POWER. */
#ifndef MACHINES_CHIPS_NRF52_CLOCK_H
#define MACHINES_CHIPS_NRF52_CLOCK_H

#include "machines/chips/nrf52/peripheral.h"

enum {
    HFCLKSTART = 0x00,
    HFCLKSTOP = 0x04,
    LFCLKSTART = 0x08,
    LFCLKSTOP = 0x0c,
    CAL = 0x10,
    CTSTART = 0x14,
    CTSTOP = 0x18,

    HFCLKSTARTED = 0x100,
    LFCLKSTARTED = 0x104,
    CAL_DONE = 0x10c,
    CTTO = 0x110,
    CTSTARTED = 0x128,
    CTSTOPPED = 0x12c,

    HFCLKRUN = 0x408,
    HFCLKSTAT = 0x40c,
    LFCLKRUN = 0x414,
    LFCLKSTAT = 0x418,
    LFCLKSRCCOPY = 0x41c,
    LFCLKSRC = 0x518,
    HFXODEBOUNCE = 0x528,
    CTIV = 0x538,
    ERRATUM_192 = 0x53c, /* undocumented, and written by Nordic's start-up code */
    TRACECONFIG = 0x55c,
    LFRCMODE = 0x5b4,
};
enum { HFXO_TIMER, LFCLK_TIMER, CALIBRATION_TIMER, INTERVAL_TIMER, CLOCK_TIMERS };

void nrf_clock_task(Device *dev, uint32_t task);
void nrf_clock_timer(Device *dev, uint32_t timer);
void nrf_clock_drive(Device *dev);

#endif
