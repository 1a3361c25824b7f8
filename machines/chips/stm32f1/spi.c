/* An SPI controller, as a master or a slave (RM0008 section 25). */
#include "emulator/hw/slave.h"
#include "emulator/hw/spi_bus.h"
#include "emulator/hw/waveform.h"
#include "machines/chips/stm32f1/pads.h"

enum { CR1 = 0x00, CR2 = 0x04, SR = 0x08, DR = 0x0c, CRCPR = 0x10, RXCRCR = 0x14, TXCRCR = 0x18 };
enum { I2SCFGR = 0x1c, I2SPR = 0x20 };
enum { CR1_CPHA = BIT(0), CR1_CPOL = BIT(1), CR1_MASTER = BIT(2), CR1_ENABLE = BIT(6) };
enum { CR1_LSB_FIRST = BIT(7), CR1_SSI = BIT(8), CR1_SSM = BIT(9), CR1_RXONLY = BIT(10) };
enum { CR1_16_BITS = BIT(11), CR1_CRCNEXT = BIT(12), CR1_CRCEN = BIT(13) };
enum { CR1_BIDIOE = BIT(14), CR1_BIDIMODE = BIT(15) };
enum { CR2_RXDMA = BIT(0), CR2_TXDMA = BIT(1), CR2_SSOE = BIT(2), CR2_ERRIE = BIT(5) };
enum { CR2_RXNEIE = BIT(6), CR2_TXEIE = BIT(7) };
enum { SR_RXNE = BIT(0), SR_TXE = BIT(1), SR_CRCERR = BIT(4), SR_MODF = BIT(5), SR_OVR = BIT(6) };
enum { SR_BUSY = BIT(7) };
enum { I2SCFGR_I2S_MODE = BIT(11), POLYNOMIAL_AT_RESET = 7, I2SPR_AT_RESET = 2 };
enum { SCK, MOSI, MISO, NSS };

typedef struct {
    uint32_t cr1, cr2, sr, polynomial, i2spr;
    uint32_t to_send, shifting, received;
    uint32_t sent_crc, received_crc;
    VTime started_at;
    bool read_since_overrun, shifts_crc;
    uint32_t shifted_in, shifted_bits; /* of a frame, as a slave */
} Stm32Spi;

static uint32_t frame_bits(const Stm32Spi *spi)
{
    return spi->cr1 & CR1_16_BITS ? 16 : 8;
}

static uint32_t in_wire_order(const Stm32Spi *spi, uint32_t frame)
{
    return spi->cr1 & CR1_LSB_FIRST ? spi_reverse_bits(frame, frame_bits(spi)) : frame;
}

/* Then the clock runs for as long as it is enabled. */
static bool only_receives(const Stm32Spi *spi)
{
    return spi->cr1 & CR1_BIDIMODE ? !(spi->cr1 & CR1_BIDIOE) : spi->cr1 & CR1_RXONLY;
}

static void start_frame(Device *dev)
{
    Stm32Spi *spi = device_state(dev);
    const VTime bit_time = device_input(dev, IN_CLOCK) << ((spi->cr1 >> 3 & 7) + 1);

    spi->shifts_crc = spi->sr & SR_TXE && spi->cr1 & CR1_CRCEN && spi->cr1 & CR1_CRCNEXT;
    if (bit_time && (!(spi->sr & SR_TXE) || spi->shifts_crc || only_receives(spi))) {
        spi->shifting = only_receives(spi) ? UINT16_MAX
                        : spi->shifts_crc  ? spi->sent_crc
                                           : spi->to_send;
        spi->sr |= SR_TXE | SR_BUSY;
        spi->started_at = device_now(dev);
        device_schedule(dev, 0, device_now(dev) + frame_bits(spi) * bit_time);
    }
}

/* It holds NSS low for as long as it is enabled, and not just for a frame. */
static void drive_nss(Device *dev)
{
    const Stm32Spi *spi = device_state(dev);
    const bool is_master =
        (spi->cr1 & (CR1_ENABLE | CR1_MASTER | CR1_SSM)) == (CR1_ENABLE | CR1_MASTER);

    device_output(dev, SPI_OUT_NSS_PAD, is_master && spi->cr2 & CR2_SSOE ? BIT(NSS) : 0);
}

