/* Presses a button when the chip has been off for a while. */
#ifndef MACHINES_PARTS_WAKE_TIMER_H
#define MACHINES_PARTS_WAKE_TIMER_H

#include "emulator/hw/device.h"

/* Its variant is the index of the option that holds the delay. */
extern const DeviceType wake_timer;
enum { WAKE_TIMER_IN_SYSTEM_OFF = IN_FIRST };
enum { WAKE_TIMER_OUT_BUTTON };

#endif
