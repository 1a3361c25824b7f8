/* A serial NOR flash. A frame is a byte, however many lines carry it. */
#include <string.h>

#include "emulator/hw/writes.h"
#include "machines/parts/serial_part.h"
#include "machines/parts/storage/nor_models.h"
#include "sram_model/keyed_random.h"

enum { IGNORED = 0x100 };
enum { STATUS_BUSY = 1, STATUS_WRITE_ENABLED = 2, STATUS_LOCKED = 0x80, STATUS_BOTTOM = 0x20 };
enum { MACRONIX_QUAD = 0x40, WINBOND_SMALL = 0x40 };
enum { STATUS_2_QUAD = 2, STATUS_2_COMPLEMENT = 0x40, STATUS_3_BLOCK_LOCKS = 4 };
enum {
    FLAG_PROTECTED = 2,
    FLAG_PROGRAM_FAILED = 0x10,
    FLAG_ERASE_FAILED = 0x20,
    FLAG_READY = 0x80
};
enum { PAGE = 256, SUBSECTOR = 4 << 10, SECTOR = 64 << 10, UNIQUE_ID_SIZE = 8 };

typedef struct {
    Transfer transfer;
    uint32_t command;
    uint32_t address; /* for a status register, its index */
    uint8_t address_bytes, dummy_bytes;
    bool write_enabled, reset_enabled, is_powered_down, is_in_4b_mode;
    uint8_t flags;
    uint8_t configuration[2];
    bool volatile_enabled, has_volatile_status;
    uint8_t volatile_status[NOR_STATUS_REGISTERS];
    uint8_t data[PAGE];

    uint32_t busy_with; /* a command, or 0 */
    uint32_t busy_start, busy_size;
    VTime busy_since, busy_for;
} SpiNor;

static const NorModel *model_of(const Device *dev)
{
    return part_model(dev);
}

static uint8_t maker_of(const Device *dev)
{
    return model_of(dev)->identity[0];
}

static uint32_t size_of(const Device *dev)
{
    return BIT(model_of(dev)->identity[2]);
}

/* Only Winbond's has more than one. */
static uint8_t status_of(const Device *dev, uint32_t index)
{
    const SpiNor *nor = device_state(dev);

    return nor->has_volatile_status ? nor->volatile_status[index]
                                    : memory_bytes(part_memory(dev, 1))[index];
}

static bool is_protected_by_winbond(const Device *dev, uint32_t start, uint32_t size)
{
    const uint32_t all = size_of(dev);
    const bool is_largest = all > 16 << 20; /* it has a fourth bit of level, and no small areas */
    const uint32_t status = status_of(dev, 0);
    const uint32_t level = status >> 2 & (is_largest ? 15 : 7);
    const bool is_small =
        !is_largest && status & WINBOND_SMALL && level < (all > 2 << 20 ? 7U : 6U);
    const uint32_t unit = is_small ? SUBSECTOR : is_largest ? SECTOR : MAX(all / 64, SECTOR);
    const uint32_t covered = level ? MIN(unit << (level - 1), is_small ? SECTOR / 2 : all) : 0;
    const bool is_bottom = status & (uint32_t)STATUS_BOTTOM << is_largest;

    if (status_of(dev, 1) & STATUS_2_COMPLEMENT) {
        return is_bottom ? start + size > covered : start < all - covered;
    }
    return is_bottom ? start < covered : start + size > all - covered;
}

static bool is_protected(const Device *dev, uint32_t start, uint32_t size)
{
    const uint32_t status = status_of(dev, 0);
    const bool is_micron = maker_of(dev) == MICRON;
    const uint32_t level = is_micron ? (status >> 2 & 7) | (status >> 3 & 8) : status >> 2 & 15;
    const uint32_t all = size_of(dev);
    const uint32_t covered = level ? MIN((uint32_t)SECTOR << (level - 1), all) : 0;

    if (maker_of(dev) == WINBOND) {
        return is_protected_by_winbond(dev, start, size);
    }
    return is_micron && status & STATUS_BOTTOM ? start < covered : start + size > all - covered;
}

static void stay_busy(Device *dev, VTime duration)
{
    SpiNor *nor = device_state(dev);

    nor->busy_with = nor->command;
    nor->busy_since = device_now(dev);
    nor->busy_for = duration;
    device_schedule(dev, 0, device_now(dev) + duration);
}

VTime spi_nor_busy_until(const Device *dev)
{
    const SpiNor *nor = device_state(dev);

    return nor->busy_with ? nor->busy_since + nor->busy_for : 0;
}

