/* QEMU's TLB, laid out for a microcontroller.
 *
 * QEMU picks an entry by the low bits of a page's number, so the first pages of flash, SRAM and the
 * peripherals all evict each other. Here two high bits of the address count too. That spreads the
 * table thinly over 48 MiB of addresses, so the two functions that walk all of it are replaced.
 *
 * A page becomes writable only when it is first stored to, which tells what a loop has changed,
 * and what a snapshot must restore. */
#include "emulator/engine/qemu/arm/arm.h"

#include <sys/mman.h>

#include "emulator/engine/qemu/regions/regions.h"
#include "exec/cputlb.h"
#include "qemu/bitmap.h"

enum { PAGES = 256, AREAS = 4, AREA_SHIFT = 29 - ARM_PAGE_BITS };
enum { SLOTS = AREAS * ARM_MODES * PAGES, MOST_WRITTEN = 8 };

void qemus_tlb_flush_page(CPUState *cpu, target_ulong address);

static Board *own_board;
static CPUTLBEntry *entries;
static DECLARE_BITMAP(filled, SLOTS);

static struct {
    uint32_t count; /* past MOST_WRITTEN, any page may have been */
    bool is_kept;
    const uint8_t *pages[MOST_WRITTEN];
    _Alignas(64) uint8_t copies[MOST_WRITTEN][ARM_PAGE_SIZE];
} written;

static size_t index_of(size_t slot)
{
    return slot / ((size_t)ARM_MODES * PAGES) << AREA_SHIFT | slot % ((size_t)ARM_MODES * PAGES);
}

static void *reserve(size_t entry_size)
{
    const size_t size = (index_of(SLOTS - 1) + 1) * entry_size;
    void *table = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (table == MAP_FAILED) {
        g_error("no room for the TLB: %s", g_strerror(errno));
    }
    madvise(table, size, MADV_NOHUGEPAGE);
    return table;
}

void qemu_spread_tlb(CPUState *cpu, Board *board)
{
    CPUTLB *tlb = env_tlb(cpu->env_ptr);
    CPUTLBEntryFull *details = reserve(sizeof *details);

    g_assert(TARGET_PAGE_BITS == ARM_PAGE_BITS);
    own_board = board;
    entries = reserve(sizeof *entries);
    for (size_t mode = 0; mode < ARM_MODES; mode++) {
        g_free(tlb->f[mode].table);
        g_free(tlb->d[mode].fulltlb);
        tlb->f[mode].table = entries + mode * PAGES;
        tlb->d[mode].fulltlb = details + mode * PAGES;
        tlb->f[mode].mask = ((AREAS - 1) << AREA_SHIFT | (PAGES - 1)) * sizeof *entries;
    }
    bitmap_fill(filled, SLOTS);
    tlb_flush(cpu);
}

static void for_each_entry(CPUState *cpu, void (*change)(CPUTLBEntry *, const void *),
                           const void *context)
{
    for (size_t word = 0; word < G_N_ELEMENTS(filled); word++) {
        for (unsigned long left = filled[word]; left; left &= left - 1) {
            change(&entries[index_of(word * BITS_PER_LONG + (size_t)__builtin_ctzl(left))],
                   context);
        }
    }
    for (size_t mode = 0; mode < ARM_MODES; mode++) {
        for (size_t i = 0; i < CPU_VTLB_SIZE; i++) {
            change(&env_tlb(cpu->env_ptr)->d[mode].vtable[i], context);
        }
    }
}

static void empty(CPUTLBEntry *entry, G_GNUC_UNUSED const void *context)
{
    memset(entry, -1, sizeof *entry);
}

void tlb_flush(CPUState *cpu)
{
    for_each_entry(cpu, empty, NULL);
    bitmap_zero(filled, SLOTS);
    tcg_flush_jmp_cache(cpu);
    regions_forget_pages();
}

void tlb_flush_page(CPUState *cpu, target_ulong addr)
{
    qemus_tlb_flush_page(cpu, addr);
    regions_forget_page(addr);
}

static const uint8_t *written_page(const CPUTLBEntry *entry)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): QEMU keeps it as a number
    return (const uint8_t *)(entry->addend + (entry->addr_write & -(uint32_t)ARM_PAGE_SIZE));
}

static void trap_stores(CPUTLBEntry *entry, const void *context)
{
    const ram_addr_t *range = context;

    if (!(entry->addr_write & (TLB_INVALID_MASK | TLB_MMIO | TLB_DISCARD_WRITE)) &&
        (uintptr_t)written_page(entry) - range[0] < range[1]) {
        entry->addr_write |= TLB_NOTDIRTY;
    }
}

