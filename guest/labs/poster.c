/* What the lab opens on: it prints a seed from RAM's power-up pattern, and draws in RAM. */
#include "guest/labs/poster.h"

#include "guest/board.h"
#include "guest/labs/cells.h"
#include "guest/labs/picture.h"

int main(void)
{
    console_start();
    console_print("seed;");
    console_print_word(cells_hash());
    console_print("\n");
    picture_draw();
    poster_idle();
}
