/* Board files, the F103's models, buses that are driven by hand, and the note that nobody answers.
 */
#include "emulator/hw/i2c_bus.h"
#include "emulator/hw/machine_file.h"
#include "emulator/hw/slave.h"
#include "tests/support/bare_nrf.h"

enum { CONFIG_OPEN_DRAIN = 7, LIGHT = 0x44 };

static const Machine *parse(const char *mcu, const char *rest, GError **error)
{
    Machine *machine =
        machine_parse("b.yaml", text_of("coldcell: 1\nmcu: %s\n%s", mcu, rest), error);

    return machine ? scratch(machine, (GDestroyNotify)machine_free) : NULL;
}

static void power_up(const char *mcu, const char *parts)
{
    g_autoptr(GError) error = NULL;
    const Machine *machine = NULL;

    write_file("b.yaml", text_of("coldcell: 1\nmcu: %s\nparts: {%s}", mcu, parts));
    machine = machine_find("b.yaml", &error);
    assert_string_equal(error ? error->message : "", "");
    board = scratch(board_new(machine, NULL), (GDestroyNotify)board_free);
    board_set_supply(board, 3300, 0);
}

TEST(each_model_has_the_memories_of_its_datasheet)
{
    static const struct {
        const char *name;
        uint32_t flash_kib, sram_kib, page;
    } models[] = {
        {"stm32f103c4", 16, 6, 1024},     {"stm32f103t6", 32, 10, 1024},
        {"stm32f103c8", 64, 20, 1024},    {"bluepill", 128, 20, 1024},
        {"nucleo-f103rb", 128, 20, 1024}, {"stm32f103rc", 256, 48, 2048},
        {"stm32f103vd", 384, 64, 2048},   {"m3", 512, 64, 2048},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        const Machine *machine = machine_find(models[i].name, NULL);

        board = scratch(board_new(machine, NULL), (GDestroyNotify)board_free);
        board_set_supply(board, 3300, 0);
        assert_int_equal(machine_sram_size(machine), models[i].sram_kib << 10);
        assert_int_equal(machine_memory(machine, MEMORY_FLASH)->size, models[i].flash_kib << 10);
        assert_int_equal(machine_memory(machine, MEMORY_FLASH)->page_size, models[i].page);
        assert_int_equal(get(0x1ffff7e0) & 0xffff, models[i].flash_kib);
    }
}

TEST(a_peripheral_of_a_larger_model_reads_as_zero_and_the_log_says_why)
{
    enum { TIM5_ARR = 0x40000c2c, TIM4_ARR = 0x4000082c };

    power_up("STM32F103C8T6", "");
    set(RCC_APB1ENR, UINT32_MAX);
    assert_int_equal(get(TIM4_ARR), 0xffff);
    assert_int_equal(get(TIM5_ARR), 0);
    assert_contains(board_log_text(), "TIM5: the stm32f103c8 does not have it");
}

#define NOR(keys) "parts:\n  a: {type: n25q128, " keys "}\n"
#define GYRO(keys) "  b: {type: l3g4200d, " keys "}\n"

TEST(a_mistake_is_an_error_with_its_line)
{
    static const char *const mistakes[][2] = {
        {NOR("bus: spi1, select: PC0"),
         "b.yaml:4:41: the package of the stm32f103c8 has no pin PC0"},
        {NOR("bus: spi1, select: PA16"), "4:41: unknown pin 'PA16'"},
        {NOR("bus: spi3, select: PA4"), "4:27: the stm32f103c8 has no bus 'spi3'; give i2c1, i2c2"},
        {NOR("bus: i2c1"), "4:27: that is an I2C bus, and a n25q128 is on SPI"},
        {NOR("bus: spi1"), "4:6: 'select' is missing"},
        {NOR("bus: spi1, select: PA5"), "PA5 cannot be the"},
        {NOR("bus: {sck: PA1}, select: PA4"), "needs 'mosi' or 'miso'"},
        {NOR("bus: spi1, selct: PA4"), "did you mean 'select'?"},
        {NOR("bus: spi1, select: PA4") "  b: {type: mx25r64, bus: spi1, select: PA4}",
         "5:41: PA4 cannot be the select of b: it is the select of a (b.yaml:4)"},
        {NOR("bus: spi1, select: PA4") "  b: {type: mx25r64, bus: {sck: PA5, mosi: PB0}, select: "
                                       "PA3}",
         "5:27: it shares its clock with a, whose mosi is PA7, not PB0"},
        {NOR("bus: spi1, select: PA4") GYRO("bus: {scl: PA5, sda: PB7}"),
         "5:28: PA5 cannot be the scl of b: it is the sck of a"},
        {NOR("bus: spi1, select: PA4") GYRO("bus: i2c1, ready: PA6"), "it is the miso of a"},
        {"parts:\n" GYRO("bus: i2c1, address: 0xd0"),
         "4:43: a l3g4200d cannot be at 0xd0; give 0x68, 0x69; without the read bit, it is 0x68"},
        {"parts:\n" GYRO("bus: i2c1") "  c: {type: l3g4200d, bus: {scl: PB6, sda: PB7}}",
         "5:6: c and b (b.yaml:4) both answer at 0x68 on i2c1"},
        {"parts:\n" GYRO("bus: i2c1, ready: PA0") "  c: {type: l3g4200d, bus: i2c2, ready: PA0}",
         "5:41: PA0 cannot be the ready of c"},
        {"parts:\n  flash: {type: mx25r64, bus: spi1, select: PA4}", "a memory called 'flash'"},
        {"parts:\n  a: {type: n25q182}", "did you mean 'n25q128'?"},
        {"parts:\n  a: none", "4:3: there is no part 'a' to take away"},
        {"options: {console: usart4}", "3:20: this chip has no usart4"},
        {"options: {flash: 256KiB}", "no stm32f103c8 has more than 128KiB"},
        {"options: {crystl: 8MHz}", "3:11: unknown option 'crystl'"},
    };
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        assert_null(parse("stm32f103c8", mistakes[i][0], &error));
        assert_contains(message_of(&error), mistakes[i][1]);
    }
    assert_null(parse("nrf52840", NOR("bus: spi1, select: P0.04"), &error));
    assert_contains(message_of(&error), "give its pins");
}

