/* The I2C controller, by each of the manual's procedures, and the sensors behind it. */
#include "emulator/hw/events.h"
#include "emulator/util/text.h"
#include "tests/support/bare_board.h"

enum {
    CR1 = 0x40005400,
    CR2 = CR1 + 4,
    DR = CR1 + 0x10,
    SR1 = CR1 + 0x14,
    SR2 = CR1 + 0x18,
    CCR = CR1 + 0x1c
};
enum { ON = 1, START = BIT(8), STOP = BIT(9), ACK = BIT(10), POS = BIT(11) };
enum { SB = 1, ADDR = 2, BTF = 4, RXNE = BIT(6), AF = BIT(10) };
enum { LIGHT = 0x44, PRESSURE = 0x5c, GYROSCOPE = 0x68, ACCELEROMETER = 0x19, MAGNETOMETER = 0x1e };

static void start(void)
{
    power_up_clocked_board();
    set_up_pins("PB6 PB7", CONFIG_ALTERNATE_OPEN_DRAIN);
    set(CCR, 40); /* 100 kHz */
    set(CR1, ON);
}

/* Returns the microseconds that it took. */
static uint32_t await(uint32_t flag)
{
    uint32_t waited = 0;

    for (; !(get(SR1) & flag); waited++) {
        assert_true(waited < 1000);
        pass(VTIME_US);
    }
    return waited;
}

static void address(uint32_t byte, uint32_t control)
{
    set(CR1, ON | START | control);
    await(SB);
    set(DR, byte);
    assert_int_equal(await(ADDR | AF), 90);
}

static void stop(void)
{
    set(CR1, ON | STOP);
    pass(10 * VTIME_US);
    assert_int_equal(get(SR2), 0);
}

static void point_at(uint32_t part, uint32_t index)
{
    address(part << 1, 0);
    get(SR2);
    set(DR, index);
    await(BTF);
}

static void write_register(uint32_t part, uint32_t index, uint32_t value)
{
    point_at(part, index);
    set(DR, value);
    await(BTF);
    stop();
}

/* Three bytes or more, as hex. */
static const char *read_registers(uint32_t part, uint32_t index, uint32_t count)
{
    uint8_t bytes[8];

    point_at(part, index);
    address(part << 1 | 1, ACK);
    get(SR2);
    for (uint32_t i = 0; i < count; i++) {
        await(count - i == 3 || count - i == 2 ? BTF : RXNE);
        if (count - i == 3) {
            set(CR1, ON);
        } else if (count - i == 2) {
            stop();
        }
        bytes[i] = (uint8_t)get(DR);
    }
    return scratch(text_hex(bytes, count), g_free);
}

static void sense(const char *name, const char *x, const char *y, const char *z)
{
    const Sensor *sensor = board->machine->sensors;
    const char *const axes[] = {x, y, z, NULL};

    while (strcmp(sensor->name, name) != 0) {
        sensor++;
    }
    for (uint32_t axis = 0; axes[axis]; axis++) {
        int64_t value = 0;

        assert_true(parse_sensed(axes[axis], sensor->quantity, &value, NULL));
        board_drive(board, sensor->device, sensor->input + axis, (uint64_t)value);
    }
    pass(VTIME_SECOND);
}

TEST(one_byte_and_two_bytes_are_read_as_the_manual_says)
{
    start();
    point_at(GYROSCOPE, 0x0f);
    address(GYROSCOPE << 1 | 1, 0);
    get(SR2);
    set(CR1, ON | STOP);
    await(RXNE);
    assert_int_equal(get(DR), 0xd3);

    point_at(MAGNETOMETER, 0x0a);
    address(MAGNETOMETER << 1 | 1, ACK | POS);
    get(SR2);
    set(CR1, ON | POS);
    await(BTF);
    assert_int_equal(get(DR), 'H');
    assert_int_equal(get(DR), '4');
    await(RXNE);
    assert_int_equal(get(DR), 0xff); /* the second was not acknowledged, so the part has let go */
}

TEST(an_address_that_nobody_has_raises_the_error_interrupt)
{
    start();
    set(CR2, BIT(8));
    address(0x50 << 1, 0);
    assert_true(interrupt_is_raised(32));
    set(SR1, 0);
    assert_false(interrupt_is_raised(32));
    stop();
}