static bool nss_is_low(const Device *dev)
{
    return device_input(dev, device_input(dev, SPI_IN_REMAPPED) ? SPI_IN_REMAPPED_NSS
                                                                : SPI_IN_NSS) == PIN_LOW;
}

/* A master whose select input is low takes it that another master has the bus. */
static void check_select(Device *dev)
{
    Stm32Spi *spi = device_state(dev);

    if (!(spi->cr1 & CR1_MASTER && spi->cr1 & CR1_ENABLE)) {
        return;
    }
    if ((spi->cr1 & (CR1_SSM | CR1_SSI)) == CR1_SSM) {
        device_misused(dev, "a master with SSM set needs SSI too; it stops with a mode fault");
    } else if (!(spi->cr1 & CR1_SSM || spi->cr2 & CR2_SSOE) && nss_is_low(dev)) {
        device_misused(dev, "its NSS pin is low, so it stops with a mode fault; set SSM and SSI");
    } else {
        return;
    }
    spi->cr1 &= ~(uint32_t)(CR1_MASTER | CR1_ENABLE);
    spi->sr |= SR_MODF;
}

static void update(Device *dev)
{
    Stm32Spi *spi = device_state(dev);
    const uint32_t interrupts = (spi->cr2 & CR2_RXNEIE ? SR_RXNE : 0U) |
                                (spi->cr2 & CR2_TXEIE ? SR_TXE : 0U) |
                                (spi->cr2 & CR2_ERRIE ? SR_OVR | SR_MODF | SR_CRCERR : 0U);

    check_select(dev);
    if (spi->cr1 & CR1_ENABLE && spi->cr1 & CR1_MASTER && !(spi->sr & SR_BUSY)) {
        start_frame(dev);
    }
    device_output(dev, SERIAL_OUT_IRQ, (spi->sr & interrupts) != 0);
    device_output(dev, SERIAL_OUT_DMA_RX, spi->cr2 & CR2_RXDMA && spi->sr & SR_RXNE);
    device_output(dev, SERIAL_OUT_DMA_TX, spi->cr2 & CR2_TXDMA && spi->sr & SR_TXE);
}

static void spi_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    Stm32Spi *spi = device_state(dev);

    spi->sr = SR_TXE;
    spi->polynomial = POLYNOMIAL_AT_RESET;
    spi->i2spr = I2SPR_AT_RESET;
    drive_nss(dev);
    update(dev);
}

static uint32_t spi_read(Device *dev, uint32_t offset)
{
    Stm32Spi *spi = device_state(dev);
    const uint32_t sr = spi->sr;

    switch (offset) {
    case CR1:
        return spi->cr1;
    case CR2:
        return spi->cr2;
    case SR:
        if (spi->read_since_overrun) {
            spi->read_since_overrun = false;
            spi->sr &= ~(uint32_t)SR_OVR;
            update(dev);
        } else {
            device_steady_until(dev, VTIME_NEVER);
        }
        return sr;
    case DR:
        spi->read_since_overrun = sr & SR_OVR;
        spi->sr &= ~(uint32_t)SR_RXNE;
        update(dev);
        return spi->received;
    case CRCPR:
        return spi->polynomial;
    case RXCRCR:
        return spi->received_crc;
    case TXCRCR:
        return spi->sent_crc;
    case I2SCFGR:
        return 0;
    case I2SPR:
        return spi->i2spr;
    default:
        return device_read_unmodelled(dev, offset);
    }
}

static void write_cr1(Device *dev, uint32_t value)
{
    Stm32Spi *spi = device_state(dev);

    if (value & ~spi->cr1 & CR1_CRCEN) {
        spi->sent_crc = spi->received_crc = 0;
    }
    if (!(spi->sr & SR_BUSY)) {
        spi_draw_idle(device_waveform(dev, SCK), value & CR1_CPOL);
    }
    spi->cr1 = value & 0xffff;
    spi->sr &= ~(uint32_t)SR_MODF;
    spi->shifted_bits = value & CR1_ENABLE ? spi->shifted_bits : 0;
}

