#include "guest/sensor/text.h"

static void add_byte(Text *text, char byte)
{
    if (text->length < TEXT_ROOM) {
        text->bytes[text->length++] = (uint8_t)byte;
    }
}

void text_add(Text *text, const char *more)
{
    while (*more) {
        add_byte(text, *more++);
    }
}

void text_add_number(Text *text, int64_t number)
{
    const uint32_t size = (uint32_t)(number < 0 ? -number : number);
    uint32_t place = 1;

    text_add(text, number < 0 ? "-" : "");
    while (size / place >= 10) {
        place *= 10;
    }
    for (; place; place /= 10) {
        add_byte(text, (char)('0' + size / place % 10));
    }
}

void text_add_base64url(Text *text, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        const uint32_t pair =
            (uint32_t)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0U);

        add_byte(text, digits[pair >> (10 - bit % 8) & 63]);
    }
}
