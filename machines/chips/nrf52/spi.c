/* An SPI master, with EasyDMA (section 6.25) or without (section 6.24). */
#include "emulator/hw/spi_bus.h"
#include "emulator/hw/waveform.h"
#include "machines/chips/nrf52/serial.h"

enum { LSB_FIRST = BIT(0), TRAILING_EDGE = BIT(1), IDLES_HIGH = BIT(2) };
enum { SCK = 2 }; /* its first signal, after the TWI's */

static bool uses_dma(const Device *dev)
{
    return nrf_get(dev, ENABLE) == AS_SPIM;
}

void nrf_spi_drive_select(Device *dev)
{
    const NrfSerial *serial = device_state(dev);
    const bool has_select = dev->variant == BIT(AS_SPIM) && uses_dma(dev); /* only SPIM3 */

    nrf_drive_pin(dev, has_select ? nrf_get(dev, PSEL_CSN) : PSEL_DISCONNECTED,
                  serial->is_started == nrf_get(dev, CSNPOL));
}

uint32_t nrf_spi_edges(const Device *dev)
{
    const uint32_t config = nrf_get(dev, SPI_CONFIG);

    return !(config & IDLES_HIGH) != !(config & TRAILING_EDGE) ? SPI_ON_FALLING_EDGES : 0;
}

uint8_t nrf_spi_reorder(const Device *dev, uint8_t byte)
{
    return nrf_get(dev, SPI_CONFIG) & LSB_FIRST ? (uint8_t)spi_reverse_bits(byte, 8) : byte;
}

static void draw_byte(Device *dev, uint8_t sent, uint8_t received)
{
    const uint32_t config = nrf_get(dev, SPI_CONFIG);
    const SpiShape shape = {config & IDLES_HIGH, config & TRAILING_EDGE, 8,
                            ((const NrfSerial *)device_state(dev))->bit_time};

    spi_draw_frame(device_waveform(dev, SCK), shape, sent, received);
}

/* One pin for both directions is a loop, and a MISO that no bus drives reads as its pin stands. */
static uint8_t exchange(Device *dev, uint8_t byte)
{
    const BusPins pins = {BUS_SPI,
                          {nrf_selected_pin_id(dev, PSEL_CLOCK),
                           nrf_selected_pin_id(dev, PSEL_MOSI),
                           nrf_selected_pin_id(dev, PSEL_MISO)}};
    const uint8_t sent = nrf_spi_reorder(dev, byte);
    const BusSpec *bus = pins.pins[BUS_DATA] ? NULL : machine_bus_on(dev->board->machine, &pins);
    uint8_t received = 0;

    if (!pins.pins[BUS_CLOCK]) {
        nrf_log_no_pin(dev, PSEL_CLOCK, "SCK", "no part is clocked");
    } else if (bus && bus->pins.pins[BUS_DATA]) {
        nrf_log_no_pin(dev, PSEL_MOSI, "MOSI", "its parts receive nothing");
    }
    if (!pins.pins[BUS_CLOCK] || !spi_exchange(dev, &pins, nrf_spi_edges(dev) | sent, &received)) {
        received = nrf_pin_is_high(dev, nrf_get(dev, PSEL_MISO)) ? 0xff : 0;
    }
    if (pins.pins[BUS_MISO] && pins.pins[BUS_MISO] == pins.pins[BUS_DATA]) {
        received = sent;
    }
    draw_byte(dev, sent, received);
    return nrf_spi_reorder(dev, received);
}

void nrf_spi_task(Device *dev, uint32_t task)
{
    NrfSerial *serial = device_state(dev);

    if (task == SPI_START && uses_dma(dev) && !serial->is_started) {
        serial->sent = serial_open_buffer(dev, TXD_PTR);
        serial->received = serial_open_buffer(dev, RXD_PTR);
        serial->is_started = true;
        nrf_spi_drive_select(dev);
        nrf_event(dev, SPI_STARTED);
    }
}

static bool is_used_up(const SerialBuffer *buffer)
{
    return buffer->done == buffer->size;
}

static void end_transaction(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    serial->is_started = false;
    nrf_spi_drive_select(dev);
    nrf_event(dev, SPI_ENDRX);
    nrf_event(dev, SPI_ENDTX);
    nrf_event(dev, SPI_END);
}

static void end_dma_byte(Device *dev, uint8_t received)
{
    NrfSerial *serial = device_state(dev);
    const bool sends = nrf_get(dev, TXD_PTR + AMOUNT) < serial->sent.size;
    const bool receives = !is_used_up(&serial->received);

    *nrf_word(dev, TXD_PTR + AMOUNT) = serial->sent.done;
    if (receives) {
        serial_put_byte(dev, &serial->received, received);
    }
    if (is_used_up(&serial->sent) && is_used_up(&serial->received)) {
        serial->is_started = false;
        nrf_spi_drive_select(dev);
    }
    if (receives ? is_used_up(&serial->received) : !serial->received.size && !serial->is_started) {
        nrf_event(dev, SPI_ENDRX);
    }
    if (sends ? is_used_up(&serial->sent) : !serial->sent.size && !serial->is_started) {
        nrf_event(dev, SPI_ENDTX);
    }
    if (!serial->is_started) {
        nrf_event(dev, SPI_END);
    }
}

void nrf_spi_end(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (serial->activity == STOPPING) {
        end_transaction(dev);
    } else if (uses_dma(dev)) {
        end_dma_byte(dev, exchange(dev, serial->shifted));
    } else if (serial->holds_byte) {
        serial->other = exchange(dev, serial->shifted);
        serial->holds_other = true;
    } else {
        *nrf_word(dev, RXD) = exchange(dev, serial->shifted);
        serial->holds_byte = true;
        nrf_event(dev, RXDREADY);
    }
}

static void continue_dma(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (serial->wants_stop) {
        serial->wants_stop = serial->is_started = false;
        nrf_spi_drive_select(dev);
        nrf_event(dev, STOPPED);
    } else if (!serial->is_started || serial->wants_suspend) {
        return;
    } else if (is_used_up(&serial->sent) && is_used_up(&serial->received)) {
        nrf_serial_begin(dev, STOPPING, 1); /* both are empty */
    } else {
        serial->shifted = is_used_up(&serial->sent) ? (uint8_t)nrf_get(dev, ORC)
                                                    : serial_take_byte(dev, &serial->sent);
        nrf_serial_begin(dev, SENDING, 8);
    }
}

void nrf_spi_continue(Device *dev)
{
    NrfSerial *serial = device_state(dev);

    if (uses_dma(dev)) {
        continue_dma(dev);
    } else if (serial->has_byte_to_send && !serial->holds_other) {
        serial->has_byte_to_send = false;
        serial->shifted = (uint8_t)nrf_get(dev, TXD);
        nrf_serial_begin(dev, SENDING, 8);
    }
}
