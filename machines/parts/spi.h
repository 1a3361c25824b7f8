/* What the masters and parts of an SPI bus share. */
#ifndef MACHINES_PARTS_SPI_H
#define MACHINES_PARTS_SPI_H

#include "emulator/hw/device.h"

/* A frame is a byte, with this added in modes 1 and 2. */
enum { SPI_ON_FALLING_EDGES = BIT(8) };

/* For a part that samples as the clock rises, which is when those modes change the data. */
static inline bool spi_frame_is_readable(Device *part, uint32_t frame)
{
    if (frame & SPI_ON_FALLING_EDGES) {
        device_notice(part, "it cannot follow SPI modes 1 and 2; give CPOL and CPHA one value");
    }
    return !(frame & SPI_ON_FALLING_EDGES);
}

#endif
