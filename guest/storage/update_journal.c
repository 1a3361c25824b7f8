#include "guest/flash.h"
#include "guest/storage/update.h"

/* Each is written as 0, and counts as written if any bit is. */
enum { OPENED, CLOSED, ENTRY_WORDS };
enum { ENTRIES = FLASH_PAGE_WORDS / ENTRY_WORDS };

static uint32_t entries_used;

static bool is_written(uint32_t entry, uint32_t word)
{
    return flash_page(0)[entry * ENTRY_WORDS + word] != UINT32_MAX;
}

static void count_entries(void)
{
    for (entries_used = ENTRIES; entries_used > 0 && !is_written(entries_used - 1, OPENED);) {
        entries_used--;
    }
}

bool journal_is_open(void)
{
    count_entries();
    return entries_used > 0 && !is_written(entries_used - 1, CLOSED);
}

/* This example never erases the journal, so it is good for some hundred updates. */
void journal_open(void)
{
    count_entries();
    entries_used += entries_used < ENTRIES;
    flash_program(0, (entries_used - 1) * ENTRY_WORDS + OPENED, 0);
}

void journal_close(void)
{
    flash_program(0, (entries_used - 1) * ENTRY_WORDS + CLOSED, 0);
}
