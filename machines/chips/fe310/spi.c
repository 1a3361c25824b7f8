/* An SPI controller (chapter 19). The first has pins of its own, which lead to the board's flash,
 * and maps that into memory; its variant is the flash's device. */
#include "emulator/hw/spi_bus.h"
#include "emulator/hw/waveform.h"
#include "machines/chips/fe310/fe310.h"
#include "machines/parts/storage/nor_models.h"

/* By word. */
// clang-format off
enum {
    SCKDIV, SCKMODE, CSID = 4, CSDEF, CSMODE, DELAY0 = 10, DELAY1, FMT = 16, TXDATA = 18, RXDATA,
    TXMARK, RXMARK, FCTRL = 24, FFMT, IE = 28, IP, REGISTERS,
};
// clang-format on
enum { PHASE = BIT(0), POLARITY = BIT(1), SELECTS_EACH_FRAME = 0, SELECTS_NOTHING = 3 };
enum { LOW_BIT_FIRST = BIT(2), ONLY_SENDS = BIT(3) };
enum { FRAME, FLASH_READY, TIMERS };
enum { SCK }; /* its first signal */

typedef struct {
    uint32_t registers[REGISTERS];
    Queue sender, receiver;
    uint8_t shifted;
    bool is_shifting, is_selecting;
} Spi;

static bool leads_to_flash(const Device *dev)
{
    return dev->type == &fe310_qspi;
}

static VTime bit_time(const Device *dev)
{
    return device_input(dev, IN_CLOCK) * 2 *
           (((const Spi *)device_state(dev))->registers[SCKDIV] + 1);
}

/* On one, two or four lines. */
static uint32_t clocks(uint32_t bits, uint32_t protocol)
{
    return bits >> MIN(protocol & 3, 2);
}

static uint32_t flags(const Spi *spi)
{
    return (spi->sender.count < spi->registers[TXMARK] ? TX_WATERMARK : 0U) |
           (spi->receiver.count > spi->registers[RXMARK] ? RX_WATERMARK : 0U);
}

static void drive_selects(Device *dev)
{
    static const uint8_t spi1_pins[] = {PIN_SPI1, 8, 9, 10};
    const Spi *spi = device_state(dev);
    const uint32_t high =
        spi->registers[CSDEF] ^ (spi->is_selecting ? BIT(spi->registers[CSID]) : 0);
    uint32_t pins = 0;
    uint32_t levels = 0;

    if (leads_to_flash(dev)) {
        device_output(dev, QSPI_OUT_SELECT, high & 1 ? PIN_HIGH : PIN_LOW);
        return;
    }
    for (uint32_t i = 0; i < (dev->variant == PIN_SPI1 ? G_N_ELEMENTS(spi1_pins) : 1); i++) {
        const uint32_t pin = i ? spi1_pins[i] : dev->variant;

        pins |= BIT(pin);
        levels |= (high >> i & 1) << pin;
    }
    drive_pins(dev, pins, levels);
}

/* The flash takes no notice of a reset of the chip, and stays busy through one. */
static void describe_flash(Device *dev)
{
    const uint32_t *registers = ((const Spi *)device_state(dev))->registers;
    const uint32_t format = registers[FFMT];
    const uint32_t command = (format & 1 ? clocks(8, format >> 8) : 0) +
                             clocks(8 * (format >> 1 & 7), format >> 10) + (format >> 4 & 15);
    const VTime ready_at = spi_nor_busy_until(&dev->board->devices[dev->variant]);
    const bool is_busy = ready_at > device_now(dev);

    device_schedule(dev, FLASH_READY, is_busy ? ready_at : VTIME_NEVER);
    device_output(dev, QSPI_OUT_COMMAND_TIME, command * bit_time(dev));
    device_output(dev, QSPI_OUT_BYTE_TIME, clocks(8, format >> 12) * bit_time(dev));
    device_output(dev, QSPI_OUT_FLASH_STATE,
                  !registers[FCTRL] ? FLASH_READS_ZEROS
                  : is_busy         ? FLASH_READS_ONES
                                    : FLASH_READS_DATA);
}

static void update(Device *dev)
{
    Spi *spi = device_state(dev);
    const uint32_t format = spi->registers[FMT];

    if (!spi->is_shifting && spi->sender.count && !spi->registers[FCTRL]) {
        spi->is_shifting = true;
        spi->is_selecting = spi->registers[CSMODE] != SELECTS_NOTHING;
        spi->shifted = (uint8_t)queue_take(&spi->sender);
        device_schedule(dev, FRAME, device_now(dev) + clocks(8, format) * bit_time(dev));
        if (format >> 16 != 8) {
            device_not_modelled(dev, "frames of other than 8 bits");
        }
    }
    drive_selects(dev);
    if (leads_to_flash(dev)) {
        describe_flash(dev);
    }
    device_output(dev, OUT_IRQ, (flags(spi) & spi->registers[IE]) != 0);
}

static uint8_t in_wire_order(const Spi *spi, uint8_t byte)
{
    return spi->registers[FMT] & LOW_BIT_FIRST ? (uint8_t)spi_reverse_bits(byte, 8) : byte;
}

static void draw(Device *dev, uint8_t sent, uint8_t answer)
{
    const uint32_t mode = ((const Spi *)device_state(dev))->registers[SCKMODE];
    const SpiShape shape = {mode & POLARITY, mode & PHASE, 8,
                            MIN(bit_time(dev), device_now(dev) / 8)};

    spi_draw_frame(device_waveform(dev, SCK), shape, sent, answer);
}