static void spi_write(Device *dev, uint32_t offset, uint32_t value, G_GNUC_UNUSED uint32_t lanes)
{
    Stm32Spi *spi = device_state(dev);

    switch (offset) {
    case CR1:
        write_cr1(dev, value);
        drive_nss(dev);
        break;
    case CR2:
        spi->cr2 = value & 0xe7;
        drive_nss(dev);
        break;
    case SR:
        spi->sr &= value | ~(uint32_t)SR_CRCERR;
        break;
    case DR:
        spi->to_send = value & 0xffff;
        spi->sr &= ~(uint32_t)SR_TXE;
        break;
    case CRCPR:
        spi->polynomial = value & 0xffff;
        break;
    case I2SCFGR:
        if (value & I2SCFGR_I2S_MODE) {
            device_not_modelled(dev, "I2S");
        }
        break;
    case I2SPR:
        spi->i2spr = value & 0x3ff;
        break;
    default:
        device_write_unmodelled(dev, offset);
    }
    if (spi->cr1 & CR1_CRCEN && spi->cr2 & CR2_TXDMA) {
        device_not_modelled(dev, "sending the CRC unasked at the end of a DMA transfer");
    }
    update(dev);
}

static void draw_frame(Device *dev, uint32_t sent, uint32_t answer)
{
    const Stm32Spi *spi = device_state(dev);
    const SpiShape shape = {spi->cr1 & CR1_CPOL, spi->cr1 & CR1_CPHA, frame_bits(spi),
                            (device_now(dev) - spi->started_at) / frame_bits(spi)};
    Waveform lines = device_waveform(dev, SCK);

    for (uint32_t line = SCK; line <= MOSI; line++) {
        lines.devices[line] = pad_is_set_up(dev, line, NEEDS_ALTERNATE) ? dev : NULL;
    }
    spi_draw_frame(lines, shape, sent, answer);
}

static uint32_t add_to_crc(const Stm32Spi *spi, uint32_t crc, uint32_t frame)
{
    const uint32_t bits = frame_bits(spi);

    crc ^= frame;
    for (uint32_t bit = 0; bit < bits; bit++) {
        crc = crc << 1 ^ (crc >> (bits - 1) & 1 ? spi->polynomial : 0);
    }
    return crc & (BIT(bits) - 1);
}

/* These are notes: a port that only sends, or feeds a strip of LEDs, leaves pins out by design. */
static BusPins pins_in_use(Device *dev)
{
    const bool has_clock = pad_is_set_up(dev, SCK, NEEDS_ALTERNATE);
    const bool has_data = pad_is_set_up(dev, MOSI, NEEDS_ALTERNATE);

    if (!has_clock) {
        device_notice(dev, "SCK reaches nothing: %s", pad_problem(dev, SCK, NEEDS_ALTERNATE).text);
    }
    if (!has_data && !only_receives(device_state(dev))) {
        device_notice(dev, "MOSI reaches nothing: %s",
                      pad_problem(dev, MOSI, NEEDS_ALTERNATE).text);
    }
    return (BusPins){BUS_SPI,
                     {has_clock ? pad_pin(dev, SCK) : NO_PIN_ID,
                      has_data ? pad_pin(dev, MOSI) : NO_PIN_ID, pad_pin(dev, MISO)}};
}

static uint32_t edges_of(const Stm32Spi *spi)
{
    return !(spi->cr1 & CR1_CPOL) != !(spi->cr1 & CR1_CPHA) ? SPI_ON_FALLING_EDGES : 0;
}

static uint32_t exchange_frame(Device *dev, uint32_t frame)
{
    const Stm32Spi *spi = device_state(dev);
    const uint32_t quiet = BIT(frame_bits(spi)) - 1;
    const BusPins pins = pins_in_use(dev);
    uint32_t answer = 0;

    if (!pins.pins[BUS_CLOCK]) {
        return quiet;
    }
    for (uint32_t left = frame_bits(spi); left > 0; left -= 8) {
        uint8_t byte = 0;

        spi_exchange(dev, &pins, edges_of(spi) | (uint8_t)(frame >> (left - 8)), &byte);
        answer = answer << 8 | byte;
    }
    if (answer != quiet && !pad_is_set_up(dev, MISO, NEEDS_INPUT)) {
        device_notice(dev, "MISO receives nothing: %s", pad_problem(dev, MISO, NEEDS_INPUT).text);
        return quiet;
    }
    return answer;
}

