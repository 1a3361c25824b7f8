/* Peripherals that are only names, so that the log can say what a guest touched. */
#ifndef MACHINES_M3_UNMODELLED_H
#define MACHINES_M3_UNMODELLED_H

#include "emulator/hw/device.h"

extern const DeviceType unmodelled, unmodelled_can, unmodelled_dac, unmodelled_fsmc, unmodelled_scs,
    unmodelled_sdio, unmodelled_tpiu, unmodelled_usb;

#endif
