/* Read, Write, PrivWrite, Lock, UpdateExtra, Counter, Info, Random and SelfTest. */
#include "emulator/util/packet.h"
#include "tests/atecc/chip.h"

#define KEY_IN_1 "slots:\n  1: {is_secret: true, write: never, data: " A "}\n"

static const char *crc_of(const char *hex)
{
    GBytes *bytes = unhex(hex);
    const uint16_t crc = packet_crc(0, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

    return text_of("%02x%02x", crc & 0xff, crc >> 8);
}

static const char *encrypted_write(const char *header, const char *plain, const char *key)
{
    return text_of("%s %s %s", header, exclusive_or(plain, text_of("%s%s", key, sha("%s", key))),
                   chip_digest(key, header, plain));
}

TEST(the_configuration_is_written_in_words_and_blocks_until_it_is_locked)
{
    const char *config = "";

    provision("locked: none");
    assert_answer("0123a2a3", "02 00 0000");
    assert_done("12 00 0500 01020304");
    assert_done("12 80 1800 " A);
    assert_answer("01020304", "02 00 0500");
    assert_answer(A, "02 80 1800");
    assert_refused("fixed at the factory", "12 00 0300 00000000");
    assert_refused("for UpdateExtra and Lock", "12 00 1500 00000000");
    assert_refused("for UpdateExtra and Lock", "12 80 1000 " A);
    assert_malformed("written in the clear", "12 c0 0800 " A B);
    assert_malformed("past the end of its zone", "02 00 2000");
    assert_malformed("there is no zone 3", "02 03 0000");
    assert_malformed("takes 4 bytes", "12 00 0500 01");
    for (uint32_t block = 0; block < 4; block++) {
        config = text_of("%s%s", config, say("02 80 %02x00", block << 3));
    }
    assert_refused("the summary is not the CRC", "17 00 %s", exclusive_or(crc_of(config), "0001"));
    assert_done("17 00 %s", crc_of(config));
    assert_answer("00005500", "02 00 1500");
    assert_refused("locked already", "17 80 0000");
    assert_refused("zone is locked (LockConfig)", "12 00 0500 00000000");
}

TEST(data_and_otp_are_closed_then_write_only_then_as_configured)
{
    provision("locked: none");
    assert_refused("not locked yet (LockConfig)", "12 82 4000 " A);
    assert_refused("not locked yet (LockConfig)", "02 81 0000");
    assert_refused("not locked yet (LockConfig)", "17 81 0000");
    assert_done("17 80 0000");
    assert_done("12 82 4000 " A);
    assert_done("12 81 0800 " B);
    assert_refused("only whole blocks", "12 02 4000 00000000");
    assert_refused("not locked yet (LockValue)", "02 82 4000");
    assert_done("17 81 0000");
    assert_answer(A, "02 82 4000");
    assert_answer(B, "02 81 0800");
    assert_refused("the OTP zone is locked", "12 81 0000 " A);
    assert_malformed("there is no zone 3", "17 83 0000");
}

TEST(the_summary_of_the_data_zone_leaves_private_keys_out)
{
    provision("locked: config\notp: " A B
              "\nslots:\n  0..7: {private: true}\n  8..15: {data: '00'}");
    assert_refused("the summary is not the CRC", "17 01 0000");
    assert_done("17 01 %s", crc_of(text_of("%s" A B, zeros(416 + 7 * 72))));
}

TEST(each_slot_ends_where_the_data_sheet_says_and_its_last_block_is_padded)
{
    provision("slots:\n  0..15: {write: always}");
    for (uint32_t slot = 0; slot < 16; slot++) {
        const uint32_t size = slot < 8 ? 36 : slot == 8 ? 416 : 72;
        const uint32_t last = (size - 1) / 32;
        const uint32_t kept = size - 32 * last;

        assert_done("12 82 %02x%02x " B, slot << 3, last);
        assert_answer(text_of("%s%s", slice(B, 0, kept), zeros(32 - kept)), "02 82 %02x%02x",
                      slot << 3, last);
        assert_malformed("past the end of its slot", "02 02 %02x%02x", slot << 3 | size % 32 / 4,
                         size / 32);
        assert_answer("ffffffff", "02 02 %02x00", (slot + 1) % 16 << 3 | (slot == 15));
    }
}

TEST(slot_config_decides_who_reads)
{
    const char *key = NULL;

    provision(KEY_IN_1 "  2: {is_secret: true, encrypt_read: true, read_key: 1, data: " B "}\n"
                       "  3: {type: p256, private: true, private_key: generate}\n"
                       "  4: {type: data, data: " C "}");
    assert_answer("55565758", "02 02 2100");
    assert_refused("slot 1 is secret (SlotConfig.IsSecret)", "02 82 0800");
    assert_refused("slot 3 is for a private key", "02 82 1800");
    assert_refused("encrypted blocks (SlotConfig.EncryptRead)", "02 02 1000");
    assert_refused("TempKey is not valid", "02 82 1000");
    session_key(4, C);
    assert_refused("GenDig on slot 1 (SlotConfig.ReadKey)", "02 82 1000");
    load(A);
    assert_done("15 02 0100");
    assert_refused("needs a random nonce", "02 82 1000");
    key = session_key(1, A);
    assert_answer(exclusive_or(B, key), "02 82 1000");
    assert_refused("TempKey is not valid", "02 82 1000");
}

TEST(write_config_decides_who_writes)
{
    const char *write = NULL;

    provision(KEY_IN_1 "  2: {write: encrypted, write_key: 1}\n  3: {type: p256, private: true}\n"
                       "  4: {write: always}\n  5: {is_secret: true}");
    assert_done("12 02 2100 01020304");
    assert_refused("in the clear, with no MAC", "12 c2 2000 " A B);
    assert_refused("slot 1 is never writable", "12 82 0800 " B);
    assert_refused("slot 3 is for a private key", "12 82 1800 " B);
    assert_refused("takes only whole blocks", "12 02 2800 01020304");
    assert_refused("only encrypted blocks with a MAC", "12 82 1000 " B);
    load(A);
    assert_refused("GenDig on slot 1 (SlotConfig.WriteKey)", "%s",
                   encrypted_write("12c21000", B, A));
    write = encrypted_write("12c21000", B, session_key(1, A));
    assert_done("%s", write);
    assert_string_equal(stored(2), B);
    session_key(1, A);
    assert_refused("the MAC of the data for slot 2 is wrong", "%s", write);
}

TEST(before_the_data_zone_is_locked_a_write_may_be_encrypted_under_any_key)
{
    provision("locked: config\n" KEY_IN_1);
    assert_done("%s", encrypted_write("12c24000", B, session_key(1, A)));
    assert_string_equal(stored(8), B);
}

TEST(a_slot_can_be_locked_by_itself)
{
    provision("slots:\n  8: {lockable: true}\n  9: {lockable: false}");
    assert_refused("(KeyConfig.Lockable)", "17 26 0000");
    assert_done("17 22 0000");
    assert_answer("fffe0000", "02 00 1600");
    assert_refused("slot 8 is locked (SlotLocked)", "12 82 4000 " A);
    assert_refused("slot 8 is locked (SlotLocked)", "17 22 0000");
}

TEST(priv_write_takes_a_key_in_the_clear_only_before_the_data_zone_is_locked)
{
    const char *clear = text_of("00000000 " PRIVATE_KEY " %s", zeros(32));

    provision(
        "locked: config\n" KEY_IN_1
        "  2..3: {type: p256, private: true, is_secret: true, pub_info: true, priv_write: true, "
        "write_key: 1}");
    assert_refused("slot 1 is not for a private key", "46 00 0100 %s", clear);
    assert_malformed("there is no slot 16", "46 00 1000 %s", clear);
    assert_done("46 00 0200 %s", clear);
    assert_answer(PUBLIC_KEY, "40 00 0200");
    assert_done("17 81 0000");
    assert_refused("does not allow PrivWrite", "46 40 0000 %s", clear);
    assert_refused("must be sent encrypted", "46 00 0300 %s", clear);
    session_key(1, A);
    assert_refused("the MAC of the data for slot 3 is wrong", "46 40 0300 %s", clear);
    assert_done("%s", encrypted_write("46400300", "00000000" PRIVATE_KEY, session_key(1, A)));
    assert_answer(PUBLIC_KEY, "40 00 0300");
}

TEST(update_extra_sets_each_byte_once_and_can_count_a_use)
{
    provision("slots:\n  4: {limited_use: true}");
    assert_done("20 00 1200");
    assert_done("20 01 3400");
    assert_answer("12340000", "02 00 1500");
    assert_refused("byte 84 of the configuration can be set only while it is 0", "20 00 1300");
    assert_done("20 02 0400");
    assert_done("20 02 0800");
    assert_answer("01000000", "24 00 0000");
}

TEST(counters_only_go_up_and_stop_at_their_limit)
{
    provision("counters: [0, 2097150]");
    for (uint32_t value = 1; value < 70; value++) {
        assert_answer(text_of("%02x000000", value), "24 01 0000");
        assert_answer(text_of("%02x000000", value), "24 00 0000");
    }
    assert_string_equal(slice(say("02 80 0800"), 20, 8), "07ff000000020001");
    assert_answer("ffff1f00", "24 01 0100");
    assert_refused("counter 1 is at its limit of 2097151", "24 01 0100");
    assert_malformed("there is no counter 2", "24 00 0200");
}

TEST(info_tells_the_revision_valid_keys_and_the_state_of_temp_key)
{
    provision(KEY_IN_1 "  2: {type: p256, private: true, private_key: generate}");
    assert_answer("00006002", "30 00 0000");
    assert_answer("01000000", "30 01 0200");
    assert_answer("00000000", "30 01 0000");
    assert_answer("00000000", "30 01 0100");
    assert_answer("00000000", "30 02 0000");
    load(A);
    assert_answer("10800000", "30 02 0000");
    session_key(1, A);
    authorize(1, A);
    assert_answer("218c0000", "30 02 0000");
    assert_refused("the GPIO of the single-wire interface", "30 03 0000");
    assert_malformed("there is no mode 5", "30 05 0000");
}

TEST(the_latch_takes_its_key_outlasts_sleep_and_turns_other_keys_on)
{
    provision("");
    assert_refused("no key may change the latch", "30 04 0300");
    provision("latch_key: 1\n" KEY_IN_1 "  2: {persistent_disable: true}");
    assert_refused("(KeyConfig.PersistentDisable)", "08 00 0200 " C);
    assert_refused("needs a CheckMac or Verify with slot 1", "30 04 0300");
    authorize(1, A);
    assert_answer("01000000", "30 04 0300");
    wake();
    pass(2 * VTIME_SECOND);
    assert_int_equal(strlen(say("08 00 0200 " C)), 64);
    hold_supply(0, VTIME_MS);
    assert_answer("00000000", "30 04 0000");
}

TEST(random_is_a_test_pattern_until_the_configuration_is_locked)
{
    const char *all = "";

    provision("locked: none");
    assert_answer("ffff0000ffff0000ffff0000ffff0000ffff0000ffff0000ffff0000ffff0000", "1b 00 0000");
    assert_done("17 80 0000");
    for (uint32_t i = 0; i < 100; i++) {
        const char *next = say("1b 00 0000");

        assert_lacks(all, slice(next, 0, 8));
        all = text_of("%s%s", all, next);
    }
    assert_between(share_of_ones(g_bytes_get_data(unhex(all), NULL), 3200), 0.49, 0.51);
}

TEST(self_test_passes_and_leaves_temp_key_invalid)
{
    provision("");
    load(A);
    assert_done("77 3b 0000");
    assert_answer("00000000", "30 02 0000");
    assert_malformed("bits 0x40 of its mode", "77 40 0000");
    assert_malformed("takes 0 bytes", "77 3b 0000 00");
}

TEST(the_transport_lock_refuses_all_use_until_its_key_opens_it_for_good)
{
    provision("locked: none\nslots:\n  4..5: {data: " A "}");
    assert_done("12 00 1100 4a000000");
    assert_done("17 80 0000");
    assert_answer("4a000000", "02 00 1100");
    assert_refused("needs a CheckMac with slot 4 first (UseLock)", "1b 00 0000");
    authorize(5, A);
    assert_refused("(UseLock)", "17 81 0000");
    authorize(4, A);
    hold_supply(0, VTIME_SECOND);
    assert_done("17 81 0000");
}
