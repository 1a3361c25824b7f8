/* What regions need of the Cortex-M target, which defines these. */
#ifndef ENGINE_QEMU_REGIONS_TARGET_H
#define ENGINE_QEMU_REGIONS_TARGET_H

#include "emulator/engine/qemu/runtime.h"

#include "emulator/cpu/arch/cortex_m/cortex_m.h"

enum { ARM_PAGE_BITS = 10, ARM_PAGE_SIZE = 1 << ARM_PAGE_BITS, ARM_MODES = 4 };

/* Those of the TLB, which takes the page in if it may. With none, the access is to plain memory. */
uint32_t qemu_page_flags(uint32_t address, MMUAccessType type, uint32_t mode);
/* Between two blocks, what QEMU's own loop would do: a return, and then an interrupt. */
void qemu_take_exceptions(bool is_returning);
/* Of a load or store; `host_pc` is 0 if the CPU already stands before its instruction. */
void qemu_raise_bus_fault(uint32_t address, bool is_store, MemOpIdx operation, uintptr_t host_pc);

#endif
