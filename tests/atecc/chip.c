#include "tests/atecc/chip.h"

#include "emulator/util/packet.h"
#include "emulator/util/text.h"
#include "machines/parts/atecc/eeprom.h"

void fit(const char *option)
{
    BoardConfig config = config_default(machine_bundled(0));
    GError *error = NULL;

    if (!config_set(&config, "atecc", option, &error)) {
        fail_msg("%s", message_of(&error));
    }
    board = scratch(board_new(machine_bundled(0), NULL), (GDestroyNotify)board_free);
    board_configure(board, &config, NULL);
    board_set_supply(board, 3300, 0);
}

void provision(const char *text)
{
    write_file("chip.atecc", text_of("atecc608a: 1\nserial: " SERIAL "\n%s%s\n",
                                     strstr(text, "locked: none") || strstr(text, "locked: config")
                                         ? ""
                                         : "locked: all\n",
                                     text));
    fit("chip.atecc");
}

Device *bus(void)
{
    return &board->devices[machine_i2c_bus(board->machine)];
}

GBytes *unhex(const char *hex)
{
    GBytes *bytes = *hex ? text_unhex(hex, strlen(hex)) : g_bytes_new_static("", 0);

    assert_non_null(bytes);
    return scratch(bytes, (GDestroyNotify)g_bytes_unref);
}

static const char *hex_of(const uint8_t *bytes, size_t size)
{
    return scratch(text_hex(bytes, size), g_free);
}

bool write_hex(uint8_t address, const char *hex)
{
    GBytes *bytes = unhex(hex);

    return i2c_bus_write(bus(), address, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

const char *read_hex(uint8_t address, size_t size)
{
    uint8_t bytes[256];

    return i2c_bus_read(bus(), address, bytes, size) ? hex_of(bytes, size) : NULL;
}

const char *packet(const char *body)
{
    GBytes *bytes = unhex(body);
    uint8_t wrapped[256];

    return hex_of(wrapped,
                  packet_wrap(wrapped, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

void wake(void)
{
    assert_false(write_hex(0, ""));
    pass(1500 * VTIME_US);
}

static const char *G_GNUC_PRINTF(1, 0) formatted(const char *format, va_list arguments)
{
    return scratch(g_strdup_vprintf(format, arguments), g_free);
}

const char *say(const char *format, ...)
{
    va_list arguments;
    const char *body = NULL;
    uint8_t answer[256];

    va_start(arguments, format);
    body = formatted(format, arguments);
    va_end(arguments);
    g_array_set_size(board->log, 0);
    wake();
    assert_true(write_hex(CHIP, text_of("03%s", packet(body))));
    pass(300 * VTIME_MS);
    assert_true(i2c_bus_read(bus(), CHIP, answer, sizeof answer));
    assert_true(packet_is_intact(answer));
    assert_true(write_hex(CHIP, "02"));
    return hex_of(answer + 1, answer[0] - (size_t)PACKET_OVERHEAD);
}

const char *sha(const char *format, ...)
{
    va_list arguments;
    const char *message = NULL;

    va_start(arguments, format);
    message = formatted(format, arguments);
    va_end(arguments);
    return scratch(g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, unhex(message)), g_free);
}

const char *hmac(const char *key, const char *message)
{
    return scratch(g_compute_hmac_for_bytes(G_CHECKSUM_SHA256, unhex(key), unhex(message)), g_free);
}

const char *exclusive_or(const char *bytes, const char *pad)
{
    char *result = text_of("%s", bytes);

    assert_true(strlen(pad) >= strlen(bytes));
    for (size_t i = 0; bytes[i]; i++) {
        result[i] =
            "0123456789abcdef"[g_ascii_xdigit_value(bytes[i]) ^ g_ascii_xdigit_value(pad[i])];
    }
    return result;
}

const char *zeros(size_t size)
{
    return scratch(g_strnfill(2 * size, '0'), g_free);
}

const char *slice(const char *hex, size_t from, size_t size)
{
    assert_true(strlen(hex) >= 2 * (from + size));
    return text_of("%.*s", (int)(2 * size), hex + 2 * from);
}

const char *load(const char *value)
{
    assert_done("16 %s 0000 %s", strlen(value) > 64 ? "23" : "03", value);
    return value;
}

const char *random_nonce(void)
{
    return sha("%s %s 160000", say("16 00 0000 %s", slice(C, 0, 20)), slice(C, 0, 20));
}

const char *chip_digest(const char *first, const char *header, const char *last)
{
    return sha("%s %s ee0123 %s %s", first, header, zeros(57 - strlen(last) / 2), last);
}

const char *session_key(uint32_t slot, const char *key)
{
    const char *nonce = random_nonce();

    assert_done("15 02 %02x00", slot);
    return chip_digest(key, text_of("1502%02x00", slot), nonce);
}

void authorize(uint32_t slot, const char *key)
{
    assert_done("28 00 %02x00 " C " %s %s", slot,
                sha("%s " C " %s ee 00000000 0123 0000", key, zeros(15)), zeros(13));
}

const char *stored(uint32_t slot)
{
    return hex_of(atecc_slot((AteccEeprom *)memory_bytes(memory_named("atecc0")), slot),
                  ATECC_BLOCK);
}