TEST(dma_refuses_its_last_byte_by_itself)
{
    start();
    point_at(MAGNETOMETER, 0x0a);
    start_dma(7, DR, RAM, 2, 0);
    set(CR2, BIT(11) | BIT(12));
    address(MAGNETOMETER << 1 | 1, ACK);
    get(SR2);
    pass(VTIME_MS);
    assert_memory_equal(memory_bytes(memory_named("sram")), "H4", 2);
    assert_int_equal(get(SR1), 0);
    stop();
}

TEST(each_sensor_gives_its_value_in_its_own_counts)
{
    start();
    board_set_temperature(board, 30);
    write_register(LIGHT, 0, 0xc1);
    sense("light", "1000lx", NULL, NULL);
    assert_string_equal(read_registers(LIGHT, 0, 3), "c10040");
    write_register(PRESSURE, 0x20, 0x90);
    sense("pressure", "100kPa", NULL, NULL);
    assert_string_equal(read_registers(PRESSURE, 0xa7, 6), "0300803e90e8");
    write_register(GYROSCOPE, 0x20, 0x0f);
    sense("rotation", "8.75dps", "-8.75dps", "9999dps");
    assert_string_equal(read_registers(GYROSCOPE, 0xa6, 8), "fb0fe80318fcff7f");
    write_register(ACCELEROMETER, 0x20, 0x27);
    sense("acceleration", "1mg", "-1g", "3g");
    assert_string_equal(read_registers(ACCELEROMETER, 0xa8, 6), "100080c1f07f");
    write_register(MAGNETOMETER, 2, 0);
    sense("magnetic_field", "1gauss", "5gauss", "-100uT");
    assert_string_equal(read_registers(MAGNETOMETER, 3, 6), "044cfc2cf000");
}

TEST(a_sensor_samples_only_while_on_and_shows_a_new_sample_on_its_pin)
{
    start();
    pass(VTIME_SECOND);
    assert_string_equal(read_registers(MAGNETOMETER, 3, 6), "000000000000");
    write_register(MAGNETOMETER, 2, 0);
    pass(60 * VTIME_MS);
    assert_int_equal(level_of("PB2"), PIN_LOW);
    pass(10 * VTIME_MS);
    assert_int_equal(level_of("PB2"), PIN_HIGH);
    assert_false(board_expects_events(board));
    assert_string_equal(read_registers(MAGNETOMETER, 3, 6), "00dcfe640000");
    assert_int_equal(level_of("PB2"), PIN_LOW);
}

static bool light_sensor_answers(void)
{
    bool answers = false;

    set(CR1, ON | START);
    await(SB);
    set(DR, LIGHT << 1);
    await(ADDR | AF);
    answers = get(SR1) & ADDR;
    get(SR2);
    set(SR1, 0);
    stop();
    return answers;
}

TEST(no_part_answers_unless_both_pins_are_set_up_and_the_log_names_the_pin)
{
    static const struct {
        const char *pin;
        uint32_t mode;
    } mistakes[] = {{"PB6", CONFIG_INPUT}, {"PB7", CONFIG_INPUT}, {"PB7", CONFIG_ALTERNATE}};

    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        start();
        assert_true(light_sensor_answers());
        set_up_pins(mistakes[i].pin, mistakes[i].mode);
        assert_false(light_sensor_answers());
        assert_contains(board_log_text(), mistakes[i].pin);
    }
}

TEST(a_remap_takes_other_pins_and_leaves_the_sensors_behind)
{
    start();
    set(AFIO_MAPR, BIT(1));
    assert_false(light_sensor_answers());
    assert_contains(board_log_text(), "PB8");
    set_up_pins("PB8 PB9", CONFIG_ALTERNATE_OPEN_DRAIN);
    assert_false(light_sensor_answers());
    assert_contains(board_log_text(), "on {scl: PB8, sda: PB9} (ISL29020 is on i2c1)");
}

TEST(a_part_that_an_option_fits_follows_a_remap)
{
    enum { REGULATOR = 0x4a };
    BoardConfig config;

    start();
    config = board->config;
    assert_true(config_set(&config, "regulator", "software", NULL));
    board_configure(board, &config, NULL);
    set(AFIO_MAPR, BIT(1));
    set_up_pins("PB8 PB9", CONFIG_ALTERNATE_OPEN_DRAIN);
    address(REGULATOR << 1, 0);
    assert_true(get(SR1) & ADDR);
}
