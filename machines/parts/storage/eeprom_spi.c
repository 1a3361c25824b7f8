/* Microchip's 25LC EEPROMs, and Fujitsu's MB85RS FRAMs. */
#include "emulator/hw/memory.h"
#include "machines/parts/storage/eeprom.h"

enum {
    IGNORED = 0x00,
    WRITE_STATUS = 0x01,
    WRITE = 0x02,
    READ = 0x03,
    WRITE_DISABLE = 0x04,
    READ_STATUS = 0x05,
    WRITE_ENABLE = 0x06,
    NINTH_ADDRESS_BIT = 0x08, /* in the commands of those with one address byte */
    READ_ID = 0x9f,
};
enum { STATUS_BUSY = 1, STATUS_WRITE_ENABLED = 2, STATUS_PROTECTS = 0xc, STATUS_PIN_LOCKS = 0x80 };

static uint8_t status_of(const Device *dev)
{
    return memory_bytes(part_memory(dev, 1))[0];
}

/* The upper quarter, the upper half or all. The smallest chips' pin protects all, too. */
static bool is_protected(const Device *dev, uint32_t address)
{
    const EepromModel *model = part_model(dev);
    const uint32_t level = (status_of(dev) & STATUS_PROTECTS) >> 2;

    return (level && address >= model->size - (model->size >> (3 - level))) ||
           (model->address_bytes == 1 && part_pin(dev, EEPROM_WP) == PIN_LOW);
}

static uint8_t peek(const Device *dev)
{
    const EepromModel *model = part_model(dev);
    const Eeprom *eeprom = device_state(dev);
    const uint32_t position = eeprom->transfer.position;

    switch (position ? eeprom->command : IGNORED) {
    case READ:
        return position > model->address_bytes ? eeprom_peek(dev) : BUS_QUIET;
    case READ_STATUS:
        return status_of(dev) | (eeprom->is_busy ? STATUS_BUSY : 0) |
               (eeprom->write_enabled ? STATUS_WRITE_ENABLED : 0);
    case READ_ID:
        return model->identity[MIN(position, sizeof model->identity) - 1];
    default:
        return BUS_QUIET;
    }
}

static void take_command(Device *dev, uint8_t byte)
{
    const EepromModel *model = part_model(dev);
    Eeprom *eeprom = device_state(dev);
    const uint32_t command = model->address_bytes == 1 ? byte & ~(uint32_t)NINTH_ADDRESS_BIT : byte;

    eeprom->command = IGNORED;
    if (command == IGNORED || byte == BUS_QUIET || (command == READ_ID && !model->identity[0])) {
        return;
    }
    if (command > WRITE_ENABLE && command != READ_ID) {
        device_not_modelled(dev, "command 0x%02x", byte);
    } else if (eeprom->is_busy && command != READ_STATUS) {
        device_misused(dev, "command 0x%02x is ignored while it is busy", byte);
    } else if ((command == WRITE || command == WRITE_STATUS) && !eeprom->write_enabled) {
        device_misused(dev, "command 0x%02x is ignored without WRITE ENABLE", byte);
    } else {
        eeprom->command = command;
        eeprom->address = command != byte;
    }
}

static void take(Device *dev, uint8_t byte)
{
    const EepromModel *model = part_model(dev);
    Eeprom *eeprom = device_state(dev);
    const uint32_t position = eeprom->transfer.position;

    if (position == 0) {
        take_command(dev, byte);
    } else if (eeprom->command == WRITE_STATUS) {
        eeprom->buffer[0] = byte & (STATUS_PROTECTS | STATUS_PIN_LOCKS);
    } else if (position <= model->address_bytes) {
        eeprom->address = (eeprom->address << 8 | byte) % model->size;
    } else if (eeprom->command == READ) {
        eeprom_advance(dev);
    } else if (eeprom->command == WRITE && is_protected(dev, eeprom->address)) {
        device_notice(dev, "a write is ignored, as its block is protected");
    } else if (eeprom->command == WRITE) {
        eeprom_load(dev, byte);
    }
}

