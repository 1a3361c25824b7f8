/* Fetches, loads and stores that translated code cannot serve from a cache by itself. */
#include "emulator/engine/qemu/or1k/or1k.h"

#include "accel/tcg/internal.h"
#include "emulator/engine/qemu/listening.h"
#include "tcg/tcg.h"

enum { TLB_VALID = 1 << 0, TLB_CACHE_INHIBIT = 1 << 1, LINES_LOOKED_AHEAD = 16 };

_Noreturn static void fault(Or1kException exception, uint32_t address, uintptr_t host_pc)
{
    or1k.fault_address = address;
    or1k.cpu->exception_index = (int)exception;
    cpu_loop_exit_restore(or1k.cpu, host_pc);
}

/* After a page fault, the address is translated all the same. */
Or1kException or1k_translate_address(CacheUse use, uint32_t address, CacheAccess *access)
{
    static const uint32_t rights[][2] = {
        [CACHE_FETCH] = {UXE, SXE}, [CACHE_LOAD] = {URE, SRE}, [CACHE_STORE] = {UWE, SWE}};
    const uint32_t sr = or1k.env->sr;
    const bool is_code = use == CACHE_FETCH;
    const Or1kTlbEntry *entry = NULL;

    access->use = use;
    access->address = address;
    access->is_cached = sr & (is_code ? SR_ICE : SR_DCE);
    if (!(sr & (is_code ? SR_IME : SR_DME))) {
        return OR1K_NO_EXCEPTION;
    }
    entry = &(is_code ? or1k.control.code_tlb
                      : or1k.control.data_tlb)[address / OR1K_PAGE % OR1K_TLB_SETS];
    if (!(entry->match & TLB_VALID) || entry->match / OR1K_PAGE != address / OR1K_PAGE) {
        return is_code ? OR1K_CODE_TLB_MISS : OR1K_DATA_TLB_MISS;
    }
    access->address = merge_bits(entry->translation, address, OR1K_PAGE - 1);
    access->is_cached &= is_code || !(entry->translation & TLB_CACHE_INHIBIT);
    if (!(entry->translation & rights[use][sr & SR_SM])) {
        return is_code ? OR1K_CODE_PAGE_FAULT : OR1K_DATA_PAGE_FAULT;
    }
    return OR1K_NO_EXCEPTION;
}

static CacheAccess locate(CacheUse use, uint32_t address, uint32_t size, uintptr_t host_pc)
{
    CacheAccess access = {.size = size};
    const Or1kException exception =
        address & (size - 1) ? OR1K_ALIGNMENT : or1k_translate_address(use, address, &access);

    if (exception) {
        fault(exception, address, host_pc);
    }
    return access;
}

/* A device must see the exact time, which only a block's last instruction knows. */
static void end_block_here(uintptr_t host_pc)
{
    if (!cpu_neg(or1k.cpu)->at_last_insn) {
        cpu_io_recompile(or1k.cpu, host_pc);
    }
}

/* The paper's guard raises its alarm later; the hardened one never lets the line in. */
static void access_guarded(CacheAccess access, uint8_t *bytes, uintptr_t host_pc)
{
    if (caches_access(&or1k.path, access, bytes)) {
        return;
    }
    end_block_here(host_pc);
    or1k.control.violation_address = line_address(access.address);
    hook_io_write(OR1K_SPR_ADDRESS(MEMGUARD_SPR_VIOLATION), 4, false, host_pc,
                  or1k.control.violation_address);
    if (or1k.path.caches->guard.mode == MEMGUARD_HARDENED) {
        or1k.is_violation = true;
        fault(OR1K_BUS_ERROR, or1k.control.violation_address, host_pc);
    }
    access.takes_unverified = true;
    caches_access(&or1k.path, access, bytes);
}

static bool is_sram(uint32_t address)
{
    return address % OR1K_UNCACHED < MEMGUARD_MEMORY;
}

/* What a fetch would find now, unverified. False if that would be a violation. */
static bool look_at_line(CacheAccess access, MemguardLine *line)
{
    const Cache *cache = &or1k.path.caches->code;
    const uint32_t address = line_address(access.address);

    if (address >= OR1K_UNCACHED) {
        memcpy(line, or1k.path.memory.lines + address % OR1K_UNCACHED, sizeof *line);
    } else if (access.is_cached && cache_holds(cache, address)) {
        *line = cache->lines[cache_index(cache, address)];
    } else {
        return memguard_read(&or1k.path.caches->guard, &or1k.path.memory, address, line);
    }
    return true;
}

