/* The quad SPI controller (section 6.19), and the window through which flash is read in place.
 *
 * A task takes the time of its bits, and then happens at once. */
#include "emulator/hw/spi_bus.h"
#include "machines/chips/nrf52/peripheral.h"

enum { ACTIVATE = 0x00, READSTART = 0x04, WRITESTART = 0x08, ERASESTART = 0x0c, DEACTIVATE = 0x10 };
enum {
    READY = 0x100,
    READ_SRC = 0x504,
    READ_DST = 0x508,
    READ_CNT = 0x50c,
    WRITE_DST = 0x510,
    WRITE_SRC = 0x514,
    WRITE_CNT = 0x518,
    ERASE_PTR = 0x51c,
    ERASE_LEN = 0x520,
    PSEL_SCK = 0x524,
    PSEL_CSN = 0x528,
    PSEL_IO0 = 0x530,
    PSEL_IO1 = 0x534,
    PSEL_IO2 = 0x538,
    PSEL_IO3 = 0x53c,
    XIPOFFSET = 0x540,
    IFCONFIG0 = 0x544,
    IFCONFIG1 = 0x600,
    STATUS = 0x604,
    DPMDUR = 0x614,
    ADDRCONF = 0x624,
    CINSTRCONF = 0x634,
    CINSTRDAT = 0x638,
    IFTIMING = 0x640,
    ERRATUM_122 = 0x054, /* undocumented, and written by Nordic's driver */
};
enum { LONG_ADDRESSES = BIT(6), DPM_ENABLE = BIT(7), LARGE_PAGES = BIT(12), DPM_ENTER = BIT(24) };
enum { WIPWAIT = BIT(14), WREN = BIT(15), LONG_FRAME = BIT(16), LONG_FRAME_STOP = BIT(17) };
enum { STATUS_DPM = BIT(2), STATUS_READY = BIT(3), ADDRCONF_MODE = 3 << 24 };
enum { NOR_READ_STATUS = 0x05, NOR_WRITE_ENABLE = 0x06, NOR_SLEEP = 0xb9, NOR_WAKE = 0xab };
enum { NOR_BUSY = 1, HEADER_BITS = 40, MAX_CUSTOM_BYTES = 8 };

#define POLL_INTERVAL (20 * VTIME_US) /* assumed */

typedef enum { IDLE, ACTIVATING, READING, WRITING, ERASING, INSTRUCTING } Job;

typedef struct {
    uint8_t opcode, dummy_bytes, lines;
} Command;

/* In the order of a BusPins. Only the quad commands need the last two. */
static const struct {
    uint32_t psel;
    const char *signal;
} bus_lines[BUS_PINS] = {
    {PSEL_SCK, "SCK"}, {PSEL_IO0, "IO0"}, {PSEL_IO1, "IO1"}, {PSEL_IO2, "IO2"}, {PSEL_IO3, "IO3"},
};

static const NrfRegister registers[] = {
    {STATUS, 0, .at_reset = 0},
    {ENABLE, .writable = 1},
    {READ_SRC, UINT32_MAX, 0, 3, WRITE_DST - READ_SRC},
    {READ_DST, UINT32_MAX, 0, 2, WRITE_DST - READ_SRC},
    {READ_CNT, 0x3ffff, 0, 2, WRITE_DST - READ_SRC},
    {ERASE_LEN, .writable = 3},
    PSEL_REGISTERS(PSEL_SCK, 2),
    PSEL_REGISTERS(PSEL_IO0, 4),
    {XIPOFFSET, .writable = UINT32_MAX},
    {IFCONFIG0, .writable = 0x10ff},
    {IFCONFIG1, 0xf30000ff, .at_reset = 0x40480},
    {DPMDUR, UINT32_MAX, .at_reset = UINT32_MAX},
    {ADDRCONF, 0xfffffff, .at_reset = 0xb7},
    {CINSTRCONF, 0x3ffff, .at_reset = 0x2000},
    {CINSTRDAT, UINT32_MAX, 0, 2, 4},
    {IFTIMING, 0x700, .at_reset = 0x200},
    {0},
};

typedef struct {
    NrfCommon common;
    bool is_active, is_asleep, is_in_long_frame;
    Job job;
    uint32_t flash_address, ram_address, left;
    uint8_t nor_status;
    uint32_t bus; /* the device that this command reaches, or 0 */
} NrfQspi;

static Command read_command(const Device *dev)
{
    static const Command commands[] = {
        {0x0b, 1, 1}, {0x3b, 1, 2}, {0xbb, 1, 2}, {0x6b, 1, 4}, {0xeb, 3, 4}};

    return commands[MIN(nrf_get(dev, IFCONFIG0) & 7, G_N_ELEMENTS(commands) - 1)];
}

