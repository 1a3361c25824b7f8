/* A bootloader that takes the request before it copies, so that a bad update cannot loop for ever.
 * A cut during the copy then leaves half an application, and nothing to say so. */
#include "guest/storage/update.h"

int main(void)
{
    if (journal_is_open()) {
        journal_close();
        slot_install();
    }
    slot_start();
}
