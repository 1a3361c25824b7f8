/* What the files of the Cortex-M target share. */
#ifndef ENGINE_QEMU_ARM_H
#define ENGINE_QEMU_ARM_H

#include "emulator/engine/qemu/regions/target.h"

#include "hw/intc/armv7m_nvic.h"

typedef struct {
    ARMCPU *cpu;
    NVICState *nvic;
    CortexMWait wait;
    bool event;
    uint32_t fpu_interrupt; /* as in CpuSpec */
} QemuArm;

void qemu_arm_save(const QemuArm *arm, CortexMState *state);
void qemu_arm_load(QemuArm *arm, const CortexMState *state);

/* The first comes once, before any code runs, and the second after each entry is filled. */
void qemu_spread_tlb(CPUState *cpu, Board *board);
void qemu_note_tlb_entry(CPUState *cpu, uint32_t address, int mmu_index, bool is_store);
/* See CpuPort. */
void qemu_watch_stores(void);
/* Must come before any access to SRAM that does not go through the TLB. */
void qemu_note_access(uint32_t address, bool may_store);
/* Whether instructions have left RAM as it was at the first call. If in doubt, they have not. */
void qemu_keep_ram(void);
bool qemu_ram_is_as_kept(void);
/* NULL unless that access is allowed, and nothing else need know of it. */
uint32_t *qemu_plain_words(CPUARMState *env, uint32_t address, uint32_t count, bool is_store,
                           int mmu_index);

/* False, with nothing changed, if it is not the usual case. */
bool qemu_arm_enter_quickly(const QemuArm *arm);
bool qemu_arm_return_quickly(const QemuArm *arm);
/* PendSV or SysTick. */
void qemu_arm_pend(const QemuArm *arm, int exception);
/* For whoever may have pended or enabled an external interrupt. */
void qemu_arm_interrupts_changed(void);

/* Around an entry or a return, for a listener. Between them the quick ways give a frame's words. */
void qemu_arm_begin_exception(CPUARMState *env, bool is_return);
void qemu_arm_note_frame(const uint32_t *words);
void qemu_arm_end_exception(bool is_locked_up);

/* A `look` for qemu_look_between_blocks, which skips the turns of a loop that only waits. */
uint64_t qemu_arm_look_for_loop(const QemuArm *arm, const TranslationBlock *next);

/* Of a whole word, by its offset in the system control space. False if it is of no region. */
bool qemu_arm_write_mpu_region(ARMCPU *cpu, uint32_t offset, uint32_t value);
/* QEMU checks a fetch only where a block starts, so in a page that the MPU divides, a block must
 * end at each place where it could. The first comes before a run, and forgets those that do not. */
void qemu_arm_follow_mpu(const ARMCPU *cpu, const Machine *machine);
int qemu_arm_instructions_allowed(CPUARMState *env, uint32_t pc, int most);

/* The first comes before translated code runs, and may shut the FPU. The second comes before
 * anything else sees the CPU, and says whether it was shut. Both keep the FPU's interrupt right. */
void qemu_arm_watch_fpu(const QemuArm *arm);
bool qemu_arm_open_fpu(const QemuArm *arm);

/* Accesses to the holes in flash and SRAM go to the host, and no code runs from there. */
void qemu_move_holes(const Board *board);

/* So do loads from pages with weak cells. A page is marked each time that the TLB takes it in. */
void qemu_follow_weak_cells(CPUState *cpu, const Board *board);
void qemu_mark_weak_page(CPUState *cpu, const Board *board, uint32_t address, int mmu_index);

void qemu_follow_watches(CPUState *cpu, const Board *board);
void qemu_mark_watched_page(CPUState *cpu, const Board *board, uint32_t address, int mmu_index);

#endif
