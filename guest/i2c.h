/* What our drivers need of a board's I2C bus: a master at 100 kHz. */
#ifndef GUEST_I2C_H
#define GUEST_I2C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void i2c_start(void);
/* Each is one transfer of at least a byte, and false unless the part acknowledges. The bytes
 * must be in RAM. */
bool i2c_write(uint8_t address, const uint8_t *bytes, size_t size);
bool i2c_read(uint8_t address, uint8_t *bytes, size_t size);

#endif