/* Both are in the order of the wire. */
static void end_frame(Device *dev, uint32_t frame, uint32_t answer)
{
    Stm32Spi *spi = device_state(dev);

    if (spi->shifts_crc) {
        spi->cr1 &= ~(uint32_t)CR1_CRCNEXT;
        spi->sr |= answer == spi->received_crc ? 0 : SR_CRCERR;
    } else if (spi->cr1 & CR1_CRCEN) {
        spi->sent_crc = add_to_crc(spi, spi->sent_crc, frame);
        spi->received_crc = add_to_crc(spi, spi->received_crc, answer);
    }
    if (spi->sr & (SR_RXNE | SR_OVR)) {
        spi->sr |= SR_OVR;
    } else {
        spi->received = in_wire_order(spi, answer);
        spi->sr |= SR_RXNE;
    }
    spi->sr &= ~(uint32_t)SR_BUSY;
    update(dev);
}

static void spi_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const Stm32Spi *spi = device_state(dev);
    const uint32_t frame = in_wire_order(spi, spi->shifting);
    const uint32_t answer = exchange_frame(dev, frame);

    if (device_is_recorded(dev)) {
        draw_frame(dev, frame, answer);
    }
    end_frame(dev, frame, answer);
}

static bool is_selected_slave(Device *dev, const BusPins *pins)
{
    const uint32_t cr1 = ((const Stm32Spi *)device_state(dev))->cr1;
    const BusPins own = {BUS_SPI, {pad_pin(dev, SCK), pad_pin(dev, MOSI), pad_pin(dev, MISO)}};

    if ((cr1 & (CR1_ENABLE | CR1_MASTER)) != CR1_ENABLE || !device_input(dev, IN_CLOCK) ||
        !slave_is_on(&own, pins)) {
        return false;
    }
    if (!pad_is_set_up(dev, SCK, NEEDS_INPUT)) {
        device_misused(dev, "SCK receives nothing: %s", pad_problem(dev, SCK, NEEDS_INPUT).text);
        return false;
    }
    return cr1 & CR1_SSM ? !(cr1 & CR1_SSI) : nss_is_low(dev);
}

/* With nothing new to send, a slave sends its last frame again. */
static int32_t spi_as_slave(Device *dev, const BusPins *pins, uint32_t frame)
{
    Stm32Spi *spi = device_state(dev);
    uint32_t sent = 0;

    if (frame == SLAVE_SELECT_CHANGES || !is_selected_slave(dev, pins)) {
        return SLAVE_ABSENT;
    }
    if (frame == SLAVE_BYTE_BEGINS) {
        if (spi->shifted_bits == 0) {
            spi->shifts_crc = spi->sr & SR_TXE && spi->cr1 & CR1_CRCEN && spi->cr1 & CR1_CRCNEXT;
            spi->shifting = spi->shifts_crc ? spi->sent_crc : spi->to_send;
            spi->sr |= SR_TXE;
            update(dev);
        }
        return 0;
    }
    if ((frame & SPI_ON_FALLING_EDGES) != edges_of(spi)) {
        device_notice(dev, "it samples on the other edge of the clock than its master");
        return SLAVE_ABSENT;
    }
    sent = in_wire_order(spi, spi->shifting);
    spi->shifted_in =
        spi->shifted_in << 8 | (pad_is_set_up(dev, MOSI, NEEDS_INPUT) ? frame & 0xff : 0);
    spi->shifted_bits += 8;
    if (spi->shifted_bits >= frame_bits(spi)) {
        spi->shifted_bits = 0;
        end_frame(dev, sent, spi->shifted_in & (BIT(frame_bits(spi)) - 1));
    }
    if (only_receives(spi)) {
        return BUS_QUIET;
    }
    if (!pad_is_set_up(dev, MISO, NEEDS_ALTERNATE)) {
        device_notice(dev, "MISO reaches nothing: %s",
                      pad_problem(dev, MISO, NEEDS_ALTERNATE).text);
        return BUS_QUIET;
    }
    return (uint8_t)(sent >> spi->shifted_bits);
}

static void spi_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    update(dev);
}

const DeviceType stm32_spi = {
    .summary = "a master at its clock rate, or a script's slave, with interrupts, DMA and CRC",
    .not_modelled = "I2S, a slave's BSY; parts take any speed",
    .registers = "CR1 CR2 SR DR CRCPR RXCRCR TXCRCR I2SCFGR I2SPR",
    .signals = SPI_SIGNALS,
    .state_size = sizeof(Stm32Spi),
    .inputs = SPI_INPUTS,
    .outputs = SPI_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .reset = spi_reset,
    .read = spi_read,
    .write = spi_write,
    .timer = spi_timer,
    .input = spi_input,
    .as_slave = spi_as_slave,
};
