/* The SPI slave (section 6.26) and the I2C slave (section 6.32), both with EasyDMA. */
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/slave.h"
#include "emulator/hw/spi_bus.h"
#include "machines/chips/nrf52/serial.h"

enum { SPIS_PSEL_MISO = 0x50c, SPIS_PSEL_MOSI = 0x510 };
enum { SPIS_OVERREAD = BIT(0), SPIS_OVERFLOW = BIT(1) };
enum { TWIS_OVERFLOW = BIT(0), TWIS_DATA_NACK = BIT(2), TWIS_OVERREAD = BIT(3) };
enum { SEMAPHORE_FREE, SEMAPHORE_OF_CPU, SEMAPHORE_OF_SPIS, SEMAPHORE_WANTED_BY_CPU };

static void give_semaphore_to_cpu(Device *dev)
{
    *nrf_word(dev, SEMSTAT) = SEMAPHORE_OF_CPU;
    nrf_event(dev, ACQUIRED);
}

void nrf_slave_enable(Device *dev)
{
    *nrf_word(dev, SEMSTAT) = nrf_get(dev, ENABLE) == AS_SPIS ? SEMAPHORE_OF_CPU : 0;
}

static void end_twis_transaction(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    serial->is_addressed = serial->holds_bus = serial->is_suspended = false;
    serial->is_prepared[0] = serial->is_prepared[1] = false;
    nrf_event(dev, STOPPED);
}

void nrf_slave_task(Device *dev, uint32_t task)
{
    NrfSerial *serial = device_state(dev);
    uint32_t *semaphore = nrf_word(dev, SEMSTAT);

    if (nrf_get(dev, ENABLE) == AS_SPIS) {
        if (task == ACQUIRE && *semaphore >= SEMAPHORE_OF_SPIS) {
            *semaphore = SEMAPHORE_WANTED_BY_CPU;
        } else if (task == ACQUIRE) {
            give_semaphore_to_cpu(dev);
        } else if (task == RELEASE && *semaphore == SEMAPHORE_OF_CPU) {
            *semaphore = SEMAPHORE_FREE;
        }
    } else if (task == PREPARERX || task == PREPARETX) {
        serial->is_prepared[task == PREPARETX] = true;
    } else if (task == SUSPEND || task == RESUME) {
        serial->is_suspended = task == SUSPEND;
    } else if (task == STOP) {
        end_twis_transaction(dev);
    }
}

/* False, with ORC as the byte, once the buffer is used up. */
static bool take_byte(Device *dev, uint8_t *byte)
{
    SerialBuffer *buffer = &((NrfSerial *)device_state(dev))->sent;
    const bool has_one = buffer->done < buffer->size;

    *byte = has_one ? serial_take_byte(dev, buffer) : (uint8_t)nrf_get(dev, ORC);
    *nrf_word(dev, TXD_PTR + AMOUNT) = buffer->done;
    return has_one;
}

static bool put_byte(Device *dev, uint8_t byte)
{
    SerialBuffer *buffer = &((NrfSerial *)device_state(dev))->received;
    const bool has_room = buffer->done < buffer->size;

    if (has_room) {
        serial_put_byte(dev, buffer, byte);
    }
    return has_room;
}

/* A transaction that begins while the CPU has the semaphore is ignored to its end. */
static void follow_select(Device *dev)
{
    NrfSerial *serial = device_state(dev);
    uint32_t *semaphore = nrf_word(dev, SEMSTAT);
    const bool is_selected =
        nrf_selected_pin_id(dev, PSEL_CSN) && !nrf_pin_is_high(dev, nrf_get(dev, PSEL_CSN));

    if (is_selected && !serial->is_addressed && *semaphore == SEMAPHORE_FREE) {
        *semaphore = SEMAPHORE_OF_SPIS;
        serial->sent = serial_open_buffer(dev, TXD_PTR);
        serial->received = serial_open_buffer(dev, RXD_PTR);
    } else if (!is_selected && *semaphore >= SEMAPHORE_OF_SPIS) {
        const bool is_wanted = *semaphore == SEMAPHORE_WANTED_BY_CPU;

        *semaphore = SEMAPHORE_FREE;
        nrf_event(dev, SPI_ENDRX);
        nrf_event(dev, SPIS_END);
        if (is_wanted && *semaphore == SEMAPHORE_FREE) {
            give_semaphore_to_cpu(dev);
        }
    }
    serial->is_addressed = is_selected;
}

