/* Two pages of records, each a number and its inverse. A write only clears bits and an erase only
 * sets them, so neither, cut short, leaves a record that passes for another. A page is erased only
 * while the other holds the highest number. */
#include "guest/sensor/sequence.h"

#include "guest/flash.h"

enum { RECORD_WORDS = 2 };
#define ERASED UINT32_MAX

typedef struct {
    uint32_t highest;
    uint32_t page, next_word; /* past all that has been written there, whole or not */
} Position;

static Position scan(uint32_t page)
{
    const volatile uint32_t *words = flash_page(page);
    Position position = {.page = page};

    for (uint32_t at = 0; at < FLASH_PAGE_WORDS; at += RECORD_WORDS) {
        const uint32_t number = words[at];
        const uint32_t inverse = words[at + 1];

        position.highest =
            number == ~inverse && number > position.highest ? number : position.highest;
        position.next_word = (number & inverse) == ERASED ? position.next_word : at + RECORD_WORDS;
    }
    return position;
}

uint32_t sequence_next(void)
{
    const Position first = scan(0);
    const Position second = scan(1);
    Position at = second.highest > first.highest ? second : first;

    if (at.next_word == FLASH_PAGE_WORDS) {
        at = (Position){at.highest, !at.page, 0};
        flash_erase(at.page);
    }
    at.highest++;
    flash_program(at.page, at.next_word, at.highest);
    flash_program(at.page, at.next_word + 1, ~at.highest);
    return at.highest;
}

uint32_t sequence_next_naively(void)
{
    const uint32_t number = *flash_page(0) == ERASED ? 1 : *flash_page(0) + 1;

    flash_erase(0);
    flash_program(0, 0, number);
    return number;
}
