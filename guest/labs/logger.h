#ifndef GUEST_LABS_LOGGER_H
#define GUEST_LABS_LOGGER_H

#include "guest/board.h"

enum { LOG_BYTES = 2048 };

extern uint8_t event_log[LOG_BYTES];

#endif
