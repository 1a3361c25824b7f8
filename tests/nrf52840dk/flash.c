/* The NVMC and its ACL, and the NOR behind the QSPI. */
#include "tests/support/bare_nrf.h"

enum { READY = NVMC + 0x400, CONFIG = NVMC + 0x504, ERASEPAGE = NVMC + 0x508, ACL = NVMC + 0x800 };
enum { WRITES = 1, ERASES = 2, PAGE = 0x8000, PAGE_SIZE = 4096, NO_WRITE = 2, NO_READ = 4 };
enum { QSPI_READY = QSPI + 0x100, XIP = 0x12000000 };

static void fill_page_with_zeros(void)
{
    static const uint8_t zeros[PAGE_SIZE] = {0};

    memory_write(memory_named("flash"), PAGE, zeros, PAGE_SIZE);
}

static double ones_in_page(void)
{
    return share_of_ones(memory_bytes(memory_named("flash")) + PAGE, PAGE_SIZE);
}

TEST(a_write_needs_enabling_and_a_whole_word_and_only_clears_bits)
{
    power_up_nrf(NULL);
    set(PAGE, 0);
    pass(VTIME_MS);
    assert_int_equal(get(PAGE), UINT32_MAX);
    assert_contains(board_log_text(), "CONFIG does not enable writing");
    set(CONFIG, WRITES);
    assert_false(bus_write(board, PAGE, 2, 0));
    set(PAGE, 0x1234ffff);
    pass(40 * VTIME_US);
    assert_int_equal(get(READY), 0);
    pass(VTIME_US);
    assert_int_equal(get(READY), 1);
    set(PAGE, 0xff0f5678);
    pass(VTIME_MS);
    assert_int_equal(get(PAGE), 0x12045678);
}

TEST(a_power_cut_leaves_an_erase_or_a_write_half_done)
{
    power_up_nrf(NULL);
    fill_page_with_zeros();
    set(CONFIG, ERASES);
    set(ERASEPAGE, PAGE);
    pass(85 * VTIME_MS / 2);
    hold_supply(0, VTIME_SECOND);
    assert_between(ones_in_page(), 0.47, 0.53);
    set(CONFIG, WRITES);
    set(0x9000, 0);
    pass(20 * VTIME_US);
    hold_supply(0, VTIME_SECOND);
    assert_between(__builtin_popcount(get(0x9000)), 6, 26);
}

TEST(partial_erases_add_up_to_a_whole_one)
{
    power_up_nrf(NULL);
    fill_page_with_zeros();
    set(CONFIG, ERASES);
    for (uint32_t done_ms = 10; done_ms <= 90; done_ms += 10) {
        set(NVMC + 0x518, PAGE);
        pass(10 * VTIME_MS);
        assert_int_equal(get(READY), 1);
        assert_between(ones_in_page(), MIN(done_ms / 85.0 - 0.02, 1), done_ms / 85.0 + 0.02);
    }
}

TEST(under_approtect_the_uicr_goes_only_with_all_of_flash)
{
    power_up_nrf(NULL);
    fill_page_with_zeros();
    set(CONFIG, WRITES);
    set(UICR + 0x80, 7);
    set(CONFIG, ERASES);
    trigger(NVMC + 0x514);
    pass(VTIME_SECOND);
    assert_int_equal(get(UICR + 0x80), UINT32_MAX);
    set(CONFIG, WRITES);
    set(UICR + 0x208, 0);
    set(CONFIG, ERASES);
    trigger(NVMC + 0x514);
    pass(VTIME_SECOND);
    trigger(NVMC + 0x50c);
    pass(VTIME_MS);
    board_reset(board, RESET_PIN);
    assert_int_equal(get(UICR + 0x208), 0);
    set(CONFIG, ERASES);
    trigger(NVMC + 0x50c);
    pass(VTIME_SECOND);
    assert_int_equal(get(UICR + 0x208), UINT32_MAX);
    assert_between(ones_in_page(), 1, 1);
}

TEST(the_acl_blocks_its_region_and_cannot_be_changed_until_a_reset)
{
    uint32_t word = 0;

    power_up_nrf(NULL);
    fill_page_with_zeros();
    set(ACL + 0x30, PAGE);
    set(ACL + 0x34, PAGE_SIZE);
    set(ACL + 0x38, NO_WRITE | NO_READ);
    set(ACL + 0x38, 0);
    set(ACL + 0x30, 0x9000);
    assert_false(bus_read(board, PAGE + PAGE_SIZE - 4, 4, &word));
    assert_true(bus_read(board, PAGE + PAGE_SIZE, 4, &word) && bus_read(board, PAGE - 4, 4, &word));
    set(CONFIG, WRITES);
    assert_false(bus_write(board, PAGE, 4, 0));
    set(CONFIG, ERASES);
    set(ERASEPAGE, PAGE);
    trigger(NVMC + 0x50c);
    pass(VTIME_SECOND);
    board_reset(board, RESET_SOFTWARE);
    assert_int_equal(get(PAGE), 0);
}

static double run_qspi(uint32_t offset, uint32_t value)
{
    set(QSPI + offset, value);
    return microseconds_until(QSPI_READY, VTIME_SECOND);
}

