/* Resets, System OFF, RAM's sections, the clocks and the watchdog. */
#include "tests/support/bare_nrf.h"

enum { GPREGRET = POWER + 0x51c, POFCON = POWER + 0x510, POFWARN = POWER + 0x108 };
enum { BY_PIN = 1, BY_DOG = 2, BY_REQUEST = 4, BY_LOCK_UP = 8, BY_WAKE = BIT(16) };
enum { RAM_SIZE = 256 << 10, UNIT = 4 << 10, PULLED_UP_AND_SENSED_LOW = 0x3000c };
enum { WDT_RUNSTATUS = WDT + 0x400, WDT_RR = WDT + 0x600, RELOAD = 0x6e524635 };

static uint32_t ram_power(uint32_t block)
{
    return POWER + 0x900 + 0x10 * block;
}

static void enter_system_off(void)
{
    set(P0 + PIN_CNF + 4 * 11, PULLED_UP_AND_SENSED_LOW);
    set(SYSTEMOFF, 1);
    board_settle(board);
    assert_int_equal(board->state.mode, POWER_STANDBY);
}

static void press_button(void)
{
    drive("P0.11", PIN_LOW);
    pass(20 * VTIME_US);
    drive("P0.11", PIN_FLOATING);
    assert_int_equal(board->state.mode, POWER_ON);
}

static void lock_up(void)
{
    device_output(board->devices, CPU_OUT_LOCKED_UP, true);
    pass(2 * VTIME_US);
}

static void start_watchdog(uint32_t cycles)
{
    set(WDT + 0x504, cycles - 1);
    trigger(WDT);
}

static void clear_ram(void)
{
    memset(memory_bytes(memory_named("sram")), 0, RAM_SIZE);
}

/* A bit for each 4 KiB that is still all zeros. The others must look like a power-up. */
static uint64_t units_kept(void)
{
    uint64_t kept = 0;

    for (size_t unit = 0; unit < RAM_SIZE / UNIT; unit++) {
        const double ones = share_of_ones(memory_bytes(memory_named("sram")) + unit * UNIT, UNIT);

        assert_true(ones == 0 || (ones > 0.45 && ones < 0.55));
        kept |= (uint64_t)(ones == 0) << unit;
    }
    return kept;
}

TEST(each_cause_of_reset_sets_its_flag_and_they_add_up_until_cleared)
{
    power_up_nrf(NULL);
    assert_int_equal(get(RESETREAS), 0);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(RESETREAS), BY_PIN);
    start_watchdog(100);
    pass(4 * VTIME_MS);
    assert_int_equal(get(RESETREAS), BY_PIN | BY_DOG);
    board_reset(board, RESET_SOFTWARE);
    assert_int_equal(get(RESETREAS), BY_PIN | BY_DOG | BY_REQUEST);
    lock_up();
    enter_system_off();
    press_button();
    assert_int_equal(get(RESETREAS), BY_PIN | BY_DOG | BY_REQUEST | BY_LOCK_UP | BY_WAKE);
    set(RESETREAS, BY_DOG | BY_WAKE);
    assert_int_equal(get(RESETREAS), BY_PIN | BY_REQUEST | BY_LOCK_UP);
    hold_supply(1550, VTIME_MS);
    assert_int_equal(get(RESETREAS), 0);
}

TEST(each_priority_on_the_bus_keeps_its_own_value)
{
    power_up_nrf(NULL);
    for (uint32_t i = 0; i < 14; i++) {
        set(POWER + 0xe00 + 4 * i, i + 1);
    }
    for (uint32_t i = 0; i < 14; i++) {
        assert_int_equal(get(POWER + 0xe00 + 4 * i), i + 1);
    }
}

