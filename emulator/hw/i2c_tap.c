#include "emulator/hw/i2c_tap.h"

#include <string.h>

static bool matches(const I2cPattern *pattern, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t i = 0; i < pattern->size; i++) {
        if (i >= size || (bytes[i] ^ pattern->bytes[i]) & pattern->mask[i]) {
            return false;
        }
    }
    return size > 0;
}

static bool concerns(const I2cTap *tap, const I2cRule *rule)
{
    return rule->pattern.address == tap->address_byte >> 1;
}

static bool spend(I2cRule *rule)
{
    if (rule->times == 0) {
        return false;
    }
    rule->times -= rule->times != I2C_EVERY_TIME;
    return true;
}

static uint8_t change(I2cTap *tap, I2cAction action, uint8_t byte)
{
    for (I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        if (rule->is_acting && rule->action == action && concerns(tap, rule)) {
            const uint32_t index = rule->position++ - rule->at;

            rule->has_acted |= index < rule->size;
            byte = index < rule->size ? rule->bytes[index] : byte;
        }
    }
    return byte;
}

static uint8_t pass_written(I2cTap *tap, Device *bus, uint8_t byte)
{
    bool is_dropped = false;

    for (I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        if (rule->is_acting && rule->action == I2C_DROP_REQUEST && concerns(tap, rule)) {
            is_dropped = rule->has_acted = true;
        }
    }
    return is_dropped ? I2C_ACK
                      : i2c_bus_deliver(bus, I2C_WRITE | change(tap, I2C_CHANGE_REQUEST, byte));
}

/* Returns the part's answer to the last byte that was held. */
static uint8_t decide(I2cTap *tap, Device *bus)
{
    uint8_t answer = I2C_ACK;

    for (I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        const bool awaits_answer =
            rule->is_acting && rule->action == I2C_CHANGE_ANSWER && rule->position == 0;

        if (concerns(tap, rule) && !awaits_answer && rule->action != I2C_CUT_OFF) {
            rule->is_acting = matches(&rule->pattern, tap->held, tap->held_count) && spend(rule);
            rule->position = 0;
        }
    }
    for (uint32_t i = 0; i < tap->held_count && answer == I2C_ACK; i++) {
        answer = pass_written(tap, bus, tap->held[i]);
    }
    tap->is_undecided = false;
    return answer;
}

static uint8_t take_written(I2cTap *tap, Device *bus, uint8_t byte)
{
    if (!tap->is_undecided) {
        return pass_written(tap, bus, byte);
    }
    tap->held[tap->held_count++] = byte;
    for (const I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        if (concerns(tap, rule) && rule->pattern.size > tap->held_count) {
            return I2C_ACK;
        }
    }
    return decide(tap, bus);
}

static uint8_t take_address(I2cTap *tap, Device *bus, uint8_t byte)
{
    uint8_t answer = 0;

    tap->address_byte = byte;
    for (I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        if (rule->action == I2C_CUT_OFF && concerns(tap, rule) && spend(rule)) {
            i2c_bus_deliver(bus, I2C_STOP);
            return I2C_NOT_NOW;
        }
    }
    answer = i2c_bus_deliver(bus, I2C_ADDRESS | byte);
    tap->is_acknowledged = answer == I2C_ACK;
    tap->is_undecided = tap->is_acknowledged && !(byte & 1);
    tap->held_count = 0;
    return answer;
}

static void record(I2cTap *tap, uint32_t frame)
{
    enum { HALF = I2C_TAP_FRAMES / 2 };

    if (tap->frame_count == I2C_TAP_FRAMES) {
        memcpy(tap->frames, tap->frames + HALF, HALF * sizeof *tap->frames);
        tap->frame_count = HALF;
        tap->first_unclaimed -= MIN(tap->first_unclaimed, HALF);
        tap->has_lost_frames = true;
    }
    tap->frames[tap->frame_count++] = (uint16_t)frame;
}

static void end_transfer(I2cTap *tap, Device *bus)
{
    if (tap->is_undecided) {
        decide(tap, bus);
    }
    if (tap->is_acknowledged) {
        record(tap, I2C_STOP);
    }
    tap->is_acknowledged = false;
}