static Command write_command(const Device *dev)
{
    static const Command commands[] = {{0x02, 0, 1}, {0xa2, 0, 2}, {0x32, 0, 4}, {0x38, 0, 4}};

    return commands[nrf_get(dev, IFCONFIG0) >> 3 & 3];
}

static BusPins pins_of(const Device *dev)
{
    BusPins pins = {.kind = BUS_SPI};

    for (uint32_t line = 0; line < BUS_PINS; line++) {
        pins.pins[line] = nrf_selected_pin_id(dev, bus_lines[line].psel);
    }
    return pins;
}

/* The part on its clock and its select, or NULL. */
static const PartSpec *selected_part(const Device *dev, const BusPins *pins)
{
    const Machine *machine = dev->board->machine;
    const BusSpec *bus = machine_bus_on(machine, pins);

    for (uint32_t i = 0; bus && i < bus->part_count; i++) {
        if (machine->parts[bus->parts[i]].select == nrf_selected_pin_id(dev, PSEL_CSN)) {
            return &machine->parts[bus->parts[i]];
        }
    }
    return NULL;
}

/* The first that a command on so many data lines does not share with the part, or BUS_PINS. */
static uint32_t missing_line(const Device *dev, const BusPins *pins, const PartSpec *part,
                             uint32_t lines)
{
    for (uint32_t line = 0; line < 1 + MAX(lines, 2); line++) {
        if (!pins->pins[line] ||
            (part && pins->pins[line] != dev->board->machine->buses[part->bus].pins.pins[line])) {
            return line;
        }
    }
    return BUS_PINS;
}

static void log_missing_line(Device *dev, const BusPins *pins, const PartSpec *part, uint32_t line)
{
    const Machine *machine = dev->board->machine;
    const PinId wanted = part ? machine->buses[part->bus].pins.pins[line] : NO_PIN_ID;
    const char *signal = bus_lines[line].signal;
    g_autofree char *consequence =
        part ? g_strdup_printf("no part answers; %s's %s is %s", part->name, signal,
                               wanted ? machine_pin_name(machine, wanted).text : "not connected")
             : g_strdup("no part answers");

    if (pins->pins[line]) {
        device_notice(dev, "%s is on %s, so %s", signal,
                      machine_pin_name(machine, pins->pins[line]).text, consequence);
    } else {
        nrf_log_no_pin(dev, bus_lines[line].psel, signal, consequence);
    }
}

static void select_nor(Device *dev, bool selects)
{
    nrf_drive_pin(dev, nrf_get(dev, ENABLE) ? nrf_get(dev, PSEL_CSN) : PSEL_DISCONNECTED, !selects);
}

static uint8_t exchange(Device *dev, uint32_t byte)
{
    const uint32_t bus = ((const NrfQspi *)device_state(dev))->bus;

    return bus ? device_exchange(&dev->board->devices[bus], SPI_BUS_OUT_PARTS, byte & 0xff) : 0;
}

static void begin_command(Device *dev, uint32_t opcode, uint32_t lines)
{
    NrfQspi *qspi = device_state(dev);
    const BusPins pins = pins_of(dev);
    const PinId select = nrf_selected_pin_id(dev, PSEL_CSN);
    const PartSpec *part = selected_part(dev, &pins);
    const uint32_t missing = missing_line(dev, &pins, part, lines);

    qspi->bus = 0;
    if (missing < BUS_PINS) {
        log_missing_line(dev, &pins, part, missing);
    } else if (part) {
        qspi->bus = dev->board->machine->buses[part->bus].device;
    } else if (select) {
        no_answer_on_spi(dev, &pins, select, (uint8_t)opcode);
    } else {
        nrf_log_no_pin(dev, PSEL_CSN, "CSN", "no part answers");
    }
    select_nor(dev, true);
    exchange(dev, opcode);
}

static void send_alone(Device *dev, uint8_t opcode)
{
    begin_command(dev, opcode, 1);
    select_nor(dev, false);
}

static void send_header(Device *dev, Command command, uint32_t address)
{
    begin_command(dev, command.opcode, command.lines);
    for (uint32_t left = nrf_get(dev, IFCONFIG0) & LONG_ADDRESSES ? 4 : 3; left > 0; left--) {
        exchange(dev, address >> 8 * (left - 1));
    }
    for (uint32_t i = 0; i < command.dummy_bytes; i++) {
        exchange(dev, BUS_QUIET);
    }
}

/* A part in deep power-down does not answer, which is not the same as busy. */
static bool nor_is_busy(Device *dev)
{
    NrfQspi *qspi = device_state(dev);

    begin_command(dev, NOR_READ_STATUS, 1);
    qspi->nor_status = exchange(dev, BUS_QUIET);
    select_nor(dev, false);
    return qspi->nor_status & NOR_BUSY && qspi->nor_status != BUS_QUIET;
}