TEST(retained_registers_outlive_only_soft_resets_and_system_off)
{
    static const ResetCause hard[] = {RESET_PIN, RESET_WATCHDOG, RESET_BROWN_OUT};

    power_up_nrf(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(hard); i++) {
        set(GPREGRET, 0xb1);
        set(ram_power(3) + 4, BIT(17));
        board_reset(board, RESET_SOFTWARE);
        lock_up();
        enter_system_off();
        press_button();
        assert_int_equal(get(GPREGRET), 0xb1);
        assert_int_equal(get(ram_power(3)), 0x2ffff);
        board_reset(board, hard[i]);
        assert_int_equal(get(GPREGRET), 0);
        assert_int_equal(get(ram_power(3)), 0xffff);
    }
}

TEST(in_system_off_only_the_sections_marked_for_retention_keep_their_data)
{
    power_up_nrf(NULL);
    clear_ram();
    set(ram_power(0) + 4, BIT(17));
    set(ram_power(7) + 4, BIT(16));
    set(ram_power(8) + 4, BIT(16 + 5));
    enter_system_off();
    pass(60 * VTIME_SECOND);
    press_button();
    assert_int_equal(units_kept(), UINT64_C(0xff00000000004002));
}

TEST(each_section_can_be_retained_alone)
{
    power_up_nrf(NULL);
    for (uint32_t section = 0; section < 22; section++) {
        const uint32_t block = MIN(section / 2, 8);

        clear_ram();
        set(ram_power(block), 0xffff | BIT(16 + section - 2 * block));
        enter_system_off();
        pass(VTIME_SECOND);
        press_button();
        assert_int_equal(units_kept(), block < 8 ? UINT64_C(1) << section
                                                 : UINT64_C(0xff) << (16 + 8 * (section - 16)));
        set(ram_power(block), 0xffff);
    }
}

TEST(retention_needs_the_supply)
{
    power_up_nrf(NULL);
    clear_ram();
    set(ram_power(0) + 4, BIT(16));
    enter_system_off();
    hold_supply(0, VTIME_SECOND);
    assert_int_equal(units_kept(), 0);
}

TEST(a_section_switched_off_while_running_decays_with_time_and_anew_each_time)
{
    const uint8_t *section = NULL;
    const char *first = NULL;

    power_up_nrf(NULL);
    section = memory_bytes(memory_named("sram")) + (size_t)5 * UNIT;
    clear_ram();
    set(ram_power(2) + 8, BIT(1));
    pass(VTIME_US);
    set(ram_power(2) + 4, BIT(1));
    assert_int_equal(units_kept(), UINT64_MAX);

    set(ram_power(2) + 8, BIT(1));
    pass(2 * VTIME_MS);
    set(ram_power(2) + 4, BIT(1));
    assert_between(share_of_ones(section, UNIT), 0.02, 0.45);

    for (uint32_t turn = 0; turn < 2; turn++) {
        first = hex_at(RAM + 5 * UNIT, UNIT);
        set(ram_power(2) + 8, BIT(1));
        pass(VTIME_SECOND);
        set(ram_power(2) + 4, BIT(1));
        assert_int_equal(units_kept(), ~UINT64_C(0x20));
        assert_string_not_equal(hex_at(RAM + 5 * UNIT, UNIT), first);
    }
}

TEST(pins_keep_their_state_through_system_off_and_only_a_sensed_one_wakes)
{
    power_up_nrf(NULL);
    set(P0 + PIN_CNF + 4 * 13, 1);
    trigger(TIMER0);
    start_watchdog(100);
    enter_system_off();
    drive("P0.12", PIN_LOW);
    pass(VTIME_SECOND);
    assert_int_equal(board->state.mode, POWER_STANDBY);
    press_button();
    assert_int_equal(level_of("P0.13"), PIN_LOW);
    assert_int_equal(get(P0 + 0x520), BIT(11));
    assert_int_equal(get(WDT_RUNSTATUS), 0);
    board_reset(board, RESET_SOFTWARE);
    assert_int_equal(level_of("P0.13"), PIN_FLOATING);
}

