/* The guest's sequence numbers, on a flash whose power fails at random. */
#include "guest/sensor/sequence.h"
#include "guest/flash.h"
#include "tests/support/testing.h"

static uint32_t pages[FLASH_PAGES][FLASH_PAGE_WORDS];
static jmp_buf power_cut;
static uint32_t torn_erases;

const volatile uint32_t *flash_page(uint32_t page)
{
    return pages[page];
}

/* From a few bits to nearly all. */
static uint32_t some_bits(uint32_t density)
{
    const uint32_t first = g_rand_int(test_random());
    const uint32_t second = g_rand_int(test_random());
    const uint32_t choices[] = {0, first & second, first, first | second, UINT32_MAX};

    return choices[density % G_N_ELEMENTS(choices)];
}

void flash_erase(uint32_t page)
{
    const bool is_torn = g_rand_boolean(test_random());
    const uint32_t density = g_rand_int(test_random());

    for (uint32_t i = 0; i < FLASH_PAGE_WORDS; i++) {
        pages[page][i] |= is_torn ? some_bits(density) : UINT32_MAX;
    }
    if (is_torn) {
        torn_erases++;
        longjmp(power_cut, 1);
    }
}

void flash_program(uint32_t page, uint32_t index, uint32_t word)
{
    const bool is_torn = g_rand_int_range(test_random(), 0, 8) == 0;

    assert_int_equal(pages[page][index], UINT32_MAX);
    pages[page][index] = word | (is_torn ? some_bits(g_rand_int(test_random())) : 0);
    if (is_torn) {
        longjmp(power_cut, 1);
    }
}

/* 0 if the power was cut. */
static uint32_t try_next(uint32_t (*next)(void))
{
    if (setjmp(power_cut)) {
        return 0;
    }
    return next();
}

static uint32_t numbers_out_of_order(uint32_t (*next)(void))
{
    uint32_t last = 0;
    uint32_t wrong = 0;

    memset(pages, 0xff, sizeof pages);
    for (uint32_t round = 0; round < 20000; round++) {
        const uint32_t number = try_next(next);

        wrong += number && (number <= last || number > last + 20);
        last = number ? number : last;
    }
    return wrong;
}

TEST(no_cut_in_a_write_or_an_erase_makes_a_number_come_twice_or_leap)
{
    assert_int_equal(numbers_out_of_order(sequence_next), 0);
    assert_in_range(torn_erases, 30, 300);
}

TEST(the_naive_store_fails_the_same_trial)
{
    assert_in_range(numbers_out_of_order(sequence_next_naively), 1000, 20000);
}