static void begin_on_array(Device *dev, uint32_t size, VTime duration)
{
    SpiNor *nor = device_state(dev);
    const bool erases = nor->command != PAGE_PROGRAM;

    nor->busy_start = nor->address & ~(size - 1);
    nor->busy_size = size;
    if (is_protected(dev, nor->busy_start, size)) {
        nor->flags |= FLAG_PROTECTED | (erases ? FLAG_ERASE_FAILED : FLAG_PROGRAM_FAILED);
    } else {
        device_begin_write_at(dev, duration, erases ? nor->busy_start : nor->address, erases);
        stay_busy(dev, duration);
    }
}

static void begin_on_status(Device *dev, uint32_t count)
{
    SpiNor *nor = device_state(dev);

    nor->busy_start = nor->address;
    nor->busy_size = maker_of(dev) == WINBOND ? count : 1;
    nor->data[0] &= (uint8_t) ~(nor->address == 1 ? 0 : STATUS_BUSY | STATUS_WRITE_ENABLED);
    if (nor->address == 2 && nor->data[0] & STATUS_3_BLOCK_LOCKS) {
        device_not_modelled(dev, "locks of single blocks");
    }
    if (!nor->volatile_enabled) {
        device_begin_write(dev, model_of(dev)->write_status);
        stay_busy(dev, model_of(dev)->write_status);
        return;
    }
    for (uint32_t i = 0; i < NOR_STATUS_REGISTERS; i++) {
        nor->volatile_status[i] = status_of(dev, i);
    }
    nor->has_volatile_status = true;
    memcpy(nor->volatile_status + nor->busy_start, nor->data, nor->busy_size);
}

static void end_write(Device *dev, VTime done)
{
    SpiNor *nor = device_state(dev);

    if (nor->busy_with == WRITE_STATUS && done >= nor->busy_for) {
        memory_write(part_memory(dev, 1), nor->busy_start, nor->data, nor->busy_size);
        memcpy(nor->volatile_status + nor->busy_start, nor->data, nor->busy_size);
    } else if (nor->busy_with && nor->busy_with != WRITE_STATUS) {
        memory_program(part_memory(dev, 0), nor->busy_start,
                       nor->busy_with == PAGE_PROGRAM ? nor->data : NULL, nor->busy_size,
                       (WriteProgress){done, nor->busy_for, device_noise(dev)});
    }
    nor->busy_with = 0;
    nor->write_enabled = false;
}

static void complete(Device *dev)
{
    end_write(dev, VTIME_NEVER);
}

static void begin_write(Device *dev)
{
    const SpiNor *nor = device_state(dev);
    const NorModel *model = model_of(dev);
    const uint32_t length = nor->transfer.position;
    const uint32_t header = 1U + nor->address_bytes;
    const uint32_t longest_status = maker_of(dev) == MACRONIX                       ? 4
                                    : maker_of(dev) == WINBOND && nor->address == 0 ? 3
                                                                                    : 2;
    const bool status_is_locked =
        status_of(dev, 0) & STATUS_LOCKED && part_pin(dev, NOR_WP) == PIN_LOW;

    if (!nor->write_enabled && !(nor->volatile_enabled && nor->command == WRITE_STATUS)) {
        device_misused(dev, "command 0x%02x is ignored without WRITE ENABLE", nor->command);
    } else if (nor->command == PAGE_PROGRAM && length > header) {
        begin_on_array(dev, PAGE, (MIN(length - header, PAGE) + 7) / 8 * model->program_8_bytes);
    } else if (nor->command == SUBSECTOR_ERASE && length == header) {
        begin_on_array(dev, SUBSECTOR, model->erase_subsector);
    } else if (nor->command == HALF_SECTOR_ERASE && length == header) {
        begin_on_array(dev, SECTOR / 2, model->erase_half_sector);
    } else if (nor->command == SECTOR_ERASE && length == header) {
        begin_on_array(dev, SECTOR, model->erase_sector);
    } else if (nor->command == BULK_ERASE && length == 1) {
        begin_on_array(dev, size_of(dev), model->erase_all);
    } else if (nor->command != WRITE_STATUS || length < 2 || length > longest_status) {
        device_misused(dev, "command 0x%02x is ignored: it has the wrong length", nor->command);
    } else if (!status_is_locked) {
        begin_on_status(dev, length - 1);
    }
}

static void nor_reset(Device *dev, G_GNUC_UNUSED Reset reset)
{
    SpiNor *nor = device_state(dev);

    if (nor->busy_with) {
        device_notice(dev, "a reset or a power cut has left a write or an erase half done");
        end_write(dev, device_now(dev) - nor->busy_since);
    }
    *nor = (SpiNor){0};
    device_schedule(dev, 0, VTIME_NEVER);
}

