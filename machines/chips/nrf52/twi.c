/* An I2C master, with EasyDMA (section 6.31) or without (section 6.29). After a NACK it holds the
 * bus until it is told to stop, or to start again. */
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/waveform.h"
#include "machines/chips/nrf52/serial.h"

enum { ADDRESS_NACK = BIT(1), DATA_NACK = BIT(2), BITS_OF_A_BYTE = 9 };

static bool uses_dma(const Device *dev)
{
    return nrf_get(dev, ENABLE) == AS_TWIM;
}

static uint8_t exchange(Device *dev, uint32_t frame)
{
    const BusPins pins = {
        BUS_I2C, {nrf_selected_pin_id(dev, PSEL_CLOCK), nrf_selected_pin_id(dev, PSEL_SDA)}};

    if (!pins.pins[BUS_CLOCK]) {
        nrf_log_no_pin(dev, PSEL_CLOCK, "SCL", "no part answers");
    } else if (!pins.pins[BUS_DATA]) {
        nrf_log_no_pin(dev, PSEL_SDA, "SDA", "no part answers");
    } else {
        return i2c_exchange(dev, &pins, ((const NrfSerial *)device_state(dev))->bit_time, frame);
    }
    return BUS_QUIET;
}

void nrf_twi_task(Device *dev, uint32_t task)
{
    NrfSerial *serial = device_state(dev);

    if (task == STARTRX || task == STARTTX) {
        serial->wants_start = true;
        serial->wants_to_read = task == STARTRX;
    }
}

static void start(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    serial->wants_start = serial->is_addressed = serial->holds_byte = false;
    serial->holds_bus = true;
    serial->reads = serial->wants_to_read;
    serial->shifted = (uint8_t)(nrf_get(dev, ADDRESS) << 1 | serial->reads);
    nrf_serial_begin(dev, STARTING, 1);
    if (uses_dma(dev) && serial->reads) {
        serial->received = serial_open_buffer(dev, RXD_PTR);
        nrf_event(dev, RXSTARTED);
    } else if (uses_dma(dev)) {
        serial->sent = serial_open_buffer(dev, TXD_PTR);
        nrf_event(dev, TXSTARTED);
    }
}

static bool has_next_byte(const Device *dev)
{
    const NrfSerial *serial = device_state(dev);
    const SerialBuffer *buffer = serial->reads ? &serial->received : &serial->sent;

    if (!serial->is_addressed) {
        return false;
    }
    if (uses_dma(dev)) {
        return buffer->done < buffer->size;
    }
    return serial->reads ? !serial->holds_byte : serial->has_byte_to_send;
}

/* These events come as a byte starts, and their shortcuts take effect when it has ended. */
static void begin_byte(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    nrf_serial_begin(dev, serial->reads ? RECEIVING : SENDING, BITS_OF_A_BYTE);
    if (!uses_dma(dev)) {
        serial->shifted = (uint8_t)nrf_get(dev, TXD);
        serial->has_byte_to_send &= serial->reads;
        nrf_event(dev, BYTE_BOUNDARY);
    } else if (!serial->reads) {
        serial->shifted = serial_take_byte(dev, &serial->sent);
        if (serial->sent.done == serial->sent.size) {
            nrf_event(dev, LASTTX);
        }
    } else if (serial->received.done + 1 == serial->received.size) {
        nrf_event(dev, LASTRX);
    }
}

void nrf_twi_continue(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (serial->is_suspended && (uses_dma(dev) || !serial->wants_stop)) {
        return;
    }
    if (serial->shifted_is_address) {
        serial->shifted_is_address = false;
        nrf_serial_begin(dev, ADDRESSING, BITS_OF_A_BYTE);
    } else if (serial->wants_stop) {
        serial->wants_stop = serial->wants_suspend = serial->is_suspended = false;
        serial->wants_start = false;
        nrf_serial_begin(dev, STOPPING, 1);
    } else if (serial->wants_suspend && serial->holds_bus) {
        serial->is_suspended = true;
        nrf_event(dev, SUSPENDED);
    } else if (serial->wants_start) {
        start(dev);
    } else if (has_next_byte(dev)) {
        begin_byte(dev);
    }
}

static void send_shifted(Device *dev, I2cFrame frame, uint32_t error)
{
    NrfSerial *serial = device_state(dev);

    serial->is_addressed = exchange(dev, frame | serial->shifted) == I2C_ACK;
    i2c_draw_byte(device_waveform(dev, 0), serial->bit_time, serial->shifted, serial->is_addressed);
    if (!serial->is_addressed) {
        *nrf_word(dev, ERRORSRC) |= error;
        nrf_event(dev, BUS_ERROR);
    }
}

static void end_receiving(Device *dev)
{
    NrfSerial *serial = device_state(dev);
    const bool is_last = serial->wants_stop || serial->wants_start ||
                         (uses_dma(dev) && serial->received.done + 1 == serial->received.size);
    const uint8_t byte = exchange(dev, is_last ? I2C_READ_LAST : I2C_READ);

    i2c_draw_byte(device_waveform(dev, 0), serial->bit_time, byte, !is_last);
    serial->is_addressed = !is_last;
    if (uses_dma(dev)) {
        serial_put_byte(dev, &serial->received, byte);
    } else {
        *nrf_word(dev, RXD) = byte;
        serial->holds_byte = true;
        nrf_event(dev, RXDREADY);
    }
}

static void end_stopping(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (serial->holds_bus) {
        i2c_draw_stop(device_waveform(dev, 0), serial->bit_time);
        exchange(dev, I2C_STOP);
    }
    serial->holds_bus = serial->is_addressed = serial->wants_stop = false;
    serial->has_byte_to_send &= serial->wants_start;
    nrf_event(dev, STOPPED);
}

/* Its pins are pulled up, so letting go of them in mid-transfer makes a stop. */
void nrf_twi_release(Device *dev)
{
    if (((const NrfSerial *)device_state(dev))->holds_bus) {
        i2c_draw_idle(device_waveform(dev, 0));
        exchange(dev, I2C_STOP);
    }
}

void nrf_twi_end(Device *dev, SerialActivity done)
{
    NrfSerial *serial = device_state(dev);

    if (done == STARTING) {
        i2c_draw_start(device_waveform(dev, 0), serial->bit_time);
        serial->shifted_is_address = true;
    } else if (done == ADDRESSING) {
        send_shifted(dev, I2C_ADDRESS, ADDRESS_NACK);
    } else if (done == SENDING) {
        send_shifted(dev, I2C_WRITE, DATA_NACK);
        if (uses_dma(dev)) {
            *nrf_word(dev, TXD_PTR + AMOUNT) = serial->sent.done;
        } else {
            nrf_event(dev, TXDSENT);
        }
    } else if (done == RECEIVING) {
        end_receiving(dev);
    } else {
        end_stopping(dev);
    }
}