TEST(the_stated_number_of_parts_fits_on_each_chip_and_one_more_is_refused)
{
    static const char *const chips[][2] = {{"stm32f103ze", "PA"}, {"nrf52840", "P0."}};
    GError *error = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(chips); i++) {
        const char *parts = "parts:\n";

        for (uint32_t n = 0; n <= MACHINE_MAX_PARTS; n++) {
            assert_non_null(parse(chips[i][0], parts, NULL));
            parts = text_of("%s  p%u: {type: atecc608a, bus: {scl: %s0, sda: %s%u}, address: %u}\n",
                            parts, n, chips[i][1], chips[i][1], 1 + n % 2, 0x20 + n);
        }
        assert_null(parse(chips[i][0], parts, &error));
        assert_contains(message_of(&error), "more than the limit of 24 parts");
    }
}

TEST(a_board_is_built_anew_only_when_its_file_or_a_parts_has_changed)
{
    const Machine *first = NULL;

    write_file("se.atecc", "atecc608a: 1\naddress: 0x61\n");
    power_up("stm32f103c8", "se: {type: atecc608a, bus: i2c2, provision: se.atecc}");
    first = board->machine;
    assert_ptr_equal(machine_find("b.yaml", NULL), first);
    write_file("se.atecc", "atecc608a: 1\naddress: 0x62\n");
    assert_int_equal(machine_find("b.yaml", NULL)->parts[0].address, 0x62);
    assert_int_equal(first->parts[0].address, 0x61);
}

/* By hand, on port A. */
enum { SCL, SDA, SELECT, MISO, SCK = SCL, MOSI = SDA };

static void put(uint32_t pin, bool is_high)
{
    set(GPIOA + GPIO_BSRR, BIT(pin + (is_high ? 0 : 16)));
    pass(5 * VTIME_US);
}

static uint32_t clock_bits(uint32_t bits, uint32_t count, uint32_t input)
{
    uint32_t received = 0;

    while (count-- > 0) {
        put(SCL, false);
        put(SDA, bits >> count & 1);
        put(SCL, true);
        received = received << 1 | (get(GPIOA + GPIO_IDR) >> input & 1);
    }
    return received;
}

static bool i2c_send(uint32_t byte)
{
    return !(clock_bits(byte << 1 | 1, 9, SDA) & 1);
}

static bool i2c_start(uint32_t address_byte)
{
    clock_bits(1, 1, SDA);
    put(SDA, false);
    return i2c_send(address_byte);
}

static void i2c_stop(void)
{
    clock_bits(0, 1, SDA);
    put(SDA, true);
}

static void power_up_by_hand(const char *parts, uint32_t mode)
{
    power_up("stm32f103c8", parts);
    set(RCC_APB2ENR, UINT32_MAX);
    set(GPIOA + GPIO_ODR, BIT(SCL) | BIT(SDA) | BIT(SELECT));
    set_up_pins("PA0 PA1 PA2", mode);
}

