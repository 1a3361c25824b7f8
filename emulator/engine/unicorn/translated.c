/* A hook counts each instruction. Unicorn can stop only between instructions outside IT blocks, so
 * to stop anywhere else we take its registers, let it run on to where it can, and ignore what it
 * does. That is harmless, because all its memory is read-only: a hook makes each store, which is
 * also several times faster than Unicorn's own way. */
#include "emulator/engine/unicorn/translated.h"

#include <string.h>
#include <unicorn/unicorn.h>

#include "emulator/cpu/arch/cortex_m/polling_loop.h"
#include "emulator/engine/unicorn/code.h"
#include "emulator/engine/unicorn/exceptions.h"
#include "emulator/engine/unicorn/nvic.h"
#include "emulator/engine/unicorn/registers.h"

enum { UNICORN_EXCEPTION_RETURN = 8 };

static struct {
    uc_engine *uc;
    bool is_running, has_left, hooks_loads;

    /* The instruction in progress, if it was examined; else `traits` is 0. */
    uint32_t traits, it_before;
    uint32_t pair_first, first_before; /* what an ldrd loads first, and what that held */
    uint32_t pieces; /* into which Unicorn will split the access that was just checked */
    struct {
        uint8_t *bytes;
        uint8_t stable[8];
        uint32_t size;
    } drawn; /* the host's answer, put in place for one load */

    AccessResult failure;
    uint32_t failed_address;
    uint32_t raised; /* by Unicorn */
} unicorn;

uint32_t translated_register(uint32_t number)
{
    return unicorn.is_running && !unicorn.has_left ? registers_read(unicorn.uc, number)
                                                   : core.cpu.thread.r[number];
}

CodePlace translated_place(void)
{
    return (CodePlace){unicorn.is_running ? core.pc : core.cpu.thread.r[CORTEX_M_PC],
                       translated_register(CORTEX_M_LR)};
}

Obstacle translated_obstacle_before(void)
{
    const uint32_t pc = core.cpu.thread.r[CORTEX_M_PC];

    if (core.counted >= core.budget) {
        return OBSTACLE_BUDGET;
    }
    if (nvic_can_preempt()) {
        return OBSTACLE_INTERRUPT;
    }
    if (core.breakpoints->len && core_has_breakpoint(pc)) {
        return OBSTACLE_BREAKPOINT;
    }
    /* Unicorn runs only from memory. */
    return (!unicorn.is_running || core.has_barred_flash || core.has_sram_off ||
            core.cpu.mpu.control & CORTEX_M_MPU_ENABLED) &&
                   accesses_check_fetch(pc) != ACCESS_DONE
               ? OBSTACLE_FETCH
               : OBSTACLE_NONE;
}

Obstacle translated_obstacle_within(uint32_t traits)
{
    const uint32_t it = cortex_m_it_state(&core.cpu.thread);
    uint32_t code = 0;

    if (traits == TRAIT_KNOWN && !(it & 7)) {
        return OBSTACLE_NONE;
    }
    code = code_at(core.cpu.thread.r[CORTEX_M_PC]);
    if ((it && traits & TRAIT_IT) || (it & 7 && thumb_decode(code)->flags & THUMB_MAY_JUMP)) {
        return OBSTACLE_UNPREDICTABLE;
    }
    if (traits & TRAIT_OURS) {
        return OBSTACLE_OURS;
    }
    if (traits & TRAIT_FPU && !exceptions_fpu_is_ready()) {
        return OBSTACLE_FPU;
    }
    if (traits & TRAIT_ALIGNED) {
        unicorn.pair_first =
            thumb_decode(code)->flags & THUMB_LOADS_PAIR ? code >> 12 & 15 : CORTEX_M_PC;
        unicorn.first_before =
            unicorn.pair_first < CORTEX_M_PC ? translated_register(unicorn.pair_first) : 0;
        return translated_register(thumb_base_register(code)) % 4 ? OBSTACLE_UNALIGNED
                                                                  : OBSTACLE_NONE;
    }
    return traits & TRAIT_DIVIDES && core.cpu.ccr & CCR_TRAPS_DIVISION &&
                   (code & 15) != CORTEX_M_PC && !translated_register(code & 15)
               ? OBSTACLE_DIVISION
               : OBSTACLE_NONE;
}

