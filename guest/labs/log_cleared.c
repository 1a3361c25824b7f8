/* The log still outlives a crash, but starts empty after a power-up. */
#include "guest/labs/logger.h"

NOINIT uint8_t event_log[LOG_BYTES];

void before_startup(void)
{
    const bool is_cold = board_take_cold_flag();

    for (size_t i = 0; is_cold && i < sizeof event_log; i++) {
        event_log[i] = 0;
    }
}
