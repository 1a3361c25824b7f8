/* The ATECC608A as the bus sees it: sleep, wake, the watchdog, and packets in and out. */
#include "emulator/hw/log.h"
#include "emulator/hw/memory.h"
#include "emulator/util/packet.h"
#include "emulator/util/quantity.h"
#include "machines/parts/atecc/command.h"
#include "machines/parts/atecc/explain.h"
#include "machines/parts/atecc/provision.h"

/* The data sheet's tWLO, tWHI, tWHIST, tWATCHDOG (least and typical) and least supply. That the
 * chip forgets all its RAM just below that supply is assumed, as are how soon it turns a packet
 * down, and for how much of a command's end it writes its EEPROM. */
#define WAKE_LOW_TIME (60 * VTIME_US)
#define WAKE_TIME (1500 * VTIME_US)
#define SELF_TEST_WAKE_TIME (20 * VTIME_MS)
#define SHORTEST_WATCHDOG_TIME (700 * VTIME_MS)
#define WATCHDOG_TIME (1300 * VTIME_MS)
#define LONG_WATCHDOG_TIME (13 * VTIME_SECOND)
#define REJECTION_TIME (100 * VTIME_US)
#define WRITE_TIME (7 * VTIME_MS)
enum { MIN_SUPPLY_MV = 2000 };

enum { SHORTEST_COMMAND = HEADER_SIZE + PACKET_OVERHEAD, LONGEST_COMMAND = 155 };

typedef enum { UNPOWERED, ASLEEP, IDLE, AWAKE } PowerState;
typedef enum { UNSELECTED, CALLED_AT_0, WANTS_WORD, TAKES_COMMAND, READ_FROM } Phase;

typedef struct {
    PowerState power;
    Phase phase;
    uint8_t address;
    bool watchdog_expired, is_executing, is_writing;
    VTime ready_at, sleeps_at;
    uint8_t input[LONGEST_COMMAND];
    uint8_t output[LONGEST_RESULT + PACKET_OVERHEAD];
    uint32_t received, sent;
    AteccRam ram;
    AteccLatches latches;
} Atecc;

G_STATIC_ASSERT(sizeof(AteccEeprom) <= ATECC_MEMORY_SIZE);

static Memory *memory_of(const Device *dev)
{
    return part_memory(dev, 0);
}

static const AteccEeprom *eeprom_of(const Device *dev)
{
    return (const AteccEeprom *)memory_bytes(memory_of(dev));
}

static void set_answer(Atecc *chip, const uint8_t *bytes, uint32_t size)
{
    packet_wrap(chip->output, bytes, size);
    chip->received = chip->sent = 0;
}

/* Each different refusal is logged once. */
static void answer_status(Device *dev, const char *name, AteccStatus status, const char *reason)
{
    set_answer(device_state(dev), &(uint8_t){(uint8_t)status}, 1);
    if (status != STATUS_SUCCESS) {
        const uint64_t detail = (uint64_t)g_str_hash(name) << 32 | g_str_hash(reason);

        board_log(dev->board, LOG_NOTICE, (LogKey){dev, detail}, NULL, "%s: %s %s (0x%02x): %s",
                  dev->name, name, status == STATUS_MISCOMPARE ? "failed" : "refused", status,
                  reason);
    }
}

/* Runs the command that has been received, on these. */
static Command run_on(const Device *dev, AteccEeprom *eeprom, Atecc *chip)
{
    Command command = {
        .eeprom = eeprom,
        .ram = &chip->ram,
        .latches = &chip->latches,
        .random.key = device_noise(dev),
        .header = chip->input + 1,
        .mode = chip->input[2],
        .param2 = (uint16_t)(chip->input[3] | chip->input[4] << 8),
        .data = chip->input + 1 + HEADER_SIZE,
        .size = chip->input[0] - (uint32_t)SHORTEST_COMMAND,
    };

    atecc_serial(eeprom, command.serial);
    atecc_run_command(atecc_command_type(chip->input[1]), &command);
    return command;
}

