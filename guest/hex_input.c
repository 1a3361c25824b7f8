#include "guest/hex_input.h"

size_t console_read_hex(uint8_t *bytes, size_t room)
{
    size_t digits = 0;
    uint32_t value = 0;

    for (char next = console_get(); next != '\n' && next != '\r'; next = console_get()) {
        const uint32_t decimal = (uint32_t)next - '0';
        const uint32_t letter = ((uint32_t)next | 0x20) - 'a';

        if (decimal < 10 || letter < 6) {
            value = value << 4 | (decimal < 10 ? decimal : 10 + letter);
            if (digits / 2 < room) {
                bytes[digits / 2] = (uint8_t)value;
            }
            digits++;
        }
    }
    return digits / 2;
}
