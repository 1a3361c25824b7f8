/* The log outlives a crash, since start-up code leaves it alone. */
#include "guest/labs/logger.h"

NOINIT uint8_t event_log[LOG_BYTES];