/* What the command in flight would make of the EEPROM. */
static AteccEeprom intended_eeprom(const Device *dev)
{
    AteccEeprom eeprom = *eeprom_of(dev);
    Atecc chip = *(const Atecc *)device_state(dev);

    run_on(dev, &eeprom, &chip);
    return eeprom;
}

static void begin_write(Device *dev)
{
    Atecc *chip = device_state(dev);
    const AteccEeprom goal = intended_eeprom(dev);

    chip->is_writing = memcmp(&goal, eeprom_of(dev), sizeof goal) != 0;
    if (chip->is_writing) {
        device_begin_write(dev, WRITE_TIME);
    }
    device_schedule(dev, 0, chip->ready_at);
}

static void tear_write(Device *dev)
{
    const VTime left = ((const Atecc *)device_state(dev))->ready_at - device_now(dev);
    const AteccEeprom goal = intended_eeprom(dev);
    AteccEeprom torn = *eeprom_of(dev);

    atecc_tear(&torn, &goal, 1 - (double)left / (double)WRITE_TIME, device_noise(dev));
    memory_write(memory_of(dev), 0, &torn, sizeof torn);
    device_notice(dev, "a power cut has left its EEPROM half written");
}

/* Unless the power fails, a command takes effect all at once, as its time ends. */
static void execute(Device *dev)
{
    Atecc *chip = device_state(dev);
    const CommandType *type = atecc_command_type(chip->input[1]);
    AteccEeprom eeprom = *eeprom_of(dev);
    const Command command = run_on(dev, &eeprom, chip);

    if (memcmp(&eeprom, eeprom_of(dev), sizeof eeprom) != 0) {
        if (!chip->is_writing) {
            device_begin_write(dev, 0);
        }
        memory_write(memory_of(dev), 0, &eeprom, sizeof eeprom);
    }
    chip->is_executing = chip->is_writing = false;
    if (command.not_modelled) {
        board_log(dev->board, LOG_NOT_MODELLED, (LogKey){command.not_modelled, 0}, NULL, "%s: %s",
                  dev->name, command.not_modelled);
    }
    if (command.result_size) {
        set_answer(chip, command.result, command.result_size);
    } else {
        answer_status(dev, type->name, command.status, command.reason);
    }
}

static void start_command(Device *dev)
{
    Atecc *chip = device_state(dev);
    const uint32_t count = chip->input[0];
    const CommandType *type = atecc_command_type(chip->input[1]);
    const VTime done_at =
        device_now(dev) + (type ? atecc_command_ms(type, eeprom_of(dev)) * VTIME_MS : 0);

    chip->ready_at = device_now(dev) + REJECTION_TIME;
    if (count < SHORTEST_COMMAND || count > LONGEST_COMMAND) {
        answer_status(dev, "a packet", STATUS_CRC_ERROR, "its count is not from 7 to 155");
    } else if (!packet_is_intact(chip->input)) {
        answer_status(dev, "a packet", STATUS_CRC_ERROR, "its CRC is wrong");
    } else if (!type) {
        answer_status(dev, "a packet", STATUS_PARSE_ERROR, "no command has its opcode");
    } else if (done_at >= chip->sleeps_at) {
        answer_status(dev, type->name, STATUS_WATCHDOG_NEAR,
                      "the watchdog would end it; idle and wake the chip first");
    } else {
        chip->is_executing = true;
        chip->ready_at = done_at;
        device_schedule(dev, 0, type->can_tear ? done_at - WRITE_TIME : done_at);
    }
}

static void fall_asleep(Atecc *chip)
{
    *chip = (Atecc){.power = ASLEEP, .address = chip->address, .latches = chip->latches};
}

/* The watchdog needs no timer: nobody can tell until the bus next moves. */
static void check_watchdog(Device *dev)
{
    Atecc *chip = device_state(dev);

    if (chip->power == AWAKE && device_now(dev) >= chip->sleeps_at) {
        fall_asleep(chip);
        chip->watchdog_expired = true;
    }
}

