/* What the masters and parts of an I2C bus share. */
#ifndef MACHINES_PARTS_I2C_H
#define MACHINES_PARTS_I2C_H

#include "emulator/hw/i2c_bus.h"

/* For a master's waveform. Each draws what has just ended, and has SCL and SDA as its signals. */
#define I2C_SIGNALS "SCL SDA"
void i2c_draw_start(Device *dev, VTime bit_time);
void i2c_draw_byte(Device *dev, VTime bit_time, uint8_t byte, bool is_acknowledged);
void i2c_draw_stop(Device *dev, VTime bit_time);
void i2c_draw_idle(Device *dev);

#endif
