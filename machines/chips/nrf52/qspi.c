/* The quad SPI controller (section 6.19), and the window through which flash is read in place.
 *
 * A task takes the time of its bits, and then happens at once. */
#include "emulator/hw/memory.h"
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

typedef struct {
    uint32_t psel, pin;
    const char *signal;
} NorWire;

/* Only the quad commands need the last two. */
static const NorWire nor_wires[] = {
    {PSEL_SCK, PIN_NOR_CLOCK, "SCK"}, {PSEL_CSN, PIN_NOR_SELECT, "CSN"},
    {PSEL_IO0, PIN_NOR_IO0, "IO0"},   {PSEL_IO1, PIN_NOR_IO1, "IO1"},
    {PSEL_IO2, PIN_NOR_IO2, "IO2"},   {PSEL_IO3, PIN_NOR_IO3, "IO3"},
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
    bool reaches_nor; /* in this command */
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

/* The first that a command on so many data lines lacks, or NULL. */
static const NorWire *missing_wire(const Device *dev, uint32_t lines)
{
    for (const NorWire *wire = nor_wires; wire < nor_wires + 2 + MAX(lines, 2); wire++) {
        if (nrf_selected_pin(dev, wire->psel) != wire->pin) {
            return wire;
        }
    }
    return NULL;
}

static void log_missing_wire(Device *dev, const NorWire *wire)
{
    const uint32_t pin = nrf_selected_pin(dev, wire->psel);
    char consequence[48];

    g_snprintf(consequence, sizeof consequence, "no part answers; the NOR's %s is %s", wire->signal,
               nrf_pin_name(wire->pin).text);
    if (pin == NO_PIN) {
        nrf_log_no_pin(dev, wire->psel, wire->signal, consequence);
    } else {
        device_notice(dev, "%s is on %s, so %s", wire->signal, nrf_pin_name(pin).text, consequence);
    }
}

static void select_nor(Device *dev, bool selects)
{
    nrf_drive_pin(dev, nrf_get(dev, ENABLE) ? nrf_get(dev, PSEL_CSN) : PSEL_DISCONNECTED, !selects);
}

static uint8_t exchange(Device *dev, uint32_t byte)
{
    return ((const NrfQspi *)device_state(dev))->reaches_nor
               ? device_exchange(dev, QSPI_OUT_BUS, byte & 0xff)
               : 0;
}

static void begin_command(Device *dev, uint32_t opcode, uint32_t lines)
{
    const NorWire *missing = missing_wire(dev, lines);

    if (missing) {
        log_missing_wire(dev, missing);
    }
    ((NrfQspi *)device_state(dev))->reaches_nor = !missing;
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
    const bool can_read =
        qspi->is_active && !qspi->is_asleep && !missing_wire(dev, read_command(dev).lines);

    device_output(dev, QSPI_OUT_WINDOW, can_read ? nrf_get(dev, XIPOFFSET) + UINT64_C(1) : 0);
}

static const char *allow_any_access(G_GNUC_UNUSED Device *dev,
                                    G_GNUC_UNUSED const MemoryAccess *access)
{
    return NULL;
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
            .admit = allow_any_access,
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
    const Memory *nor = device_memory(dev, NRF_NOR);
    const uint64_t window = device_input(dev, XIP_IN_WINDOW);
    uint32_t word = 0;

    if (!window) {
        device_misused(dev, "it is read while the QSPI is not active, is not on the NOR's pins "
                            "(P0.17, P0.19 to P0.23) or has powered it down, which gives 0");
        return 0;
    }
    memory_read(nor, (uint32_t)((window - 1 + offset) % nor->spec->size) & ~UINT32_C(3), &word, 4);
    return word;
}

const DeviceType nrf_xip_window = {
    .summary = "the NOR's data, read in place at 0x12000000",
    .not_modelled = "running code from there, the time that a read takes, waiting for an erase",
    .inputs = XIP_IN_WINDOW + 1,
    .read = window_read,
};