static void end(Device *dev, G_GNUC_UNUSED bool is_stop)
{
    SpiNor *nor = device_state(dev);

    if (nor->transfer.position == 0) {
        return;
    }
    if (nor->command == RESET && nor->reset_enabled) {
        nor_reset(dev, (Reset){0});
    }
    switch (nor->command) {
    case WRITE_ENABLE:
    case WRITE_DISABLE:
        nor->write_enabled = nor->command == WRITE_ENABLE;
        break;
    case ENTER_4B:
    case LEAVE_4B:
        nor->is_in_4b_mode = nor->command == ENTER_4B;
        break;
    case CLEAR_FLAGS:
        nor->flags = 0;
        break;
    case WRITE_STATUS:
    case PAGE_PROGRAM:
    case SUBSECTOR_ERASE:
    case HALF_SECTOR_ERASE:
    case SECTOR_ERASE:
    case BULK_ERASE:
        begin_write(dev);
        break;
    default:
        break;
    }
    nor->reset_enabled = nor->command == RESET_ENABLE;
    nor->volatile_enabled = nor->command == CLEAR_FLAGS && maker_of(dev) == WINBOND;
    /* Being selected wakes Macronix's, and only its command Winbond's. */
    nor->is_powered_down =
        nor->command == DEEP_POWER_DOWN ||
        (nor->is_powered_down && maker_of(dev) == WINBOND && nor->command != WAKE);
}

/* The one that does the same on one line, with three address bytes, to the first status register.
 */
static uint32_t plain_command(uint8_t command)
{
    static const uint8_t plain[UINT8_MAX + 1] = {
        [FAST_READ] = READ,
        [DUAL_READ] = READ,
        [DUAL_IO_READ] = READ,
        [QUAD_READ] = READ,
        [QUAD_IO_READ] = READ,
        [READ_4B] = READ,
        [FAST_READ_4B] = READ,
        [QUAD_PROGRAM] = PAGE_PROGRAM,
        [QUAD_INPUT_PROGRAM] = PAGE_PROGRAM,
        [PAGE_PROGRAM_4B] = PAGE_PROGRAM,
        [SUBSECTOR_ERASE_4B] = SUBSECTOR_ERASE,
        [SECTOR_ERASE_4B] = SECTOR_ERASE,
        [BULK_ERASE_ALTERNATE] = BULK_ERASE,
        [READ_ID_ALTERNATE] = READ_ID,
        [WRITE_STATUS_2] = WRITE_STATUS,
        [WRITE_STATUS_3] = WRITE_STATUS,
    };

    return plain[command] ? plain[command] : command;
}

#define IS_ONE_OF(command, ...)                                                                    \
    (strchr((const char *)(const uint8_t[]){__VA_ARGS__, 0}, command) != NULL)

static bool accepts(Device *dev, uint8_t command)
{
    const SpiNor *nor = device_state(dev);

    if (nor->is_powered_down) {
        return command == WAKE;
    }
    if (command == BUS_QUIET) { /* drivers send it to end a continuous read */
        return false;
    }
    if (!command || !strchr((const char *)model_of(dev)->commands, command)) {
        device_not_modelled(dev, "command 0x%02x", command);
    } else if (nor->busy_with &&
               !IS_ONE_OF(command, READ_STATUS, READ_STATUS_2, READ_FLAGS, READ_CONFIGURATION,
                          READ_SECURITY, RESET_ENABLE, RESET)) {
        device_misused(dev, "command 0x%02x is ignored while it is busy", command);
    } else if (IS_ONE_OF(command, QUAD_READ, QUAD_IO_READ, QUAD_PROGRAM, QUAD_INPUT_PROGRAM) &&
               !(maker_of(dev) == WINBOND ? status_of(dev, 1) & STATUS_2_QUAD
                                          : status_of(dev, 0) & MACRONIX_QUAD)) {
        device_misused(dev, "command 0x%02x is ignored until the status's QE bit is set", command);
    } else {
        return true;
    }
    return false;
}

static void take_command(Device *dev, uint8_t command)
{
    SpiNor *nor = device_state(dev);
    const bool has_4_bytes = nor->is_in_4b_mode
                                 ? !IS_ONE_OF(command, READ_PARAMETERS, READ_MAKER, WAKE)
                                 : IS_ONE_OF(command, READ_4B, FAST_READ_4B, PAGE_PROGRAM_4B,
                                             SUBSECTOR_ERASE_4B, SECTOR_ERASE_4B);

    nor->command = accepts(dev, command) ? plain_command(command) : IGNORED;
    nor->address = command == WRITE_STATUS_3 ? 2 : command == WRITE_STATUS_2;
    nor->address_bytes = has_4_bytes ? 4 : 3;
    nor->dummy_bytes =
        command == QUAD_IO_READ ? 3 : !IS_ONE_OF(command, READ, READ_4B, READ_MAKER, WAKE);
    if (nor->command == PAGE_PROGRAM) {
        memset(nor->data, MEMORY_ERASED, sizeof nor->data);
    }
}