static VTime watchdog_time(const AteccEeprom *eeprom)
{
    if (eeprom->config[CONFIG_CHIP_MODE] & CHIP_MODE_LONG_WATCHDOG) {
        return LONG_WATCHDOG_TIME;
    }
    return eeprom->takes_longest ? SHORTEST_WATCHDOG_TIME : WATCHDOG_TIME;
}

static void atecc_input(Device *dev, uint32_t line, uint64_t low_for)
{
    Atecc *chip = device_state(dev);

    if (line != PART_IN_SDA_WAS_LOW || low_for <= WAKE_LOW_TIME || chip->power == UNPOWERED) {
        return;
    }
    check_watchdog(dev);
    if (chip->power == AWAKE) {
        return;
    }
    if (chip->power == ASLEEP) {
        chip->address = atecc_address(eeprom_of(dev));
    }
    chip->power = AWAKE;
    chip->phase = UNSELECTED;
    chip->watchdog_expired = false;
    chip->ready_at =
        device_now(dev) + (config_word(eeprom_of(dev), CONFIG_CHIP_OPTIONS) & OPTION_SELF_TEST
                               ? SELF_TEST_WAKE_TIME
                               : WAKE_TIME);
    chip->sleeps_at = device_now(dev) + watchdog_time(eeprom_of(dev));
    set_answer(chip, &(uint8_t){STATUS_AWAKE}, 1);
}

static bool has_whole_packet(const Atecc *chip)
{
    return chip->received > 0 && chip->received >= MIN(chip->input[0], LONGEST_COMMAND);
}

static void end_transfer(Device *dev)
{
    Atecc *chip = device_state(dev);

    if (chip->phase == TAKES_COMMAND && has_whole_packet(chip)) {
        start_command(dev);
    } else if (chip->phase == CALLED_AT_0) {
        device_notice(dev,
                      "address 0 did not wake it: SDA must be low for over %s, so the bus "
                      "must run at about 100kHz",
                      format_duration(WAKE_LOW_TIME).text);
    }
    chip->phase = UNSELECTED;
}

static uint8_t take_address(Device *dev, uint8_t byte)
{
    Atecc *chip = device_state(dev);

    if (byte == 0 && chip->power != AWAKE) {
        chip->phase = CALLED_AT_0;
    }
    if (byte >> 1 != chip->address || byte == 0) {
        return BUS_QUIET;
    }
    if (chip->watchdog_expired) {
        device_notice(dev, "it does not answer: its watchdog has put it to sleep");
    } else if (chip->power != AWAKE) {
        device_notice(dev, "it does not answer: it has not been woken");
    }
    if (chip->power != AWAKE || device_now(dev) < chip->ready_at) {
        return I2C_NOT_NOW;
    }
    if (byte & 1 && chip->received) {
        device_notice(dev, "it cannot be read: a command is half sent, until a write of 0 (reset)");
        return I2C_NOT_NOW;
    }
    chip->phase = byte & 1 ? READ_FROM : WANTS_WORD;
    return I2C_ACK;
}

static uint8_t take_word_address(Device *dev, uint8_t word)
{
    Atecc *chip = device_state(dev);

    chip->phase = word == WORD_COMMAND ? TAKES_COMMAND : UNSELECTED;
    if (word == WORD_RESET) {
        chip->received = chip->sent = 0;
    } else if (word == WORD_SLEEP) {
        fall_asleep(chip);
    } else if (word == WORD_IDLE) {
        chip->power = IDLE;
    } else if (word != WORD_COMMAND) {
        device_notice(dev, "a write must start with 0 (reset), 1 (sleep), 2 (idle) or 3 (command)");
        return BUS_QUIET;
    }
    return I2C_ACK;
}

