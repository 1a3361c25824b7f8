/* Fetches and accesses: what the PMP allows, and the time that flash takes. */
#include "emulator/engine/qemu/riscv/riscv.h"

#include "exec/cpu_ldst.h"
#include "tcg/tcg.h"

/* Loads from flash are shown an address beyond all memory, so that each comes to us. */
#define NOT_MEMORY (UINT64_C(1) << 32)

/* The line of each slot of the cache, if `is_cached` has it. */
static uint32_t known_lines[CACHE_SLOTS];
static bool knows_lines;

void riscv_raise(uint32_t cause, uint32_t address, uintptr_t host_pc)
{
    riscv.fault_address = address;
    riscv.hart->access.size = 0;
    riscv.cpu->exception_index =
        (int)(riscv.is_atomic && cause == RISCV_LOAD_FAULT ? RISCV_STORE_FAULT : cause);
    riscv.is_atomic = false;
    cpu_loop_exit_restore(riscv.cpu, host_pc);
}

static int page_rights(uint32_t address, uint32_t size, int mmu_index)
{
    const uint32_t rights =
        riscv_pmp_rights(&riscv.state->pmp, mmu_index == MMU_USER, address, size);

    return (rights & MAY_READ ? PAGE_READ : 0) | (rights & MAY_WRITE ? PAGE_WRITE : 0);
}

/* A page that the PMP divides is entered for one access at a time. */
bool riscv_fill_tlb(CPUState *cpu, vaddr address, G_GNUC_UNUSED int size, MMUAccessType type,
                    int mmu_index, bool probe, uintptr_t host_pc)
{
    const uint32_t page = (uint32_t)address & ~(uint32_t)(TARGET_PAGE_SIZE - 1);
    const int needed = type == MMU_DATA_STORE ? PAGE_WRITE : PAGE_READ;
    const int whole = page_rights(page, TARGET_PAGE_SIZE, mmu_index);
    const hwaddr physical = page | (riscv_is_in_flash(page) ? NOT_MEMORY : 0);

    if (mmu_index == MMU_FETCH) {
        tlb_set_page(cpu, page, page, PAGE_EXEC, mmu_index, TARGET_PAGE_SIZE);
    } else if (whole & needed) {
        tlb_set_page(cpu, page, physical, whole, mmu_index, TARGET_PAGE_SIZE);
    } else if (page_rights((uint32_t)address, 1, mmu_index) & needed) {
        tlb_set_page(cpu, page, physical, needed, mmu_index, 1);
    } else if (probe) {
        return false;
    } else {
        riscv.is_protected = true;
        riscv_raise(needed == PAGE_READ ? RISCV_LOAD_FAULT : RISCV_STORE_FAULT, (uint32_t)address,
                    host_pc);
    }
    return true;
}

static void wait_for_flash(VTime time)
{
    qemu_forget_loop();
    riscv.host.wait(riscv.host.context, time);
}

static FlashState flash_state(void)
{
    return (FlashState)device_input(riscv.core, CORE_IN_FLASH_STATE);
}

static uint32_t fail_to_read_flash(void)
{
    device_misused(riscv.core,
                   flash_state() == FLASH_READS_ZEROS
                       ? "flash reads as zeros while QSPI0's fctrl has it unmapped"
                       : "flash reads as ones while it is busy with a write or an erase");
    return flash_state() == FLASH_READS_ZEROS ? 0 : UINT32_MAX;
}

static bool has_plain_flash(void)
{
    return flash_state() == FLASH_READS_DATA && !riscv.flash->weak;
}

bool riscv_access_bus(EngineAccess *access, bool is_write)
{
    if (access->address >= RISCV_CYCLES_ADDRESS || !qemu_host_access(access, is_write)) {
        return false;
    }
    if (!is_write && riscv_is_in_flash(access->address)) {
        if (flash_state() != FLASH_READS_DATA) {
            access->value = fail_to_read_flash() >> (32 - 8 * access->size);
        }
        wait_for_flash(
            core_read_flash(riscv.core, access->address - riscv.flash_base, access->size));
    }
    return true;
}