static void activate_qspi(void)
{
    set(QSPI + 0x524, 19);
    set(QSPI + 0x528, 17);
    for (uint32_t line = 0; line < 4; line++) {
        set(QSPI + 0x530 + 4 * line, 20 + line);
    }
    set(QSPI + ENABLE, 1);
    run_qspi(0x0, 1);
}

static double write_nor(uint32_t address, const char *hex)
{
    put_hex(RAM, hex);
    set(QSPI + 0x510, address);
    set(QSPI + 0x514, RAM);
    set(QSPI + 0x518, (uint32_t)strlen(hex) / 2);
    return run_qspi(0x8, 1);
}

static const char *read_nor(uint32_t address, uint32_t size)
{
    set(QSPI + 0x504, address);
    set(QSPI + 0x508, RAM + 0x100);
    set(QSPI + 0x50c, size);
    run_qspi(0x4, 1);
    return hex_at(RAM + 0x100, size);
}

/* `length` counts the opcode, and any flags are or'ed to that. */
static uint32_t instruct(uint32_t opcode, uint32_t length, uint32_t data)
{
    set(QSPI + 0x638, data);
    run_qspi(0x634, opcode | length << 8 | 0x3000);
    return get(QSPI + 0x638);
}

TEST(the_qspi_writes_across_pages_reads_back_and_waits_for_an_erase)
{
    VTime erase_began = 0;

    power_up_nrf(NULL);
    activate_qspi();
    assert_int_equal(instruct(0x9f, 4, 0), 0x1728c2);
    assert_between(write_nor(0x10fc, "0011223344556677"), 200, 300);
    assert_string_equal(read_nor(0x10f8, 16), "ffffffff0011223344556677ffffffff");
    set(QSPI + 0x540, 0x1000);
    assert_int_equal(get(XIP + 0x100), 0x77665544);
    set(QSPI + 0x51c, 0x1000);
    erase_began = board->state.now;
    assert_between(run_qspi(0xc, 1), 0, 10);
    assert_int_equal(instruct(0x05, 2, 0), 3);
    assert_string_equal(read_nor(0x1100, 4), "ffffffff");
    assert_between(vtime_seconds(board->state.now - erase_began), 0.058, 0.059);
    assert_string_equal(board_log_text(), "");
}

TEST(every_read_mode_gives_the_same_and_four_lines_need_the_nors_qe_bit)
{
    power_up_nrf(NULL);
    activate_qspi();
    write_nor(0, "c01dce11");
    set(QSPI + 0x544, 4);
    assert_string_equal(read_nor(0, 4), "ffffffff");
    assert_contains(board_log_text(), "QE bit");
    instruct(0x01 | BIT(15), 4, 0x020040);
    set(QSPI + 0x544, 3 << 3);
    write_nor(4, "01020304");
    for (uint32_t mode = 0; mode <= 4; mode++) {
        set(QSPI + 0x544, mode);
        assert_string_equal(read_nor(0, 8), "c01dce1101020304");
    }
    assert_int_equal(instruct(0x15, 3, 0), 0x0200);
}

TEST(four_lines_need_io2_and_io3_on_their_pins_in_the_window_too)
{
    power_up_nrf(NULL);
    activate_qspi();
    write_nor(0, "c01dce11");
    instruct(0x01 | BIT(15), 4, 0x020040);
    set(QSPI + 0x53c, UINT32_MAX);
    assert_string_equal(read_nor(0, 4), "c01dce11");
    assert_int_equal(get(XIP), 0x11ce1dc0);
    set(QSPI + 0x544, 4);
    assert_string_equal(read_nor(0, 4), "00000000");
    assert_int_equal(get(XIP), 0);
    assert_contains(board_log_text(), "PSEL.IO3, so no part answers; NOR's IO3 is P0.23");
}

TEST(the_nor_describes_itself_in_a_long_frame_and_sleeps_until_it_is_selected)
{
    power_up_nrf(NULL);
    activate_qspi();
    instruct(0x5a | BIT(16), 5, 0);
    assert_int_equal(instruct(BIT(16) | BIT(17), 5, 0), 0x50444653);
    instruct(0xb9, 1, 0);
    assert_int_equal(instruct(0x9f, 4, 0), 0xffffff);
    assert_int_equal(instruct(0x9f, 4, 0), 0x1728c2);
}

TEST(a_power_cut_tears_an_erase_of_the_nor_and_a_reset_does_not)
{
    static const uint8_t zeros[2 * PAGE_SIZE] = {0};

    power_up_nrf(NULL);
    memory_write(memory_named("nor"), 0, zeros, sizeof zeros);
    for (size_t cuts = 0; cuts < 2; cuts++) {
        activate_qspi();
        set(QSPI + 0x51c, (uint32_t)cuts * PAGE_SIZE);
        run_qspi(0xc, 1);
        pass(29 * VTIME_MS);
        board_reset(board, RESET_PIN);
        hold_supply(cuts ? 0 : 3300, VTIME_SECOND);
        assert_between(
            share_of_ones(memory_bytes(memory_named("nor")) + cuts * PAGE_SIZE, PAGE_SIZE),
            cuts ? 0.47 : 1, cuts ? 0.53 : 1);
    }
}
