/* Virtual time. A tick divides the cycles of 72 MHz, 64 MHz and 32.768 kHz, and a microsecond;
 * 64 bits of them are 25 years. */
#ifndef UTIL_VTIME_H
#define UTIL_VTIME_H

#include <stdint.h>

typedef uint64_t VTime;

#define VTIME_SECOND UINT64_C(23040000000)
#define VTIME_MS (VTIME_SECOND / 1000)
#define VTIME_US (VTIME_MS / 1000)
#define VTIME_YEAR (VTIME_SECOND * 31557600)
#define VTIME_NEVER UINT64_MAX
#define VTIME_END (25 * VTIME_YEAR) /* no board runs past this, so short sums cannot wrap */

static inline VTime vtime_add(VTime time, VTime span)
{
    return span < VTIME_NEVER - time ? time + span : VTIME_NEVER;
}

/* Clocks are carried as periods, with 0 for a clock that stands still. */
static inline VTime vtime_period(uint64_t hertz)
{
    return hertz ? (VTIME_SECOND + hertz / 2) / hertz : 0;
}

/* A nanosecond is 576/25 ticks. */
static inline VTime vtime_from_ns(uint64_t ns)
{
    return ns / 25 < VTIME_END / 576 ? ns / 25 * 576 + ns % 25 * 576 / 25 : VTIME_END;
}

static inline uint64_t vtime_to_ns(VTime time)
{
    return time / 576 * 25 + (time % 576 * 25 + 288) / 576;
}

static inline double vtime_seconds(VTime time)
{
    return (double)time / (double)VTIME_SECOND;
}

#endif