static int32_t as_spi_slave(Device *dev, const BusPins *pins, uint32_t frame)
{
    const BusPins own = {BUS_SPI,
                         {nrf_selected_pin_id(dev, PSEL_CLOCK),
                          nrf_selected_pin_id(dev, SPIS_PSEL_MOSI),
                          nrf_selected_pin_id(dev, SPIS_PSEL_MISO)}};
    uint8_t byte = (uint8_t)nrf_get(dev, SPIS_DEFAULT);

    if (frame == SLAVE_SELECT_CHANGES) {
        follow_select(dev);
    }
    if (frame >= SLAVE_BYTE_BEGINS || !slave_is_on(&own, pins) ||
        !((const NrfSerial *)device_state(dev))->is_addressed) {
        return SLAVE_ABSENT;
    }
    if ((frame & SPI_ON_FALLING_EDGES) != nrf_spi_edges(dev)) {
        device_notice(dev, "it samples on the other edge of the clock than its master");
        return SLAVE_ABSENT;
    }
    if (nrf_get(dev, SEMSTAT) >= SEMAPHORE_OF_SPIS) {
        const uint8_t received = own.pins[BUS_DATA] ? nrf_spi_reorder(dev, (uint8_t)frame) : 0;

        *nrf_word(dev, SPIS_STATUS) |= take_byte(dev, &byte) ? 0U : SPIS_OVERREAD;
        *nrf_word(dev, SPIS_STATUS) |= put_byte(dev, received) ? 0U : SPIS_OVERFLOW;
    }
    return own.pins[BUS_MISO] ? nrf_spi_reorder(dev, byte) : BUS_QUIET;
}

static int32_t take_address(Device *dev, uint8_t byte)
{
    NrfSerial *serial = device_state(dev);

    serial->is_addressed = serial->is_started = false;
    for (uint32_t which = 0; which < 2; which++) {
        if (nrf_get(dev, TWIS_CONFIG) & BIT(which) &&
            nrf_get(dev, ADDRESS + 4 * which) == byte >> 1) {
            serial->is_addressed = serial->holds_bus = true;
            serial->reads = byte & 1;
            *nrf_word(dev, TWIS_MATCH) = which;
            nrf_event(dev, serial->reads ? TWIS_READ : TWIS_WRITE);
            return I2C_ACK;
        }
    }
    return SLAVE_ABSENT;
}

/* It holds SCL low until firmware has prepared a buffer for that direction. */
static bool is_ready(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (!serial->is_started && !serial->is_suspended && serial->is_prepared[serial->reads]) {
        serial->is_started = true;
        serial->is_prepared[serial->reads] = false;
        *(serial->reads ? &serial->sent : &serial->received) =
            serial_open_buffer(dev, serial->reads ? TXD_PTR : RXD_PTR);
        nrf_event(dev, serial->reads ? TXSTARTED : RXSTARTED);
    }
    return serial->is_started && !serial->is_suspended;
}

static void flag_error(Device *dev, uint32_t error)
{
    *nrf_word(dev, TWIS_ERRORSRC) |= error;
    nrf_event(dev, BUS_ERROR);
}

static int32_t as_i2c_slave(Device *dev, const BusPins *pins, uint32_t frame)
{
    NrfSerial *serial = device_state(dev);
    const BusPins own = {
        BUS_I2C, {nrf_selected_pin_id(dev, PSEL_CLOCK), nrf_selected_pin_id(dev, PSEL_SDA)}};
    uint8_t byte = I2C_ACK;

    if (!slave_is_on(&own, pins)) {
        return SLAVE_ABSENT;
    }
    if (i2c_frame_kind(frame) == I2C_ADDRESS) {
        return take_address(dev, (uint8_t)frame);
    }
    if (frame == I2C_STOP && serial->holds_bus) {
        end_twis_transaction(dev);
    }
    if (!serial->is_addressed) {
        return SLAVE_ABSENT;
    }
    if (frame == SLAVE_BYTE_BEGINS) {
        return is_ready(dev) ? 0 : SLAVE_STRETCHES;
    }
    if (serial->reads && !take_byte(dev, &byte)) {
        flag_error(dev, TWIS_OVERREAD);
    } else if (!serial->reads && !put_byte(dev, (uint8_t)frame)) {
        flag_error(dev, TWIS_OVERFLOW | TWIS_DATA_NACK);
        byte = BUS_QUIET;
    }
    serial->is_addressed &= frame != I2C_READ_LAST;
    return byte;
}

bool nrf_is_slave(const Device *dev)
{
    const uint32_t mode = nrf_get(dev, ENABLE);

    return (mode == AS_SPIS && dev->variant & BIT(AS_SPI)) ||
           (mode == AS_TWIS && dev->variant & BIT(AS_TWI));
}

int32_t nrf_as_slave(Device *dev, const BusPins *pins, uint32_t frame)
{
    if (!nrf_is_slave(dev)) {
        return SLAVE_ABSENT;
    }
    return (nrf_get(dev, ENABLE) == AS_SPIS ? as_spi_slave : as_i2c_slave)(dev, pins, frame);
}
