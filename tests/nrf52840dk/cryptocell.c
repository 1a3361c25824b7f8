/* The CryptoCell's symmetric engines, DMA, keys and noise source, through their registers. */
#include "tests/nrf52840dk/cryptocell.h"

#include "emulator/hw/snapshot.h"

enum {
    RNG_IMR = CC + 0x100,
    RNG_ISR = CC + 0x104,
    RNG_ICR = CC + 0x108,
    EHR_DATA = CC + 0x114,
    NOISE_SOURCE = CC + 0x12c,
    SAMPLE_CNT = CC + 0x130,
    TRNG_DEBUG = CC + 0x138,
    RNG_SW_RESET = CC + 0x140,
    RNG_DMA = CC + 0x1c8,
    RNG_WATCHDOG_VAL = CC + 0x1d8
};
enum {
    CHACHA_CONTROL = CC + 0x380,
    CHACHA_KEY = CC + 0x388,
    CHACHA_IV = CC + 0x3a8,
    CHACHA_COUNT = CC + 0x3b8,
    POLY1305_KEY = CC + 0x3c4
};
enum {
    AES_KEY = CC + 0x400,
    AES_IV = CC + 0x440,
    AES_CTR = CC + 0x460,
    AES_SK = CC + 0x478,
    CMAC_INIT = CC + 0x47c,
    REMAINING_BYTES = CC + 0x4bc,
    AES_CONTROL = CC + 0x4c0,
    CMAC_SIZE0_KICK = CC + 0x524
};
enum {
    HASH_H = CC + 0x640,
    PAD_AUTO = CC + 0x684,
    HASH_CONTROL = CC + 0x7c0,
    PAD_FORCE = CC + 0x7c8,
    HASH_LENGTH = CC + 0x7cc
};
enum {
    CRYPTO_CTL = CC + 0x900,
    CRYPTO_BUSY = CC + 0x910,
    KEY_SELECT = CC + 0xa38,
    KPRTL_LOCK = CC + 0xa4c,
    KDR = CC + 0xa50,
    LCS = CC + 0xa60
};
enum {
    DATA_BUFFER = CC + 0xc00,
    SOURCE = CC + 0xc28,
    SRAM_SOURCE = CC + 0xc30,
    CPU_DATA_SIZE = CC + 0xc48,
    DESTINATION = CC + 0xd28,
    SRAM_DATA = CC + 0xf00,
    SRAM_ADDR = CC + 0xf04
};
enum { BYPASS, THROUGH_AES, THROUGH_AES_AND_HASH = 3, THROUGH_HASH = 7, THROUGH_CHACHA = 16 };
enum { ECB_MODE = 0, DECRYPT = 1, CBC = 4, CTR = 8, CBC_MAC = 12, CMAC = 28 };
enum { HAS_READ = BIT(6), HAS_WRITTEN = BIT(7), BUS_ERROR = BIT(8), HAS_NOISE = BIT(10) };
enum { OUT = RAM + 0x10000, SCRATCH = RAM + 0x20000 };

#define KEY "2b7e151628aed2a6abf7158809cf4f3c"
#define ZEROS "00000000000000000000000000000000"
#define PLAIN "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
#define ECB_CIPHER "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf"
#define SHA256_START "6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19"
#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static void set_bytes(uint32_t address, const char *hex)
{
    put_hex(SCRATCH, hex);
    for (uint32_t at = 0; at < strlen(hex) / 2; at += 4) {
        set(address + at, get(SCRATCH + at));
    }
}

static const char *bytes_in(uint32_t address, uint32_t size)
{
    for (uint32_t at = 0; at < size; at += 4) {
        set(SCRATCH + at, get(address + at));
    }
    return hex_at(SCRATCH, size);
}

static void start_transfer(uint32_t from, uint32_t size, uint32_t output_size)
{
    set(ICR, UINT32_MAX);
    set(DESTINATION, OUT);
    set(DESTINATION + 4, output_size);
    set(SOURCE, from);
    set(SOURCE + 4, size);
}

