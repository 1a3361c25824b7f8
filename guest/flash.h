/* Two pages near the end of the chip's own flash, for what must be written a word at a time. */
#ifndef GUEST_FLASH_H
#define GUEST_FLASH_H

#include <stdint.h>

enum { FLASH_PAGES = 2, FLASH_PAGE_WORDS = 512 }; /* of a larger page, only so much is used */

const volatile uint32_t *flash_page(uint32_t page);
void flash_erase(uint32_t page);
/* Only into an erased word. */
void flash_program(uint32_t page, uint32_t index, uint32_t word);

#endif
