/* The FE310's devices, by register access alone. */
#include "emulator/cpu/arch/riscv/core.h"
#include "emulator/cpu/arch/riscv/riscv.h"
#include "tests/support/bare_board.h"

enum { MTIMECMP = 0x02004000, MTIME = 0x0200bff8, PLIC = 0x0c000000, CLAIM = PLIC + 0x200004 };
enum { WDOG = 0x10000000, RTC = 0x10000040, BACKUP = 0x10000080, PMU = 0x10000140, KEY = 0x51f15e };
enum { PLLCFG = 0x10008008, GPIO = 0x10012000, IOF_EN = GPIO + 0x38, UART = 0x10013000 };
enum { QSPI = 0x10014000, SPI = 0x10024000, I2C = 0x10016000, PWM1 = 0x10025000 };

/* On the crystal, and with a few parts. */
static void power_up_hifive(void)
{
    write_file("b.yaml", "coldcell: 1\nmcu: fe310-g002\nparts:\n"
                         "  air: {type: bmp280, bus: i2c0, address: 0x76}\n"
                         "  nor: {type: w25q32, bus: spi1, select: GPIO2}\n");
    board = scratch(board_new(machine_find("b.yaml", NULL), NULL), (GDestroyNotify)board_free);
    board_set_supply(board, 3300, 0);
    set(PLLCFG, 0x70000);
}

static void set_guarded(uint32_t key, uint32_t address, uint32_t value)
{
    set(key, KEY);
    set(address, value);
}

static void enable_source(uint32_t source, uint32_t priority)
{
    const uint32_t enables = PLIC + 0x2000 + source / 32 * 4;

    set(PLIC + 4 * source, priority);
    set(enables, get(enables) | BIT(source % 32));
}

TEST(the_timer_keeps_its_rate_while_cycles_follow_the_pll)
{
    uint32_t cycles = 0;

    power_up_hifive();
    set(PLLCFG, 0x20671);
    assert_false(get(PLLCFG) & BIT(31));
    pass(VTIME_MS);
    set(PLLCFG, get(PLLCFG) | BIT(16));
    set(MTIMECMP, get(MTIME) + 32768);
    cycles = get(RISCV_CYCLES_ADDRESS);
    pass(999 * VTIME_MS);
    assert_false(interrupt_is_raised(RISCV_IRQ_TIMER));
    pass(VTIME_MS);
    assert_true(interrupt_is_raised(RISCV_IRQ_TIMER));
    assert_int_equal(get(RISCV_CYCLES_ADDRESS) - cycles, 320000000);
    assert_string_equal(board_log_text(), "");
}

TEST(the_plic_hands_out_the_most_urgent_pin_and_waits_for_its_completion)
{
    power_up_hifive();
    enable_source(8, 1);
    enable_source(9, 2);
    set(GPIO + 4, 3);
    set(GPIO + 0x18, 3);
    drive("GPIO0", PIN_HIGH);
    drive("GPIO1", PIN_HIGH);
    set(CLAIM - 4, 2);
    assert_false(interrupt_is_raised(RISCV_IRQ_EXTERNAL));
    set(CLAIM - 4, 0);
    assert_true(interrupt_is_raised(RISCV_IRQ_EXTERNAL));
    assert_int_equal(get(CLAIM), 9);
    assert_int_equal(get(CLAIM), 8);
    assert_int_equal(get(CLAIM), 0);
    set(GPIO + 0x1c, 2);
    set(CLAIM, 9);
    set(CLAIM, 8);
    assert_int_equal(get(CLAIM), 8);
}

TEST(the_watchdog_needs_its_key_and_its_reset_spares_the_backup)
{
    power_up_hifive();
    set(BACKUP, 7);
    set(WDOG, 0x1100);
    assert_int_equal(get(WDOG), 0);
    set_guarded(WDOG + 0x1c, WDOG + 0x20, 1024);
    set_guarded(WDOG + 0x1c, WDOG, 0x1105);
    pass(900 * VTIME_MS);
    set_guarded(WDOG + 0x1c, WDOG + 0x18, 0xd09f00d);
    pass(990 * VTIME_MS);
    assert_int_equal(board->state.boots, 1);
    pass(20 * VTIME_MS);
    assert_int_equal(get(PMU + 4), 0x200);
    assert_int_equal(get(BACKUP), 7);
    hold_supply(0, VTIME_SECOND);
    assert_int_equal(get(PMU + 4) | get(BACKUP), 0);
}

/* Returns whether RAM has lasted. */
static bool sleep_for_a_second(void)
{
    set(0x80000000, 0x12345678);
    set(RTC + 8, 0);
    set(RTC + 0x20, 32768);
    set(RTC, BIT(12));
    set_guarded(PMU + 12, PMU, 2);
    set_guarded(PMU + 12, PMU + 8, 0);
    pass(990 * VTIME_MS);
    assert_int_equal(board->state.mode, POWER_STANDBY);
    pass(20 * VTIME_MS);
    assert_int_equal(get(PMU + 4), 1);
    return get(0x80000000) == 0x12345678;
}

