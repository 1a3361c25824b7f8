#ifndef MACHINES_PARTS_REGULATOR_H
#define MACHINES_PARTS_REGULATOR_H

#include "emulator/hw/device.h"

/* Its variant is the index of the option that fits it to the board. */
extern const DeviceType software_regulator;
enum { REGULATOR_IN_BUS = IN_FIRST };
enum { REGULATOR_ADDRESS = 0x4a };

#endif
