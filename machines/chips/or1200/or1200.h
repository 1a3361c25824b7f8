/* The devices of the OR1200 system, and their lines. */
#ifndef MACHINES_CHIPS_OR1200_OR1200_H
#define MACHINES_CHIPS_OR1200_OR1200_H

#include "emulator/cpu/arch/or1k/or1k.h"
#include "memguard_dev/caches.h"
#include "memguard_dev/registers.h"

enum { OR1200_OPTION_MEMGUARD = OPTION_FIRST_OWN, OR1200_OPTION_DCACHE };
enum { OR1200_SRAM, OR1200_SIGNATURES, OR1200_FLASH };
enum { OR1200_FLASH_PAGE = 4 << 10 };

/* A cycle is not a whole number of ticks, so the devices count by these and have no clock line. */
enum { OR1200_MHZ = 100, OR1200_FIVE_CYCLES = 5 * VTIME_US / OR1200_MHZ };

static inline uint64_t or1200_cycles(VTime time)
{
    return time / OR1200_FIVE_CYCLES * 5 + time % OR1200_FIVE_CYCLES * 5 / OR1200_FIVE_CYCLES;
}

/* The first time at which so many have passed. */
static inline VTime or1200_time(uint64_t cycles)
{
    return cycles / 5 * OR1200_FIVE_CYCLES + (cycles % 5 * OR1200_FIVE_CYCLES + 4) / 5;
}

/* Each has one output at most: the clock, the alarm, or its interrupt. */
extern const DeviceType or1200_system, or1200_memguard, or1200_tick, or1200_flash, uart_16550;

MemoryPath or1200_memory_path(const Board *board);

#endif
