/* Waking the chip, and getting one packet there and one back. */
#include "guest/atecc/atecc.h"
#include "guest/bytes.h"

enum { WORD_RESET, WORD_SLEEP, WORD_IDLE, WORD_COMMAND };
enum { OVERHEAD = 3, HEADER = 4, STATUS_PACKET = 4, LONGEST_PACKET = 155, ATTEMPTS = 3 };
/* A poll takes at least 100 us. This outlasts every command, on any clock divider. */
enum { MOST_POLLS = 25000, MOST_POLLS_TO_WAKE = 50 };

static uint16_t crc_of(const uint8_t *bytes, size_t size)
{
    uint32_t crc = 0;

    for (size_t i = 0; i < size; i++) {
        for (uint32_t bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ ((bytes[i] >> bit ^ crc >> 15) & 1 ? 0x8005 : 0);
        }
    }
    return (uint16_t)crc;
}

static bool send_word(uint8_t chip, uint8_t word)
{
    return i2c_write(chip, &word, 1);
}

static bool poll(uint8_t chip, uint32_t polls, uint8_t *bytes, size_t size)
{
    while (polls-- > 0) {
        if (i2c_read(chip, bytes, size)) {
            return true;
        }
    }
    return false;
}

/* Address 0 holds SDA low for long enough. What the chip then says does not matter: other traffic
 * may have woken it before, and after a reset of ours it may still be at work, or hold half a
 * command and refuse to be read. */
static bool wake(uint8_t chip)
{
    uint8_t greeting[STATUS_PACKET];

    for (uint32_t polls = 0; polls < MOST_POLLS; polls += MOST_POLLS_TO_WAKE) {
        send_word(0, 0);
        if (poll(chip, MOST_POLLS_TO_WAKE, greeting, sizeof greeting)) {
            return true;
        }
        send_word(chip, WORD_RESET);
    }
    return false;
}

static bool send(uint8_t chip, const AteccCommand *command, uint8_t *packet)
{
    size_t size = 0;
    uint16_t crc = 0;

    packet[size++] = WORD_COMMAND;
    packet[size++] = (uint8_t)(OVERHEAD + HEADER + command->data[0].size + command->data[1].size);
    packet[size++] = (uint8_t)command->opcode;
    packet[size++] = command->mode;
    packet[size++] = (uint8_t)command->param2;
    packet[size++] = (uint8_t)(command->param2 >> 8);
    for (size_t part = 0; part < 2; part++) {
        if (command->data[part].size) {
            bytes_copy(packet + size, command->data[part].bytes, command->data[part].size);
        }
        size += command->data[part].size;
    }
    crc = crc_of(packet + 1, size - 1);
    packet[size++] = (uint8_t)crc;
    packet[size++] = (uint8_t)(crc >> 8);
    return i2c_write(chip, packet, size);
}

/* A garbled answer is read again, since running the command again might count twice. */
static AteccStatus receive(uint8_t chip, uint8_t *packet)
{
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        if ((attempt > 0 && !send_word(chip, WORD_RESET)) || !poll(chip, MOST_POLLS, packet, 1)) {
            return ATECC_NO_ANSWER;
        }
        if (packet[0] >= STATUS_PACKET && packet[0] <= LONGEST_PACKET &&
            i2c_read(chip, packet + 1, packet[0] - 1U) &&
            crc_of(packet, packet[0] - 2U) ==
                (packet[packet[0] - 2] | packet[packet[0] - 1] << 8)) {
            return packet[0] == STATUS_PACKET ? packet[1] : ATECC_OK;
        }
    }
    return ATECC_GARBLED;
}

/* The chip says that it has not run the command. */
static bool is_worth_resending(AteccStatus status)
{
    return status == ATECC_CRC_ERROR || status == ATECC_WATCHDOG_NEAR || status == ATECC_AWAKE;
}

AteccStatus atecc_execute(uint8_t chip, const AteccCommand *command, uint8_t *result, size_t size)
{
    uint8_t packet[1 + LONGEST_PACKET];
    AteccStatus status = ATECC_CRC_ERROR;

    if (OVERHEAD + HEADER + command->data[0].size + command->data[1].size > LONGEST_PACKET) {
        return ATECC_PARSE_ERROR;
    }
    for (uint32_t attempt = 0; attempt < ATTEMPTS && is_worth_resending(status); attempt++) {
        if (!wake(chip)) {
            return ATECC_NO_ANSWER;
        }
        status = send(chip, command, packet) ? receive(chip, packet) : ATECC_CRC_ERROR;
        send_word(chip, WORD_IDLE);
    }
    if (status == ATECC_OK && packet[0] != (size ? size + OVERHEAD : STATUS_PACKET)) {
        status = ATECC_GARBLED;
    }
    if (status == ATECC_OK && result) {
        bytes_copy(result, packet + 1, size);
    }
    bytes_clear(packet, sizeof packet);
    return status;
}

AteccStatus atecc_sleep(uint8_t chip)
{
    return wake(chip) && send_word(chip, WORD_SLEEP) ? ATECC_OK : ATECC_NO_ANSWER;
}
