/* Boards with no CPU, so that the fuzzer sees into the devices. */
#include "emulator/hw/bus.h"
#include "emulator/hw/can_bus.h"
#include "emulator/hw/events.h"
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/power.h"
#include "emulator/hw/signals.h"
#include "emulator/hw/slave.h"
#include "emulator/hw/snapshot.h"
#include "emulator/util/packet.h"
#include "machines/parts/atecc/command.h"
#include "machines/parts/atecc/explain.h"
#include "tests/fuzz/targets.h"

typedef struct {
    const char *machine, *option, *value;
    Board *board;
    BoardSnapshot *fresh;
} Bench;

enum { M3_CLOCK_GATES = 0x40021014, CHIP = 0x60 };

static Board *fresh_board(Bench *bench)
{
    if (!bench->board) {
        const Machine *machine = machine_find(bench->machine, NULL);
        BoardConfig config = config_default(machine);

        g_assert(config_set(&config, bench->option, bench->value, NULL));
        bench->board = board_new(machine, NULL);
        board_configure(bench->board, &config, NULL);
        board_set_supply(bench->board, machine->nominal_mv, 0);
        for (uint32_t i = 0; machine == machine_bundled(0) && i < 3; i++) {
            bus_write(bench->board, M3_CLOCK_GATES + 4 * i, 4, UINT32_MAX);
        }
        bench->fresh = board_save(bench->board);
    }
    board_restore(bench->board, bench->fresh);
    return bench->board;
}

static void pass(Board *board, VTime span)
{
    const VTime end = board->state.now + span;

    do {
        board_advance(board, MIN(end, board->state.next_timer));
        board_settle(board);
    } while (board->state.now < end);
}

/* Few offsets are registers, so most choices fall in the rows where each chip has many. */
static uint32_t next_offset(const Machine *machine, Reader *input)
{
    static const uint16_t nordic_rows[] = {0x000, 0x000, 0x000, 0x100, 0x200, 0x300,
                                           0x400, 0x500, 0x500, 0x500, 0x540, 0x600};
    const uint32_t offset = next_number(input, 2);
    const uint32_t row = next_number(input, 1) % 16;

    if (row >= G_N_ELEMENTS(nordic_rows)) {
        return offset;
    }
    return machine_is_like(machine, "nrf52840dk") ? nordic_rows[row] + offset % 0x40
                                                  : offset % (0x20U << row % 3);
}

/* Besides any word: a switch, a count or a pin, one bit, and pointers for DMA and the PPI. */
static uint32_t next_value(const Machine *machine, const DeviceSpec *dev, Reader *input)
{
    const MemorySpec *sram = machine_memory(machine, MEMORY_SRAM);
    const uint32_t word = next_number(input, 4);
    const uint32_t values[] = {word,
                               word,
                               1,
                               word % 16,
                               word % 1024,
                               BIT(word % 32),
                               sram->base + sram->size - word % 1024,
                               dev->base + (word & 0x13c)};

    return values[next_number(input, 1) % G_N_ELEMENTS(values)];
}

/* A byte of kind, and then an offset and a value. */
static void use_device(Board *board, const DeviceSpec *dev, Reader *input)
{
    const Machine *machine = board->machine;
    const uint32_t kind = next_number(input, 1) % 32;
    const uint32_t offset = next_offset(machine, input);
    const uint32_t size = kind < 3 ? 1U << kind % 2 : 4;
    const uint32_t address = (dev->base + offset % MAX(dev->size, 1)) & -size;
    uint32_t value = next_value(machine, dev, input);

    if (board->state.mode != POWER_ON) {
        board_reset(board, RESET_PIN);
    } else if (kind < 20) {
        bus_write(board, address, size, machine_order(machine, value, 4) >> (32 - 8 * size));
    } else if (kind < 24) {
        bus_read(board, address, size, &value);
    } else if (kind == 24) {
        bus_write(board, machine_memory(machine, MEMORY_FLASH)->base + 4 * offset, 2U << value % 2,
                  value >> 16);
    } else if (kind == 25 && machine->ports[0].prefix) {
        board_drive_pin(board, (Pin){&machine->ports[offset % 2], offset / 2 % 16},
                        value % (PIN_VOLTAGE + 3300));
    } else if (kind == 26) {
        board_console_send(board, &value, 1 + offset % sizeof value);
    } else if (kind == 27) {
        board_set_supply(board, machine->resets_below_mv - 100 + value % 1500, 0);
        pass(board, VTIME_US);
        board_set_supply(board, machine->nominal_mv, 0);
    } else {
        pass(board, offset % 256 * VTIME_US + value % VTIME_US);
    }
    board_settle(board);
}

/* Few of the CryptoCell's offsets are registers, and it needs its clocks: this starts with them on,
 * and aims well. A byte of kind, two of place, and a value. */