void translated_skip(void)
{
    core.pc = core.cpu.thread.r[CORTEX_M_PC];
    code_traits(core.pc);
    cortex_m_skip(&core.cpu.thread, thumb_code_size(code_at(core.pc)));
    core.counted++;
    core_report(core.cpu.thread.r[CORTEX_M_PC], true);
}

/* The thread has the pc and the IT state already. */
static void leave(void)
{
    registers_take(unicorn.uc);
    unicorn.has_left = true;
    uc_emu_stop(unicorn.uc);
}

static void put_back_cells(void)
{
    if (unicorn.drawn.size) {
        memcpy(unicorn.drawn.bytes, unicorn.drawn.stable, unicorn.drawn.size);
        unicorn.drawn.size = 0;
    }
}

/* Back to before the instruction in progress. */
static void withdraw(void)
{
    put_back_cells();
    core_check_next();
    core.reported.access_count = 0;
    core.cpu.thread.r[CORTEX_M_PC] = core.pc;
    cortex_m_set_it_state(&core.cpu.thread, unicorn.traits ? unicorn.it_before : 0);
}

static void fail(AccessResult failure, uint32_t address)
{
    unicorn.failure = failure;
    unicorn.failed_address = address;
    withdraw();
    core.counted--;
    leave();
    if (unicorn.traits & TRAIT_ALIGNED &&
        unicorn.pair_first < CORTEX_M_PC) { /* it may be the base */
        core.cpu.thread.r[unicorn.pair_first] = unicorn.first_before;
    }
}

/* Within an IT block the thread's pc is kept up, as Unicorn does not tell of what it skips. */
static void finish_instruction(uint32_t reached)
{
    CortexMThread *thread = &core.cpu.thread;

    if (!(thread->xpsr & CORTEX_M_XPSR_IT)) {
        thread->r[CORTEX_M_PC] = reached;
    }
    if (unicorn.traits) {
        put_back_cells();
        if (unicorn.traits & TRAIT_WATCHED) {
            registers_align_stack(unicorn.uc);
        }
        if (unicorn.traits & TRAIT_FPU) {
            nvic_follow_fpu(registers_read_fpscr(unicorn.uc));
        }
        unicorn.traits = 0;
        core_report(thread->r[CORTEX_M_PC], false);
    }
}

static void begin_instruction(uint32_t address, uint32_t size, uint32_t traits)
{
    CortexMThread *thread = &core.cpu.thread;

    core.pc = address;
    core.counted++;
    unicorn.traits = traits;
    unicorn.it_before = cortex_m_it_state(thread);
    if (traits & TRAIT_FPU) {
        registers_give_fpu(unicorn.uc);
        core.only_registers_changed = false;
    }
    if (unicorn.it_before || traits & TRAIT_IT) {
        cortex_m_skip(thread, size);
    }
    if (traits & TRAIT_IT) {
        cortex_m_set_it_state(thread, code_at(address));
    }
}

static inline bool must_exit(void)
{
    const bool may_have_obstacle = core.counted >= core.budget || core.pending ||
                                   core.breakpoints->len || core.has_barred_flash ||
                                   core.has_sram_off || core.cpu.mpu.control;

    return core.must_exit || (core.checks_accesses && !unicorn.hooks_loads) ||
           (may_have_obstacle && translated_obstacle_before() != OBSTACLE_NONE);
}

static G_NO_INLINE void examine(uint32_t address, uint32_t size)
{
    uint32_t traits = 0;

    if (unicorn.has_left) {
        return;
    }
    traits = code_traits(address);
    core_check_next();
    finish_instruction(address);
    while (core.cpu.thread.r[CORTEX_M_PC] != address && !must_exit() &&
           !(code_traits(core.cpu.thread.r[CORTEX_M_PC]) & TRAIT_IT)) {
        translated_skip();
    }
    if (core.cpu.thread.r[CORTEX_M_PC] != address || must_exit() ||
        ((traits != TRAIT_KNOWN || core.cpu.thread.xpsr & CORTEX_M_XPSR_IT) &&
         translated_obstacle_within(traits) != OBSTACLE_NONE)) {
        leave();
        return;
    }
    begin_instruction(address, size, traits);
    if (traits == TRAIT_KNOWN && !unicorn.it_before && !core.checks_accesses) {
        unicorn.traits = 0;
        core.unchecked = (int64_t)MIN(core.budget - core.counted, INT64_MAX);
        core.counted += (uint64_t)core.unchecked;
    }
}

