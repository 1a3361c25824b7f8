#ifndef CPU_ARCH_CORTEX_M_THUMB_FOOTPRINT_H
#define CPU_ARCH_CORTEX_M_THUMB_FOOTPRINT_H

#include "emulator/cpu/instruction_set.h"

Footprint thumb_footprint(Instruction instruction);

#endif