static void take(Device *dev, uint8_t byte)
{
    SpiNor *nor = device_state(dev);
    const uint32_t position = nor->transfer.position;

    if (position == 0) {
        take_command(dev, byte);
    } else if (nor->command == WRITE_STATUS) {
        nor->data[(position - 1) % PAGE] = byte;
        if (position > 1 && nor->write_enabled) {
            nor->configuration[position % sizeof nor->configuration] = byte;
        }
    } else if (position <= nor->address_bytes) {
        nor->address = (nor->address << 8 | byte) % size_of(dev);
    } else if (nor->command == PAGE_PROGRAM) {
        nor->data[(nor->address + position - 1 - nor->address_bytes) % PAGE] = byte;
    }
}

/* Of a command that has had its address. */
static uint8_t byte_read(const Device *dev, uint32_t index)
{
    const SpiNor *nor = device_state(dev);
    const NorModel *model = model_of(dev);
    const uint32_t address = nor->address + index;
    const uint8_t device_id =
        maker_of(dev) == WINBOND ? model->identity[2] - 1 : model->identity[2];
    uint8_t byte = BUS_QUIET;

    if (nor->command == READ) {
        memory_read(part_memory(dev, 0), address % size_of(dev), &byte, 1);
    } else if (nor->command == READ_PARAMETERS && address / 4 < NOR_PARAMETER_WORDS) {
        const uint32_t word =
            address / 4 == NOR_DENSITY_WORD ? 8 * size_of(dev) - 1 : model->parameters[address / 4];

        byte = (uint8_t)(word >> address % 4 * 8);
    } else if (nor->command == READ_MAKER) {
        byte = address % 2 ? device_id : maker_of(dev);
    } else if (nor->command == WAKE && maker_of(dev) != MICRON) {
        byte = device_id;
    } else if (nor->command == READ_UNIQUE_ID && index < UNIQUE_ID_SIZE) {
        byte = (uint8_t)random_at(random_subkey(device_chip(dev), g_str_hash(dev->name)), index);
    }
    return byte;
}

static uint8_t peek(const Device *dev)
{
    const NorModel *model = model_of(dev);
    const SpiNor *nor = device_state(dev);
    const uint32_t position = nor->transfer.position;
    const uint32_t first_data = 1U + nor->address_bytes + nor->dummy_bytes;

    switch (position ? nor->command : IGNORED) {
    case IGNORED:
        return BUS_QUIET;
    case READ_STATUS:
        return status_of(dev, 0) | (nor->busy_with ? STATUS_BUSY : 0) |
               (nor->write_enabled ? STATUS_WRITE_ENABLED : 0);
    case READ_STATUS_2:
        return status_of(dev, 1);
    case READ_FLAGS:
        return nor->flags | (nor->busy_with ? 0 : FLAG_READY);
    case READ_ID:
        return position <= sizeof model->identity ? model->identity[position - 1] : 0;
    case READ_CONFIGURATION:
        return maker_of(dev) == WINBOND
                   ? status_of(dev, 2) | nor->is_in_4b_mode
                   : nor->configuration[(position - 1) % sizeof nor->configuration];
    case READ_SECURITY:
        return (uint8_t)((nor->flags & (FLAG_PROGRAM_FAILED | FLAG_ERASE_FAILED)) << 1);
    default:
        return position >= first_data ? byte_read(dev, position - first_data) : BUS_QUIET;
    }
}

DEFINE_EXCHANGE(array, .peek = peek, .take = take, .end = end)

static uint8_t nor_exchange(Device *dev, uint32_t frame)
{
    return part_pin(dev, NOR_HOLD) == PIN_LOW ? BUS_QUIET : array_exchange(dev, frame);
}

static void nor_input(Device *dev, uint32_t line, G_GNUC_UNUSED uint64_t value)
{
    serial_part_input(dev, &array_serial, line);
}

static void nor_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    complete(dev);
}

const DeviceType spi_nor = {
    .summary = "NOR flash: read, program, erase, status, block protection, torn writes",
    .not_modelled = "suspend, OTP, lock registers, what a configuration register selects; the "
                    "N25Q's dual and quad modes",
    .state_size = sizeof(SpiNor),
    .inputs = PART_IN_PIN + NOR_PINS,
    .outputs = NOR_PINS,
    .timers = 1,
    .domains = DOMAIN_PARTS,
    .clears_itself = true,
    .reset = nor_reset,
    .timer = nor_timer,
    .input = nor_input,
    .exchange = nor_exchange,
    .finish = complete,
};