TEST(an_i2c_part_answers_pins_that_are_driven_by_hand)
{
    power_up_by_hand("gyro: {type: l3g4200d, bus: {scl: PA0, sda: PA1}}", CONFIG_OPEN_DRAIN);
    assert_true(i2c_start(0x68 << 1) && i2c_send(0x80 | 0x20) && i2c_send(0x47) && i2c_send(0x05));
    assert_true(i2c_start(0x68 << 1) && i2c_send(0x80 | 0x20) && i2c_start(0x68 << 1 | 1));
    assert_int_equal(clock_bits(0x1fe, 9, SDA) >> 1, 0x47);
    assert_int_equal(clock_bits(0x1ff, 9, SDA) >> 1, 0x05);
    i2c_stop();
    assert_false(i2c_bus_is_taken(&board->devices[machine_i2c_bus(board->machine)]));
    assert_false(i2c_start(0x69 << 1));
    assert_contains(board_log_text(), "no part answers at address 0x69 on {scl: PA0, sda: PA1}");
}

TEST(a_part_holds_sda_through_a_reset_of_the_mcu_but_not_through_a_power_cut)
{
    power_up_by_hand("gyro: {type: l3g4200d, bus: {scl: PA0, sda: PA1}}", CONFIG_OPEN_DRAIN);
    assert_true(i2c_start(0x68 << 1 | 1));
    put(SCL, false);
    board_clear_domains(board, (Reset){RESET_PIN, DOMAIN_CORE});
    assert_int_equal(level_of("PA1"), PIN_LOW);
    hold_supply(0, VTIME_SECOND);
    assert_int_equal(level_of("PA1"), PIN_HIGH);
}

static uint32_t ask_by_hand(bool idles_high)
{
    uint32_t received = 0;

    put(SCK, idles_high);
    put(SELECT, false);
    received = clock_bits(0x9f000000, 32, MISO);
    put(SCK, idles_high);
    put(SELECT, true);
    return received;
}

TEST(an_spi_part_answers_pins_that_are_driven_by_hand_in_modes_0_and_3)
{
    power_up_by_hand("nor: {type: n25q128, bus: {sck: PA0, mosi: PA1, miso: PA3}, select: PA2}",
                     CONFIG_OUTPUT);
    assert_int_equal(ask_by_hand(false), 0xff20ba18);
    assert_int_equal(ask_by_hand(true), 0xff20ba18);
    assert_int_equal(level_of("PA3"), PIN_FLOATING);
    assert_string_equal(board_log_text(), "");
}

/* The one entry of the log, which must be such a note, gives a part that can be added as it is. */
static const char *suggested_part(void)
{
    const LogEntry *entry = &g_array_index(board->log, LogEntry, 0);

    assert_string_equal(board_log_text(), text_of("%s\n", entry->text));
    assert_string_equal(entry->code, LOG_NO_ANSWER);
    assert_contains(entry->text, entry->value);
    return text_of("%s", entry->value);
}

TEST(a_bus_by_hand_on_unused_pins_is_noticed_and_the_notes_line_mends_it)
{
    const char *part = NULL;

    power_up_by_hand("", CONFIG_OPEN_DRAIN);
    for (uint32_t i = 0; i < 3; i++) {
        assert_false(i2c_start(LIGHT << 1));
        i2c_stop();
    }
    part = suggested_part();
    assert_string_equal(part,
                        "part_44: {type: isl29020, bus: {scl: PA0, sda: PA1}, address: 0x44}");
    power_up_by_hand(part, CONFIG_OPEN_DRAIN);
    assert_true(i2c_start(LIGHT << 1));

    power_up_by_hand("", CONFIG_OUTPUT);
    ask_by_hand(false);
    ask_by_hand(false);
    assert_contains(suggested_part(), "bus: {sck: PA0, mosi: PA1}, select: PA2");
}

TEST(a_scan_of_the_addresses_gives_one_note)
{
    power_up_by_hand("light: {type: isl29020, bus: {scl: PA0, sda: PA1}}", CONFIG_OPEN_DRAIN);
    for (uint32_t address = 8; address < 0x78; address++) {
        assert_int_equal(i2c_start(address << 1), address == LIGHT);
        i2c_stop();
    }
    assert_int_equal(board->log->len, 1);
}

static void start_spi1(const char *parts, uint32_t remap)
{
    power_up("stm32f103c8", parts);
    set(RCC_APB2ENR, UINT32_MAX);
    set(AFIO_MAPR, remap | 2 << 24);
    set_up_pins(remap ? "PB3 PB5" : "PA5 PA7", CONFIG_ALTERNATE);
    set(SPI1, 0x344);
}

TEST(a_remapped_controller_reaches_the_parts_on_its_new_pins_as_the_note_says)
{
    const char *part = NULL;

    start_spi1("", 1);
    assert_string_equal(spi_transaction(SPI1, "PB0", "9f0000"), "ffffff");
    spi_transaction(SPI1, "PB0", "9f0000");
    part = suggested_part();
    assert_contains(part, "bus: {sck: PB3, mosi: PB5, miso: PB4}, select: PB0");
    start_spi1(part, 1);
    assert_string_not_equal(spi_transaction(SPI1, "PB0", "9f0000"), "ffffff");
    start_spi1(part, 0);
    assert_string_equal(spi_transaction(SPI1, "PB0", "9f0000"), "ffffff");
    assert_contains(board_log_text(), "on spi1 with select PB0 (part_pb0 is on {sck: PB3,");
}

