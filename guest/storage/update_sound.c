/* A bootloader that closes the journal only once the copy is whole. */
#include "guest/storage/update.h"

int main(void)
{
    if (journal_is_open()) {
        /* The open entry may have weak cells, and read otherwise after the next cut. */
        journal_open();
        slot_install();
        journal_close();
    }
    slot_start();
}
