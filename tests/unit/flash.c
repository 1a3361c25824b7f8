#include "emulator/hw/memory.h"
#include "tests/support/bare_board.h"

enum { KEYR = 0x40022004, OPTKEYR = KEYR + 4, SR = KEYR + 8, CR = KEYR + 12, AR = KEYR + 16 };
enum { OBR = 0x4002201c, WRPR = 0x40022020, FLASH = 0x08000000, OPTIONS = 0x1ffff800 };
enum { BUSY = 1, NOT_ERASED = 4, PROTECTED = 0x10, DONE = 0x20 };
enum {
    PROGRAM = 1,
    ERASE_PAGE = 0x42,
    ERASE_ALL = 0x44,
    PROGRAM_OPTIONS = 0x210,
    ERASE_OPTIONS = 0x260
};

static void unlock(void)
{
    for (uint32_t key = KEYR; key <= OPTKEYR; key += 4) {
        set(key, 0x45670123);
        set(key, 0xcdef89ab);
    }
}

/* These two return the flags that it ended with. */
static uint32_t finish(void)
{
    uint32_t flags = 0;

    pass(20 * VTIME_MS);
    flags = get(SR);
    set(SR, flags);
    return flags;
}

static uint32_t program(uint32_t address, uint32_t half_word)
{
    set(CR, address < OPTIONS ? PROGRAM : PROGRAM_OPTIONS);
    assert_true(bus_write(board, address, 2, half_word));
    return finish();
}

static void start_erase(uint32_t address)
{
    set(AR, address);
    set(CR, ERASE_PAGE);
}

static void set_options(uint32_t rdp, uint32_t user, uint32_t wrp0)
{
    unlock();
    set(CR, ERASE_OPTIONS);
    finish();
    program(OPTIONS, rdp);
    program(OPTIONS + 2, user);
    program(OPTIONS + 8, wrp0);
    board_reset(board, RESET_PIN);
    unlock();
}

TEST(it_programs_erased_half_words_once_unlocked)
{
    power_up_board();
    set(CR, PROGRAM);
    assert_false(bus_write(board, FLASH, 2, 0));
    unlock();
    assert_int_equal(program(FLASH, 0x1234), DONE);
    assert_false(bus_write(board, FLASH + 4, 4, 0));
    assert_int_equal(program(FLASH, 0x1230), NOT_ERASED);
    assert_int_equal(get(0), 0xffff1234);
    assert_int_equal(program(FLASH, 0), DONE);
    assert_int_equal(get(FLASH), 0xffff0000);
}

TEST(a_wrong_key_locks_it_until_a_reset)
{
    power_up_board();
    set(KEYR, 1);
    unlock();
    assert_int_equal(get(CR), 0x80);
    board_reset(board, RESET_PIN);
    unlock();
    assert_int_equal(get(CR), 0x200);
}

TEST(an_erase_stalls_the_cpu_and_takes_a_page_of_the_chips_size)
{
    for (uint32_t page = 1024; page <= 2048; page *= 2) {
        power_up_board();
        assert_true(config_set(&board->config, "flash", page == 1024 ? "64KiB" : "512KiB", NULL));
        memset(memory_bytes(memory_named("flash")), 0, 8192);
        unlock();
        start_erase(FLASH + 2048);
        pass(19 * VTIME_MS);
        assert_int_equal(get(SR), BUSY);
        assert_int_equal(board->state.instruction_time, 0);
        assert_int_equal(finish(), DONE);
        assert_int_not_equal(board->state.instruction_time, 0);
        assert_between(share_of_ones(memory_bytes(memory_named("flash")), 8192) * 8192, page, page);
    }
}

static uint8_t *power_up_with_zeros(const char *chip)
{
    board = scratch(board_new(machine_find(chip, NULL), NULL), (GDestroyNotify)board_free);
    board_set_supply(board, 3300, 0);
    return memset(memory_bytes(memory_named("flash")), 0, memory_named("flash")->spec->size);
}