uint8_t i2c_tap_exchange(I2cTap *tap, Device *bus, uint32_t frame)
{
    const I2cFrame kind = i2c_frame_kind(frame);
    uint8_t answer = 0;

    if (kind == I2C_ADDRESS || kind == I2C_STOP) {
        end_transfer(tap, bus);
    }
    if (kind == I2C_ADDRESS) {
        answer = take_address(tap, bus, (uint8_t)frame);
    } else if (!tap->is_acknowledged) {
        answer = i2c_bus_deliver(bus, frame);
    } else if (kind == I2C_WRITE) {
        answer = take_written(tap, bus, (uint8_t)frame);
    } else {
        answer = change(tap, I2C_CHANGE_ANSWER, i2c_bus_deliver(bus, frame));
        frame = I2C_READ | answer;
    }
    if (tap->is_acknowledged) {
        record(tap, frame);
    }
    return answer;
}

static bool is_unused(const I2cRule *rule)
{
    return !rule->has_acted && rule->action != I2C_CUT_OFF;
}

uint32_t i2c_tap_unused_rule(const I2cTap *tap)
{
    for (const I2cRule *rule = tap->rules; rule < tap->rules + tap->rule_count; rule++) {
        if (is_unused(rule)) {
            return rule->line;
        }
    }
    return tap->unused_line;
}

static void remove_rules_if(I2cTap *tap, bool (*goes)(const I2cRule *, uint8_t), uint8_t address)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < tap->rule_count; i++) {
        if (!goes(&tap->rules[i], address)) {
            tap->rules[kept++] = tap->rules[i];
        } else if (is_unused(&tap->rules[i])) {
            tap->unused_line = tap->rules[i].line;
        }
    }
    tap->rule_count = kept;
}

static bool is_used_up(const I2cRule *rule, G_GNUC_UNUSED uint8_t address)
{
    return rule->times == 0 &&
           (!rule->is_acting || rule->position >= rule->at + MAX(rule->size, 1));
}

static bool is_for(const I2cRule *rule, uint8_t address)
{
    return rule->pattern.address == address;
}

bool i2c_tap_add_rule(I2cTap *tap, const I2cRule *rule)
{
    remove_rules_if(tap, is_used_up, 0);
    if (tap->rule_count == I2C_TAP_RULES) {
        return false;
    }
    tap->rules[tap->rule_count++] = *rule;
    return true;
}

void i2c_tap_remove_rules(I2cTap *tap, uint8_t address)
{
    remove_rules_if(tap, is_for, address);
}

/* Appends the bytes of the transfer that starts at `at`. Returns where its stop is, or will be. */
static uint32_t gather(const I2cTap *tap, uint32_t at, GByteArray *bytes)
{
    while (++at < tap->frame_count && tap->frames[at] != I2C_STOP) {
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)tap->frames[at]}, 1);
    }
    return at;
}

static bool gather_answer(const I2cTap *tap, uint32_t at, uint32_t write_frame, GByteArray *answer,
                          uint32_t size)
{
    g_byte_array_set_size(answer, 0);
    for (; at < tap->frame_count; at++) {
        if (tap->frames[at] == (write_frame | 1)) {
            at = gather(tap, at, answer);
        } else if (tap->frames[at] == write_frame && answer->len > 0) {
            return true;
        }
        if (size && answer->len >= size) {
            g_byte_array_set_size(answer, size);
            return true;
        }
    }
    return false;
}

bool i2c_tap_claim(I2cTap *tap, const I2cPattern *pattern, GByteArray *request, GByteArray *answer,
                   uint32_t answer_size)
{
    const uint32_t write_frame = I2C_ADDRESS | (uint32_t)pattern->address << 1;

    for (uint32_t at = tap->first_unclaimed; at < tap->frame_count; at++) {
        if (tap->frames[at] != write_frame) {
            continue;
        }
        g_byte_array_set_size(request, 0);
        at = gather(tap, at, request);
        if (at < tap->frame_count && matches(pattern, request->data, request->len)) {
            if (answer && !gather_answer(tap, at, write_frame, answer, answer_size)) {
                return false;
            }
            tap->first_unclaimed = at;
            return true;
        }
    }
    return false;
}

void i2c_tap_traffic(const I2cTap *tap, uint8_t address, GByteArray *bytes)
{
    for (uint32_t at = 0; at < tap->frame_count; at++) {
        if ((tap->frames[at] | 1U) == (I2C_ADDRESS | (uint32_t)address << 1 | 1)) {
            at = gather(tap, at, bytes);
        }
    }
}