/* Says whether that was a change. */
static bool translate_from(uint32_t address, const MemguardLine *line)
{
    if (memcmp(or1k.translated + address, line, sizeof *line) == 0) {
        return false;
    }
    memcpy(or1k.translated + address, line, sizeof *line);
    qemu_forget_code(address, sizeof *line);
    return true;
}

void or1k_follow_code_cache(void)
{
    const Cache *cache = &or1k.path.caches->code;

    for (uint32_t i = 0; i < cache->size / MEMGUARD_LINE; i++) {
        if (cache->tags[i] != CACHE_NO_LINE) {
            translate_from(cache->tags[i], &cache->lines[i]);
        }
    }
}

/* So that a new block is not translated again for each of its lines. */
static void look_ahead(uint32_t address)
{
    const uint32_t end = MIN(address + LINES_LOOKED_AHEAD * MEMGUARD_LINE, MEMGUARD_MEMORY);

    for (; address < end; address += MEMGUARD_LINE) {
        MemguardLine line;

        look_at_line((CacheAccess){.address = address, .is_cached = true}, &line);
        translate_from(address, &line);
    }
}

/* False if the code there was translated from something else. */
static bool follow_line(CacheAccess access, const MemguardLine *line)
{
    const uint32_t address = line_address(access.address) % OR1K_UNCACHED;
    Cache *cache = &or1k.path.caches->code;

    if (!translate_from(address, line)) {
        return true;
    }
    /* Only a fetch that went round the cache can have found something other than its copy. */
    if (cache_holds(cache, address)) {
        cache_invalidate(cache, address);
    }
    if (access.address < OR1K_UNCACHED) {
        look_ahead(address + MEMGUARD_LINE);
    }
    return false;
}

static const uint8_t *code_at(uint32_t address)
{
    const MemorySpec *memory = NULL;

    if (is_sram(address)) {
        return or1k.translated + address % OR1K_UNCACHED;
    }
    memory = machine_memory_at(or1k.board->machine, address, 4);
    return memory && memory->kind == MEMORY_FLASH ? board_bytes_at(or1k.board, address, 4) : NULL;
}

uint32_t or1k_instruction_at(uint32_t pc)
{
    CacheAccess access;
    const uint8_t *code =
        pc % 4 || or1k_translate_address(CACHE_FETCH, pc, &access) == OR1K_CODE_TLB_MISS
            ? NULL
            : code_at(access.address);

    return code ? (uint32_t)ldl_be_p(code) : UINT32_MAX;
}

bool or1k_fetch_is_quiet(uint32_t pc, uint32_t word)
{
    CacheAccess access;
    MemguardLine line;

    if (or1k_instruction_at(pc) != word || or1k_translate_address(CACHE_FETCH, pc, &access)) {
        return false;
    }
    return !is_sram(access.address) ||
           ((!access.is_cached || access.address >= OR1K_UNCACHED ||
             cache_holds(&or1k.path.caches->code, access.address)) &&
            look_at_line(access, &line) &&
            memcmp(&line, code_at(line_address(access.address)), sizeof line) == 0);
}

/* QEMU only needs a page under which to file a block. Faults are raised as the block runs. */
bool or1k_fill_tlb(CPUState *cpu, vaddr address, G_GNUC_UNUSED int size,
                   G_GNUC_UNUSED MMUAccessType type, int mmu_index, G_GNUC_UNUSED bool probe,
                   G_GNUC_UNUSED uintptr_t host_pc)
{
    const uint32_t page = (uint32_t)address / OR1K_PAGE * OR1K_PAGE;
    CacheAccess access;
    const bool is_mapped =
        or1k_translate_address(CACHE_FETCH, page, &access) != OR1K_CODE_TLB_MISS &&
        code_at(access.address);

    tlb_set_page(cpu, page, is_mapped ? access.address : 0, PAGE_EXEC, mmu_index, OR1K_PAGE);
    return true;
}

_Noreturn static void translate_again(uintptr_t host_pc)
{
    TranslationBlock *block = tcg_tb_lookup(host_pc);

    cpu_restore_state(or1k.cpu, host_pc);
    tb_phys_invalidate(block, (tb_page_addr_t)-1);
    cpu_loop_exit_noexc(or1k.cpu);
}