/* Code has been translated from that range of the host's memory. */
void tlb_reset_dirty(CPUState *cpu, ram_addr_t start1, ram_addr_t length)
{
    for_each_entry(cpu, trap_stores, (ram_addr_t[]){start1, length});
    regions_forget_stores();
}

static void note_writable(CPUTLBEntry *entry, bool is_store)
{
    const uint8_t *page = written_page(entry);

    for (uint32_t i = 0; i < written.count; i++) {
        if (written.pages[i] == page) {
            return;
        }
    }
    if (!is_store) {
        entry->addr_write = UINT32_MAX;
    } else if (written.count++ < MOST_WRITTEN) {
        written.pages[written.count - 1] = page;
        if (written.is_kept) {
            memcpy(written.copies[written.count - 1], page, ARM_PAGE_SIZE);
        }
    }
}

void qemu_note_access(uint32_t address, bool may_store)
{
    const Machine *machine = own_board->machine;
    const uint32_t place = machine_unalias(machine, address);
    const MemorySpec *spec = machine_memory_at(machine, place, 1);

    if (spec && spec->kind == MEMORY_SRAM) {
        Memory *memory = board_memory(own_board, spec);

        memory_map(memory, place - spec->base, 1);
        if (may_store) {
            memory_note_store(memory, place - spec->base);
        }
    }
}

void qemu_note_tlb_entry(CPUState *cpu, uint32_t address, int mmu_index, bool is_store)
{
    CPUTLBEntry *entry = tlb_entry(cpu->env_ptr, (uintptr_t)mmu_index, address);
    const size_t index = (size_t)(entry - entries);

    set_bit((long)((index >> AREA_SHIFT) * ARM_MODES * PAGES + index % ((size_t)ARM_MODES * PAGES)),
            filled);
    qemu_note_access(address, false);
    if (written.count <= MOST_WRITTEN && !(entry->addr_write & TLB_MMIO)) {
        note_writable(entry, is_store);
    }
    if (!(entry->addr_write & TLB_MMIO)) { /* which one that forbids stores has too */
        qemu_note_access(address, true);
    }
}

static void forbid_stores(CPUTLBEntry *entry, G_GNUC_UNUSED const void *context)
{
    entry->addr_write |= entry->addr_write & TLB_MMIO ? 0 : UINT32_MAX;
}

void qemu_watch_stores(void)
{
    for_each_entry(current_cpu, forbid_stores, NULL);
    regions_forget_stores();
    written.count = 0;
}

void qemu_keep_ram(void)
{
    if (written.count > MOST_WRITTEN) {
        qemu_watch_stores();
    }
    for (uint32_t i = 0; i < written.count; i++) {
        memcpy(written.copies[i], written.pages[i], ARM_PAGE_SIZE);
    }
    written.is_kept = true;
}

bool qemu_ram_is_as_kept(void)
{
    bool is_same = written.count <= MOST_WRITTEN;

    for (uint32_t i = 0; i < written.count && is_same; i++) {
        is_same = memcmp(written.copies[i], written.pages[i], ARM_PAGE_SIZE) == 0;
    }
    written.is_kept = false;
    return is_same;
}

uint32_t qemu_page_flags(uint32_t address, MMUAccessType type, uint32_t mode)
{
    CPUARMState *env = current_cpu->env_ptr;
    const target_ulong *tag = &tlb_entry(env, mode, address)->addr_read + type;
    const uint32_t page = address & -(uint32_t)ARM_PAGE_SIZE;

    /* An entry for part of a page, as an MPU makes, would only be filled in vain. */
    if ((*tag & -(uint32_t)ARM_PAGE_SIZE) != page) {
        tlb_vaddr_to_host(env, address, type, (int)mode);
    }
    return *tag ^ page;
}

uint32_t *qemu_plain_words(CPUARMState *env, uint32_t address, uint32_t count, bool is_store,
                           int mmu_index)
{
    const MMUAccessType type = is_store ? MMU_DATA_STORE : MMU_DATA_LOAD;
    const uint32_t last = address + 4 * count - 4;
    uintptr_t addend = 0;

    if (address % 4 || qemu_page_flags(address, type, (uint32_t)mmu_index)) {
        return NULL;
    }
    addend = tlb_entry(env, (uintptr_t)mmu_index, address)->addend;
    if ((last ^ address) >= ARM_PAGE_SIZE &&
        (qemu_page_flags(last, type, (uint32_t)mmu_index) ||
         tlb_entry(env, (uintptr_t)mmu_index, last)->addend != addend)) {
        return NULL;
    }
    return (uint32_t *)(addend + address); // NOLINT(performance-no-int-to-ptr): QEMU keeps it so
}
