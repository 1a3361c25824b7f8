/* Arm semihosting, for console output and exit alone: a guest never reaches the host's files. */
#ifndef CPU_ARCH_CORTEX_M_SEMIHOSTING_H
#define CPU_ARCH_CORTEX_M_SEMIHOSTING_H

#include "emulator/cpu/system.h"

void semihosting_call(System *system);

#endif
