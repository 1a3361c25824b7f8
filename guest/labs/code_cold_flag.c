/* It asks the hardware whether the power has been away. */
#include "guest/labs/cells.h"
#include "guest/labs/safe.h"

const char *safe_choose_code(uint32_t *code)
{
    *code = cells_hash();
    return board_take_cold_flag() ? NULL : "soft reset";
}
