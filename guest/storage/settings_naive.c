/* One checked copy, erased and written anew: between the two, there is none. */
#include "guest/flash.h"
#include "guest/storage/settings.h"

enum { VALUE, INVERSE };

uint32_t settings_load(void)
{
    const uint32_t value = flash_page(0)[VALUE];

    return value == ~flash_page(0)[INVERSE] ? value : SETTING_DEFAULT;
}

void settings_save(uint32_t value)
{
    flash_erase(0);
    flash_program(0, VALUE, value);
    flash_program(0, INVERSE, ~value);
}
