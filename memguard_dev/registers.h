/* The guard's special-purpose registers. */
#ifndef MEMGUARD_DEV_REGISTERS_H
#define MEMGUARD_DEV_REGISTERS_H

enum {
    MEMGUARD_SPR = 0xc000,
    /* The engine reports a line that fails verification by writing its address here. */
    MEMGUARD_SPR_VIOLATION = MEMGUARD_SPR + 2,
    /* A write here logs that a cache is turned on without being invalidated. */
    MEMGUARD_SPR_STALE_CACHE,
    MEMGUARD_SPR_COUNTERS = MEMGUARD_SPR + 16,
};

#endif
