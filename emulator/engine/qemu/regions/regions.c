/* When a region is made, left and given up. */
#include "emulator/engine/qemu/regions/regions.h"

#include "accel/tcg/tb-context.h"
#include "emulator/engine/qemu/regions/profile.h"
#include "emulator/engine/qemu/regions/region.h"
#include "emulator/engine/qemu/regions/values.h"
#include "exec/helper-proto.h"
#include "internals.h"

/* A block is hot when it has run so often. Making a region takes about as long. */
enum { HOT = 1 << 13 };
/* After so many misses, an instruction gets a more general translation, or none. */
enum { SOME_MISSES = 16, MANY_MISSES = UINT8_MAX };
/* Of no effect without plug-ins, so it marks a block that stands in for a region. */
enum { BLOCK_STANDS_IN = CF_MEMI_ONLY };

Profile profiles[PROFILE_SLOTS];
uint32_t region_epoch;
bool regions_are_eager;

static ARMCPU *arm;
static const Board *board;
static const MemorySpec *flash;
static struct {
    uint32_t version;
    bool has_profile;
} * pages;
static GPtrArray *regions;
static unsigned flushes;
static bool is_off;

static bool has_bus_fault;
static uint32_t bus_fault_address;

/* NULL unless it is of flash that may simply be run and read. */
static const uint32_t *page_version(uint32_t address, uint32_t mode)
{
    const uint32_t offset = machine_unalias(board->machine, address) - flash->base;

    return offset < flash->size && !qemu_page_flags(address, MMU_INST_FETCH, mode) &&
                   !qemu_page_flags(address, MMU_DATA_LOAD, mode)
               ? &pages[offset / ARM_PAGE_SIZE].version
               : NULL;
}

const uint8_t *region_use_page(Region *region, uint32_t address)
{
    const uint32_t page = address - address % ARM_PAGE_SIZE;
    uint32_t index = 0;

    while (index < region->page_count && region->pages[index].address != page) {
        index++;
    }
    if (index == region->page_count) {
        const uint32_t *version = page_version(page, region->mode);

        if (!version || index == MOST_REGION_PAGES) {
            return NULL;
        }
        region->pages[region->page_count++] = (CodePage){page, *version};
    }
    return board_bytes_at(board, address, 1);
}

static void check_pages(Region *region)
{
    for (const CodePage *page = region->pages; page < region->pages + region->page_count; page++) {
        const uint32_t *version = page_version(page->address, region->mode);

        if (!version || *version != page->version) {
            tb_phys_invalidate(region->block, (tb_page_addr_t)-1);
            return;
        }
    }
    region->epoch = region_epoch;
}

void regions_forget_code(uint32_t address, uint32_t size)
{
    const uint32_t offset = address - flash->base;

    if (offset >= flash->size || !size) {
        return;
    }
    for (uint32_t page = offset / ARM_PAGE_SIZE; page <= (offset + size - 1) / ARM_PAGE_SIZE;
         page++) {
        const uint32_t start = MAX(offset, page * ARM_PAGE_SIZE);
        const uint32_t end = MIN(offset + size, (page + 1) * ARM_PAGE_SIZE);

        pages[page].version++;
        if (pages[page].has_profile) {
            memset(profile_of(flash->base + start), 0, (end - start) / 2 * sizeof(Profile));
        }
    }
    region_epoch++;
}

void regions_forget_page(uint32_t address)
{
    windows_close_page(address);
    region_epoch += machine_unalias(board->machine, address) - flash->base < flash->size;
}

void regions_forget_pages(void)
{
    windows_close(WINDOWS - 1);
    region_epoch++;
}

void regions_forget_stores(void)
{
    windows_close(WINDOW_SRAM_STORES);
}

static void translate_again(TranslationBlock *block)
{
    profile_of(block->pc)->wants_region = true;
    profile_of(block->pc)->cooled = profile_of(block->pc)->heat;
    tb_phys_invalidate(block, (tb_page_addr_t)-1);
}