static const char *convert(uint32_t flow, const char *hex, bool has_output)
{
    const uint32_t size = (uint32_t)strlen(hex) / 2;

    put_hex(RAM, hex);
    set(CRYPTO_CTL, flow);
    start_transfer(RAM, size, has_output ? size : 0);
    assert_int_equal(get(CRYPTO_BUSY), 1);
    assert_int_equal(get(IRR), 0);
    pass(VTIME_MS);
    assert_int_equal(get(CRYPTO_BUSY), 0);
    assert_int_equal(get(IRR), HAS_READ | (has_output ? HAS_WRITTEN : 0));
    return hex_at(OUT, size);
}

TEST(aes_gives_the_vectors_of_sp_800_38a_and_leaves_the_chain_to_go_on_from)
{
    static const char iv[] = "000102030405060708090a0b0c0d0e0f";
    static const char cbc[] = "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2";

    power_up_cryptocell();
    set_bytes(AES_KEY, KEY);
    assert_string_equal(convert(THROUGH_AES, PLAIN, true), ECB_CIPHER);
    set(AES_CONTROL, ECB_MODE | DECRYPT);
    assert_string_equal(convert(THROUGH_AES, ECB_CIPHER, true), PLAIN);
    for (uint32_t control = CBC; control <= (CBC | DECRYPT); control++) {
        set(AES_CONTROL, control);
        set_bytes(AES_IV, iv);
        assert_string_equal(convert(THROUGH_AES, control == CBC ? PLAIN : cbc, true),
                            control == CBC ? cbc : PLAIN);
        assert_string_equal(bytes_in(AES_IV, 16), cbc + 32);
    }
    set(AES_CONTROL, CBC_MAC);
    set_bytes(AES_IV, iv);
    convert(THROUGH_AES, PLAIN, false);
    assert_string_equal(bytes_in(AES_IV, 16), cbc + 32);
    set(AES_CONTROL, CTR);
    set_bytes(AES_CTR, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff");
    assert_string_equal(convert(THROUGH_AES, PLAIN "30c81c", true),
                        "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff5ae4df");
    assert_string_equal(bytes_in(AES_CTR, 16), "f0f1f2f3f4f5f6f7f8f9fafbfcfdff02");
    assert_string_equal(board_log_text(), "");
}

TEST(cmac_gives_the_vectors_of_rfc_4493)
{
    power_up_cryptocell();
    set_bytes(AES_KEY, KEY);
    set(AES_CONTROL, CMAC);
    trigger(CMAC_INIT);
    trigger(CMAC_SIZE0_KICK);
    assert_string_equal(bytes_in(AES_IV, 16), "bb1d6929e95937287fa37d129b756746");
    set_bytes(AES_IV, ZEROS);
    set(REMAINING_BYTES, 16);
    convert(THROUGH_AES, "6bc1bee22e409f96e93d7e117393172a", false);
    assert_string_equal(bytes_in(AES_IV, 16), "070a16b46b4d4144f79bdd9dd04a287c");
    set_bytes(AES_IV, ZEROS);
    convert(THROUGH_AES, PLAIN, false);
    set(REMAINING_BYTES, 8);
    convert(THROUGH_AES, "30c81c46a35ce411", false);
    assert_string_equal(bytes_in(AES_IV, 16), "dfa66747de9ae63030ca32611497c827");
}

static void start_hash(uint32_t mode, const char *words)
{
    put_hex(SCRATCH, words);
    set(HASH_CONTROL, mode);
    set(HASH_LENGTH, 0);
    set(PAD_AUTO, 1);
    for (uint32_t at = (uint32_t)strlen(words) / 2; at > 0; at -= 4) {
        set(HASH_H + at - 4, GUINT32_SWAP_LE_BE(get(SCRATCH + at - 4)));
    }
}

static const char *digest(uint32_t words)
{
    const char *text = "";

    for (uint32_t i = 0; i < words; i++) {
        text = text_of("%s%08x", text, get(HASH_H + 4 * i));
    }
    return text;
}

TEST(the_hashes_give_the_vectors_of_fips_180)
{
    power_up_cryptocell();
    start_hash(1, "67452301efcdab8998badcfe10325476c3d2e1f0");
    convert(THROUGH_HASH, "616263", false);
    assert_string_equal(digest(5), "a9993e364706816aba3e25717850c26c9cd0d89d");
    start_hash(10, "c1059ed8367cd5073070dd17f70e5939ffc00b316858151164f98fa7befa4fa4");
    convert(THROUGH_HASH, "616263", false);
    assert_string_equal(digest(7), "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7");
    start_hash(2, SHA256_START);
    convert(THROUGH_HASH, "616263", false);
    assert_string_equal(digest(8), SHA256_OF_ABC);
    start_hash(2, SHA256_START);
    set(PAD_FORCE, 4);
    assert_string_equal(digest(8),
                        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    assert_string_equal(board_log_text(), "");
}

TEST(a_hash_of_any_length_goes_on_from_its_words_and_its_count)
{
    power_up_cryptocell();
    set(CRYPTO_CTL, THROUGH_HASH);
    for (uint32_t size = 65; size < 700; size += size < 200 ? 1 : 61) {
        g_autofree char *expected = g_compute_checksum_for_data(
            G_CHECKSUM_SHA256, memory_bytes(memory_named("sram")), size);

        start_hash(2, SHA256_START);
        set(PAD_AUTO, 0);
        start_transfer(RAM, 64, 0);
        pass(VTIME_MS);
        assert_int_equal(get(HASH_LENGTH), 64);
        start_hash(2, digest(8));
        set(HASH_LENGTH, 64);
        start_transfer(RAM + 64, size - 64, 0);
        pass(VTIME_MS);
        assert_string_equal(digest(8), expected);
    }
}

TEST(hash_words_that_are_loaded_upward_give_a_wrong_hash_and_are_logged)
{
    power_up_cryptocell();
    start_hash(2, SHA256_START);
    for (uint32_t at = 0; at < 32; at += 4) {
        set(HASH_H + at, GUINT32_SWAP_LE_BE(get(SCRATCH + at)));
    }
    convert(THROUGH_HASH, "616263", false);
    assert_string_not_equal(digest(8), SHA256_OF_ABC);
    assert_contains(board_log_text(), "from its last word down");
}

TEST(one_transfer_can_feed_aes_and_the_hash_and_the_cpu_can_be_both_ends)
{
    power_up_cryptocell();
    set_bytes(AES_KEY, KEY);
    set(AES_CONTROL, CTR);
    set_bytes(AES_CTR, "6bc1bee22e409f96e93d7e117393172a");
    start_hash(2, SHA256_START);
    set(CRYPTO_CTL, THROUGH_AES_AND_HASH);
    set(CPU_DATA_SIZE, 3);
    set(DATA_BUFFER, 0x636261);
    assert_int_equal(get(DATA_BUFFER), 0x636261 ^ 0x7bd73a);
    assert_string_equal(digest(8), SHA256_OF_ABC);
}

/* Sections 2.3.2 and 2.6.2 of RFC 8439, and the key stream of zeros with 8 and 12 rounds. */
TEST(chacha_gives_its_published_vectors)
{
    enum {
        INIT = BIT(1),
        MAKE_KEY = BIT(2),
        TWELVE = BIT(4),
        EIGHT = BIT(5),
        RESTART = BIT(9),
        LONG_IV = BIT(10)
    };

    power_up_cryptocell();
    set(CHACHA_CONTROL, INIT | EIGHT);
    assert_string_equal(convert(THROUGH_CHACHA, ZEROS, true), "3e00ef2f895f40d67f5bb8e81f09a5a1");
    set(CHACHA_CONTROL, INIT | TWELVE | RESTART);
    assert_string_equal(convert(THROUGH_CHACHA, ZEROS, true), "9bf49a6a0755f953811fce125f2683d5");
    set_bytes(CHACHA_KEY, "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f");
    set_bytes(CHACHA_COUNT, "0100000000000009");
    set_bytes(CHACHA_IV, "0000004a00000000");
    set(CHACHA_CONTROL, INIT | LONG_IV);
    assert_string_equal(convert(THROUGH_CHACHA, ZEROS ZEROS ZEROS ZEROS, true),
                        "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
                        "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e");
    assert_int_equal(get(CHACHA_COUNT), 2);
    set_bytes(CHACHA_KEY, "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f");
    set_bytes(CHACHA_COUNT, "0000000000000000");
    set_bytes(CHACHA_IV, "0001020304050607");
    set(CHACHA_CONTROL, INIT | LONG_IV | MAKE_KEY);
    assert_string_equal(bytes_in(POLY1305_KEY, 32),
                        "8ad5a08b905f81cc815040274ab29471a833b637e3fd0da508dbb8e2fdd1a646");
    assert_string_equal(bytes_in(CHACHA_KEY, 16), ZEROS);
}

TEST(the_mask_holds_back_the_interrupt_but_not_the_request)
{
    power_up_cryptocell();
    assert_string_equal(convert(BYPASS, KEY, true), KEY);
    assert_false(interrupt_is_raised(CC_INTERRUPT));
    set(IMR, ~(uint32_t)HAS_WRITTEN);
    assert_true(interrupt_is_raised(CC_INTERRUPT));
    set(ICR, HAS_WRITTEN);
    assert_false(interrupt_is_raised(CC_INTERRUPT));
    assert_int_equal(get(IRR), HAS_READ);
}

TEST(dma_from_flash_is_a_bus_error_that_reads_zeros_and_is_logged)
{
    power_up_cryptocell();
    start_transfer(0x1000, 16, 16);
    pass(VTIME_MS);
    assert_int_equal(get(IRR), HAS_READ | HAS_WRITTEN | BUS_ERROR);
    assert_string_equal(hex_at(OUT, 16), ZEROS);
    assert_contains(board_log_text(), "reaches only data RAM");
}

TEST(an_engine_waits_for_its_clock_and_nothing_answers_without_enable)
{
    power_up_cryptocell();
    set(AES_CLK, 0);
    set(CRYPTO_CTL, THROUGH_AES);
    start_transfer(RAM, 16, 16);
    pass(VTIME_MS);
    assert_int_equal(get(IRR), 0);
    assert_contains(board_log_text(), "AES_CLK is off");
    set(AES_CLK, 1);
    pass(VTIME_MS);
    assert_int_equal(get(IRR), HAS_READ | HAS_WRITTEN);
    set(CRYPTOCELL_ENABLE, 0);
    assert_int_equal(get(IMR), 0);
    assert_contains(board_log_text(), "CRYPTOCELL.ENABLE is 0");
    set(CRYPTOCELL_ENABLE, 1);
    assert_int_equal(get(IRR), 0);
}

TEST(a_reset_in_mid_transfer_leaves_part_of_the_output_and_a_snapshot_goes_on_with_it)
{
    enum { SIZE = 4096 };
    const char *before = NULL;
    BoardSnapshot *snapshot = NULL;

    power_up_cryptocell();
    before = hex_at(OUT + SIZE - 16, 16);
    start_transfer(RAM, SIZE, SIZE);
    pass(15 * VTIME_US);
    snapshot = scratch(board_save(board), (GDestroyNotify)board_snapshot_free);
    hold_supply(0, VTIME_US);
    hold_supply(3000, VTIME_MS);
    assert_string_equal(hex_at(OUT, 16), hex_at(RAM, 16));
    assert_string_equal(hex_at(OUT + SIZE - 16, 16), before);
    board_restore(board, snapshot);
    pass(VTIME_MS);
    assert_string_equal(hex_at(OUT, SIZE), hex_at(RAM, SIZE));
}

static const char *encrypt_with_hardware_key(uint32_t choice)
{
    set(KEY_SELECT, choice);
    trigger(AES_SK);
    return convert(THROUGH_AES, PLAIN, true);
}

TEST(the_device_key_is_written_once_is_never_read_and_lasts_until_any_reset)
{
    static const ResetCause causes[] = {RESET_SOFTWARE, RESET_PIN, RESET_WATCHDOG};

    power_up_cryptocell();
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        assert_int_equal(get(KDR), 0);
        assert_string_not_equal(encrypt_with_hardware_key(0), ECB_CIPHER);
        set(LCS, 2);
        set(LCS, 0);
        assert_int_equal(get(LCS), 0x102);
        set_bytes(KDR, KEY);
        set_bytes(KDR, ZEROS);
        set(CRYPTOCELL_ENABLE, 0);
        switch_cryptocell_on();
        assert_string_equal(encrypt_with_hardware_key(0), ECB_CIPHER);
        assert_string_equal(bytes_in(KDR, 16), "01000000000000000000000000000000");
        assert_string_equal(bytes_in(AES_KEY, 16), ZEROS);
        board_reset(board, causes[i]);
        switch_cryptocell_on();
    }
    set(LCS, 0);
    set_bytes(KDR, ZEROS);
    set_bytes(KDR, KEY);
    assert_string_equal(encrypt_with_hardware_key(0), ECB_CIPHER);
}

TEST(the_fixed_key_is_a_stand_in_until_it_is_locked_and_then_zeros)
{
    const char *with_zeros = NULL;

    power_up_cryptocell();
    with_zeros = convert(THROUGH_AES, PLAIN, true);
    assert_string_not_equal(encrypt_with_hardware_key(1), with_zeros);
    assert_contains(board_log_text(), "K_PRTL is not public");
    set(KPRTL_LOCK, 1);
    set(KPRTL_LOCK, 0);
    assert_string_equal(encrypt_with_hardware_key(1), with_zeros);
}

TEST(a_sample_takes_its_clocks_and_the_next_starts_when_it_is_read)
{
    uint8_t noise[100 * 24];

    power_up_cryptocell();
    set(SAMPLE_CNT, 64);
    set(TRNG_DEBUG, 6);
    set(RNG_IMR, ~1U);
    set(NOISE_SOURCE, 1);
    for (size_t at = 0; at < sizeof noise; at += 4) {
        uint32_t word = 0;

        if (at % 24 == 0) {
            set(RNG_ICR, 1);
            set(ICR, HAS_NOISE);
            pass(191 * VTIME_US);
            assert_int_equal(get(IRR), 0);
            pass(VTIME_US);
            set(ICR, HAS_NOISE); /* RNG_ISR must be cleared first */
            assert_int_equal(get(IRR), HAS_NOISE);
        }
        word = get(EHR_DATA + (uint32_t)at % 24);
        memcpy(noise + at, &word, 4);
    }
    assert_between(share_of_ones(noise, sizeof noise), 0.48, 0.52);
}

TEST(the_rngs_dma_fills_its_sram_which_reads_a_word_late)
{
    power_up_cryptocell();
    set(SRAM_ADDR, 8);
    set_bytes(SRAM_DATA, "01020304");
    set(SAMPLE_CNT, 1);
    set(RNG_DMA + 4, 1);
    set(RNG_DMA + 8, 12);
    set(RNG_DMA + 12, 2);
    set(RNG_DMA, 1);
    pass(VTIME_MS);
    assert_int_equal(get(RNG_ISR), BIT(5));
    set(SRAM_ADDR, 8);
    get(SRAM_DATA);
    assert_int_equal(get(SRAM_DATA), 0x04030201);
    start_transfer(0, 0, 48);
    set(SRAM_SOURCE, 12);
    set(SRAM_SOURCE + 4, 48);
    pass(VTIME_MS);
    assert_int_equal(get(OUT), get(SRAM_DATA));
    assert_string_not_equal(hex_at(OUT, 24), hex_at(OUT + 24, 24));
}

TEST(each_test_catches_a_stuck_source_unless_it_is_bypassed)
{
    static const uint32_t flags_by_bypass[][2] = {{0, 0x18}, {0xa, 0x14}, {0x6, 0x02}, {0xe, 0x01}};

    power_up_cryptocell();
    while (!g_str_equal(board->devices[board->state.part_fault.device].name, "NOISE_SOURCE")) {
        board->state.part_fault.device++;
    }
    board->state.part_fault.until = VTIME_NEVER;
    for (size_t i = 0; i < G_N_ELEMENTS(flags_by_bypass); i++) {
        trigger(RNG_SW_RESET);
        set(RNG_CLK, 1);
        set(SAMPLE_CNT, 1);
        set(RNG_WATCHDOG_VAL, 5000);
        set(TRNG_DEBUG, flags_by_bypass[i][0]);
        set(NOISE_SOURCE, 1);
        pass(VTIME_MS);
        assert_int_equal(get(RNG_ISR), flags_by_bypass[i][1]);
    }
    assert_string_equal(bytes_in(EHR_DATA, 16), ZEROS);
}
