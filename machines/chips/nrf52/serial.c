#include "machines/chips/nrf52/serial.h"

#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/waveform.h"

enum { SPIM_16_MHZ = 0x0a000000, SPIM_32_MHZ = 0x14000000, ARRAY_LIST = 1 };

static const NrfRegister registers[] = {
    {.offset = RXD},
    {TXD, .writable = 0xff},
    {RXD_PTR, UINT32_MAX, 0, 2, TXD_PTR - RXD_PTR},
    {RXD_PTR + MAXCNT, 0xffff, 0, 2, TXD_PTR - RXD_PTR},
    {RXD_PTR + AMOUNT, 0, 0, 2, TXD_PTR - RXD_PTR},
    {RXD_PTR + LIST, 7, 0, 2, TXD_PTR - RXD_PTR},
    {.offset = STALLSTAT},
    {.offset = ERRORSRC},
    {ENABLE, .writable = 15},
    PSEL_REGISTERS(PSEL_CLOCK, 4),
    {FREQUENCY, UINT32_MAX, .at_reset = 0x4000000},
    {SPI_CONFIG, .writable = 7},
    {RXDELAY, 7, .at_reset = 2},
    {CSNDUR, 0xff, .at_reset = 2},
    {CSNPOL, .writable = 1},
    PSEL_REGISTERS(PSELDCX, 1),
    {DCXCNT, .writable = 15},
    {ADDRESS, 0x7f, 0, 2, 4},
    {TWIS_CONFIG, 3, .at_reset = 1},
    {SPIS_DEFAULT, .writable = 0xff},
    {.offset = SPIS_STATUS},
    {.offset = TWIS_ERRORSRC},
    {.offset = TWIS_MATCH},
    {ORC, .writable = 0xff},
    {0},
};

static const NrfShortcut shortcuts[] = {
    {0, BYTE_BOUNDARY, SUSPEND},
    {1, BYTE_BOUNDARY, STOP},
    {7, LASTTX, STARTRX},
    {8, LASTTX, SUSPEND},
    {9, LASTTX, STOP},
    {10, LASTRX, STARTTX},
    {11, LASTRX, SUSPEND},
    {12, LASTRX, STOP},
    {17, SPI_END, SPI_START},
    {2, SPIS_END, ACQUIRE},
    {13, TWIS_WRITE, SUSPEND},
    {14, TWIS_READ, SUSPEND},
    {0},
};

static bool is_in_mode(const Device *dev, SerialMode legacy, SerialMode with_dma)
{
    return BIT(nrf_get(dev, ENABLE)) & dev->variant & (BIT(legacy) | BIT(with_dma));
}

static bool is_spi(const Device *dev)
{
    return is_in_mode(dev, AS_SPI, AS_SPIM);
}

static bool is_twi(const Device *dev)
{
    return is_in_mode(dev, AS_TWI, AS_TWIM);
}

SerialBuffer serial_open_buffer(Device *dev, uint32_t pointer)
{
    const SerialBuffer buffer = {pointer, nrf_get(dev, pointer), nrf_get(dev, pointer + MAXCNT), 0};

    *nrf_word(dev, pointer + AMOUNT) = 0;
    *nrf_word(dev, pointer) += nrf_get(dev, pointer + LIST) == ARRAY_LIST ? buffer.size : 0;
    return buffer;
}

uint8_t serial_take_byte(Device *dev, SerialBuffer *buffer)
{
    uint8_t byte = 0;

    nrf_dma_read(dev, buffer->address + buffer->done++, &byte, 1);
    return byte;
}

void serial_put_byte(Device *dev, SerialBuffer *buffer, uint8_t byte)
{
    nrf_dma_write(dev, buffer->address + buffer->done++, &byte, 1);
    *nrf_word(dev, buffer->pointer + AMOUNT) = buffer->done;
}

/* FREQUENCY is a fraction of 16 MHz, but for SPIM3's two fastest. */
static VTime bit_time(const Device *dev)
{
    const uint32_t frequency = nrf_get(dev, FREQUENCY);

    if (is_spi(dev) && (frequency == SPIM_16_MHZ || frequency == SPIM_32_MHZ)) {
        return PCLK_PERIOD / (frequency / SPIM_16_MHZ);
    }
    return (PCLK_PERIOD << 20) / MAX(frequency >> 12, 1);
}

void nrf_serial_begin(Device *dev, SerialActivity activity, uint32_t bits)
{
    NrfSerial *serial = device_state(dev);

    serial->activity = activity;
    serial->bit_time = bit_time(dev);
    device_schedule(dev, 0, device_now(dev) + bits * serial->bit_time);
}