TEST(a_master_holds_its_own_nss_pin_low_while_it_is_enabled)
{
    start_spi1("nor: {type: n25q128, bus: spi1, select: PA4}", 0);
    set_up_pins("PA4", CONFIG_ALTERNATE);
    set(SPI1 + 4, BIT(2));
    set(SPI1, BIT(2) | BIT(6));
    assert_int_equal(level_of("PA4"), PIN_LOW);
    set(SPI1, BIT(2));
    assert_int_not_equal(level_of("PA4"), PIN_LOW);
}

static int32_t as_slave(BusPins pins, uint32_t frame)
{
    Device *dev = board->devices;

    while (dev->base != SERIAL0) {
        dev++;
    }
    return dev->type->as_slave(dev, &pins, frame);
}

static void set_up_nrf_slave(uint32_t mode)
{
    power_up("nrf52840", "");
    for (uint32_t i = 0; i < 4; i++) {
        set(SERIAL0 + 0x508 + 4 * i, 2 + i);
    }
    put_hex(RAM, "c01d0000");
    set(SERIAL0 + 0x544, RAM);
    set(SERIAL0 + 0x548, 2);
    set(SERIAL0 + 0x534, RAM + 2);
    set(SERIAL0 + 0x538, 1);
    set(SERIAL0 + 0x5c0, 0xee);
    set(SERIAL0 + ENABLE, mode);
}

TEST(a_twis_stretches_the_clock_until_its_buffer_is_prepared_and_refuses_an_overflow)
{
    const BusPins pins = {BUS_I2C, {pin_id(0, 2), pin_id(0, 3)}};

    set_up_nrf_slave(9);
    set(SERIAL0 + 0x588, 0x42);
    assert_int_equal(as_slave(pins, I2C_ADDRESS | 0x43 << 1), SLAVE_ABSENT);
    assert_int_equal(as_slave(pins, I2C_ADDRESS | 0x42 << 1), I2C_ACK);
    assert_true(take_event(SERIAL0 + 0x164));
    assert_int_equal(as_slave(pins, SLAVE_BYTE_BEGINS), SLAVE_STRETCHES);
    trigger(SERIAL0 + 0x30);
    trigger(SERIAL0 + 0x34);
    assert_int_equal(as_slave(pins, SLAVE_BYTE_BEGINS), 0);
    assert_int_equal(as_slave(pins, I2C_WRITE | 0x5a), I2C_ACK);
    assert_int_equal(as_slave(pins, I2C_WRITE | 0x5b), BUS_QUIET);
    assert_string_equal(hex_at(RAM + 2, 2), "5a00");
    as_slave(pins, I2C_ADDRESS | 0x42 << 1 | 1);
    as_slave(pins, SLAVE_BYTE_BEGINS);
    assert_int_equal(as_slave(pins, I2C_READ), 0xc0);
    assert_int_equal(as_slave(pins, I2C_READ), 0x1d);
    assert_int_equal(as_slave(pins, I2C_READ_LAST), 0xee);
    as_slave(pins, I2C_STOP);
    assert_true(take_event(SERIAL0 + 0x104));
    assert_int_equal(get(SERIAL0 + 0x4d0), 0xd);
}

static int32_t select_and_exchange(uint8_t byte)
{
    const BusPins pins = {BUS_SPI, {pin_id(0, 2), pin_id(0, 4), pin_id(0, 3)}};
    int32_t answer = 0;

    drive("P0.05", PIN_LOW);
    as_slave(pins, SLAVE_SELECT_CHANGES);
    answer = as_slave(pins, byte);
    drive("P0.05", PIN_HIGH);
    as_slave(pins, SLAVE_SELECT_CHANGES);
    return answer;
}

TEST(a_spis_uses_its_buffers_only_once_the_cpu_has_released_them)
{
    set_up_nrf_slave(2);
    set(SERIAL0 + 0x55c, 0xdf);
    set(SERIAL0 + SHORTS, BIT(2));
    assert_int_equal(select_and_exchange(0x11), 0xdf);
    assert_false(take_event(SERIAL0 + 0x104));
    trigger(SERIAL0 + 0x28);
    assert_int_equal(select_and_exchange(0x22), 0xc0);
    assert_string_equal(hex_at(RAM + 2, 1), "22");
    assert_true(take_event(SERIAL0 + 0x104) && take_event(SERIAL0 + 0x128));
    assert_int_equal(get(SERIAL0 + 0x400), 1);
}
