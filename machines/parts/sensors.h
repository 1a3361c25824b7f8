/* I2C sensors. Each one's variant is its address, and it reads the board's temperature. */
#ifndef MACHINES_PARTS_SENSORS_H
#define MACHINES_PARTS_SENSORS_H

#include "emulator/hw/device.h"

/* What it senses comes in as a Sensor's axes. Its data-ready pin carries a PinLevel. */
enum {
    SENSOR_IN_BUS = IN_FIRST,
    SENSOR_IN_BUS_MOVED, /* the master is on other pins than those that it is soldered to */
    SENSOR_IN_VALUE,
    SENSOR_INPUTS = SENSOR_IN_VALUE + 3,
};
enum { SENSOR_OUT_READY };

extern const DeviceType isl29020, lps331ap, l3g4200d, lsm303dlhc_accelerometer,
    lsm303dlhc_magnetometer;

#endif