TEST(an_erase_finds_its_page_in_a_flash_whose_size_is_no_power_of_two)
{
    const uint8_t *cells = power_up_with_zeros("stm32f103rd");

    unlock();
    start_erase(FLASH + 4096);
    assert_int_equal(finish(), DONE);
    assert_between(share_of_ones(cells + 4096, 2048), 1, 1);
}

TEST(the_second_bank_has_its_own_lock_and_stalls_no_code_in_the_first)
{
    enum { SECOND = 0x40, PAGE = FLASH + (1 << 20) - 2048 };
    const uint8_t *cells = power_up_with_zeros("stm32f103zg");

    unlock();
    assert_int_equal(get(CR + SECOND), 0x80);
    start_erase(PAGE);
    assert_contains(board_log_text(), "in the other bank");

    set(KEYR + SECOND, 0x45670123);
    set(KEYR + SECOND, 0xcdef89ab);
    set(AR + SECOND, PAGE);
    set(CR + SECOND, ERASE_PAGE);
    pass(19 * VTIME_MS);
    assert_int_equal(get(SR + SECOND), BUSY);
    assert_int_equal(get(SR), 0);
    assert_int_not_equal(board->state.instruction_time, 0);
    pass(VTIME_MS);
    assert_int_equal(get(SR + SECOND), DONE);
    assert_between(share_of_ones(cells, 1 << 20) * (1 << 20), 2048, 2048);

    set(CR, PROGRAM);
    assert_false(bus_write(board, PAGE, 2, 0x1234));
    set(CR + SECOND, PROGRAM);
    assert_true(bus_write(board, PAGE, 2, 0x1234));
    set(CR, ERASE_ALL);
    finish();
    assert_between(share_of_ones(cells, 512 << 10), 1, 1);
    assert_int_equal(get(PAGE), 0xffff1234);
    assert_int_equal(get(PAGE - 4), 0);
}

TEST(a_cut_or_a_reset_leaves_an_erase_as_far_done_as_it_got)
{
    for (uint32_t quarters = 1; quarters < 4; quarters++) {
        power_up_board();
        memset(memory_bytes(memory_named("flash")), 0, 2048);
        unlock();
        start_erase(FLASH);
        pass(5 * VTIME_MS * quarters);
        if (quarters == 2) {
            board_reset(board, RESET_WATCHDOG);
        } else {
            hold_supply(0, VTIME_SECOND);
        }
        assert_between(share_of_ones(memory_bytes(memory_named("flash")), 2048) * 4, quarters - 0.1,
                       quarters + 0.1);
    }
}

TEST(a_cut_leaves_some_bits_of_a_write_unwritten)
{
    power_up_board();
    for (uint32_t offset = 0; offset < 256; offset += 2) {
        unlock();
        set(CR, PROGRAM);
        assert_true(bus_write(board, FLASH + offset, 2, 0));
        pass(26 * VTIME_US);
        hold_supply(0, VTIME_MS);
    }
    assert_between(share_of_ones(memory_bytes(memory_named("flash")), 256), 0.45, 0.55);
}

TEST(a_run_that_ends_finishes_its_erase)
{
    power_up_board();
    memset(memory_bytes(memory_named("flash")), 0, 2048);
    unlock();
    start_erase(FLASH);
    board_shut_down(board);
    assert_true(memory_is_erased(memory_named("flash"), 0, 2048));
}

TEST(write_protection_starts_at_the_next_reset)
{
    power_up_board();
    set_options(0xa5, 0xff, 0xfd);
    assert_int_equal(get(OPTIONS + 8), 0xffff02fd);
    assert_int_equal(get(WRPR), 0xfffffffd);
    assert_int_equal(program(FLASH + 0x0ffe, 0), DONE);
    assert_int_equal(program(FLASH + 0x1000, 0), PROTECTED);
    assert_int_equal(program(FLASH + 0x2000, 0), DONE);
    start_erase(FLASH + 0x1800);
    assert_int_equal(finish(), PROTECTED);
    set(CR, ERASE_ALL);
    assert_int_equal(finish(), PROTECTED);
}

