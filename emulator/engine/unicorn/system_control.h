/* The registers of the NVIC, SCB, MPU and FPU (Armv7-M Architecture Reference Manual, B3.2 to
 * B3.5). */
#ifndef ENGINE_UNICORN_SYSTEM_CONTROL_H
#define ENGINE_UNICORN_SYSTEM_CONTROL_H

#include "emulator/engine/unicorn/core.h"

enum {
    FPCCR_LAZY_ACTIVE = 1 << 0,
    FPCCR_USER = 1 << 1,
    FPCCR_THREAD = 1 << 3,
    FPCCR_HARD_FAULT_READY = 1 << 4,
    FPCCR_MEMORY_FAULT_READY = 1 << 5,
    FPCCR_BUS_FAULT_READY = 1 << 6,
    FPCCR_LAZY = 1 << 30,
};
#define FPCCR_AUTOMATIC BIT(31)

/* Of an address that cortex_m_owns_register. False is a bus fault. */
bool system_control_access(EngineAccess *access, bool is_write, bool is_privileged);

#endif
