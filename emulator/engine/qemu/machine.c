/* A QEMU machine that is only a CPU, our memories, and one region for everything else. */
#include "emulator/engine/qemu/runtime.h"

#include "exec/address-spaces.h"
#include "exec/ram_addr.h"
#include "hw/boards.h"
#include "qemu/main-loop.h"
#include "sysemu/cpus.h"
#include "sysemu/sysemu.h"
#include "tcg/tcg.h"

static struct {
    const QemuTarget *target;
    const QemuCaches *caches;
    const Board *board;
    CPUState *cpu;
    bool flash_is_unmapped;
    MemoryRegion bus;
    MemoryRegion memories[MACHINE_MAX_MEMORIES];
    MemoryRegion aliases[MACHINE_MAX_MEMORIES];
} machine;

/* Translated code goes to the hooks directly; these serve exception entry and return. */
static MemTxResult region_read(void *base, hwaddr offset, uint64_t *value, unsigned size,
                               MemTxAttrs attributes)
{
    const uint32_t address = *(const uint32_t *)base + (uint32_t)offset;

    return hook_io_read(address, size, attributes.user, 0, value) ? MEMTX_OK : MEMTX_ERROR;
}

static MemTxResult region_write(void *base, hwaddr offset, uint64_t value, unsigned size,
                                MemTxAttrs attributes)
{
    const uint32_t address = *(const uint32_t *)base + (uint32_t)offset;

    return hook_io_write(address, size, attributes.user, 0, value) ? MEMTX_OK : MEMTX_ERROR;
}

static const MemoryRegionOps region_ops = {
    .read_with_attrs = region_read,
    .write_with_attrs = region_write,
    .endianness = DEVICE_NATIVE_ENDIAN,
};

static void map_memory(uint32_t index)
{
    const Memory *memory = &machine.board->memories[index];
    const MemorySpec *spec = memory->spec;
    MemoryRegion *region = &machine.memories[index];

    memory_region_init_ram_ptr(
        region, NULL, spec->name, spec->size,
        machine.caches && spec == machine_memory(machine.board->machine, MEMORY_SRAM)
            ? machine.caches->translated_sram
            : memory_map(memory, 0, machine.target->maps_sram ? 0 : spec->size));
    if (spec->kind == MEMORY_FLASH) {
        /* A ROM device, which QEMU has no call to make on a buffer of ours. */
        region->ram = false;
        region->rom_device = true;
        region->ops = &region_ops;
        region->opaque = (void *)&spec->base;
    }
    memory_region_add_subregion(get_system_memory(), spec->base, region);
    if (spec->has_alias) {
        memory_region_init_alias(&machine.aliases[index], NULL, "alias", region, 0, spec->size);
        memory_region_add_subregion(get_system_memory(), spec->alias, &machine.aliases[index]);
    }
}

/* The thread that starts QEMU is its CPU's thread too, so that a run is a plain call. */
static void adopt_this_thread(CPUState *cpu)
{
    static QemuThread thread;
    static QemuCond never_waited_for;

    qemu_thread_get_self(&thread);
    qemu_cond_init(&never_waited_for);
    tcg_register_thread();
    cpu->thread = &thread;
    cpu->halt_cond = &never_waited_for;
    cpu->tcg_cflags = CF_USE_ICOUNT;
    cpu->can_do_io = 1;
    cpu->created = true;
    current_cpu = cpu;
}

static void request_interrupt(CPUState *cpu, int mask)
{
    cpu->interrupt_request |= (uint32_t)mask;
    cpu_neg(cpu)->icount_decr.u16.high = UINT16_MAX;
}

/* In place of QEMU's, which takes a lock. */
void cpu_reset_interrupt(CPUState *cpu, int mask)
{
    cpu->interrupt_request &= ~(uint32_t)mask;
}

