/* RADIO, by register access alone. The test stands in for the medium. */
#include "emulator/hw/air.h"
#include "tests/support/bare_nrf.h"

// clang-format off
enum {
    TXEN = PERIPHERAL(1), RXEN = TXEN + 4, DISABLE = TXEN + 0x10, CCASTART = TXEN + 0x2c,
    READY = TXEN + 0x100, ADDRESS = READY + 4, PAYLOAD = READY + 8, END = READY + 12,
    DISABLED = READY + 16, BCMATCH = TXEN + 0x128, CCAIDLE = TXEN + 0x144, CCABUSY = CCAIDLE + 4,
    CRCSTATUS = TXEN + 0x400, RXMATCH = TXEN + 0x408, PACKETPTR = TXEN + 0x504,
    FREQUENCY = TXEN + 0x508, MODE = TXEN + 0x510, PCNF0 = MODE + 4, PCNF1 = MODE + 8,
    BASE1 = TXEN + 0x520, PREFIX1 = TXEN + 0x528, TXADDRESS = TXEN + 0x52c,
    RXADDRESSES = TXEN + 0x530, CRCCNF = TXEN + 0x534, CRCPOLY = CRCCNF + 4, WHITEIV = TXEN + 0x554,
    BCC = TXEN + 0x560, MODECNF0 = TXEN + 0x650, CCACTRL = TXEN + 0x66c,
};
// clang-format on
enum { READY_START = 1, END_DISABLE = 2, ADDRESS_BCSTART = 0x40, INBOX = RAM + 0x100 };

#define assert_after(event, us)                                                                    \
    assert_between(microseconds_until(event, VTIME_MS), (us)-1.01, (us) + 1.01)

/* Nordic's 1 Mbit/s, big-endian and whitened, with a length, two static bytes and a CRC of two. */
static void start(void)
{
    power_up_nrf(NULL);
    board->air_received =
        scratch(g_array_new(FALSE, FALSE, sizeof(AirFrame)), (GDestroyNotify)g_array_unref);
    set(PCNF0, 8);
    set(PCNF1, 0x3040220);
    set(BASE1, 0x11223344);
    set(PREFIX1, 0xc500);
    set(TXADDRESS, 5);
    set(RXADDRESSES, 0x21);
    set(CRCCNF, 2);
    set(CRCPOLY, 0x11021);
    set(TXEN + SHORTS, READY_START | END_DISABLE);
    set(PACKETPTR, RAM);
    put_hex(RAM, "02a1a2a3a4");
}

static AirFrame send(void)
{
    trigger(TXEN);
    pass(VTIME_MS);
    take_event(END);
    take_event(ADDRESS);
    return g_array_index(board->air_sent, AirFrame, board->air_sent->len - 1);
}

static void listen_and_deliver(AirFrame frame)
{
    put_hex(INBOX, "0000000000");
    set(PACKETPTR, INBOX);
    trigger(RXEN);
    pass(200 * VTIME_US);
    frame.dbm = -50;
    air_frame_set_start(&frame, board->state.now);
    air_deliver(board, &frame);
}

TEST(each_event_of_a_packet_comes_at_its_own_time)
{
    start();
    trigger(TXEN);
    assert_after(READY, 129.5);
    assert_after(ADDRESS, 48);
    assert_after(PAYLOAD, 40);
    assert_after(END, 16);
    assert_after(DISABLED, 6);
    set(MODECNF0, 1);
    trigger(TXEN);
    assert_after(READY, 40.1);
}

TEST(ram_fills_as_bytes_arrive_at_any_of_the_logical_addresses)
{
    start();
    listen_and_deliver(send());
    set(BCC, 16);
    set(TXEN + SHORTS, END_DISABLE | ADDRESS_BCSTART);
    assert_after(ADDRESS, 48 + 9.4);
    assert_after(BCMATCH, 16);
    assert_string_equal(hex_at(INBOX, 5), "02a1000000");
    assert_after(END, 40);
    assert_string_equal(hex_at(INBOX, 5), "02a1a2a3a4");
    assert_int_equal(get(RXMATCH), 5);
    assert_int_equal(get(CRCSTATUS), 1);
}

TEST(a_receiver_whose_settings_differ_gets_a_bad_crc_or_nothing)
{
    static const uint32_t cases[][3] = {{CRCPOLY, 0x18005, true},   {WHITEIV, 7, true},
                                        {PCNF1, 0x3040320, true},   {FREQUENCY, 3, false},
                                        {RXADDRESSES, 0xdf, false}, {MODE, 1, false}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        AirFrame frame;

        start();
        frame = send();
        set(cases[i][0], cases[i][1]);
        listen_and_deliver(frame);
        pass(VTIME_MS);
        assert_int_equal(take_event(END), cases[i][2]);
        assert_int_equal(get(CRCSTATUS), 0);
    }
}

TEST(a_channel_is_busy_while_a_frame_is_on_it)
{
    static const uint8_t bytes[20] = {0};

    start();
    set(MODE, 15);
    set(FREQUENCY, 80);
    set(CCACTRL, 20 << 8);
    listen_and_deliver(ieee802154_frame(26, bytes, sizeof bytes, true));
    trigger(CCASTART);
    assert_after(CCABUSY, 128);
    trigger(DISABLE);
    pass(VTIME_MS);
    trigger(RXEN);
    pass(200 * VTIME_US);
    trigger(CCASTART);
    assert_after(CCAIDLE, 128);
}

TEST(time_passes_when_the_ppi_feeds_disabled_back_to_disable)
{
    start();
    connect_ppi(0, DISABLED, DISABLE);
    trigger(DISABLE);
    pass(100 * VTIME_US);
    take_event(DISABLED);
    assert_after(DISABLED, 0);
}
