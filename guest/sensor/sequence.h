/* Sequence numbers, each of which is in flash before it is handed out. The first is 1. */
#ifndef GUEST_SENSOR_SEQUENCE_H
#define GUEST_SENSOR_SEQUENCE_H

#include <stdint.h>

/* Wherever the power is cut, no number comes twice. */
uint32_t sequence_next(void);
/* The usual mistake, for teaching: it erases the old number, and then writes the new one. */
uint32_t sequence_next_naively(void);

#endif
