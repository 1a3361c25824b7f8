/* Closes the debug port, from the next reset on. */
#include "guest/board.h"

void before_startup(void)
{
    board_protect_flash();
}
