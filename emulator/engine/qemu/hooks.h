/* What our patches make QEMU call. The recipe copies this file into QEMU's tree, so a change here
 * rebuilds QEMU; the overlay beside it defines everything declared. */
#ifndef ENGINE_QEMU_HOOKS_H
#define ENGINE_QEMU_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

struct CPUState;

/* Instructions at which translated blocks are cut. Addresses may share a mark: that only makes
 * a block shorter. */
enum {
    HOOK_MARK_ENDS_BLOCK = 1,   /* it has touched a device, which must see its exact time */
    HOOK_MARK_STARTS_BLOCK = 2, /* it has held a breakpoint, so nothing jumps straight to it */
    HOOK_MARK_SLOTS = 1 << 18,
};

extern uint8_t hook_marks[HOOK_MARK_SLOTS];

static inline uint8_t *hook_mark(uint64_t pc)
{
    return &hook_marks[(pc >> 1) & (HOOK_MARK_SLOTS - 1)];
}

/* True where no MPU or MMU can change what an address executes. */
extern bool hook_chain_across_pages;

/* A load or store outside RAM; false is a bus fault. host_pc is in the translated block. */
bool hook_io_read(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t *value);
bool hook_io_write(uint32_t address, uint32_t size, bool user, uintptr_t host_pc, uint64_t value);

/* A word of an exception's frame; NULL unless it is in plain memory, and nothing need be told. */
uint32_t *hook_arm_frame_word(uint32_t address, bool is_store, int mmu_index);
void hook_arm_wait_for_interrupt(void);
void hook_arm_wait_for_event(void);
void hook_arm_send_event(void);
void hook_arm_exception_pended(void);
_Noreturn void hook_arm_lock_up(void);
extern uint32_t hook_arm_priority_mask;

#endif
