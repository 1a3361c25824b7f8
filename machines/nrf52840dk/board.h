#ifndef MACHINES_NRF52840DK_BOARD_H
#define MACHINES_NRF52840DK_BOARD_H

#include "emulator/hw/machine.h"

extern const Machine nrf52840dk_machine;

#endif
