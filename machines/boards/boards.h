#ifndef MACHINES_BOARDS_BOARDS_H
#define MACHINES_BOARDS_BOARDS_H

#include "emulator/hw/machine.h"

extern const Machine m3_machine, nrf52840dk_machine, or1200_machine;

/* A device that is only a name, so that the log can say what a guest touched. */
extern const DeviceType unmodelled;

/* The fields of a Machine for the tables of these names. */
#define MACHINE_TABLES                                                                             \
    .memories = memories, .memory_count = G_N_ELEMENTS(memories), .devices = devices,              \
    .device_count = G_N_ELEMENTS(devices), .wires = wires, .wire_count = G_N_ELEMENTS(wires)

#endif