static uint8_t exchange(Device *dev, uint8_t byte)
{
    const uint32_t mode = ((const Spi *)device_state(dev))->registers[SCKMODE];
    const uint32_t frame = byte | (mode == PHASE || mode == POLARITY ? SPI_ON_FALLING_EDGES : 0U);
    const uint32_t clock = dev->variant + AFTER_SELECT_SCK;
    uint8_t answer = BUS_QUIET;

    if (leads_to_flash(dev)) {
        return device_exchange(dev, QSPI_OUT_FRAMES, frame);
    }
    if (has_pin(dev, clock)) {
        spi_exchange(
            dev,
            &(BusPins){BUS_SPI,
                       {bus_pin(dev, clock), bus_pin(dev, dev->variant + AFTER_SELECT_MOSI),
                        bus_pin(dev, dev->variant + AFTER_SELECT_MISO)}},
            frame, &answer);
    } else {
        device_misused(dev, "it sends, but GPIO's iof_en has not given it pin %u", clock);
    }
    return answer;
}

static void spi_timer(Device *dev, uint32_t timer)
{
    Spi *spi = device_state(dev);

    if (timer == FRAME) {
        const uint8_t sent = in_wire_order(spi, spi->shifted);
        const uint8_t answer = exchange(dev, sent);

        if (device_is_recorded(dev)) {
            draw(dev, sent, answer);
        }
        if (!(spi->registers[FMT] & ONLY_SENDS)) {
            queue_put(&spi->receiver, in_wire_order(spi, answer));
        }
        spi->is_shifting = false;
        spi->is_selecting &= spi->registers[CSMODE] != SELECTS_EACH_FRAME;
        drive_selects(dev);
    }
    update(dev);
}

static uint32_t spi_read(Device *dev, uint32_t offset)
{
    Spi *spi = device_state(dev);
    const uint32_t index = offset / 4;
    uint32_t data = QUEUE_FLAG;

    if (index == RXDATA && spi->receiver.count) {
        data = queue_take(&spi->receiver);
        update(dev);
        return data;
    }
    device_steady_until(dev, VTIME_NEVER);
    if (index == TXDATA || index == RXDATA) {
        return index == RXDATA || spi->sender.count == QUEUE_BYTES ? data : 0;
    }
    return index == IP         ? flags(spi)
           : index < REGISTERS ? spi->registers[index]
                               : device_read_unmodelled(dev, offset);
}

static void spi_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    static const uint32_t writable[REGISTERS] = {
        [SCKDIV] = 0xfff,    [SCKMODE] = 3,       [CSID] = 3,      [CSDEF] = 15, [CSMODE] = 3,
        [DELAY0] = 0xff00ff, [DELAY1] = 0xff00ff, [FMT] = 0xf000f, [TXMARK] = 7, [RXMARK] = 7,
        [FCTRL] = 1,         [FFMT] = 0xffff3fff, [IE] = 3};
    Spi *spi = device_state(dev);
    const uint32_t index = offset / 4;

    if (index == TXDATA) {
        queue_put(&spi->sender, (uint8_t)value);
        if (spi->registers[FCTRL]) {
            device_misused(dev, "it sends nothing until fctrl has unmapped the flash");
        }
    } else if (index >= REGISTERS) {
        device_write_unmodelled(dev, offset);
    } else if (leads_to_flash(dev) || (index != FCTRL && index != FFMT)) {
        const uint32_t old = spi->registers[index];

        spi->registers[index] = merge_bits(old, value, lanes & writable[index]);
        spi->is_selecting &=
            old == spi->registers[index] || (index != CSID && index != CSMODE && index != FCTRL);
    }
    update(dev);
}

static void spi_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    uint32_t *registers = ((Spi *)device_state(dev))->registers;

    registers[SCKDIV] = 3;
    registers[CSDEF] = dev->variant == PIN_SPI1 && !leads_to_flash(dev) ? 15 : 1;
    registers[DELAY0] = 0x10001;
    registers[DELAY1] = 1;
    registers[FMT] = 8 << 16;
    if (leads_to_flash(dev)) {
        registers[FMT] |= ONLY_SENDS;
        registers[TXMARK] = registers[FCTRL] = 1;
        registers[FFMT] = READ << 16 | 7;
    }
    update(dev);
}

static void qspi_input(Device *dev, G_GNUC_UNUSED uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    describe_flash(dev);
}

static bool qspi_store(G_GNUC_UNUSED Device *dev, G_GNUC_UNUSED const MemoryAccess *access)
{
    return false;
}

#define SPI                                                                                        \
    .registers = "sckdiv sckmode - - csid csdef csmode @28 delay0 delay1 @40 fmt - txdata rxdata " \
                 "txmark rxmark @60 fctrl ffmt - - ie ip",                                         \
    .signals = SPI_SIGNALS, .state_size = sizeof(Spi), .inputs = PERIPHERAL_INPUTS,                \
    .timers = TIMERS, .domains = DOMAIN_CORE, .reset = spi_reset, .read = spi_read,                \
    .write = spi_write, .timer = spi_timer

const DeviceType fe310_spi = {
    SPI,
    .summary = "a master in all four modes, with its selects, queues and interrupts",
    .not_modelled = "frames of other than 8 bits, and the delays round a select",
    .outputs = PERIPHERAL_OUTPUTS,
};

const DeviceType fe310_qspi = {
    SPI,
    .summary = "as SPI1, to the flash; mapped reads take the time that sckdiv and ffmt give them",
    .not_modelled = "whether the flash knows the command in ffmt",
    .outputs = QSPI_OUTPUTS,
    .input = qspi_input,
    .store = qspi_store,
};