TEST(sleep_loses_ram_unless_its_program_leaves_the_rails_on)
{
    power_up_hifive();
    assert_false(sleep_for_a_second());
    set_guarded(PMU + 12, PMU - 4, 0x3f0);
    assert_true(sleep_for_a_second());
    set_guarded(PMU + 12, PMU, 4);
    set_guarded(PMU + 12, PMU + 8, 0);
    pass(VTIME_MS);
    drive("WAKE0", PIN_LOW);
    pass(VTIME_MS);
    assert_int_equal(get(PMU + 4), 2);
}

TEST(a_uart_sends_at_its_rate_and_only_through_its_pin)
{
    const char *console = NULL;

    power_up_hifive();
    console = listen_to_console();
    set(UART + 0x18, 1599);
    set(UART + 8, 1);
    set(UART, '!');
    pass(2 * VTIME_MS);
    assert_contains(board_log_text(), "pin 17");
    set(IOF_EN, BIT(17));
    for (uint32_t digit = '0'; digit <= '9'; digit++) {
        set(UART, digit);
    }
    assert_int_equal(get(UART), BIT(31));
    pass(2500 * VTIME_US);
    assert_string_equal(console, "01");
    pass(VTIME_SECOND);
    assert_string_equal(console, "012345678");
}

/* Up to four bytes, the first on top, under one select. */
static uint32_t transfer(uint32_t spi, uint32_t bytes, uint32_t count)
{
    uint32_t answer = 0;

    set(spi + 0x40, 8 << 16);
    set(spi + 0x18, 2);
    while (count-- > 0) {
        set(spi + 0x48, bytes >> 8 * count);
        pass(10 * VTIME_US);
        answer = answer << 8 | get(spi + 0x4c);
    }
    set(spi + 0x18, 0);
    return answer;
}

TEST(each_spi_reaches_its_flash_and_a_busy_one_cannot_be_fetched_from)
{
    power_up_hifive();
    set(IOF_EN, 0x3c);
    assert_int_equal(transfer(SPI, 0x9f000000, 4), 0xffef4016);
    set(QSPI + 0x60, 0);
    assert_int_equal(transfer(QSPI, 0x9f000000, 4), 0xff9d6016);
    transfer(QSPI, 0x06, 1);
    transfer(QSPI, 0x20100000, 4);
    board_reset(board, RESET_WATCHDOG);
    assert_int_equal(device_input(&board->devices[RISCV_CORE_DEVICE], CORE_IN_FLASH_STATE),
                     FLASH_READS_ONES);
    pass(71 * VTIME_MS);
    assert_int_equal(device_input(&board->devices[RISCV_CORE_DEVICE], CORE_IN_FLASH_STATE),
                     FLASH_READS_DATA);
}

/* Returns whether it was acknowledged. */
static bool i2c_command(uint32_t command, uint32_t byte)
{
    set(I2C + 12, byte);
    set(I2C + 16, command);
    assert_true(get(I2C + 16) & BIT(1));
    pass(200 * VTIME_US);
    assert_false(get(I2C + 16) & BIT(1));
    return !(get(I2C + 16) & BIT(7));
}

TEST(i2c_reads_a_part_and_nobody_else_answers)
{
    power_up_hifive();
    pass(5 * VTIME_MS);
    set(IOF_EN, BIT(12) | BIT(13));
    set(I2C, 31);
    set(I2C + 4, 0);
    set(I2C + 8, BIT(7));
    assert_true(i2c_command(0x90, 0x76 << 1));
    assert_true(i2c_command(0x10, 0xd0));
    assert_true(i2c_command(0x90, 0x76 << 1 | 1));
    i2c_command(0x68, 0);
    assert_int_equal(get(I2C + 12), 0x58);
    assert_false(i2c_command(0xd0, 0x50 << 1));
}

TEST(a_pwm_counts_the_same_whether_or_not_a_pin_shows_it)
{
    uint32_t highs = 0;

    power_up_hifive();
    set(PWM1 + 0x20, 999);
    set(PWM1 + 0x24, 750);
    set(PWM1, 0x1200);
    pass(VTIME_SECOND + 10 * VTIME_US);
    assert_int_equal(get(PWM1 + 8), 160);
    set(GPIO + 0x3c, BIT(19));
    set(IOF_EN, BIT(19));
    for (uint32_t i = 0; i < 100; i++) {
        pass(VTIME_US * 5 / 8);
        highs += level_of("GPIO19") == PIN_HIGH;
    }
    assert_int_equal(highs, 25);
    assert_int_equal(get(PWM1 + 8), 160);
}