TEST(system_off_ends_at_once_if_a_pin_is_sensed_already)
{
    power_up_nrf(NULL);
    drive("P0.11", PIN_LOW);
    enter_system_off();
    pass(20 * VTIME_US);
    assert_int_equal(get(RESETREAS), BY_WAKE);
    assert_contains(board_log_text(), "wakes at once");
}

TEST(the_wake_timer_presses_the_button_and_lets_go)
{
    power_up_nrf("wake_timer=5ms");
    enter_system_off();
    pass(5 * VTIME_MS);
    assert_int_equal(board->state.mode, POWER_STANDBY);
    pass(20 * VTIME_US);
    assert_int_equal(get(RESETREAS), BY_WAKE);
    assert_int_equal(level_of("P0.11"), PIN_HIGH);
}

TEST(the_watchdog_runs_on_through_soft_resets_but_not_a_pin_reset)
{
    power_up_nrf(NULL);
    start_watchdog(32768);
    pass(500 * VTIME_MS);
    board_reset(board, RESET_SOFTWARE);
    lock_up();
    pass(499 * VTIME_MS);
    assert_int_equal(get(RESETREAS) & BY_DOG, 0);
    pass(2 * VTIME_MS);
    assert_int_equal(get(RESETREAS) & BY_DOG, BY_DOG);
    start_watchdog(32768);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(WDT_RUNSTATUS), 0);
}

TEST(the_watchdog_wants_every_enabled_request_and_warns_two_cycles_ahead)
{
    power_up_nrf(NULL);
    set(WDT + 0x508, 5);
    set(WDT + INTENSET, 1);
    start_watchdog(3277);
    set(WDT + 0x504, UINT32_MAX);
    pass(90 * VTIME_MS);
    set(WDT_RR, RELOAD);
    set(WDT_RR + 8, RELOAD);
    pass(90 * VTIME_MS);
    set(WDT_RR, RELOAD);
    set(WDT_RR + 8, RELOAD + 1);
    assert_int_equal(get(WDT + 0x404), 4);
    assert_between(microseconds_until(WDT + 0x100, VTIME_SECOND), 10000, 10010);
    set(WDT_RR + 8, RELOAD);
    pass(60 * VTIME_US);
    assert_int_equal(get(RESETREAS), 0);
    pass(2 * VTIME_US);
    assert_int_equal(get(RESETREAS), BY_DOG);
}

TEST(the_watchdog_pauses_in_sleep_only_if_told_to)
{
    for (uint32_t runs = 0; runs < 2; runs++) {
        power_up_nrf(NULL);
        set(WDT + 0x50c, runs);
        start_watchdog(100);
        device_output(board->devices, CPU_OUT_SLEEP, true);
        pass(VTIME_SECOND);
        assert_int_equal(get(RESETREAS), runs ? BY_DOG : 0);
    }
}

TEST(the_power_fail_comparator_warns_and_stops_flash_writes)
{
    power_up_nrf(NULL);
    set(POFCON, 15 << 1 | 1);
    set(POWER + INTENSET, BIT(2));
    board_set_supply(board, 2800, 0);
    assert_false(interrupt_is_raised(0));
    board_set_supply(board, 2790, 0);
    assert_true(interrupt_is_raised(0) && take_event(POFWARN));
    set(NVMC + 0x504, 1);
    board_set_supply(board, 2840, 0);
    set(0x8000, 0);
    pass(VTIME_MS);
    assert_int_equal(get(0x8000), UINT32_MAX);
    board_set_supply(board, 2850, 0);
    set(0x8000, 0);
    pass(VTIME_MS);
    assert_int_equal(get(0x8000), 0);
    assert_false(take_event(POFWARN));
}

static bool vdd_is_under(uint32_t mv)
{
    set(POFCON, 0);
    set(POFCON, (mv - 1300) / 100 << 1 | 1);
    return take_event(POFWARN);
}