static void use_cryptocell(Board *board, Reader *input)
{
    static const uint16_t rows[] = {0x000, 0x060, 0x080, 0x080, 0x090, 0x0d0, 0x100, 0x120, 0x1c0,
                                    0x380, 0x3b0, 0x460, 0x4b0, 0x640, 0x680, 0x7c0, 0x900, 0xa00,
                                    0xa48, 0xc00, 0xc28, 0xc28, 0xc40, 0xd28, 0xf00};
    static const uint32_t switches[] = {0x5002a500, 0x5002b1c4, 0x5002b810,
                                        0x5002b818, 0x5002b81c, 0x5002b858};

    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        bus_write(board, switches[i], 4, 1);
    }
    while (input->left) {
        const uint32_t kind = next_number(input, 1) % 16;
        const uint32_t place = next_number(input, 2);
        const uint32_t address = 0x5002b000U + rows[place / 8 % G_N_ELEMENTS(rows)] + place % 8 * 4;
        uint32_t value = next_number(input, 4);

        if (kind < 12) {
            const uint32_t values[] = {value, value % 32, value % 1024, 0x20040000 - value % 1024};

            bus_write(board, address, 4, values[kind % 4]);
        } else if (kind < 14) {
            bus_read(board, address, 4, &value);
        } else {
            pass(board, value % (2 * VTIME_MS));
        }
    }
}

void fuzz_registers(const uint8_t *bytes, size_t size)
{
    static Bench benches[] = {{.machine = "m3", "regulator", "software"},
                              {.machine = "nrf52840dk", "atecc", "riot"},
                              {.machine = "or1200", "memguard", "paper"},
                              {.machine = "hifive1b", "pace", "line"}};
    Reader input = {bytes, size, false};
    const uint32_t choice = next_number(&input, 1);
    Board *board = fresh_board(&benches[choice % G_N_ELEMENTS(benches)]);
    const Machine *machine = board->machine;

    if (machine_is_like(machine, "nrf52840dk") && choice / G_N_ELEMENTS(benches) % 4 == 1) {
        use_cryptocell(board, &input);
    }
    while (input.left) { /* a device, and a run of accesses to it */
        const DeviceSpec *dev = &machine->devices[next_number(&input, 1) % machine->device_count];

        for (uint32_t left = 1U << next_number(&input, 1) % 8; left && input.left; left--) {
            use_device(board, dev, &input);
        }
    }
}

typedef struct {
    uint32_t base;
    BusPins pins;
    uint32_t writes[12][2]; /* that enable it, on I2C at the address 0x42 */
} Slave;

#define NRF_SLAVE(mode)                                                                            \
    {0x40003508, 2}, {0x4000350c, 3}, {0x40003510, 4}, {0x40003514, 5}, {0x40003534, 0x2003fff0},  \
        {0x40003538, 8}, {0x40003544, 0x2003fff8}, {0x40003548, 8}, {0x40003588, 0x42},            \
    {                                                                                              \
        0x40003500, mode                                                                           \
    }

/* A byte of kind, and one for the bus. */
static void use_master(Device *dev, const BusPins *pins, Reader *input)
{
    static const uint32_t i2c_frames[] = {
        I2C_ADDRESS | 0x84, I2C_ADDRESS | 0x85, I2C_ADDRESS, I2C_WRITE,
        I2C_READ,           I2C_READ_LAST,      I2C_STOP};
    Board *board = dev->board;
    const uint32_t kind = next_number(input, 1) % G_N_ELEMENTS(i2c_frames);
    const uint32_t byte = next_number(input, 1);
    uint32_t frame = byte;

    if (pins->kind == BUS_I2C) {
        frame = i2c_frames[kind] | (kind == 2 || kind == 3 ? byte : 0);
    } else if (kind < 2) { /* PA4 or P0.05 */
        board_drive_pin(board,
                        (Pin){board->machine->ports, 4 + (board->machine != machine_bundled(0))},
                        kind ? PIN_HIGH : PIN_LOW);
        frame = SLAVE_SELECT_CHANGES;
    }
    if (frame == SLAVE_SELECT_CHANGES ||
        dev->type->as_slave(dev, pins, SLAVE_BYTE_BEGINS) != SLAVE_STRETCHES) {
        dev->type->as_slave(dev, pins, frame);
    }
    board_settle(board);
}

