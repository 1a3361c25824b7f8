/* The two USB controllers, by their registers and single transactions. */
#include "emulator/usb/host.h"
#include "tests/support/bare_nrf.h"

enum {
    EP1R = 0x40005c04,
    CNTR = 0x40005c40,
    ISTR = 0x40005c44,
    FNR = 0x40005c48,
    DADDR = 0x40005c4c
};
enum { MEMORY = 0x40006000, USBD = PERIPHERAL(39) };

static uint8_t bytes[USB_LARGEST_PACKET];
static UsbPacket packet;

static Device *host(void)
{
    return &board->devices[machine_usb_host(board->machine)];
}

static UsbAnswer transact(UsbToken token, uint8_t endpoint, uint32_t size, bool is_data1)
{
    Device *controller = device_wired_to(host(), USB_HOST_OUT_BUS);

    packet = (UsbPacket){token, 0, endpoint, is_data1, size, bytes};
    return (UsbAnswer)controller->type->usb_transact(controller, &packet);
}

/* Register 1 has buffers at 0x100 and 0x140, with room for 8 bytes each. */
static void start_f103(uint32_t pll, uint32_t endpoint)
{
    power_up_clocked_board();
    set(RCC_CFGR, pll);
    set(RCC_CR, get(RCC_CR) | BIT(16) | BIT(24));
    pass(VTIME_MS);
    set(CNTR, 0);
    set(DADDR, 0x80);
    for (uint32_t i = 0; i < 2; i++) {
        set(MEMORY + 16 + 8 * i, 0x100 + 0x40 * i);
        set(MEMORY + 20 + 8 * i, 4 << 10 | (3 + i));
    }
    set(EP1R, endpoint);
}

enum { PLL_72_MHZ = 0x1f0000, PLL_64_MHZ = 0x1b0000 };

TEST(an_f103_endpoint_goes_by_its_address_field_and_naks_after_each_packet)
{
    start_f103(PLL_72_MHZ, 0x3035);
    assert_int_equal(transact(USB_TOKEN_OUT, 1, 2, false), USB_SILENCE);
    memcpy(bytes, "abc", 4);
    assert_int_equal(transact(USB_TOKEN_OUT, 5, 3, false), USB_ACK);
    assert_int_equal(get(MEMORY + 0x280), 'a' | 'b' << 8);
    assert_int_equal(get(MEMORY + 28), 4 << 10 | 3);
    assert_int_equal(get(EP1R), 0xe035);
    assert_int_equal(get(ISTR), 0x8011);
    assert_int_equal(transact(USB_TOKEN_OUT, 5, 3, true), USB_NAK);
    set(EP1R, 0x1005);
    assert_int_equal(get(EP1R), 0x7035);
    assert_int_equal(transact(USB_TOKEN_OUT, 5, 9, true), USB_STALL);
    assert_int_equal(transact(USB_TOKEN_OUT, 5, 3, false), USB_ACK);
    assert_int_equal(get(EP1R), 0x7035);
    assert_contains(board_log_text(), "COUNT_RX has room for 8");
    assert_contains(board_log_text(), "DTOG_RX is out of step");
}

TEST(an_f103_takes_a_setup_while_stalled_but_not_over_an_unread_one)
{
    start_f103(PLL_72_MHZ, 0x1210);
    assert_int_equal(transact(USB_TOKEN_IN, 0, 0, true), USB_STALL);
    assert_int_equal(transact(USB_TOKEN_SETUP, 0, 8, false), USB_ACK);
    assert_int_equal(get(EP1R), 0xea60);
    assert_int_equal(transact(USB_TOKEN_SETUP, 0, 8, false), USB_SILENCE);
}

TEST(an_f103_with_two_buffers_naks_only_when_the_software_has_the_next)
{
    start_f103(PLL_72_MHZ, 0x0131);
    set(CNTR, 0x8000);
    for (uint32_t i = 0; i < 2; i++) {
        assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_ACK);
        assert_int_equal(packet.size, 3 + i);
        assert_int_equal(packet.is_data1, i);
    }
    assert_true(interrupt_is_raised(19));
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_NAK);
    set(EP1R, 0x4101);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_ACK);
}

TEST(an_f103_hears_nothing_at_the_wrong_clock_or_beside_can)
{
    start_f103(PLL_64_MHZ, 0x0031);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_SILENCE);
    assert_contains(board_log_text(), "its clock is 42.7 MHz");
    start_f103(PLL_72_MHZ, 0x0031);
    set(0x40006400, 1);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_SILENCE);
    assert_contains(board_log_text(), "CAN is using the memory");
}

TEST(an_f103_is_suspended_until_the_reset_after_100_ms_and_then_counts_frames)
{
    uint32_t frame = 0;

    start_f103(PLL_72_MHZ, 0x0031);
    set(CNTR, 0x800);
    pass(2900 * VTIME_US);
    assert_false(interrupt_is_raised(20));
    pass(200 * VTIME_US);
    assert_true(interrupt_is_raised(20));
    set(CNTR, 0x1008);
    set(ISTR, 0);
    set(EXTI, BIT(18));
    set(EXTI + 8, BIT(18));
    pass(96 * VTIME_MS);
    assert_int_equal(get(ISTR), 0);
    pass(VTIME_MS);
    assert_int_equal(get(ISTR), 0x1400);
    assert_true(interrupt_is_raised(42));
    assert_int_equal(get(EP1R) | get(DADDR), 0);
    set(CNTR, 0);
    pass(12 * VTIME_MS);
    frame = get(FNR);
    pass(3 * VTIME_MS);
    assert_int_equal(get(FNR), frame + 3);
    assert_true(get(ISTR) & BIT(9));
}

