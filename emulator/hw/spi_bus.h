/* The wires between a board's SPI masters and its parts. A controller moves whole bytes over them,
 * and firmware may also clock them out by hand. */
#ifndef HW_SPI_BUS_H
#define HW_SPI_BUS_H

#include "emulator/hw/part.h"

/* A frame is a byte, with SPI_ON_FALLING_EDGES in modes 1 and 2. Or it is SPI_PEEK, which only a
 * selected part gets: it answers with the byte that it will shift out next, and changes nothing. */
enum { SPI_ON_FALLING_EDGES = BIT(8), SPI_PEEK = BIT(9) };

/* For a controller that sends the lowest bit first, since a frame has the highest first. */
static inline uint32_t spi_reverse_bits(uint32_t word, uint32_t bits)
{
    uint32_t reversed = 0;

    for (uint32_t bit = 0; bit < bits; bit++) {
        reversed = reversed << 1 | (word >> bit & 1);
    }
    return reversed;
}

/* Most parts sample as the clock rises, which is when those modes change the data. */
static inline bool spi_frame_is_readable(Device *part, uint32_t frame)
{
    const bool on_falling_edges = frame & SPI_ON_FALLING_EDGES;

    if (on_falling_edges == part->part->samples_on_falling_edges) {
        return true;
    }
    device_notice(part, "it takes only SPI modes %s",
                  on_falling_edges ? "0 and 3; give CPOL and CPHA one value" : "1 and 2");
    return false;
}

/* Its variant is its index among the machine's buses. Each line but the first output carries a
 * PinLevel. */
extern const DeviceType spi_bus;
enum {
    SPI_BUS_IN_SCK = IN_FIRST,
    SPI_BUS_IN_MOSI,
    SPI_BUS_IN_SELECT,
    SPI_BUS_INPUTS = SPI_BUS_IN_SELECT + SPI_MAX_PARTS,
};
enum { SPI_BUS_OUT_PARTS, SPI_BUS_OUT_MISO, SPI_BUS_OUTPUTS };

/* One frame from a controller that is on those pins. False, with BUS_QUIET as the answer, if no bus
 * leads to its MISO. */
bool spi_exchange(Device *master, const BusPins *pins, uint32_t frame, uint8_t *answer);

#endif