TEST(regout0_sets_vdd_only_in_high_voltage_mode_and_from_the_next_reset)
{
    power_up_nrf(NULL);
    assert_false(vdd_is_under(2800));
    power_up_nrf("supply_mode=high-voltage");
    assert_int_equal(get(POWER + 0x640), 1);
    assert_true(vdd_is_under(1900) && !vdd_is_under(1800));
    memory_write(memory_named("uicr"), 0x304, &(uint8_t){0xfa}, 1);
    assert_true(vdd_is_under(1900));
    board_reset(board, RESET_SOFTWARE);
    assert_true(vdd_is_under(2500) && !vdd_is_under(2400));
}

TEST(the_crystals_take_their_time_and_the_rc_oscillator_stands_in)
{
    power_up_nrf(NULL);
    trigger(POWER + 0x0);
    assert_between(microseconds_until(POWER + 0x100, VTIME_MS), 300, 400);
    assert_int_equal(get(POWER + 0x40c), 0x10001);
    set(POWER + 0x518, 1);
    trigger(POWER + 0x8);
    pass(2 * VTIME_MS);
    assert_int_equal(get(POWER + 0x418), 0x10000);
    assert_between(microseconds_until(POWER + 0x104, VTIME_SECOND), 247999, 248001);
    assert_int_equal(get(POWER + 0x418), 0x10001);
    trigger(POWER + 0xc);
    assert_int_equal(get(POWER + 0x418), 0);
}

static bool port_is_locked(void)
{
    return device_input(board->devices, CPU_IN_DEBUG_PORT_LOCKED);
}

TEST(revision_3_opens_its_debug_port_only_if_the_uicr_and_the_firmware_agree)
{
    power_up_nrf("revision=3");
    set(POWER + 0x558, 0x5a);
    assert_true(port_is_locked());
    memory_write(memory_named("uicr"), 0x208, &(uint8_t){0x5a}, 1);
    board_reset(board, RESET_PIN);
    assert_true(port_is_locked());
    set(POWER + 0x558, 0x5a);
    assert_false(port_is_locked());
    set(POWER + 0x550, 0);
    set(POWER + 0x550, 0xff);
    assert_true(port_is_locked());
    device_pulse(board->devices, CPU_OUT_ERASE_ALL);
    board_reset(board, RESET_SOFTWARE);
    assert_false(port_is_locked());
    board_reset(board, RESET_PIN);
    assert_true(port_is_locked());
}

TEST(after_an_erase_all_the_uicr_closes_the_port_again_from_any_reset)
{
    for (uint32_t revision = 2; revision <= 3; revision++) {
        power_up_nrf(text_of("revision=%u", revision));
        device_pulse(board->devices, CPU_OUT_ERASE_ALL);
        memory_write(memory_named("uicr"), 0x208, &(uint8_t){0}, 1);
        assert_false(port_is_locked());
        board_reset(board, RESET_SOFTWARE);
        assert_true(port_is_locked());
    }
}

TEST(after_an_erase_all_forceprotect_closes_the_port_again_at_once)
{
    power_up_nrf("revision=3");
    for (uint32_t turn = 0; turn < 2; turn++) {
        device_pulse(board->devices, CPU_OUT_ERASE_ALL);
        assert_false(port_is_locked());
        set(POWER + 0x550, 0);
        assert_true(port_is_locked());
    }
}

TEST(easydma_reads_zeros_from_a_section_that_is_off_and_writes_nothing_there)
{
    for (uint32_t off = 0; off < 2; off++) {
        power_up_nrf(NULL);
        clear_ram();
        put_hex(RAM + UNIT - 32, "ff");
        set(ECB + 0x504, RAM + UNIT - 32);
        set(ram_power(0) + 8, BIT(off));
        trigger(ECB);
        microseconds_until(ECB + 0x100, VTIME_MS);
        /* AES of zeros under a key of zeros, or nothing. */
        assert_string_equal(hex_at(RAM + UNIT, 4), off ? "00000000" : "66e94bd4");
        assert_contains(board_log_text(), "a section of RAM that is switched off");
    }
}
