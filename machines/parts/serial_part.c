#include "machines/parts/serial_part.h"

static bool begin(Device *dev, const SerialPart *part, Transfer opened)
{
    Transfer *transfer = device_state(dev);

    *transfer = opened;
    transfer->is_open = !part->begin || part->begin(dev);
    return transfer->is_open;
}

static void end(Device *dev, const SerialPart *part, bool is_stop)
{
    Transfer *transfer = device_state(dev);

    if (transfer->is_open && part->end) {
        part->end(dev, is_stop);
    }
    transfer->is_open = false;
}

static uint8_t peek(const Device *dev, const SerialPart *part)
{
    return part->peek ? part->peek(dev) : BUS_QUIET;
}

static uint8_t take(Device *dev, const SerialPart *part, uint8_t byte, bool answers)
{
    Transfer *transfer = device_state(dev);
    uint8_t answer = I2C_ACK;

    if (part->exchange) {
        answer = part->exchange(dev, byte);
    } else {
        answer = answers ? peek(dev, part) : answer;
        part->take(dev, byte);
    }
    transfer->position += transfer->position < UINT32_MAX;
    return answer;
}

static uint8_t exchange_on_i2c(Device *dev, const SerialPart *part, uint32_t frame)
{
    Transfer *transfer = device_state(dev);
    const I2cFrame kind = i2c_frame_kind(frame);
    const uint8_t byte = (uint8_t)frame;
    const uint8_t address = (uint8_t)((byte >> 1) - dev->part->address);

    if (kind == I2C_ADDRESS || kind == I2C_STOP) {
        end(dev, part, kind == I2C_STOP);
        if (kind == I2C_STOP || address >= MAX(dev->part->address_count, 1)) {
            return BUS_QUIET;
        }
        return begin(dev, part, (Transfer){.is_reading = byte & 1, .address = address})
                   ? I2C_ACK
                   : I2C_NOT_NOW;
    }
    if (!transfer->is_open || transfer->has_let_go || transfer->is_reading == (kind == I2C_WRITE)) {
        return BUS_QUIET;
    }
    transfer->has_let_go = kind == I2C_READ_LAST;
    return take(dev, part, kind == I2C_WRITE ? byte : BUS_QUIET, transfer->is_reading);
}

uint8_t serial_part_exchange(Device *dev, const SerialPart *part, uint32_t frame)
{
    const Transfer *transfer = device_state(dev);

    if (dev->part->bus_kind == BUS_I2C) {
        return exchange_on_i2c(dev, part, frame);
    }
    if (!part_is_selected(dev)) {
        return BUS_QUIET;
    }
    if (frame == SPI_PEEK) {
        return transfer->is_open ? peek(dev, part) : BUS_QUIET;
    }
    /* One with no select, or whose select was low before it had power, sees no edge. */
    return spi_frame_is_readable(dev, frame) &&
                   (transfer->is_open || begin(dev, part, (Transfer){0}))
               ? take(dev, part, (uint8_t)frame, true)
               : BUS_QUIET;
}

void serial_part_input(Device *dev, const SerialPart *part, uint32_t line)
{
    const Transfer *transfer = device_state(dev);

    if (line == PART_IN_SELECT && !part_is_selected(dev)) {
        end(dev, part, true);
    } else if (line == PART_IN_SELECT && !transfer->is_open) {
        begin(dev, part, (Transfer){0});
    }
}
