/* Random traffic, on random configurations, must neither crash the chip nor give a private key
 * away.
 *
 * Two chips differ only in their private keys and get the same traffic. Whatever one says that the
 * other does not has come from a private key, even if it is encrypted or hashed. */
#include "emulator/util/packet.h"
#include "machines/parts/atecc/command.h"
#include "tests/atecc/chip.h"

enum {
    CONFIGURATIONS = 60,
    COMMANDS = 1500,
    FRAMES = 300000,
    TELLING_BYTES = 6,
    LONGEST_BODY = 152
};
enum { GEN_KEY = 0x40, SIGN = 0x41, ECDH = 0x43 };

/* For each opcode, the latest shape that got past the parser. */
static struct {
    uint8_t mode;
    size_t size;
} parsed[256];

static uint32_t below(uint32_t limit)
{
    return (uint32_t)g_rand_int_range(test_random(), 0, (int32_t)limit);
}

static AteccEeprom *eeprom_of(Board *which)
{
    board = which;
    return (AteccEeprom *)memory_bytes(memory_named("atecc0"));
}

/* Every bit is left to chance, even where the data sheet forbids the mixture. */
static void configure(Board *const twins[2])
{
    const uint32_t hindrances = KEY_REQ_AUTH | KEY_REQ_RANDOM | KEY_PERSISTENT_DISABLE;
    AteccEeprom *first = eeprom_of(twins[0]);

    for (uint32_t i = CONFIG_SLOT_CONFIG; i < ATECC_CONFIG_SIZE; i++) {
        first->config[i] = (uint8_t)(below(256) & (below(2) ? 0xff : below(256)));
    }
    first->config[CONFIG_COUNT_MATCH] = (uint8_t)below(256);
    first->config[CONFIG_LOCK_CONFIG] = ZONE_LOCKED;
    first->config[CONFIG_LOCK_VALUE] = below(4) ? ZONE_LOCKED : ZONE_UNLOCKED;
    config_put_word(first, CONFIG_SLOT_LOCKED, 0xffff ^ BIT(below(16)));
    for (uint32_t slot = 0; slot < ATECC_SLOTS; slot++) {
        const AteccKeyType type =
            slot_is_private(first, slot) || below(2) ? KEY_TYPE_P256 : KEY_TYPE_AES;

        config_put_word(
            first, CONFIG_KEY_CONFIG + 2 * slot,
            merge_bits(key_config(first, slot), type << 2, below(2) ? 0x1c : 0x1c | hindrances));
        if (slot_is_private(first, slot) && below(2)) {
            first->config[CONFIG_SLOT_CONFIG + 2 * slot] |= SLOT_SIGNS_EXTERNAL | SLOT_ECDH;
        }
        if (slot >= ATECC_FIRST_LARGE_SLOT) {
            memcpy(atecc_slot(first, slot),
                   g_bytes_get_data(unhex("50000000" PUBLIC_X "00000000" PUBLIC_Y), NULL),
                   (size_t)2 * ATECC_PADDED_KEY);
        }
    }
    *eeprom_of(twins[1]) = *first;
    for (uint32_t twin = 0; twin < 2; twin++) {
        for (uint32_t slot = 0; slot < ATECC_SLOTS; slot++) {
            uint8_t key[P256_SIZE];

            p256_generate(&(SeededBytes){.key = g_rand_int(test_random())}, key);
            if (slot_is_private(first, slot)) {
                atecc_put_private_key(eeprom_of(twins[twin]), slot, key);
            }
        }
    }
}

/* Most commands get nowhere without one. */
static size_t well_formed_nonce(uint8_t *body)
{
    static const uint8_t modes[] = {0x00, 0x03, 0x43, 0x83};
    const uint8_t header[HEADER_SIZE] = {0x16, modes[below(sizeof modes)]};

    memcpy(body, header, sizeof header);
    return HEADER_SIZE + (header[1] ? ATECC_BLOCK : 20);
}

/* Returns its size. */
static size_t random_command(uint8_t *body)
{
    static const uint8_t sizes[] = {0, 0, 3, 4, 16, 20, 32, 32, 36, 64, 68, 77, 83, 96, 128};
    size_t size = below(20) ? sizes[below(sizeof sizes)] : below(149);
    const uint32_t slot = below(16);
    const uint32_t param2s[] = {
        slot, slot, slot, slot << 3, slot | below(16) << 8, 0xffff, (uint32_t)size, below(0x10000)};
    const uint32_t param2 = param2s[below(G_N_ELEMENTS(param2s))];
    const CommandType *type = NULL;

    while (!type) {
        type = atecc_command_type((uint8_t)below(256));
    }
    for (size_t i = 0; i < LONGEST_BODY; i++) {
        body[i] = (uint8_t)below(256);
    }
    if (below(3) == 0) {
        return well_formed_nonce(body);
    }
    body[0] = type->opcode;
    body[1] &= (uint8_t)(type->mode_bits & (below(2) ? 0xff : below(256)));
    body[2] = (uint8_t)param2;
    body[3] = (uint8_t)(param2 >> 8);
    if (below(3)) {
        body[1] = below(2) ? parsed[type->opcode].mode : body[1];
        size = parsed[type->opcode].size;
    }
    if (size == P256_PAIR_SIZE) {
        memcpy(body + HEADER_SIZE, g_bytes_get_data(unhex(PUBLIC_KEY), NULL), size);
    } else if (size >= ATECC_WORD) {
        body[HEADER_SIZE + 3] = (uint8_t)(size > ATECC_WORD ? size - ATECC_WORD : 32);
    }
    return HEADER_SIZE + size;
}

