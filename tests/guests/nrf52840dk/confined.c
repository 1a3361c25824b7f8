/* Linked with --wrap, this gives the weak demo the MPU and no other defence. */
#include "guest/board.h"

void confine_after_all(void) __asm__("__wrap_device_confine");

void confine_after_all(void)
{
    board_confine();
}
