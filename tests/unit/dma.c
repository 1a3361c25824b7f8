#include "tests/support/bare_board.h"

enum { CNDTR1 = DMA_ISR + 0xc, CCR1 = DMA_ISR + 8, DMA2 = 0x40020400 };
enum { COPIES = BIT(14) | BIT(6), WORDS_IN_MEMORY = 0x800, URGENT = 0x3000 };

#define TRANSFER (6 * VTIME_US / 8)

TEST(a_copy_takes_time_widens_its_data_and_flags_half_and_whole)
{
    power_up_clocked_board();
    memory_write(memory_named("flash"), 0, "\x01\x02\x03\x04", 4);
    start_dma(1, 0x08000000, RAM, 4, COPIES | WORDS_IN_MEMORY | BIT(1));
    pass(2 * TRANSFER);
    assert_int_equal(get(CNDTR1), 2);
    assert_int_equal(get(DMA_ISR), 5);
    assert_false(interrupt_is_raised(11));
    pass(2 * TRANSFER);
    assert_true(interrupt_is_raised(11));
    assert_memory_equal(memory_bytes(memory_named("sram")), ((const uint32_t[]){1, 2, 3, 4}), 16);
    set(DMA_IFCR, 2);
    assert_int_equal(get(DMA_ISR), 5);
    set(DMA_IFCR, 1);
    assert_int_equal(get(DMA_ISR), 0);
}

TEST(the_more_urgent_channel_goes_first)
{
    power_up_clocked_board();
    start_dma(1, RAM, RAM + 100, 10, COPIES);
    start_dma(2, RAM, RAM + 200, 10, COPIES | URGENT);
    pass(10 * TRANSFER);
    assert_int_equal(get(DMA_ISR), 0x70);
    assert_int_equal(get(CNDTR1), 10);
}

TEST(an_address_that_it_cannot_reach_stops_the_channel)
{
    static const uint32_t unreachable[] = {0x30000000, 0x22000000, 0xe000e010};

    power_up_clocked_board();
    for (size_t i = 0; i < G_N_ELEMENTS(unreachable); i++) {
        set(DMA_IFCR, UINT32_MAX);
        start_dma(1, unreachable[i], RAM, 4, COPIES);
        pass(VTIME_MS);
        assert_int_equal(get(DMA_ISR), 9);
        assert_int_equal(get(CCR1) & 1, 0);
    }
    assert_contains(board_log_text(), "channel 1 cannot move data from 0x30000000");
}

TEST(the_last_two_channels_of_dma2_share_an_interrupt)
{
    const uint32_t ccr5 = DMA2 + 8 + 4 * 0x14;

    power_up_clocked_board();
    set(ccr5 + 4, 1);
    set(ccr5 + 8, RAM);
    set(ccr5 + 12, RAM);
    set(ccr5, COPIES | DMA_INTERRUPTS | 1);
    pass(TRANSFER);
    assert_true(interrupt_is_raised(59));
}
