/* Prints its VERSION, and asks for the update when a key is pressed. */
#include "guest/storage/update.h"

#ifndef VERSION
#define VERSION "1"
#endif

int main(void)
{
    console_start();
    console_print("version " VERSION "\n");
    console_get();
    journal_open();
    console_print("restarting\n");
    console_flush();
    board_reset();
}
