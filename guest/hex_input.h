#ifndef GUEST_HEX_INPUT_H
#define GUEST_HEX_INPUT_H

#include "guest/board.h"

/* Reads a line from the console, and keeps up to `room` of the bytes that its hex digits spell.
 * Returns how many they spell. */
size_t console_read_hex(uint8_t *bytes, size_t room);

#endif