static uint32_t bytes_in_page(const Device *dev)
{
    const NrfQspi *qspi = device_state(dev);
    const uint32_t page = nrf_get(dev, IFCONFIG0) & LARGE_PAGES ? 512 : 256;

    return MIN(qspi->left, page - qspi->flash_address % page);
}

static void schedule(Device *dev)
{
    const NrfQspi *qspi = device_state(dev);
    const VTime bit_time = PCLK_PERIOD / 2 * ((nrf_get(dev, IFCONFIG1) >> 28) + 1);
    uint64_t bits = HEADER_BITS;

    if (qspi->job == READING) {
        bits += 8 * qspi->left / read_command(dev).lines;
    } else if (qspi->job == WRITING) {
        bits += 8 * bytes_in_page(dev) / write_command(dev).lines;
    }
    device_schedule(dev, 0, device_now(dev) + bits * bit_time);
}

static void begin(Device *dev, Job job)
{
    NrfQspi *qspi = device_state(dev);

    if (!nrf_get(dev, ENABLE) || (!qspi->is_active && job != ACTIVATING)) {
        device_misused(dev, "it is used before it has been enabled and activated");
        return;
    }
    if (qspi->job != IDLE) {
        device_misused(dev, "a task is triggered before the last is ready, and replaces it");
    }
    qspi->job = job;
    qspi->is_active = true;
    qspi->flash_address = nrf_get(dev, job == READING ? READ_SRC : WRITE_DST) & ~UINT32_C(3);
    qspi->ram_address = nrf_get(dev, job == READING ? READ_DST : WRITE_SRC) & ~UINT32_C(3);
    qspi->left = nrf_get(dev, job == READING ? READ_CNT : WRITE_CNT) & ~UINT32_C(3);
    schedule(dev);
}

static void read_all(Device *dev)
{
    const NrfQspi *qspi = device_state(dev);
    g_autofree uint8_t *bytes = g_malloc(qspi->left + 1);

    send_header(dev, read_command(dev), qspi->flash_address);
    for (uint32_t i = 0; i < qspi->left; i++) {
        bytes[i] = exchange(dev, BUS_QUIET);
    }
    select_nor(dev, false);
    nrf_dma_write(dev, qspi->ram_address, bytes, qspi->left);
}

static void write_page(Device *dev)
{
    NrfQspi *qspi = device_state(dev);
    const uint32_t size = bytes_in_page(dev);
    uint8_t bytes[512];

    nrf_dma_read(dev, qspi->ram_address, bytes, size);
    send_alone(dev, NOR_WRITE_ENABLE);
    send_header(dev, write_command(dev), qspi->flash_address);
    for (uint32_t i = 0; i < size; i++) {
        exchange(dev, bytes[i]);
    }
    select_nor(dev, false);
    qspi->flash_address += size;
    qspi->ram_address += size;
    qspi->left -= size;
}

/* READY tells only that the erase has begun. */
static void erase(Device *dev)
{
    static const Command commands[] = {{.opcode = 0x20}, {.opcode = 0xd8}, {.opcode = 0xc7}};
    const uint32_t length = MIN(nrf_get(dev, ERASE_LEN), 2);

    send_alone(dev, NOR_WRITE_ENABLE);
    if (length == 2) {
        send_alone(dev, commands[length].opcode);
    } else {
        send_header(dev, commands[length], nrf_get(dev, ERASE_PTR));
        select_nor(dev, false);
    }
}

static void instruct(Device *dev)
{
    NrfQspi *qspi = device_state(dev);
    const uint32_t config = nrf_get(dev, CINSTRCONF);
    const uint32_t size = MIN(MAX(config >> 8 & 15, 1) - 1, MAX_CUSTOM_BYTES);

    if (!qspi->is_in_long_frame) {
        if (config & WREN) {
            send_alone(dev, NOR_WRITE_ENABLE);
        }
        begin_command(dev, config, 1);
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t *word = nrf_word(dev, CINSTRDAT + i / 4 * 4);
        const uint32_t shift = i % 4 * 8;

        *word = merge_bits(*word, (uint32_t)exchange(dev, *word >> shift) << shift, 0xffU << shift);
    }
    qspi->is_in_long_frame = config & LONG_FRAME && !(config & LONG_FRAME_STOP);
    select_nor(dev, qspi->is_in_long_frame);
}