static void update(Device *dev)
{
    const NrfSerial *serial = device_state(dev);

    if (serial->activity == NOTHING && is_spi(dev)) {
        nrf_spi_continue(dev);
    } else if (serial->activity == NOTHING && is_twi(dev)) {
        nrf_twi_continue(dev);
    }
}

static void serial_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    NrfSerial *serial = device_state(dev);

    if (is_spi(dev)) {
        nrf_spi_end(dev);
    } else {
        nrf_twi_end(dev, serial->activity);
    }
    serial->activity = NOTHING;
    update(dev);
}

static void serial_task(Device *dev, uint32_t task)
{
    NrfSerial *serial = device_state(dev);

    if (nrf_is_slave(dev)) {
        nrf_slave_task(dev, task);
    }
    if (!is_spi(dev) && !is_twi(dev)) {
        return;
    }
    if (task == SUSPEND || task == RESUME) {
        serial->wants_suspend = task == SUSPEND;
        serial->is_suspended &= task == SUSPEND;
    } else if (task == STOP) {
        serial->wants_stop = true;
    } else if (is_spi(dev)) {
        nrf_spi_task(dev, task);
    } else {
        nrf_twi_task(dev, task);
    }
}

static uint32_t serial_read(Device *dev, uint32_t offset)
{
    NrfSerial *serial = device_state(dev);
    const uint32_t word = nrf_get(dev, offset);

    if (offset == RXD && serial->holds_byte) {
        serial->holds_byte = serial->holds_other;
        if (serial->holds_other) {
            serial->holds_other = false;
            *nrf_word(dev, RXD) = serial->other;
            nrf_event(dev, RXDREADY);
        }
        device_steady_until(dev, 0);
        update(dev);
    }
    return word;
}

static void write_enable(Device *dev, uint32_t mode)
{
    NrfSerial *serial = device_state(dev);

    if (mode == nrf_get(dev, ENABLE)) {
        return;
    }
    if (is_twi(dev)) {
        nrf_twi_release(dev);
    }
    *nrf_word(dev, ENABLE) = mode;
    *serial = (NrfSerial){.common = serial->common};
    device_schedule(dev, 0, VTIME_NEVER);
    nrf_spi_drive_select(dev);
    nrf_slave_enable(dev);
    if (is_twi(dev)) {
        i2c_draw_idle(device_waveform(dev, 0));
    } else if (mode && !is_spi(dev) && !nrf_is_slave(dev)) {
        device_misused(dev, "it has no mode %u to enable", mode);
    }
}

static bool serial_write(Device *dev, uint32_t offset, uint32_t value)
{
    NrfSerial *serial = device_state(dev);

    if (offset == ENABLE) {
        write_enable(dev, value & 15);
    } else if (offset == ERRORSRC || offset == TWIS_ERRORSRC || offset == SPIS_STATUS) {
        *nrf_word(dev, offset) &= ~value;
    } else if (offset == TXD) {
        serial->has_byte_to_send = true;
    } else if (offset == PSELDCX && !(value & BIT(31))) {
        device_not_modelled(dev, "the DCX pin");
    }
    return false;
}

const NrfType nrf_serial = {
    .device =
        {
            NRF_DEVICE(NrfSerial),
            .summary = "SPIM, SPIS (0 to 2), TWIM and TWIS (0 and 1), and the legacy SPI and TWI",
            .not_modelled = "the DCX pin",
            .signals = I2C_SIGNALS " " SPI_SIGNALS,
            .inputs = NRF_INPUTS,
            .outputs = NRF_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .reset = nrf_reset,
            .timer = serial_timer,
            .as_slave = nrf_as_slave,
        },
    .tasks = TASK(STARTRX) | TASK(STARTTX) | TASK(SPI_START) | TASK(STOP) | TASK(SUSPEND) |
             TASK(RESUME) | TASK(ACQUIRE) | TASK(RELEASE) | TASK(PREPARERX) | TASK(PREPARETX),
    .events = EVENT(STOPPED) | EVENT(RXDREADY) | EVENT(SPI_ENDRX) | EVENT(SPI_END) |
              EVENT(TXDSENT) | EVENT(SPI_ENDTX) | EVENT(BUS_ERROR) | EVENT(BYTE_BOUNDARY) |
              EVENT(SUSPENDED) | EVENT(RXSTARTED) | EVENT(TXSTARTED) | EVENT(LASTRX) |
              EVENT(LASTTX) | EVENT(ACQUIRED) | EVENT(TWIS_WRITE) | EVENT(TWIS_READ),
    .registers = registers,
    .shortcuts = shortcuts,
    .task = serial_task,
    .read = serial_read,
    .write = serial_write,
    .update = update,
};
