#include "emulator/engine/unicorn/accesses.h"

#include <string.h>

#include "emulator/engine/unicorn/nvic.h"
#include "emulator/engine/unicorn/system_control.h"
#include "emulator/engine/unicorn/translated.h"
#include "emulator/hw/bus.h"
#include "emulator/hw/rails.h"

AccessRights accesses_rights(void)
{
    return (AccessRights){core_is_privileged(), nvic_priority_is_negative()};
}

bool accesses_allow(uint32_t address, CortexMUse use, AccessRights rights)
{
    const CortexMMpu *mpu = &core.cpu.mpu;
    const bool has_mpu = mpu->control & CORTEX_M_MPU_ENABLED &&
                         (!rights.is_in_fault || mpu->control & CORTEX_M_MPU_IN_FAULTS);

    return (!has_mpu && use != CORTEX_M_FETCH) ||
           cortex_m_map_allows(has_mpu ? mpu : NULL, address, use, rights.is_privileged);
}

static bool is_off(const CodeWindow *window, uint32_t address)
{
    const uint64_t off = core.has_sram_off ? rails_sections_off(window->memory) : 0;

    return off && off >> (address - window->base) / window->memory->spec->section_size & 1;
}

static bool is_watched(const CodeWindow *window, uint32_t address, uint32_t line)
{
    const uint64_t sections =
        core.checks_accesses && !core.moves_frame ? device_input(core.board->devices, line) : 0;

    return sections && window->base == window->memory->spec->base &&
           sections >> (address - window->base) / window->memory->spec->section_size & 1;
}

bool accesses_need_host(const CodeWindow *window, uint32_t address, uint32_t size)
{
    return window->memory == code_flash()
               ? core.has_barred_flash || window->memory->weak
               : is_off(window, address) || is_off(window, address + size - 1) ||
                     is_watched(window, address, CPU_IN_READS_WATCHED);
}

static AccessResult check_half(uint32_t address)
{
    const CodeWindow *window = code_window(address);

    if (!accesses_allow(address, CORTEX_M_FETCH, accesses_rights())) {
        return ACCESS_FORBIDDEN;
    }
    return !window || is_off(window, address) ||
                   (core.has_barred_flash && window->memory == code_flash() &&
                    bus_bars_flash(core.board, address - window->base, 2))
               ? ACCESS_UNANSWERED
               : ACCESS_DONE;
}

AccessResult accesses_check_fetch(uint32_t pc)
{
    const AccessResult first = check_half(pc);

    return first == ACCESS_DONE && (pc + 2) % CORTEX_M_SMALLEST_REGION == 0 &&
                   thumb_code_size(code_at(pc)) == 4
               ? check_half(pc + 2)
               : first;
}

AccessResult accesses_check(uint32_t address, uint32_t size, bool is_store, AccessRights rights)
{
    if (core.cpu.ccr & CCR_TRAPS_UNALIGNED && address % MIN(size, 4)) {
        return ACCESS_UNALIGNED;
    }
    if (!accesses_allow(address, is_store ? CORTEX_M_WRITE : CORTEX_M_READ, rights)) {
        return ACCESS_FORBIDDEN;
    }
    for (guint i = 0; i < core.watchpoints->len; i++) {
        const Watchpoint *watch = &g_array_index(core.watchpoints, Watchpoint, i);

        if ((is_store ? watch->on_write : watch->on_read) &&
            (address - watch->address < watch->size || watch->address - address < size)) {
            core.result.hit = *watch;
            return ACCESS_WATCHED;
        }
    }
    return ACCESS_DONE;
}

static bool access_bus(EngineAccess *access, bool is_write, bool is_privileged)
{
    if (cortex_m_owns_register(access->address)) {
        return system_control_access(access, is_write, is_privileged);
    }
    access->retired = core_retired();
    return (is_privileged || !cortex_m_is_private(access->address)) &&
           (is_write ? core.host.write : core.host.read)(core.host.context, access);
}

bool accesses_load(EngineAccess *access, bool is_privileged)
{
    const CodeWindow *window = code_window(access->address);
    const uint32_t offset = window ? access->address - window->base : 0;

    if (window && offset + access->size <= window->size &&
        !accesses_need_host(window, access->address, access->size)) {
        access->value = 0;
        memcpy(&access->value, memory_bytes(window->memory) + offset, access->size);
        return true;
    }
    return access_bus(access, false, is_privileged);
}

bool accesses_load_vector(EngineAccess *access)
{
    const CodeWindow *window = code_window(access->address);

    if (!window || is_off(window, access->address) ||
        (core.has_barred_flash && window->memory == code_flash())) {
        return accesses_load(access, true);
    }
    memcpy(&access->value, window->bytes + (access->address - window->base), sizeof access->value);
    return true;
}

bool accesses_store(uint32_t address, uint32_t size, uint32_t value, bool is_privileged)
{
    const CodeWindow *window = code_window(address);
    bool answered = true;

    core.only_registers_changed = false;
    if (window && window->memory->spec->kind == MEMORY_SRAM && !is_off(window, address) &&
        !is_watched(window, address, CPU_IN_WRITES_WATCHED)) {
        uint8_t *bytes = memory_bytes(window->memory) + (address - window->base);

        if (size == 4) {
            memcpy(bytes, &value, 4);
        } else {
            memcpy(bytes, &value, size);
        }
        if (window->pages_known[(address - window->base) / CODE_PAGE]) {
            translated_forget(address, size);
        }
    } else {
        answered = access_bus(&(EngineAccess){.address = address, .size = size, .value = value},
                              true, is_privileged);
        core.loop.site = 0;
        core_update_checks();
    }
    return answered;
}