/* `word` is what the block was translated from. */
void HELPER(fetch)(G_GNUC_UNUSED CPUOpenRISCState *env, uint32_t pc, uint32_t word)
{
    const uintptr_t host_pc = GETPC();
    CacheAccess access = locate(CACHE_FETCH, pc, 4, host_pc);
    const uint8_t *code = code_at(access.address);
    MemguardLine line;
    bool is_sound = true;

    if (!code) {
        fault(OR1K_BUS_ERROR, pc, host_pc);
    }
    if (is_sram(access.address)) {
        is_sound = look_at_line(access, &line);
        if (!follow_line(access, &line)) {
            translate_again(host_pc);
        }
    }
    if ((uint32_t)ldl_be_p(code) != word) {
        translate_again(host_pc);
    }
    if (!is_sound) {
        access_guarded(access, line.bytes, host_pc);
    } else if (access.is_cached && access.address < MEMGUARD_MEMORY) {
        caches_take_code(or1k.path.caches, access.address, &line);
    }
}

/* Says whether it is done; if not, the access is for the board's bus. */
static bool access_memory(CacheAccess access, uint8_t *bytes, uintptr_t host_pc)
{
    const uint8_t *raw = NULL;

    if (access.address < MEMGUARD_MEMORY) {
        access_guarded(access, bytes, host_pc);
        return true;
    }
    if (access.use == CACHE_STORE && is_sram(access.address)) {
        memcpy(or1k.path.memory.lines + access.address % OR1K_UNCACHED, bytes, access.size);
        qemu_forget_loop();
        return true;
    }
    /* It may be for a signature. */
    if (access.address - OR1K_UNCACHED < 2 * MEMGUARD_MEMORY && !is_sram(access.address)) {
        memguard_settle(&or1k.path.memory);
    }
    raw = access.use == CACHE_LOAD ? board_bytes_at(or1k.board, access.address, access.size) : NULL;
    if (raw) {
        memcpy(bytes, raw, access.size);
    }
    return raw != NULL;
}

static uint32_t access_data(CacheUse use, uint32_t address, uint32_t size, uint32_t value,
                            uintptr_t host_pc)
{
    const CacheAccess access = locate(use, address, size, host_pc);
    uint32_t word = GUINT32_TO_BE(value);
    uint64_t answer = 0;

    if (!QTAILQ_EMPTY(&or1k.cpu->watchpoints)) {
        cpu_check_watchpoint(or1k.cpu, address, size, MEMTXATTRS_UNSPECIFIED,
                             use == CACHE_STORE ? BP_MEM_WRITE : BP_MEM_READ, host_pc);
    }
    if (access_memory(access, (uint8_t *)&word + sizeof word - size, host_pc)) {
        return GUINT32_FROM_BE(word);
    }
    end_block_here(host_pc);
    if (access.address - OR1K_SPR_WINDOW < 4 * OR1K_SPRS ||
        !(use == CACHE_STORE ? hook_io_write(access.address, size, false, host_pc, value)
                             : hook_io_read(access.address, size, false, host_pc, &answer))) {
        fault(OR1K_BUS_ERROR, address, host_pc);
    }
    return (uint32_t)answer;
}

/* A listener is told where it has gone in memory. */
static uint32_t note_access(CacheUse use, uint32_t address, uint32_t size, uint32_t value)
{
    CacheAccess access;

    if (listening.listener) {
        or1k_translate_address(use, address, &access);
        listening.reported.accesses[0] = (CpuAccess){
            access.address, size, value & UINT32_MAX >> (32 - 8 * size), use == CACHE_STORE};
        listening.reported.access_count = 1;
    }
    return value;
}

uint32_t HELPER(load)(G_GNUC_UNUSED CPUOpenRISCState *env, uint32_t address, uint32_t size)
{
    return note_access(CACHE_LOAD, address, size,
                       access_data(CACHE_LOAD, address, size, 0, GETPC()));
}

void HELPER(store)(G_GNUC_UNUSED CPUOpenRISCState *env, uint32_t address, uint32_t size,
                   uint32_t value)
{
    access_data(CACHE_STORE, address, size, value, GETPC());
    note_access(CACHE_STORE, address, size, value);
}