static void note_miss(const Region *region, const Exit *exit, uint32_t address)
{
    Profile *profile = profile_of(exit->pc);
    const MMUAccessType access =
        exit->window == WINDOW_SRAM_STORES ? MMU_DATA_STORE : MMU_DATA_LOAD;
    bool is_in_memory = false;

    if (exit->kind == EXIT_WINDOW &&
        window_open(exit->window, region->mode, address - exit->before, exit->size)) {
        return;
    }
    if (exit->kind >= EXIT_WINDOW && exit->kind <= EXIT_DEVICE) {
        const uint32_t flags = qemu_page_flags(address, access, region->mode);

        is_in_memory = !flags;
        /* The TLB has only lacked the page. */
        if (exit->kind != EXIT_WINDOW && flags == (exit->kind == EXIT_TLB ? 0 : TLB_MMIO) &&
            address % exit->size == 0) {
            return;
        }
    }
    profile->misses = (uint8_t)MIN(profile->misses + 1, MANY_MISSES);
    if (profile->misses >= SOME_MISSES && exit->kind == EXIT_WINDOW && is_in_memory) {
        profile->needs_tlb = true;
    } else if (profile->misses >= SOME_MISSES && exit->kind == EXIT_MISPREDICTED) {
        profile->is_unpredictable = true;
    } else if (profile->misses == MANY_MISSES) {
        profile->stays_outside = true;
    } else {
        return;
    }
    translate_again(region->block);
}

const void *region_leave(Region *region, uint32_t number, uint32_t budget, uint32_t address)
{
    CPUState *cpu = &arm->parent_obj;
    CPUARMState *env = &arm->env;
    const Exit *exit = &region->exits[number];

    cpu_neg(cpu)->icount_decr.u32 = budget + exit->refund;
    cpu_neg(cpu)->only_registers_changed &= !exit->has_stored && !region->has_stored;
    env->regs[CORTEX_M_PC] = exit->kind == EXIT_COMPUTED || exit->kind == EXIT_RETURNING
                                 ? env->regs[CORTEX_M_PC]
                                 : exit->pc;
    env->condexec_bits = exit->it_state;
    if (exit->kind < EXIT_AT_ENTRY) {
        const bool ends_exception =
            exit->kind == EXIT_RETURNING && env->regs[CORTEX_M_PC] >= EXC_RETURN_MIN_MAGIC;

        if (ends_exception || (int32_t)budget < 0) {
            qemu_take_exceptions(ends_exception);
        }
        return helper_lookup_tb_ptr(env);
    }
    if (exit->counted) {
        listening_abandon(exit->counted, true);
    }
    if (exit->kind == EXIT_AT_ENTRY && region->epoch != region_epoch) {
        check_pages(region);
        return helper_lookup_tb_ptr(env);
    }
    if (has_bus_fault) {
        has_bus_fault = false;
        qemu_raise_bus_fault(bus_fault_address, exit->window == WINDOW_SRAM_STORES,
                             make_memop_idx(size_memop(exit->size), region->mode), 0);
    }
    if (exit->kind != EXIT_AT_ENTRY) {
        note_miss(region, exit, address);
    }
    cpu->cflags_next_tb = cpu->tcg_cflags | BLOCK_STANDS_IN;
    return tcg_code_gen_epilogue;
}

static inline int64_t reach_device(uint32_t pc, uint32_t address, uint64_t value, uint32_t budget,
                                   uint32_t access, bool is_write)
{
    const uint32_t epoch = region_epoch;
    const uint32_t size = access % DEVICE_ACCESS_BY_USER;
    const bool is_user = access & DEVICE_ACCESS_BY_USER;
    bool answered = false;

    arm->neg.icount_decr.u32 = budget;
    arm->env.regs[CORTEX_M_PC] = pc;
    if (!is_write) {
        answered = hook_io_read(address, size, is_user, 0, &value);
    } else if (G_UNLIKELY(cortex_m_is_private(address))) {
        answered = hook_io_write(address, size, is_user, 0, value);
    } else {
        answered = qemu_write_to_host(address, size, (uint32_t)value);
    }
    if (G_UNLIKELY(!answered)) {
        has_bus_fault = true;
        bus_fault_address = address;
        return -1;
    }
    if (epoch != region_epoch) {
        arm->neg.icount_decr.u16.high = UINT16_MAX;
    }
    return (int64_t)value;
}

int64_t region_read_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                           uint32_t access)
{
    return reach_device(pc, address, value, budget, access, false);
}

