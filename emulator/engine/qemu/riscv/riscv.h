/* What the parts of the RISC-V target share. QEMU generates host code and keeps the TLB; the
 * instructions and the whole of the CPU's state are ours. */
#ifndef ENGINE_QEMU_RISCV_H
#define ENGINE_QEMU_RISCV_H

#include "emulator/engine/qemu/runtime.h"

/* QEMU's header has these names for the core that we leave out. */
#undef CSR_MSTATUS
#undef CSR_MSCRATCH
#undef CSR_MCYCLE
#undef MSTATUS_MIE
#undef MSTATUS_MPIE
#undef MSTATUS_MPP
#undef MSTATUS_MPRV

#include "emulator/cpu/arch/riscv/core.h"
#include "emulator/cpu/arch/riscv/decode.h"
#include "emulator/cpu/arch/riscv/riscv.h"

#include "exec/helper-proto.h"

enum { MMU_MACHINE, MMU_USER, MMU_FETCH };
/* What a block is translated for. Its lowest bit is its MMU index. */
enum { BLOCK_USER = 2, BLOCK_LISTENS = 4 };
/* Beside QEMU's marks: a load or store that has gone elsewhere than to SRAM, and one to flash. */
enum { MARK_LEAVES_SRAM = 4, MARK_READS_FLASH = 8 };
enum { LOAD_IS_GUARDED = 8 }; /* added to the size of a load from flash */
enum { LARGEST_FLASH = 4 << 20, NO_LINE = LARGEST_FLASH / CACHE_LINE };
/* No instruction has this code, since a short one has no upper half. */
enum { CANNOT_BE_FETCHED = 0x10000 };

/* Translated code reaches all of this from one register. */
typedef struct {
    RISCVCPU qemu;    /* the room for its registers holds our state */
    CpuAccess access; /* of a load or store, for a listener */
    /* Nonzero for lines that are known to be in the cache. */
    uint8_t is_cached[LARGEST_FLASH / CACHE_LINE];
} Hart;

#define HART_OFFSET(member) ((intptr_t)(offsetof(Hart, member) - offsetof(Hart, qemu.env)))

typedef struct {
    Hart *hart;
    CPUState *cpu;
    RiscvState *state;
    Board *board;
    Device *core;
    const Memory *flash, *sram;
    const uint8_t *flash_bytes;
    uint32_t flash_base, flash_size;
    EngineHost host;
    CpuListener *listener;
    uint32_t block_flags, block_pmp;
    /* Of the exception that is on its way. */
    uint32_t fault_address;
    bool is_atomic, is_protected;
} QemuRiscv;

extern QemuRiscv riscv;

/* In riscv.c. */
/* After any change to the mode, the CSRs or what is pending. */
void riscv_follow_state(void);
/* The instruction has been counted, if it is the cause. */
void riscv_trap(uint32_t cause, uint32_t value);
void riscv_return_from_trap(void);
/* Tells a listener of an instruction that has ended; the pc is the next one's. */
void riscv_report(uint32_t pc, uint32_t code, const CpuAccess *accesses, uint32_t count);

/* In memory.c. */
bool riscv_fill_tlb(CPUState *cpu, vaddr address, int size, MMUAccessType type, int mmu_index,
                    bool probe, uintptr_t host_pc);
G_NORETURN void riscv_raise(uint32_t cause, uint32_t address, uintptr_t host_pc);
bool riscv_access_bus(EngineAccess *access, bool is_write);
bool riscv_may_execute(uint32_t address);
/* Whether fetching that halfword takes no time. */
bool riscv_fetch_is_instant(uint32_t address);
/* After the cache has changed from outside. */
void riscv_forget_lines(void);

/* In translate.c. */
void riscv_start_translator(void);

static inline bool riscv_is_in_flash(uint32_t address)
{
    return address - riscv.flash_base < riscv.flash_size;
}

static inline uint32_t riscv_line_of(uint32_t address)
{
    return (address - riscv.flash_base) / CACHE_LINE;
}

#endif