static void init_machine(G_GNUC_UNUSED MachineState *state)
{
    static const AccelOpsClass one_thread = {
        .create_vcpu_thread = adopt_this_thread,
        .kick_vcpu_thread = cpu_exit,
        .handle_interrupt = request_interrupt,
    };
    static uint32_t bus_base = 0;
    const Machine *spec = machine.board->machine;

    cpus_register_accel(&one_thread);
    machine.cpu = machine.target->create_cpu(&spec->cpu);
    memory_region_init_io(&machine.bus, NULL, &region_ops, &bus_base, "bus", UINT64_C(1) << 32);
    memory_region_add_subregion_overlap(get_system_memory(), 0, &machine.bus, -1);
    for (uint32_t i = 0; i < spec->memory_count; i++) {
        if (spec->memories[i].kind == MEMORY_SRAM || spec->memories[i].kind == MEMORY_FLASH) {
            map_memory(i);
        }
    }
}

static void describe_machine(MachineClass *class)
{
    class->desc = "coldcell";
    class->init = init_machine;
    class->default_ram_size = 0;
}

DEFINE_MACHINE("coldcell", describe_machine)

CPUState *qemu_make_machine(const QemuTarget *target, const QemuCaches *caches, const Board *board)
{
    char **arguments =
        g_strsplit("coldcell -M coldcell -nodefaults -no-user-config -S "
                   "-display none -accel tcg,tb-size=8 -icount 0"
#ifdef TARGET_ARM
                   /* QEMU only decodes the instruction: the target takes the call. */
                   " -semihosting-config enable=on,userspace=on"
#endif
                   ,
                   " ", -1);

    machine.target = target;
    machine.caches = caches;
    machine.board = board;
    qemu_init((int)g_strv_length(arguments), arguments);
    return machine.cpu;
}

MemoryRegion *qemu_bus_region(void)
{
    return &machine.bus;
}

void qemu_forget_code(uint32_t address, uint32_t size)
{
    const Machine *spec = machine.board->machine;
    const MemorySpec *memory = machine_memory_at(spec, address, size);
    ram_addr_t start = 0;

    if (!memory || !machine.memories[memory - spec->memories].ram_block) {
        return;
    }
    start = memory_region_get_ram_addr(&machine.memories[memory - spec->memories]) +
            (address - memory->base);
    /* A page counts as dirty until code is translated from it. */
    if (!cpu_physical_memory_all_dirty(start, size, DIRTY_MEMORY_CODE)) {
        tb_invalidate_phys_range(start, start + size);
    }
}

void qemu_set_breakpoint(uint32_t address, bool on)
{
    if (!on) {
        cpu_breakpoint_remove(machine.cpu, address, BP_GDB);
        return;
    }
    if (!(*hook_mark(address) & HOOK_MARK_STARTS_BLOCK)) {
        /* Other addresses share the mark, so all that was translated without it must go. */
        *hook_mark(address) |= HOOK_MARK_STARTS_BLOCK;
        tb_flush(machine.cpu);
    }
    cpu_breakpoint_insert(machine.cpu, address, BP_GDB, NULL);
}

void qemu_set_watchpoint(Watchpoint watchpoint, bool on)
{
    const int flags = BP_GDB | BP_STOP_BEFORE_ACCESS | (watchpoint.on_read ? BP_MEM_READ : 0) |
                      (watchpoint.on_write ? BP_MEM_WRITE : 0);

    if (on) {
        cpu_watchpoint_insert(machine.cpu, watchpoint.address, watchpoint.size, flags, NULL);
    } else {
        cpu_watchpoint_remove(machine.cpu, watchpoint.address, watchpoint.size, flags);
    }
}

void qemu_map_flash(bool is_mapped)
{
    const Machine *spec = machine.board->machine;

    if (machine.flash_is_unmapped == is_mapped) {
        machine.flash_is_unmapped = !is_mapped;
        qemu_mutex_lock_iothread();
        memory_region_set_enabled(
            &machine.memories[machine_memory(spec, MEMORY_FLASH) - spec->memories], is_mapped);
        tb_flush(machine.cpu);
        qemu_mutex_unlock_iothread();
    }
}
