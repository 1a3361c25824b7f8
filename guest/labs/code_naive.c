/* RAM is random at every boot, is it not? */
#include "guest/labs/cells.h"
#include "guest/labs/safe.h"

const char *safe_choose_code(uint32_t *code)
{
    *code = cells_hash();
    return NULL;
}