static void qspi_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    NrfQspi *qspi = device_state(dev);
    const bool waits = qspi->job != INSTRUCTING || nrf_get(dev, CINSTRCONF) & WIPWAIT;

    if (waits && !qspi->is_in_long_frame && nor_is_busy(dev)) {
        device_schedule(dev, 0, device_now(dev) + POLL_INTERVAL);
        return;
    }
    if (qspi->job == WRITING && qspi->left) {
        write_page(dev);
        schedule(dev);
        return;
    }
    if (qspi->job == READING) {
        read_all(dev);
    } else if (qspi->job == ERASING) {
        erase(dev);
    } else if (qspi->job == INSTRUCTING) {
        instruct(dev);
    }
    qspi->job = IDLE;
    nrf_event(dev, READY);
}

static void deactivate(Device *dev)
{
    NrfQspi *qspi = device_state(dev);

    qspi->is_active = qspi->is_in_long_frame = false;
    qspi->job = IDLE;
    device_schedule(dev, 0, VTIME_NEVER);
    select_nor(dev, false);
}

static void qspi_task(Device *dev, uint32_t task)
{
    if (task == DEACTIVATE) {
        deactivate(dev);
    } else if (task != ERRATUM_122) {
        begin(dev, (Job)(ACTIVATING + task / 4));
    }
}

static uint32_t qspi_read(Device *dev, uint32_t offset)
{
    const NrfQspi *qspi = device_state(dev);

    if (offset != STATUS) {
        return nrf_get(dev, offset);
    }
    if (!qspi->is_active) {
        return 0;
    }
    return (uint32_t)qspi->nor_status << 24 | (qspi->job == IDLE ? STATUS_READY : 0) |
           (qspi->is_asleep ? STATUS_DPM : 0);
}

static bool qspi_write(Device *dev, uint32_t offset, uint32_t value)
{
    NrfQspi *qspi = device_state(dev);

    if (offset == ENABLE && (value & 1) != nrf_get(dev, ENABLE)) {
        *nrf_word(dev, ENABLE) = value & 1;
        deactivate(dev);
    } else if (offset == CINSTRCONF) {
        begin(dev, INSTRUCTING);
    } else if (offset == ADDRCONF && value & ADDRCONF_MODE) {
        device_not_modelled(dev, "the instruction that ADDRCONF sends");
    } else if (offset == IFCONFIG1 && qspi->is_active && nrf_get(dev, IFCONFIG0) & DPM_ENABLE &&
               qspi->is_asleep != ((value & DPM_ENTER) != 0)) {
        qspi->is_asleep = !qspi->is_asleep;
        send_alone(dev, qspi->is_asleep ? NOR_SLEEP : NOR_WAKE);
    }
    return false;
}

static void drive_window(Device *dev)
{
    const NrfQspi *qspi = device_state(dev);
    const BusPins pins = pins_of(dev);
    const PartSpec *part = qspi->is_active && !qspi->is_asleep ? selected_part(dev, &pins) : NULL;
    const bool can_read = part && part->memories[0].size &&
                          missing_line(dev, &pins, part, read_command(dev).lines) == BUS_PINS;

    device_output(dev, QSPI_OUT_WINDOW,
                  can_read ? (uint64_t)part->first_memory << 32 | nrf_get(dev, XIPOFFSET) : 0);
}

static void qspi_reset(Device *dev, Reset reset)
{
    nrf_reset(dev, reset);
    drive_window(dev);
}

const NrfType nrf_qspi = {
    .device =
        {
            NRF_DEVICE(NrfQspi),
            .summary = "reads, writes and erases through EasyDMA, custom instructions, power-down",
            .not_modelled = "ADDRCONF, waveforms",
            .inputs = NRF_INPUTS,
            .outputs = QSPI_OUTPUTS,
            .timers = 1,
            .domains = DOMAIN_CORE,
            .reset = qspi_reset,
            .timer = qspi_timer,
        },
    .tasks = (2 * TASK(DEACTIVATE) - 1) | TASK(ERRATUM_122),
    .events = EVENT(READY),
    .registers = registers,
    .task = qspi_task,
    .read = qspi_read,
    .write = qspi_write,
    .update = drive_window,
};

static uint32_t window_read(Device *dev, uint32_t offset)
{
    const uint64_t window = device_input(dev, XIP_IN_WINDOW);
    const Memory *nor = device_memory(dev, (uint32_t)(window >> 32));
    uint32_t word = 0;

    if (!window) {
        device_misused(dev, "it is read while the QSPI is not active, is not on a NOR's pins "
                            "or has powered it down, which gives 0");
        return 0;
    }
    memory_read(nor, ((uint32_t)window + offset) % nor->spec->size & ~UINT32_C(3), &word, 4);
    return word;
}

const DeviceType nrf_xip_window = {
    .summary = "the NOR's data, read in place at 0x12000000",
    .not_modelled = "running code from there, the time that a read takes, waiting for an erase",
    .inputs = XIP_IN_WINDOW + 1,
    .read = window_read,
};
