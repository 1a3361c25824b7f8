#ifndef MACHINES_PARTS_SPI_NOR_H
#define MACHINES_PARTS_SPI_NOR_H

#include "emulator/hw/device.h"

/* Its variant is the index of its memory; the next memory, of one byte, is its status register. */
extern const DeviceType n25q128, mx25r64;

/* The pins carry a PinLevel, are active low, and are assumed to be pulled up. */
enum { NOR_IN_SELECT = IN_FIRST, NOR_IN_WRITE_PROTECT, NOR_IN_HOLD, NOR_IN_BUS, NOR_INPUTS };

#endif
