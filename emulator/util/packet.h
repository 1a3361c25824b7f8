/* The packets of Microchip's secure elements: a count, a body and a CRC. Scenarios forge them too.
 */
#ifndef UTIL_PACKET_H
#define UTIL_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACKET_OVERHEAD = 3 };

/* Start with a `crc` of 0. */
uint16_t packet_crc(uint16_t crc, const uint8_t *bytes, size_t size);
/* Returns the packet's size. */
size_t packet_wrap(uint8_t *packet, const uint8_t *body, size_t size);
/* Its count must be at least PACKET_OVERHEAD. */
bool packet_is_intact(const uint8_t *packet);

#endif