static void on_instruction(G_GNUC_UNUSED uc_engine *uc, uint64_t address, uint32_t size,
                           G_GNUC_UNUSED void *context)
{
    if (G_LIKELY(core.unchecked > 0 && code_known_traits((uint32_t)address) == TRAIT_KNOWN)) {
        core.unchecked--;
        core.pc = (uint32_t)address;
    } else {
        examine((uint32_t)address, size);
    }
}

static AccessRights rights_of_instruction(void)
{
    AccessRights rights = accesses_rights();

    rights.is_privileged &= !(unicorn.traits & TRAIT_UNPRIVILEGED);
    return rights;
}

/* False if the instruction has failed. */
static bool check(uint32_t address, uint32_t size, bool is_store, uint64_t value)
{
    const AccessResult result = accesses_check(address, size, is_store, rights_of_instruction());

    if (result != ACCESS_DONE) {
        fail(result, address);
        return false;
    }
    for (uint32_t done = 0; done < MIN(size, sizeof value); done += 4) {
        core_note_access(
            (CpuAccess){address + done, MIN(size, 4), (uint32_t)(value >> 8 * done), is_store});
    }
    return true;
}

static bool on_store(G_GNUC_UNUSED uc_engine *uc, G_GNUC_UNUSED uc_mem_type type,
                     uint64_t address64, int size_in_bytes, int64_t signed_value,
                     G_GNUC_UNUSED void *context)
{
    const uint32_t address = (uint32_t)address64;
    const uint32_t size = (uint32_t)size_in_bytes;
    const uint64_t value = size < 8 ? (uint64_t)signed_value & ((UINT64_C(1) << 8 * size) - 1)
                                    : (uint64_t)signed_value;
    bool is_privileged = false;

    if (unicorn.has_left) {
        return true;
    }
    if (unicorn.pieces) {
        unicorn.pieces--;
    } else if (core.checks_accesses && !check(address, size, true, value)) {
        return true;
    } else if (address % size) { /* it comes again, a byte at a time */
        unicorn.pieces = size;
        return true;
    }
    is_privileged = core_is_privileged() && !(unicorn.traits & TRAIT_UNPRIVILEGED);
    if (!accesses_store(address, MIN(size, 4), (uint32_t)value, is_privileged) ||
        (size > 4 && !accesses_store(address + 4, 4, (uint32_t)(value >> 32), is_privileged))) {
        fail(ACCESS_UNANSWERED, address);
    }
    return true;
}

static void loop_state(uint32_t words[POLLING_WORDS])
{
    registers_read_all(unicorn.uc, words);
}

/* Whoever checks accesses must see a loop's stores. */
static PlainLoop *plain_loop(PollingCode *code)
{
    cortex_m_find_polling_code(code, core.board, core.pc);
    return core.checks_accesses ? NULL : cortex_m_plain_loop(code);
}

static void skip_idle_turns(const EngineAccess *access)
{
    PollingCode code;
    const PollingRead read = {(uintptr_t)core.pc + 1,
                              core.only_registers_changed,
                              nvic_can_preempt(),
                              core.budget - core_retired(),
                              loop_state,
                              plain_loop(&code)};
    const PollingSkip skip = polling_skip(&core.loop, access, &read);

    if (skip.turns) {
        core_check_next();
        core.counted += skip.instructions;
    }
    core.only_registers_changed = true;
}

/* A load that is not aligned is answered in two pieces. */
static void note_answer(CpuAccess *noted, const EngineAccess *answer)
{
    for (uint32_t i = 0; i < noted->size; i++) {
        const uint32_t lane = noted->address + i - answer->address;

        if (lane < answer->size) {
            noted->value = merge_bits(noted->value, answer->value >> 8 * lane << 8 * i,
                                      UINT32_C(0xff) << 8 * i);
        }
    }
}

