/* It also refuses to work in the cold. */
#include "guest/labs/cells.h"
#include "guest/labs/safe.h"

enum { COLDEST_CELSIUS = 10 };

const char *safe_choose_code(uint32_t *code)
{
    *code = cells_hash();
    if (!board_take_cold_flag()) {
        return "soft reset";
    }
    return board_environment().celsius < COLDEST_CELSIUS ? "too cold" : NULL;
}