static G_NO_INLINE uint32_t load_through_qemu(uint32_t address, uint32_t size, uintptr_t host_pc)
{
    if (address & (size - 1)) {
        riscv_raise(RISCV_LOAD_MISALIGNED, address, host_pc);
    }
    return (size == 4   ? cpu_ldl_le_data_ra
            : size == 2 ? cpu_lduw_le_data_ra
                        : cpu_ldub_data_ra)(&riscv.hart->qemu.env, address, host_pc);
}

uint32_t HELPER(load)(G_GNUC_UNUSED CPURISCVState *env, uint32_t address, uint32_t size)
{
    const uint32_t offset = address - riscv.flash_base;
    const uint8_t *bytes = NULL;
    uint32_t value = 0;

    if (G_UNLIKELY(size > LOAD_IS_GUARDED || address & (size - 1) || !riscv_is_in_flash(address) ||
                   !has_plain_flash())) {
        return load_through_qemu(address, size % LOAD_IS_GUARDED, GETPC());
    }
    bytes = riscv.flash_bytes + offset;
    value = (uint32_t)(size == 4 ? ldl_le_p(bytes) : size == 2 ? lduw_le_p(bytes) : *bytes);
    /* A block that calls this is in no idle loop. */
    riscv.host.wait(riscv.host.context, core_read_flash(riscv.core, offset, size));
    return value;
}

bool riscv_may_execute(uint32_t address)
{
    return board_bytes_at(riscv.board, address, 2) &&
           riscv_pmp_rights(&riscv.state->pmp, riscv.state->is_user, address, 2) & MAY_EXECUTE;
}

bool riscv_fetch_is_instant(uint32_t address)
{
    return riscv_may_execute(address) &&
           (!riscv_is_in_flash(address) ||
            core_find_line(riscv.core, riscv_line_of(address)) < CACHE_SLOTS);
}

void riscv_forget_lines(void)
{
    for (uint32_t slot = 0; knows_lines && slot < CACHE_SLOTS; slot++) {
        riscv.hart->is_cached[known_lines[slot]] = false;
    }
    knows_lines = false;
}

/* Has the access at the pc translated anew, for where it is going now. */
static void mark_access(void)
{
    const uint32_t pc = riscv.state->pc;
    const RiscvInstruction decoded = riscv_decode(instruction_fetch(riscv.board, pc).code);
    const uint32_t address = riscv.state->x[decoded.rs1] + decoded.immediate;

    *hook_mark(pc) |= MARK_LEAVES_SRAM | (riscv_is_in_flash(address) ? MARK_READS_FLASH : 0) |
                      (board_bytes_at(riscv.board, address, 1) ? 0 : HOOK_MARK_ENDS_BLOCK);
    qemu_forget_code(pc, 2);
}

/* Before the instruction at the pc: for a line that `is_cached` lacks, or with NO_LINE for an
 * access that is not to SRAM. `wanted` has the line, above a count of the instructions of the block
 * that will now not run. */
const void *HELPER(fetch_line)(G_GNUC_UNUSED CPURISCVState *env, uint32_t wanted)
{
    const uint32_t line = wanted / (2 * TCG_MAX_INSNS);
    uint32_t slot = core_find_line(riscv.core, line);

    qemu_retire(0 - (uint64_t)(wanted % (2 * TCG_MAX_INSNS)));
    if (line == NO_LINE) {
        mark_access();
        return tcg_code_gen_epilogue;
    }
    if (slot == CACHE_SLOTS && flash_state() != FLASH_READS_DATA) {
        qemu_retire(1);
        riscv_trap(RISCV_ILLEGAL, fail_to_read_flash());
        return tcg_code_gen_epilogue;
    }
    if (slot == CACHE_SLOTS) {
        wait_for_flash(core_fill_line(riscv.core, line));
        slot = core_find_line(riscv.core, line);
    }
    /* A slot that was never used names line 0, which is then only looked up again. */
    riscv.hart->is_cached[known_lines[slot]] = false;
    riscv.hart->is_cached[line] = knows_lines = true;
    known_lines[slot] = line;
    return tcg_code_gen_epilogue;
}