TEST(read_out_protection_comes_off_only_with_all_of_flash)
{
    power_up_board();
    set_options(0, 0xff, 0xff);
    assert_int_equal(get(OBR) & 3, 2);
    assert_int_equal(program(FLASH, 0), PROTECTED);
    assert_int_equal(program(FLASH + 0x1000, 0), DONE);
    set_options(0xa5, 0xff, 0xff);
    assert_int_equal(get(OBR) & 3, 0);
    assert_int_equal(get(FLASH + 0x1000), UINT32_MAX);
}

TEST(once_a_debugger_has_met_read_out_protection_only_all_of_flash_can_be_erased)
{
    power_up_board();
    set_options(0, 0xff, 0xff);
    program(FLASH + 0x2000, 0);
    device_pulse(board->devices, CPU_OUT_DEBUGGER);
    start_erase(FLASH + 0x2000);
    assert_int_equal(finish(), PROTECTED);
    assert_false(memory_is_erased(memory_named("flash"), 0x2000, 2));
    set(CR, ERASE_ALL);
    assert_int_equal(finish(), DONE);
    assert_true(memory_is_erased(memory_named("flash"), 0x2000, 2));
}

TEST(nothing_is_programmed_while_an_erase_bit_is_left_set)
{
    for (uint32_t bit = 2; bit <= 4; bit *= 2) {
        power_up_board();
        unlock();
        set(CR, PROGRAM | bit);
        assert_true(bus_write(board, FLASH, 2, 0));
        assert_int_equal(finish(), 0);
        assert_int_equal(get(FLASH), UINT32_MAX);
        assert_contains(board_log_text(), bit == 2 ? "CR.PER" : "CR.MER");
    }
}

TEST(nothing_is_programmed_or_erased_with_the_hsi_off)
{
    power_up_board();
    unlock();
    program(FLASH, 0);
    set(RCC_CFGR, 1);
    set(RCC_CR, BIT(16));
    pass(VTIME_MS);
    set(RCC_CR, BIT(16));
    assert_int_equal(program(FLASH + 2, 0), 0);
    start_erase(FLASH);
    assert_int_equal(finish(), 0);
    assert_int_equal(get(FLASH), 0xffff0000);
    assert_contains(board_log_text(), "HSI");
    set(RCC_CR, BIT(16) | 1);
    assert_int_equal(program(FLASH + 2, 0), DONE);
}

TEST(too_few_wait_states_are_an_error_and_far_too_few_make_flash_unreadable)
{
    for (uint32_t latency = 0; latency < 3; latency++) {
        uint32_t word = 0;

        power_up_board();
        set(KEYR - 4, latency);
        set(RCC_CFGR, 0x1f0402); /* 72 MHz */
        set(RCC_CR, 0x01010001);
        pass(VTIME_MS);
        assert_int_equal(bus_read(board, FLASH, 4, &word), latency > 0);
        assert_int_equal(strstr(board_log_text(), "LATENCY") != NULL, latency < 2);
    }
}

static uint32_t cpu_address;

static CodePlace cpu_place(void)
{
    return (CodePlace){.pc = cpu_address};
}

TEST(code_in_ram_runs_on_during_an_erase_until_it_goes_back_to_flash)
{
    power_up_board();
    board->cpu.place = cpu_place;
    cpu_address = RAM;
    unlock();
    start_erase(FLASH + 2048);
    pass(VTIME_MS);
    assert_int_not_equal(board->state.instruction_time, 0);
    cpu_address = FLASH;
    pass(4 * VTIME_US);
    assert_int_equal(board->state.instruction_time, 0);
    assert_int_equal(finish(), DONE);
    assert_int_not_equal(board->state.instruction_time, 0);
}

TEST(user_options_start_the_watchdog_and_forbid_stop)
{
    power_up_board();
    set_options(0xa5, 0xfc, 0xff);
    set(RCC_CSR, BIT(24));
    pass(409 * VTIME_MS);
    assert_int_equal(get(RCC_CSR) >> 26, 0);
    pass(VTIME_MS);
    assert_int_equal(get(RCC_CSR) >> 26, 0x09);
    deep_sleep(true);
    assert_int_equal(get(RCC_CSR) >> 26, 0x29);
}
