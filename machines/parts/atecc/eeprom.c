#include "machines/parts/atecc/eeprom.h"

#include <string.h>

#include "sram_model/keyed_random.h"

enum { SMALL_SLOT = 36, LARGEST_SLOT = 416, LARGE_SLOT = 72 };
enum { SERIAL_HEAD = 4, SERIAL_TAIL_AT = 8 };

uint32_t atecc_slot_size(uint32_t slot)
{
    return slot < ATECC_FIRST_LARGE_SLOT    ? SMALL_SLOT
           : slot == ATECC_FIRST_LARGE_SLOT ? LARGEST_SLOT
                                            : LARGE_SLOT;
}

uint8_t *atecc_slot(AteccEeprom *eeprom, uint32_t slot)
{
    uint8_t *bytes = eeprom->data;

    while (slot-- > 0) {
        bytes += atecc_slot_size(slot);
    }
    return bytes;
}

bool atecc_slot_needs_validation(const AteccEeprom *eeprom, uint32_t slot)
{
    return slot_key_type(eeprom, slot) == KEY_TYPE_P256 &&
           (key_config(eeprom, slot) & (KEY_PRIVATE | KEY_PUB_INFO)) == KEY_PUB_INFO;
}

bool atecc_slot_is_validated(AteccEeprom *eeprom, uint32_t slot)
{
    return (*atecc_slot(eeprom, slot) & 0xf0) == PUBLIC_KEY_VALID;
}

void atecc_mark_public_key(AteccEeprom *eeprom, uint32_t slot, bool is_valid)
{
    uint8_t *first = atecc_slot(eeprom, slot);

    if (atecc_slot_needs_validation(eeprom, slot)) {
        *first = (*first & 0x0f) | (is_valid ? PUBLIC_KEY_VALID : PUBLIC_KEY_INVALID);
    }
}

void atecc_put_private_key(AteccEeprom *eeprom, uint32_t slot, const uint8_t *key)
{
    memset(atecc_slot(eeprom, slot), 0, ATECC_KEY_PAD);
    memcpy(atecc_slot(eeprom, slot) + ATECC_KEY_PAD, key, ATECC_BLOCK);
}

void atecc_serial(const AteccEeprom *eeprom, uint8_t serial[ATECC_SERIAL_SIZE])
{
    memcpy(serial, eeprom->config, SERIAL_HEAD);
    memcpy(serial + SERIAL_HEAD, eeprom->config + SERIAL_TAIL_AT, ATECC_SERIAL_SIZE - SERIAL_HEAD);
}

void atecc_put_serial(AteccEeprom *eeprom, const uint8_t serial[ATECC_SERIAL_SIZE])
{
    memcpy(eeprom->config, serial, SERIAL_HEAD);
    memcpy(eeprom->config + SERIAL_TAIL_AT, serial + SERIAL_HEAD, ATECC_SERIAL_SIZE - SERIAL_HEAD);
}

uint8_t atecc_address(const AteccEeprom *eeprom)
{
    const uint8_t extra = eeprom->config[CONFIG_USER_EXTRA_ADD];
    const bool uses_extra = extra && eeprom->config[CONFIG_CHIP_MODE] & CHIP_MODE_EXTRA_ADDRESS;

    return (uses_extra ? extra : eeprom->config[CONFIG_I2C_ADDRESS]) >> 1;
}

/* A counter is four big-endian halves: two rows of bits that are cleared in turn, 16 counts each,
 * and how often each row has been refilled. */
enum { ROW_A, ROW_B, REFILLS_A, REFILLS_B, HALVES, ROW_BITS = 16, BOTH_ROWS = 32 };

uint32_t atecc_counter(const AteccEeprom *eeprom, uint32_t counter)
{
    const uint8_t *bytes = &eeprom->config[CONFIG_COUNTERS + counter * 2 * HALVES];
    uint32_t halves[HALVES];
    uint32_t row = ROW_A;
    uint32_t value = 0;

    for (uint32_t i = 0; i < HALVES; i++, bytes += 2) {
        halves[i] = (uint32_t)bytes[0] << 8 | bytes[1];
    }
    row = halves[ROW_A] ? ROW_A : ROW_B;
    value = halves[REFILLS_A + row] * BOTH_ROWS + (row + 1) * ROW_BITS -
            (uint32_t)__builtin_popcount(halves[row]);
    return value < ATECC_COUNTER_MAX ? value : ATECC_COUNTER_MAX;
}

void atecc_put_counter(AteccEeprom *eeprom, uint32_t counter, uint32_t value)
{
    const uint32_t lagging = value < ROW_BITS ? 0 : value - ROW_BITS;
    const uint32_t halves[HALVES] = {0xffffU >> value % BOTH_ROWS, 0xffffU >> lagging % BOTH_ROWS,
                                     value / BOTH_ROWS, lagging / BOTH_ROWS};
    uint8_t *bytes = &eeprom->config[CONFIG_COUNTERS + counter * 2 * HALVES];

    for (uint32_t i = 0; i < HALVES; i++) {
        *bytes++ = (uint8_t)(halves[i] >> 8);
        *bytes++ = (uint8_t)halves[i];
    }
}

/* The data sheet says that a counter loses no count, and may gain more than one. */
static void tear_counters(AteccEeprom *eeprom, const AteccEeprom *goal, uint64_t noise)
{
    for (uint32_t counter = 0; counter < ATECC_COUNTERS; counter++) {
        const uint32_t before = atecc_counter(eeprom, counter);
        const uint32_t after = before + (uint32_t)(random_at(noise, counter) % 3);

        if (atecc_counter(goal, counter) != before) {
            atecc_put_counter(eeprom, counter,
                              after < ATECC_COUNTER_MAX ? after : ATECC_COUNTER_MAX);
        }
    }
}

/* It says nothing of other writes. It is assumed that each byte that has to change is erased at a
 * moment of its own in the first half, and programmed half the write later. */
void atecc_tear(AteccEeprom *eeprom, const AteccEeprom *goal, double done, uint64_t noise)
{
    const size_t first = config_is_locked(eeprom) ? offsetof(AteccEeprom, otp) : 0;
    uint8_t *bytes = (uint8_t *)eeprom;
    const uint8_t *wanted = (const uint8_t *)goal;

    if (config_is_locked(eeprom)) {
        tear_counters(eeprom, goal, noise);
    }
    for (size_t i = first; i < offsetof(AteccEeprom, is_absent); i++) {
        const double erased_at = (double)(random_at(noise, i) >> 32) * 0x1p-33;

        if (bytes[i] != wanted[i] && done > erased_at) {
            bytes[i] = done > erased_at + 0.5 ? wanted[i] : UINT8_MAX;
        }
    }
}