static uint64_t on_bus_load(G_GNUC_UNUSED uc_engine *uc, uint64_t offset, unsigned size, void *base)
{
    EngineAccess access = {.address = (uint32_t)((uintptr_t)base + offset), .size = size};

    if (unicorn.has_left) {
        return 0;
    }
    if (!accesses_load(&access, rights_of_instruction().is_privileged)) {
        fail(ACCESS_UNANSWERED, access.address);
        return 0;
    }
    for (uint32_t i = 0; i < core.reported.access_count; i++) {
        note_answer(&core.reported.accesses[i], &access);
    }
    if (access.steady_for) {
        skip_idle_turns(&access);
    } else {
        core.loop.site = 0;
    }
    return access.value;
}

static void load_through_host(uint32_t address, uint32_t size, uint8_t *bytes)
{
    EngineAccess words[2] = {{.address = address, .size = MIN(size, 4)},
                             {.address = address + 4, .size = 4}};
    uint32_t values[2] = {0};

    for (size_t i = 0; i < (size + 3) / 4; i++) {
        if (!accesses_load(&words[i], true)) {
            fail(ACCESS_UNANSWERED, address);
            return;
        }
        values[i] = words[i].value;
    }
    if (memcmp(bytes, values, size) != 0) {
        unicorn.drawn.bytes = bytes;
        unicorn.drawn.size = size;
        memcpy(unicorn.drawn.stable, bytes, size);
        memcpy(bytes, values, size);
    }
    core.only_registers_changed &=
        code_window(address)->memory == code_flash() &&
        !weak_cells_near(code_flash()->weak, (uint32_t)(bytes - memory_bytes(code_flash())), size);
}

static void on_load(G_GNUC_UNUSED uc_engine *uc, G_GNUC_UNUSED uc_mem_type type, uint64_t address64,
                    int size_in_bytes, G_GNUC_UNUSED int64_t unused, G_GNUC_UNUSED void *context)
{
    const uint32_t address = (uint32_t)address64;
    const uint32_t size = (uint32_t)size_in_bytes;
    const CodeWindow *window = code_window(address);
    uint8_t *bytes = window && address - window->base + size <= window->size
                         ? memory_bytes(window->memory) + (address - window->base)
                         : NULL;
    uint64_t value = 0;

    if (unicorn.has_left || !core.checks_accesses) {
        return;
    }
    if (unicorn.pieces) {
        unicorn.pieces--;
        return;
    }
    put_back_cells();
    if (bytes && size == 4) {
        memcpy(&value, bytes, 4);
    } else if (bytes) {
        memcpy(&value, bytes, size);
    }
    if (!check(address, size, false, value)) {
        return;
    }
    unicorn.pieces =
        (window ? address % CODE_PAGE + size > CODE_PAGE : address % size != 0) ? 2 : 0;
    if (bytes && accesses_need_host(window, address, size)) {
        load_through_host(address, size, bytes);
    }
}

static void on_exception(uc_engine *uc, uint32_t number, G_GNUC_UNUSED void *context)
{
    unicorn.raised = number;
    uc_emu_stop(uc);
}

static void must(uc_err error)
{
    if (error != UC_ERR_OK) {
        g_error("Unicorn: %s", uc_strerror(error));
    }
}

static void add_hook(int type, void *callback)
{
    uc_hook hook = 0;

    must(uc_hook_add(unicorn.uc, &hook, type, callback, NULL, 1, 0));
}

static void map_bus(uint64_t start, uint64_t end)
{
    if (start < end) {
        must(uc_mmio_map(unicorn.uc, start, end - start, on_bus_load, (void *)(uintptr_t)start,
                         NULL, NULL));
    }
}