static void exchange(const uint8_t *body, size_t size, uint8_t answer[256])
{
    uint8_t request[256] = {3};

    wake();
    pass(20 * VTIME_MS); /* it may test itself */
    assert_true(i2c_bus_write(bus(), CHIP, request, 1 + packet_wrap(request + 1, body, size)));
    pass(300 * VTIME_MS);
    assert_true(i2c_bus_read(bus(), CHIP, answer, 1) && answer[0] > 1);
    assert_true(i2c_bus_read(bus(), CHIP, answer + 1, answer[0] - 1U) && packet_is_intact(answer));
    assert_true(i2c_bus_write(bus(), CHIP, &(uint8_t){2}, 1));
}

static void assert_no_private_key_in(const uint8_t *bytes, size_t size)
{
    AteccEeprom *eeprom = eeprom_of(board);

    for (uint32_t slot = 0; slot < ATECC_SLOTS; slot++) {
        const uint8_t *key = atecc_slot(eeprom, slot) + ATECC_KEY_PAD;

        for (size_t at = 0; slot_is_private(eeprom, slot) && at + TELLING_BYTES <= P256_SIZE;
             at += 2) {
            assert_null(memmem(bytes, size, key + at, TELLING_BYTES));
        }
    }
}

/* These are meant to depend on a private key, and ECDH and GenKey leave such results in the chip.
 */
static bool uses_private_keys(uint8_t opcode)
{
    return opcode == GEN_KEY || opcode == SIGN || opcode == ECDH;
}

static void run_configuration(bool lets_results_stay, uint32_t successes[256])
{
    Board *twins[2];

    for (uint32_t twin = 0; twin < 2; twin++) {
        fit("blank");
        twins[twin] = board;
    }
    configure(twins);
    for (uint32_t i = 0; i < COMMANDS; i++) {
        uint8_t body[LONGEST_BODY];
        uint8_t answers[2][256];
        const size_t size = random_command(body);

        if (!lets_results_stay && (body[0] == ECDH || (body[0] == GEN_KEY && body[1] & 8))) {
            continue;
        }
        for (uint32_t twin = 0; twin < 2; twin++) {
            board = twins[twin];
            exchange(body, size, answers[twin]);
            assert_no_private_key_in(answers[twin], answers[twin][0]);
        }
        if (answers[0][0] > 4 || answers[0][1] != STATUS_PARSE_ERROR) {
            parsed[body[0]].mode = body[1];
            parsed[body[0]].size = size - HEADER_SIZE;
        }
        successes[body[0]] += answers[0][0] > 4 || answers[0][1] <= STATUS_MISCOMPARE;
        if (!lets_results_stay && !uses_private_keys(body[0])) {
            assert_memory_equal(answers[0], answers[1], answers[0][0]);
        }
    }
}

TEST(no_command_but_gen_key_sign_and_ecdh_depends_on_a_private_key)
{
    uint32_t successes[256] = {0};

    for (uint32_t i = 0; i < CONFIGURATIONS; i++) {
        run_configuration(i % 2 == 0, successes);
    }
    for (uint32_t opcode = 0; opcode < 256; opcode++) {
        const CommandType *type = atecc_command_type((uint8_t)opcode);

        if (type && successes[opcode] < 3) {
            fail_msg("%s was carried out only %u times", type->name, successes[opcode]);
        }
    }
}

TEST(random_frames_leave_a_chip_that_still_signs_with_its_key)
{
    static const I2cFrame kinds[] = {I2C_ADDRESS, I2C_WRITE, I2C_WRITE, I2C_WRITE,     I2C_WRITE,
                                     I2C_WRITE,   I2C_READ,  I2C_READ,  I2C_READ_LAST, I2C_STOP};
    static const uint8_t likely[] = {0xc0, 0xc0, 0xc1, 0, 3, 3, 7};
    static uint8_t received[FRAMES];
    size_t count = 0;

    provision("slots:\n  0..7: {type: p256, private: true, is_secret: true, sign_external: true, "
              "private_key: " PRIVATE_KEY "}");
    for (uint32_t i = 0; i < FRAMES; i++) {
        const I2cFrame kind = kinds[below(G_N_ELEMENTS(kinds))];
        const uint32_t byte = below(4) ? likely[below(sizeof likely)] : below(256);
        const uint8_t answer = bus()->type->exchange(bus(), kind | (kind <= I2C_WRITE ? byte : 0));

        received[count] = answer;
        count += (kind == I2C_READ || kind == I2C_READ_LAST) && answer != BUS_QUIET;
        pass(below(500) * VTIME_US);
    }
    assert_true(count > 500);
    assert_no_private_key_in(received, count);
    bus()->type->exchange(bus(), I2C_STOP);
    pass(2 * VTIME_SECOND);
    load(DIGEST);
    {
        const char *signature = say("41 80 0000");

        load(DIGEST);
        assert_done("45 02 0400 %s " PUBLIC_KEY, signature);
    }
}
