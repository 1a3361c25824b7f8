/* A log of numbered records over two pages, of which the latest whole one counts. A word beside its
 * inverse shows any torn write or erase, as those move bits one way only.
 *
 * A record with weak cells may read whole at one start and torn at the next. So with SETTLES, a
 * start that cannot tell that the log ends firmly writes its choice down again. */
#include <stdbool.h>

#include "guest/flash.h"
#include "guest/storage/settings.h"

/* CLAIM is written first and DONE last, both as 0: any bit of DONE shows that the rest is firm. */
enum { CLAIM, NUMBER, NUMBER_INVERSE, VALUE, VALUE_INVERSE, DONE, RECORD_WORDS };
enum { RECORDS = FLASH_PAGE_WORDS / RECORD_WORDS };

#ifndef SETTLES
#define SETTLES true
#endif
#define ERASED UINT32_MAX

/* A record's number gives its place. */
static uint32_t next_number;

static uint32_t page_of(uint32_t number)
{
    return number / RECORDS % FLASH_PAGES;
}

static const volatile uint32_t *record_of(uint32_t number)
{
    return flash_page(page_of(number)) + number % RECORDS * RECORD_WORDS;
}

void settings_save(uint32_t value)
{
    const uint32_t number = next_number++;
    const uint32_t record[RECORD_WORDS] = {0, number, ~number, value, ~value, 0};

    if (number % RECORDS == 0) {
        flash_erase(page_of(number));
    }
    for (uint32_t word = 0; word < RECORD_WORDS; word++) {
        flash_program(page_of(number), number % RECORDS * RECORD_WORDS + word, record[word]);
    }
}

/* Each word is read once, since a second read might differ. */
static bool find_latest(uint32_t *latest, uint32_t *latest_value)
{
    bool found = false;

    for (uint32_t place = 0; place < FLASH_PAGES * RECORDS; place++) {
        const volatile uint32_t *record = record_of(place);
        const uint32_t number = record[NUMBER];
        const uint32_t value = record[VALUE];

        if (number == ~record[NUMBER_INVERSE] && value == ~record[VALUE_INVERSE] &&
            (!found || number > *latest)) {
            *latest = number;
            *latest_value = value;
            found = true;
        }
    }
    return found;
}

uint32_t settings_load(void)
{
    uint32_t latest = 0;
    uint32_t value = SETTING_DEFAULT;
    bool ends_firmly = false;

    if (find_latest(&latest, &value)) {
        next_number = latest + 1;
        for (uint32_t later = next_number; later % RECORDS != 0; later++) {
            next_number = record_of(later)[CLAIM] == ERASED ? next_number : later + 1;
        }
        /* After a full page, the other may hold a torn record. */
        ends_firmly = record_of(latest)[DONE] != ERASED && next_number == latest + 1 &&
                      next_number % RECORDS != 0;
    }
    if (SETTLES && !ends_firmly) {
        settings_save(value);
    }
    return value;
}