static void end(Device *dev, G_GNUC_UNUSED bool is_stop)
{
    const EepromModel *model = part_model(dev);
    Eeprom *eeprom = device_state(dev);
    const uint32_t length = eeprom->transfer.position;
    const uint32_t command = length ? eeprom->command : IGNORED;

    if (command == WRITE_ENABLE && length > 1) {
        device_misused(dev, "WRITE ENABLE is ignored unless the select rises after it");
    } else if (command == WRITE_ENABLE || command == WRITE_DISABLE) {
        eeprom->write_enabled = command == WRITE_ENABLE;
    } else if (command == WRITE_STATUS && length == 2 &&
               !(status_of(dev) & STATUS_PIN_LOCKS && part_pin(dev, EEPROM_WP) == PIN_LOW)) {
        eeprom->writes_status = true;
        eeprom_begin_write(dev);
    } else if (command == WRITE && eeprom->count) {
        eeprom_begin_write(dev);
    } else if (command == WRITE && !model->page) {
        eeprom->write_enabled = false;
    }
}

DEFINE_EXCHANGE(array, .peek = peek, .take = take, .end = end)

static uint8_t exchange(Device *dev, uint32_t frame)
{
    return part_pin(dev, EEPROM_HOLD) == PIN_LOW ? BUS_QUIET : array_exchange(dev, frame);
}

static void input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    serial_part_input(dev, &array_serial, line);
}

static const DeviceType eeprom = {
    EEPROM_DEVICE,
    .summary = "SPI EEPROM: pages, write time, status, block protection, torn writes",
    .not_modelled = "wear, the largest chips' erase and power-down commands",
    .exchange = exchange,
    .input = input,
};

static const DeviceType fram = {
    EEPROM_DEVICE,
    .summary = "SPI FRAM: each byte is written as it arrives; block protection, device ID",
    .not_modelled = "sleep, fast reads",
    .exchange = exchange,
    .input = input,
};

static const PartPin pins[] = {
    {"wp", 0, "Can lock the status register while low"}, {"hold", 0, "Pauses it while low"}, {0}};

#define EEPROM(name, ...)                                                                          \
    {                                                                                              \
        name, &eeprom, EEPROM_TYPE(eeprom_properties, __VA_ARGS__, {0}),                           \
            .buses = PART_ON_SPI, .pins = pins, .first_commands = {                                \
                READ,                                                                              \
                READ_STATUS,                                                                       \
                WRITE_ENABLE                                                                       \
            }                                                                                      \
    }
#define FRAM(name, size, address_bytes, ...)                                                       \
    {                                                                                              \
        name, &fram,                                                                               \
            EEPROM_TYPE(fram_properties, size, 0, address_bytes, false, {4, 0x7f, __VA_ARGS__}),   \
            .buses = PART_ON_SPI, .pins = pins                                                     \
    }

const PartType spi_eeprom_types[] = {
    EEPROM("25lc256", 32 << 10, 64, 2, false),   EEPROM("25lc010", 128, 16, 1, false),
    EEPROM("25lc020", 256, 16, 1, false),        EEPROM("25lc040", 512, 16, 1, false),
    EEPROM("25lc080", 1 << 10, 16, 2, false),    EEPROM("25lc160", 2 << 10, 16, 2, false),
    EEPROM("25lc320", 4 << 10, 32, 2, false),    EEPROM("25lc640", 8 << 10, 32, 2, false),
    EEPROM("25lc128", 16 << 10, 64, 2, false),   EEPROM("25lc512", 64 << 10, 128, 2, true),
    EEPROM("25lc1024", 128 << 10, 256, 3, true), FRAM("mb85rs64", 8 << 10, 2, 0x03, 0x02),
    FRAM("mb85rs256", 32 << 10, 2, 0x05, 0x09),  FRAM("mb85rs1m", 128 << 10, 3, 0x27, 0x03),
    FRAM("mb85rs2m", 256 << 10, 3, 0x48, 0x03),  {0},
};
