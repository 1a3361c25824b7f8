#ifndef MACHINES_BOARDS_BOARDS_H
#define MACHINES_BOARDS_BOARDS_H

#include "emulator/hw/machine.h"

extern const Machine m3_machine, nrf52840dk_machine, or1200_machine;

/* A device that is only a name, so that the log can say what a guest touched. */
extern const DeviceType unmodelled;

#endif
