/* Takes the pins of the F103's debug port, as early as firmware can. */
#include "guest/m3/m3.h"

#define AFIO_MAPR REGISTER(0x40010004)
enum { MAPR_NO_DEBUG_PORT = 4 << 24 };

void before_startup(void)
{
    RCC_APB2ENR |= APB2_AFIO;
    AFIO_MAPR = MAPR_NO_DEBUG_PORT;
}