void fuzz_slaves(const uint8_t *bytes, size_t size)
{
    static Bench benches[] = {{.machine = "m3", "usb", "unplugged"},
                              {.machine = "nrf52840dk", "usb", "unplugged"}};
    static const Slave slaves[] = {
        {0x40005400,
         {BUS_I2C, {pin_id(1, 6), pin_id(1, 7)}},
         {{0x40010c00, 0xff444444}, {0x40005408, 0x4084}, {0x40005400, 0x401}}},
        {0x40013000,
         {BUS_SPI, {pin_id(0, 5), pin_id(0, 7), pin_id(0, 6)}},
         {{0x40010800, 0x4b444444}, {0x40013000, 0x40}}},
        {0x40003000, {BUS_I2C, {pin_id(0, 2), pin_id(0, 3)}}, {NRF_SLAVE(9)}},
        {0x40003000, {BUS_SPI, {pin_id(0, 2), pin_id(0, 4), pin_id(0, 3)}}, {NRF_SLAVE(2)}}};
    Reader input = {bytes, size, false};
    const uint32_t choice = next_number(&input, 1) % G_N_ELEMENTS(slaves);
    const Slave *slave = &slaves[choice];
    Board *board = fresh_board(&benches[choice / 2]);
    uint32_t index = 0;

    while (board->machine->devices[index].base != slave->base) {
        index++;
    }
    for (size_t i = 0; slave->writes[i][0]; i++) {
        bus_write(board, slave->writes[i][0], 4, slave->writes[i][1]);
    }
    while (input.left) {
        if (next_number(&input, 1) % 2 && board->state.mode == POWER_ON) {
            use_master(&board->devices[index], &slave->pins, &input);
        } else {
            use_device(board, &board->machine->devices[index], &input);
        }
    }
}

/* A byte of kind, and then a frame for the other node, or a place and a value. */
static void use_can(Board *board, Reader *input)
{
    enum { CAN = 0x40006400 };
    static const uint16_t rows[] = {0x000, 0x180, 0x1a0, 0x1b0, 0x200, 0x240, 0x260, 0x2a0};
    Device *bus = &board->devices[machine_can_bus(board->machine)];
    const uint32_t kind = next_number(input, 1) % 16;
    const uint32_t place = next_number(input, 1);
    const uint32_t address = CAN + (uint32_t)rows[place / 8 % G_N_ELEMENTS(rows)] + place % 8 * 4;
    uint32_t value = next_number(input, 4);
    CanFrame frame = {value & (place & BIT(4) ? CAN_LAST_EXTENDED_ID : CAN_LAST_ID),
                      place & BIT(4),
                      place & BIT(5),
                      place % 16,
                      {(uint8_t)value}};

    if (kind < 4) {
        can_bus_send(bus, &frame);
    } else if (kind < 10) {
        bus_write(board, address, 4, value);
    } else if (kind < 12) {
        bus_read(board, address, 4, &value);
    } else if (kind == 12) {
        can_bus_node(bus)->is_absent = place % 4 == 0;
        can_bus_node(bus)->bit_rate = place % 4 == 1 ? value % 1000001 : 0;
    } else if (can_bus_take(bus, &frame)) {
        g_assert(frame.id <= (frame.is_extended ? CAN_LAST_EXTENDED_ID : CAN_LAST_ID));
    }
    pass(board, (1 + value % 200) * VTIME_US);
}

/* It starts with the controller on the bus, and a filter that takes every frame. */
void fuzz_can(const uint8_t *bytes, size_t size)
{
    static Bench bench = {.machine = "m3", "usb", "unplugged"};
    static const uint32_t writes[][2] = {{0x40010804, 0x444b4444}, {0x40006400, 1},
                                         {0x4000641c, 0x140000},   {0x4000661c, 1},
                                         {0x40006600, 0},          {0x40006400, 0}};
    Reader input = {bytes, size, false};
    Board *board = fresh_board(&bench);

    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++) {
        bus_write(board, writes[i][0], 4, writes[i][1]);
    }
    pass(board, 20 * VTIME_US);
    g_assert(can_bus_bit_rate(&board->devices[machine_can_bus(board->machine)]) > 0);
    while (input.left) {
        use_can(board, &input);
    }
}

/* A byte of kind, a length, and that many bytes: a command, or else a raw write. */
static void send_to_chip(Board *board, Reader *input)
{
    Device *bus = &board->devices[machine_i2c_bus(board->machine)];
    const uint32_t kind = next_number(input, 1) % 8;
    const size_t stated = next_number(input, 1) % 200;
    const size_t length = MIN(stated, input->left);
    uint8_t frame[256] = {WORD_COMMAND};
    const size_t size = kind ? 1 + packet_wrap(frame + 1, input->at, length) : length;

    i2c_bus_write(bus, 0, frame, 0);
    pass(board, 2 * VTIME_MS);
    g_free(size ? atecc_explain_write(kind ? frame : input->at, size) : NULL);
    i2c_bus_write(bus, CHIP, kind ? frame : input->at, size);
    pass(board, (kind == 1 ? 1 : 300) * VTIME_MS);
    i2c_bus_read(bus, CHIP, frame, kind == 2 ? length : 160);
    i2c_bus_write(bus, CHIP, &(uint8_t){WORD_IDLE}, 1);
    input->at += length;
    input->left -= length;
}

void fuzz_atecc(const uint8_t *bytes, size_t size)
{
    static Bench benches[] = {
        {.machine = "m3", "atecc", "blank"},
        {.machine = "m3", "atecc", "riot"},
        {.machine = "m3", "atecc", "bundled:scenarios/secure-element/lock.atecc"}};
    Reader input = {bytes, size, false};
    Board *board = fresh_board(&benches[next_number(&input, 1) % G_N_ELEMENTS(benches)]);

    while (input.left) {
        send_to_chip(board, &input);
    }
}