static uint8_t atecc_exchange(Device *dev, uint32_t frame)
{
    Atecc *chip = device_state(dev);
    const I2cFrame kind = i2c_frame_kind(frame);

    if (chip->power == UNPOWERED) {
        return BUS_QUIET;
    }
    check_watchdog(dev);
    if (kind == I2C_ADDRESS || kind == I2C_STOP) {
        end_transfer(dev);
        return kind == I2C_ADDRESS ? take_address(dev, (uint8_t)frame) : BUS_QUIET;
    }
    if (kind == I2C_WRITE && chip->phase == WANTS_WORD) {
        return take_word_address(dev, (uint8_t)frame);
    }
    if (kind == I2C_WRITE && chip->phase == TAKES_COMMAND && !has_whole_packet(chip)) {
        chip->input[chip->received++] = (uint8_t)frame;
        return I2C_ACK;
    }
    if (kind == I2C_WRITE || chip->phase != READ_FROM) {
        return BUS_QUIET;
    }
    chip->phase = kind == I2C_READ ? READ_FROM : UNSELECTED;
    return chip->sent < chip->output[0] ? chip->output[chip->sent++] : BUS_QUIET;
}

static void atecc_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    const Atecc *chip = device_state(dev);

    (device_now(dev) < chip->ready_at ? begin_write : execute)(dev);
}

static void atecc_finish(Device *dev)
{
    if (((const Atecc *)device_state(dev))->is_executing) {
        execute(dev);
    }
}

static const char *atecc_admit(G_GNUC_UNUSED Device *dev, G_GNUC_UNUSED const MemoryAccess *access)
{
    return "the secure element's own rules, and only its commands reach it";
}

static void fill_socket(Device *dev)
{
    const AteccProvision *provision =
        atecc_provision_of(dev->part, device_option(dev, dev->part->option));
    AteccEeprom eeprom;

    if (!provision) {
        return;
    }
    if (eeprom_of(dev)->is_absent) {
        atecc_manufacture(dev->part, provision, device_chip(dev), &eeprom);
        memory_write(memory_of(dev), 0, &eeprom, sizeof eeprom);
    } else if (memcmp(eeprom_of(dev)->origin, provision->eeprom.origin, sizeof eeprom.origin) !=
               0) {
        device_notice(dev, "the stored chip stays as it is; it was not provisioned as %s now says",
                      dev->part->option ? "the option 'atecc'" : "its 'provision'");
    }
}

static void atecc_environment(Device *dev)
{
    Atecc *chip = device_state(dev);
    const bool has_supply = device_supply_mv(dev) >= MIN_SUPPLY_MV;

    if (!has_supply && chip->power != UNPOWERED) {
        if (chip->is_writing) {
            tear_write(dev);
        }
        *chip = (Atecc){0};
        device_schedule(dev, 0, VTIME_NEVER);
    } else if (has_supply && chip->power == UNPOWERED) {
        fill_socket(dev);
        if (!eeprom_of(dev)->is_absent) {
            chip->power = ASLEEP;
            chip->address = atecc_address(eeprom_of(dev));
        }
    }
}

static char *atecc_explain(const Device *dev, uint8_t address_byte, const uint8_t *bytes,
                           size_t size)
{
    const Atecc *chip = device_state(dev);

    if (chip->power == UNPOWERED || (address_byte && address_byte >> 1 != chip->address)) {
        return NULL;
    }
    if (address_byte == 0 || size == 0) {
        return g_strdup(address_byte == 0 ? "wake" : chip->is_executing ? "busy" : "no data");
    }
    return address_byte & 1 ? atecc_explain_answer(chip->output, chip->sent, size)
                            : atecc_explain_write(bytes, size);
}

const DeviceType atecc608a = {
    .summary = "ATECC608A secure element: all 22 commands, torn writes",
    .not_modelled = "the single-wire interface, transport keys, KDF's AEAD modes, defects",
    .state_size = sizeof(Atecc),
    .inputs = PART_IN_PIN,
    .timers = 1,
    .timer = atecc_timer,
    .input = atecc_input,
    .environment = atecc_environment,
    .exchange = atecc_exchange,
    .explain = atecc_explain,
    .admit = atecc_admit,
    .finish = atecc_finish,
};
