#ifndef MACHINES_PARTS_AT86RF231_H
#define MACHINES_PARTS_AT86RF231_H

#include "emulator/hw/device.h"

extern const DeviceType at86rf231;

/* The pins carry a PinLevel. Select and reset are active low, and are assumed to be pulled up. */
enum { RADIO_IN_SELECT = IN_FIRST, RADIO_IN_RESET, RADIO_IN_SLP_TR, RADIO_IN_BUS, RADIO_INPUTS };
enum { RADIO_OUT_IRQ };

#endif