void translated_start(void)
{
    uint64_t mapped = 0;

    must(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &unicorn.uc));
    must(uc_ctl_set_cpu_model(unicorn.uc,
                              core_has_fpu() ? UC_CPU_ARM_CORTEX_M4 : UC_CPU_ARM_CORTEX_M3));
    must(uc_ctl_exits_enable(unicorn.uc)); /* of which there are none, not even address 0 */
    for (const CodeWindow *window = code_windows;
         window < code_windows + G_N_ELEMENTS(code_windows); window++) {
        if (window->size) {
            map_bus(mapped, window->base);
            must(uc_mem_map_ptr(unicorn.uc, window->base, window->size, UC_PROT_ALL,
                                memory_bytes(window->memory)));
            must(uc_mem_protect(unicorn.uc, window->base, window->size,
                                UC_PROT_READ | UC_PROT_EXEC));
            mapped = (uint64_t)window->base + window->size;
        }
    }
    map_bus(mapped, UINT64_C(1) << 32);
    add_hook(UC_HOOK_CODE, on_instruction);
    add_hook(UC_HOOK_MEM_WRITE_PROT, on_store);
    add_hook(UC_HOOK_INTR, on_exception);
    registers_start(unicorn.uc);
}

void translated_forget(uint32_t address, uint32_t size)
{
    const CodeWindow *window = code_window(address);

    if (!window || !code_forget(window, address - window->base, size)) {
        return;
    }
    must(uc_ctl_remove_cache(unicorn.uc, (uint64_t)address, (uint64_t)address + size));
    /* The block that is running may hold those bytes. */
    if (unicorn.is_running && code_window(core.pc)->memory == window->memory) {
        const uint32_t running = core.pc - code_window(core.pc)->base;
        const uint32_t offset = address - window->base;

        core.must_exit |= offset + size > running && offset < running + CODE_PAGE + 2;
        core_check_next();
    }
}

/* This slows all loads for good, so it waits until it is needed. */
static void hook_loads(void)
{
    add_hook(UC_HOOK_MEM_READ, on_load);
    unicorn.hooks_loads = true;
    for (const CodeWindow *window = code_windows;
         window < code_windows + G_N_ELEMENTS(code_windows); window++) {
        if (window->size) {
            translated_forget(window->base, window->size);
        }
    }
}

/* Unicorn has stopped by itself, at what it could not fetch or decode, or at a return. */
static void take_over(uc_err error)
{
    CortexMThread *thread = &core.cpu.thread;
    const uint32_t reached = registers_read_pc(unicorn.uc);
    const bool is_undefined = (error == UC_ERR_INSN_INVALID && reached & 1) ||
                              (unicorn.raised && reached == (core.pc | 1));

    core_check_next();
    if (is_undefined) {
        withdraw();
    } else {
        finish_instruction(reached & ~UINT32_C(1));
        thread->xpsr = merge_bits(thread->xpsr, reached << 24, CORTEX_M_XPSR_THUMB);
    }
    registers_take(unicorn.uc);
    unicorn.is_running = false;
    if (is_undefined) {
        exceptions_fault(CAUSE_UNDEFINED);
    } else if (unicorn.raised == UNICORN_EXCEPTION_RETURN && core_exception()) {
        exceptions_return();
    }
}

/* Unicorn never reuses the room of a translation until it has filled a GiB with them. */
static void restart_unicorn(void)
{
    must(uc_close(unicorn.uc));
    unicorn.hooks_loads = false;
    code_forget_all();
    translated_start();
}

void translated_run(void)
{
    uc_err error = UC_ERR_OK;

    if (code_is_mostly_forgotten()) {
        restart_unicorn();
    }
    if (core.checks_accesses && !unicorn.hooks_loads) {
        hook_loads();
    }
    registers_give(unicorn.uc);
    unicorn.traits = unicorn.pieces = unicorn.raised = 0;
    unicorn.failure = ACCESS_DONE;
    unicorn.has_left = core.must_exit = false;
    unicorn.is_running = true;
    error = uc_emu_start(unicorn.uc, core.cpu.thread.r[CORTEX_M_PC] | 1, 0, 0, 0);
    if (!unicorn.has_left) {
        take_over(error);
    }
    unicorn.is_running = false;
    if (unicorn.failure != ACCESS_DONE) {
        exceptions_fail_access(unicorn.failure, unicorn.failed_address);
    }
}