int64_t region_write_device(uint32_t pc, uint32_t address, uint32_t value, uint32_t budget,
                            uint32_t access)
{
    return reach_device(pc, address, value, budget, access, true);
}

static void become_hot(TranslationBlock *block)
{
    arm->env.regs[CORTEX_M_PC] = block->pc;
    translate_again(block);
}

static void emit_address_records(void)
{
    TCGOp *tail = tcg_last_op();
    const Profile *profile = NULL;
    TCGOp *op = NULL;

    QTAILQ_FOREACH(op, &tcg_ctx->ops, link)
    {
        if (op->opc == INDEX_op_insn_start) {
            profile = profile_of((uint32_t)op->args[0]);
        } else if (profile && (op->opc == INDEX_op_qemu_ld_i32 || op->opc == INDEX_op_qemu_st_i32 ||
                               op->opc == INDEX_op_qemu_st8_i32)) {
            tcg_gen_st_i32(temp_tcgv_i32(arg_temp(op->args[1])), pointer_to(profiles),
                           (const char *)&profile->address - (const char *)profiles);
            move_operations(tail, op);
            profile = NULL;
        }
    }
}

static void translate_profiled(const Translation *translation)
{
    TCGv_ptr profile = pointer_to(profile_of(translation->block->pc));
    TCGv_i32 heat = tcg_temp_new_i32();
    TCGv_i32 cooled = tcg_temp_new_i32();
    TCGLabel *hot = gen_new_label();

    tcg_gen_ld_i32(heat, profile, offsetof(Profile, heat));
    tcg_gen_addi_i32(heat, heat, 1);
    tcg_gen_st_i32(heat, profile, offsetof(Profile, heat));
    tcg_gen_ld_i32(cooled, profile, offsetof(Profile, cooled));
    tcg_gen_sub_i32(heat, heat, cooled);
    tcg_gen_brcondi_i32(TCG_COND_GEU, heat, HOT, hot);
    tcg_temp_free_i32(cooled);
    tcg_temp_free_i32(heat);
    qemu_translate_block(translation);
    gen_set_label(hot);
    emit_call(become_hot, NULL, 1, (TCGTemp *[]){tcgv_ptr_temp(pointer_to(translation->block))});
    tcg_gen_exit_tb(NULL, 0);
    emit_address_records();
}

static bool translate_region(const Translation *translation)
{
    Region *region = region_build(translation);

    if (flushes != tb_ctx.tb_flush_count) {
        flushes = tb_ctx.tb_flush_count;
        g_ptr_array_set_size(regions, 0);
    }
    if (region) {
        g_ptr_array_add(regions, region);
    } else {
        tcg_func_start(tcg_ctx);
    }
    return region != NULL;
}

void regions_translate(const Translation *translation)
{
    const TranslationBlock *block = translation->block;
    const uint32_t filters = CF_CLUSTER_MASK & ~(uint32_t)BLOCK_REPORTS_ALL;
    Profile *profile = profile_of(block->pc);
    const uint32_t offset = machine_unalias(board->machine, block->pc) - flash->base;
    const bool is_whole = !is_off && (tb_cflags(block) & ~filters) == CF_USE_ICOUNT &&
                          translation->code && offset < flash->size;

    if (is_whole) {
        pages[offset / ARM_PAGE_SIZE].has_profile = true;
    }
    if (is_whole && (profile->wants_region || regions_are_eager)) {
        profile->wants_region = false;
        profile->starts_no_region = true; /* which stands if QEMU finds it too large */
        if (translation->most_instructions == TCG_MAX_INSNS && translate_region(translation)) {
            profile->starts_no_region = false;
            return;
        }
    }
    (is_whole && !profile->starts_no_region ? translate_profiled
                                            : qemu_translate_block)(translation);
}

void regions_start(Board *our_board)
{
    const char *setting = g_getenv("COLDCELL_REGIONS");

    arm = ARM_CPU(current_cpu);
    board = our_board;
    flash = machine_memory(board->machine, MEMORY_FLASH);
    pages = g_new0(typeof(*pages), flash->size / ARM_PAGE_SIZE + 1);
    regions = g_ptr_array_new_with_free_func(g_free);
    regions_are_eager = g_strcmp0(setting, "always") == 0;
    is_off = g_strcmp0(setting, "never") == 0;
    windows_start(our_board);
    values_start();
}
