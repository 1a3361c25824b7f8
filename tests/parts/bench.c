#include "tests/parts/bench.h"

#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/spi_bus.h"
#include "emulator/util/text.h"

Device *tested;

static const Machine *machine_with(const char *parts, GError **error)
{
    write_file("board.yaml", text_of("coldcell: 1\nmcu: stm32f103c8\nparts: {%s}\n", parts));
    return machine_find("board.yaml", error);
}

void make_parts(const char *parts)
{
    g_autoptr(GError) error = NULL;
    const Machine *machine = machine_with(parts, &error);

    assert_string_equal(error ? error->message : "", "");
    board = scratch(board_new(machine, NULL), (GDestroyNotify)board_free);
    tested = &board->devices[machine->parts[0].device];
}

void power_up_parts(const char *parts)
{
    make_parts(parts);
    board_set_supply(board, 3300, 0);
}

const char *refusal_of(const char *parts)
{
    GError *error = NULL;

    assert_null(machine_with(parts, &error));
    return message_of(&error);
}

Device *part_named(const char *name)
{
    const PartSpec *spec = board->machine->parts;

    while (strcmp(spec->name, name) != 0) {
        spec++;
    }
    return &board->devices[spec->device];
}

void sense(const char *name, const char *value, uint32_t axis)
{
    const Sensor *sensor = tested->part->type->sensors;
    int64_t millionths = 0;

    while (strcmp(sensor->name, name) != 0) {
        sensor++;
    }
    assert_true(parse_sensed(value, sensor->quantity, &millionths, NULL));
    board_drive(board, tested->part->device, sensor->input + axis, (uint64_t)millionths);
}

static uint8_t *bytes_of(const char *hex, size_t *size)
{
    *size = 0;
    return *hex ? scratch(g_bytes_unref_to_data(text_unhex(hex, strlen(hex)), size), g_free) : NULL;
}

const char *i2c(uint8_t address, const char *hex, uint32_t count)
{
    uint8_t (*exchange)(Device *, uint32_t) = tested->type->exchange;
    size_t size = 0;
    const uint8_t *bytes = bytes_of(hex, &size);
    uint8_t *read = scratch(g_malloc0(count + 1), g_free);
    bool is_acknowledged =
        (count && !size) || exchange(tested, I2C_ADDRESS | address * 2U) == I2C_ACK;

    for (size_t i = 0; is_acknowledged && i < size; i++) {
        is_acknowledged = exchange(tested, I2C_WRITE | bytes[i]) == I2C_ACK;
    }
    is_acknowledged =
        is_acknowledged && (!count || exchange(tested, I2C_ADDRESS | address * 2U | 1) == I2C_ACK);
    for (size_t i = 0; is_acknowledged && i < count; i++) {
        read[i] = exchange(tested, i + 1 < count ? I2C_READ : I2C_READ_LAST);
    }
    exchange(tested, I2C_STOP);
    return is_acknowledged ? scratch(text_hex(read, count), g_free) : "nack";
}

const char *spi_bytes(const char *hex)
{
    size_t size = 0;
    uint8_t *bytes = bytes_of(hex, &size);

    for (size_t i = 0; i < size; i++) {
        const uint8_t foretold = tested->type->exchange(tested, SPI_PEEK);

        bytes[i] = tested->type->exchange(tested, bytes[i]);
        assert_int_equal(bytes[i], foretold);
    }
    return scratch(text_hex(bytes, size), g_free);
}

const char *spi(const char *hex)
{
    const char *answer = NULL;

    drive("PA4", PIN_LOW);
    answer = spi_bytes(hex);
    drive("PA4", PIN_HIGH);
    return answer;
}
