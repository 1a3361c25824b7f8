/* A hardware generator, which no reset or cut can make repeat itself. */
#include "guest/labs/safe.h"

const char *safe_choose_code(uint32_t *code)
{
    return board_noise((uint8_t *)code, sizeof *code) ? NULL : "no noise";
}
