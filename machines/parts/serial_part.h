/* What parts on I2C and SPI have in common: following the frames of a bus, so that a part is left
 * with its own bytes. */
#ifndef MACHINES_PARTS_SERIAL_PART_H
#define MACHINES_PARTS_SERIAL_PART_H

#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/part.h"
#include "emulator/hw/spi_bus.h"

/* The start of such a part's state. */
typedef struct {
    uint32_t position; /* bytes since the transfer began, not counting an I2C address */
    bool is_open;
    bool is_reading; /* on I2C; on SPI, a part may set it */
    uint8_t address; /* on I2C, counted from the part's first */
    bool has_let_go; /* of SDA, as the master has not acknowledged a byte */
} Transfer;

typedef struct {
    /* The part is addressed or selected. On I2C, false is no acknowledge. May be NULL. */
    bool (*begin)(Device *dev);
    /* The byte that it sends next. It changes nothing. May be NULL. */
    uint8_t (*peek)(const Device *dev);
    /* A byte has gone by. In an I2C read, it is BUS_QUIET. */
    void (*take)(Device *dev, uint8_t byte);
    /* `is_stop` is false if a repeated start ends the transfer. May be NULL. */
    void (*end)(Device *dev, bool is_stop);
    /* In place of `take`, for a part that answers each byte itself. */
    uint8_t (*exchange)(Device *dev, uint8_t byte);
} SerialPart;

uint8_t serial_part_exchange(Device *dev, const SerialPart *part, uint32_t frame);
/* From its `input`, for any line. */
void serial_part_input(Device *dev, const SerialPart *part, uint32_t line);

/* Defines PREFIX_exchange. */
#define DEFINE_EXCHANGE(prefix, ...)                                                               \
    static const SerialPart prefix##_serial = {__VA_ARGS__};                                       \
    static uint8_t prefix##_exchange(Device *dev, uint32_t frame)                                  \
    {                                                                                              \
        return serial_part_exchange(dev, &prefix##_serial, frame);                                 \
    }

#endif