TEST(a_pin_can_switch_the_pull_up_and_holding_d_plus_low_hides_a_fixed_one)
{
    power_up_clocked_board();
    assert_true(config_set(&board->config, "usb_pull_up", "PB9", NULL));
    assert_int_equal(usb_host_of(host())->presence, USB_ABSENT);
    set_up_pins("PB9", CONFIG_OUTPUT);
    assert_int_equal(usb_host_of(host())->presence, USB_UNRESPONSIVE);
    set_up_pins("PA12", CONFIG_OUTPUT);
    assert_int_equal(usb_host_of(host())->presence, USB_ABSENT);
    set(CNTR, 0);
    assert_int_equal(usb_host_of(host())->presence, USB_PRESENT);
}

static void start_usbd(void)
{
    power_up_nrf(NULL);
    assert_true(take_event(POWER + 0x11c));
    set(USBD + ENABLE, 1);
    microseconds_until(POWER + 0x124, 2 * VTIME_MS);
    assert_int_equal(get(USBD + 0x400), BIT(11));
    set(USBD + 0x504, 1);
    set(USBD + 0x510, 0x103);
    set(USBD + 0x514, 0x103);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_NAK);
    assert_contains(board_log_text(), "the crystal is not running");
    trigger(POWER);
    pass(VTIME_MS);
}

static void run_dma(uint32_t channel, uint32_t task, uint32_t size)
{
    set(USBD + channel, RAM);
    set(USBD + channel + 4, size);
    trigger(USBD + task);
    pass(50 * VTIME_US);
}

TEST(the_usbd_takes_a_packet_once_it_has_room_and_answers_set_address_itself)
{
    start_usbd();
    memcpy(bytes, "\0\5\x2a\0\0\0\0", 8);
    assert_int_equal(transact(USB_TOKEN_OUT, 1, 3, false), USB_NAK);
    set(USBD + 0x4a4, 0);
    assert_int_equal(transact(USB_TOKEN_OUT, 1, 3, false), USB_ACK);
    assert_int_equal(transact(USB_TOKEN_OUT, 1, 3, true), USB_NAK);
    assert_int_equal(get(USBD + 0x46c), BIT(17));
    run_dma(0x714, 0x2c, 64);
    assert_int_equal(get(USBD + 0x71c), 3);
    assert_string_equal(hex_at(RAM, 3), "00052a");
    assert_int_equal(transact(USB_TOKEN_OUT, 1, 3, true), USB_ACK);
    assert_int_equal(transact(USB_TOKEN_SETUP, 0, 8, false), USB_ACK);
    assert_true(take_event(USBD + 0x15c));
    assert_int_equal(transact(USB_TOKEN_IN, 0, 0, true), USB_ACK);
    assert_int_equal(get(USBD + 0x470), 0x2a);
}

TEST(a_write_to_its_size_makes_room_on_the_control_endpoint_too)
{
    start_usbd();
    memcpy(bytes, "\x21\x20\0\0\0\0\7", 8);
    assert_int_equal(transact(USB_TOKEN_SETUP, 0, 8, false), USB_ACK);
    assert_int_equal(transact(USB_TOKEN_OUT, 0, 7, true), USB_NAK);
    set(USBD + 0x4a0, 0);
    assert_int_equal(transact(USB_TOKEN_OUT, 0, 7, true), USB_ACK);
    assert_int_equal(get(USBD + 0x4a0), 7);
}

TEST(the_usbds_undocumented_registers_take_back_a_packet)
{
    start_usbd();
    run_dma(0x614, 8, 5);
    set(USBD + 0x800, 0x7b6);
    set(USBD + 0x804, 2);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_NAK);
    run_dma(0x614, 8, 5);
    assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_ACK);
    assert_int_equal(packet.size, 5);
    set(USBD + 0xc1c, 0x82);
    set(0x4006ec00, 0x9375);
    assert_int_equal(get(USBD + 0xc1c) + get(0x4006ec00), 0x83);
    assert_lacks(board_log_text(), "reads as 0");
}

TEST(a_bus_reset_ends_the_usbds_low_power_and_leaves_its_endpoints_enabled)
{
    start_usbd();
    pass(5 * VTIME_MS);
    assert_true(get(USBD + 0x400) & BIT(8));
    set(USBD + 0x52c, 1);
    pass(50 * VTIME_MS);
    assert_int_equal(get(USBD + 0x52c), 1);
    pass(50 * VTIME_MS);
    assert_true(take_event(USBD + 0x100));
    assert_true(get(USBD + 0x400) & BIT(9));
    assert_int_equal(get(USBD + 0x52c), 0);
    assert_int_equal(get(USBD + 0x510) & get(USBD + 0x514), 0x103);
}

TEST(isochronous_packets_have_no_handshake)
{
    start_usbd();
    assert_int_equal(transact(USB_TOKEN_IN, 8, 0, false), USB_SILENCE);
    run_dma(0x6a0, 0x24, 500);
    assert_int_equal(transact(USB_TOKEN_IN, 8, 0, false), USB_ACK);
    assert_int_equal(packet.size, 500);
    start_f103(PLL_72_MHZ, 0x0431);
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(transact(USB_TOKEN_IN, 1, 0, false), USB_ACK);
        assert_int_equal(packet.size, 3 + i % 2);
    }
}

TEST(plugging_in_wakes_the_nrf52840_from_system_off)
{
    power_up_nrf("usb=unplugged");
    assert_int_equal(get(POWER + 0x438) | get(POWER + 0x11c), 0);
    set(SYSTEMOFF, 1);
    pass(VTIME_MS);
    usb_plug(host(), true);
    pass(VTIME_MS);
    assert_int_equal(get(RESETREAS), BIT(20));
    assert_true(take_event(POWER + 0x11c));
    usb_plug(host(), false);
    assert_true(take_event(POWER + 0x120));
}
